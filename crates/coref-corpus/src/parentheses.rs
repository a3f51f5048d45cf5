//! Mentions as opening and closing brackets, which CoNLL and CoNLL-U share.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::error::quote;
use crate::losses::Losses;
use crate::{Cluster, Span};

/// One bracket of a cell such as `(1(2)3)` or `(1|(2)|3)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bracket<'a> {
    pub opens: bool,
    pub closes: bool,
    pub label: &'a str,
}

/// Cuts a cell into brackets. It is `None` if some piece is no bracket.
pub(crate) fn parse(cell: &str) -> Option<Vec<Bracket<'_>>> {
    let mut brackets = Vec::new();
    let mut rest = cell;
    while !rest.is_empty() {
        let opens = rest.starts_with('(');
        rest = &rest[usize::from(opens)..];
        let (label, after) = rest.split_at(rest.find(['(', ')', '|']).unwrap_or(rest.len()));
        let closes = after.starts_with(')');
        if label.is_empty() || !(opens || closes) {
            return None;
        }
        brackets.push(Bracket { opens, closes, label });
        rest = after[usize::from(closes)..].trim_start_matches('|');
    }
    Some(brackets)
}

/// An entity whose brackets are being matched.
#[derive(Default)]
pub(crate) struct Entity<'a> {
    label: &'a str,
    /// The first word and the line of each mention that is still open.
    open: Vec<(usize, usize)>,
    spans: Vec<Span>,
    pub entity_type: Option<String>,
    pub title: Option<String>,
}

impl Entity<'_> {
    pub fn open(&mut self, first_word: usize, line: usize) {
        self.open.push((first_word, line));
    }

    /// Closes the mention last opened, and gives its first word.
    pub fn close(&mut self) -> Result<usize, String> {
        let unopened =
            || format!("a mention of {} closes here but never opened", quote(self.label));
        self.open.pop().map(|(first_word, _)| first_word).ok_or_else(unopened)
    }

    /// Adds the mention of words `first..end`, and says whether there were any.
    pub fn add(&mut self, first: usize, end: usize) -> bool {
        let span = end.checked_sub(1).and_then(|last| Span::new(first, last).ok());
        self.spans.extend(span);
        span.is_some()
    }
}

/// A document's entities, in order of first appearance.
#[derive(Default)]
pub(crate) struct Entities<'a> {
    indices: HashMap<&'a str, usize>,
    entities: Vec<Entity<'a>>,
}

impl<'a> Entities<'a> {
    pub fn get(&mut self, label: &'a str) -> &mut Entity<'a> {
        let index = *self.indices.entry(label).or_insert(self.entities.len());
        if index == self.entities.len() {
            self.entities.push(Entity { label, ..Entity::default() });
        }
        &mut self.entities[index]
    }

    /// The clusters, or the line and cause of the first bracket that never closed.
    pub fn finish(self) -> Result<Vec<Cluster>, (usize, String)> {
        let open =
            self.entities.iter().filter_map(|entity| Some((entity.open.first()?.1, entity.label)));
        if let Some((line, label)) = open.min() {
            return Err((
                line,
                format!("a mention of {} opens here but never closes", quote(label)),
            ));
        }
        let cluster = |entity: Entity| {
            described(Cluster::new(entity.spans), entity.entity_type, entity.title)
        };
        Ok(self.entities.into_iter().map(cluster).collect())
    }
}

/// The cluster with whichever of a type and a title is known.
pub(crate) fn described(
    cluster: Cluster,
    entity_type: Option<String>,
    title: Option<String>,
) -> Cluster {
    let cluster = entity_type.into_iter().fold(cluster, Cluster::with_entity_type);
    title.into_iter().fold(cluster, Cluster::with_title)
}

/// A bracket to write.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub opens: bool,
    pub closes: bool,
    pub cluster: usize,
    pub span: Span,
}

/// Each word's brackets, in CorefUD's order, which reads one way even with no bar between them.
pub(crate) fn marks(clusters: &[Cluster], words: usize, losses: &mut Losses) -> Vec<Vec<Mark>> {
    let mut marks = vec![Vec::new(); words];
    for (index, cluster) in clusters.iter().enumerate() {
        for span in nesting_spans(cluster, losses) {
            let mark = |opens, closes| Mark { opens, closes, cluster: index, span };
            marks[span.first()].push(mark(true, span.width() == 1));
            if span.width() > 1 {
                marks[span.last()].push(mark(false, true));
            }
        }
    }
    for marks in &mut marks {
        let any_stays_open = marks.iter().any(|mark| !mark.closes);
        marks.sort_by_key(|mark| {
            let (width, cluster) = (mark.span.width() as isize, mark.cluster as isize);
            match (mark.opens, mark.closes) {
                (true, true) => (if any_stays_open { 3 } else { 0 }, 0, cluster),
                (false, _) => (1, width, -cluster),
                (true, false) => (2, -width, cluster),
            }
        });
    }
    marks
}

/// The cluster's spans, less each that crosses an earlier one: its brackets would pair up wrongly.
fn nesting_spans(cluster: &Cluster, losses: &mut Losses) -> Vec<Span> {
    let mut spans = cluster.spans().to_vec();
    spans.sort_by_key(|span| (span.first(), Reverse(span.last())));
    let mut around: Vec<Span> = Vec::new();
    spans.retain(|&span| {
        while around.pop_if(|outer| outer.last() < span.first()).is_some() {}
        if let Some(outer) = around.last().filter(|outer| outer.crosses(span)) {
            let rule = "brackets cannot hold crossing mentions of one cluster";
            losses.add(rule, || format!("left out {span}, which crosses {outer}"));
            return false;
        }
        around.push(span);
        true
    });
    spans
}
