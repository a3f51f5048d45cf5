//! What the page shows of each mention.

use std::collections::HashMap;

use coref_core::{Cluster, Document, Span};
use coref_metrics::{Analysis, Comparison, Mention, Singletons, Verdict};

use crate::annotated::{check_spans, outer_first};
use crate::{Annotated, Error};

/// Real text nests under ten deep. Each overlap can cost every other mention a piece on the page.
const MAX_OVERLAP: usize = 64;

/// How a mention differs from the key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    WrongLink,
    MissedLink,
    Extra,
    Missed,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::WrongLink, Self::MissedLink, Self::Extra, Self::Missed];

    /// Its name in the page's style and script.
    pub fn code(self) -> &'static str {
        match self {
            Self::WrongLink => "link",
            Self::MissedLink => "split",
            Self::Extra => "extra",
            Self::Missed => "missed",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::WrongLink => "Wrong link",
            Self::MissedLink => "Missed link",
            Self::Extra => "Not in the key",
            Self::Missed => "Missed mention",
        }
    }
}

pub(super) struct Mark {
    pub span: Span,
    /// `None` for a mention that only the key has.
    pub cluster: Option<usize>,
    pub score: Option<f32>,
    pub key_cluster: Option<usize>,
    pub fault: Option<Fault>,
    /// With a fault, the mark that this one is linked to, by its index.
    pub antecedent: Option<usize>,
    /// With a fault, the mark that the key links this one to.
    pub key_antecedent: Option<usize>,
}

/// In text order, the outer first.
pub(super) fn marks(annotated: &Annotated, key: Option<&[Cluster]>) -> Result<Vec<Mark>, Error> {
    let mut marks: Vec<Mark> = (annotated.mentions().into_iter())
        .map(|mention| Mark {
            span: mention.span,
            cluster: Some(mention.cluster),
            score: mention.score,
            key_cluster: None,
            fault: None,
            antecedent: None,
            key_antecedent: None,
        })
        .collect();
    check_overlap(annotated, &marks)?;
    if let Some(key) = key {
        compare(annotated, key, &mut marks)?;
        check_overlap(annotated, &marks)?;
    }
    Ok(marks)
}

/// Takes its verdicts from the error analysis, so that the page and the tables agree.
fn compare(annotated: &Annotated, key: &[Cluster], marks: &mut Vec<Mark>) -> Result<(), Error> {
    let words = annotated.document.words();
    check_spans(key, words.len())?;
    let with = |clusters: &[Cluster]| {
        let mut document = Document::new("", [words]);
        // Neither call can fail: every span is inside these words.
        document.set_clusters(clusters.to_vec()).ok();
        document.set_antecedents(annotated.document.antecedents().clone()).ok();
        [document]
    };
    let (key_side, own_side) = (with(key), with(annotated.clusters));
    let analysis = Analysis::new(&Comparison::new(&key_side, &own_side, Singletons::Kept)?);
    marks.extend(analysis.missed().iter().map(|missed| Mark {
        span: missed.span(),
        cluster: None,
        score: None,
        key_cluster: None,
        fault: Some(Fault::Missed),
        antecedent: None,
        key_antecedent: None,
    }));
    marks.sort_by_key(|mark| outer_first(mark.span));
    let places: HashMap<Span, usize> =
        marks.iter().enumerate().rev().map(|(index, mark)| (mark.span, index)).collect();
    let place = |mention: Option<Mention>| places.get(&mention?.span()).copied();
    let decisions: HashMap<Span, _> =
        analysis.decisions().iter().map(|decision| (decision.mention.span(), decision)).collect();
    for mark in marks.iter_mut() {
        let Some(decision) = decisions.get(&mark.span) else { continue };
        mark.fault = Some(match decision.verdict {
            Verdict::Right => continue,
            Verdict::SpuriousMention => Fault::Extra,
            Verdict::MissedLink => Fault::MissedLink,
            _ => Fault::WrongLink,
        });
        mark.antecedent = place(decision.antecedent);
        mark.key_antecedent = place(decision.key_antecedent);
    }
    let key_clusters: HashMap<Span, usize> = (key.iter().enumerate())
        .flat_map(|(index, cluster)| cluster.spans().iter().map(move |&span| (span, index)))
        .collect();
    marks.iter_mut().for_each(|mark| mark.key_cluster = key_clusters.get(&mark.span).copied());
    Ok(())
}

fn check_overlap(annotated: &Annotated, marks: &[Mark]) -> Result<(), Error> {
    let mut open = Vec::new();
    for Mark { span, .. } in marks {
        open.retain(|&last| last >= span.first());
        open.push(span.last());
        if open.len() > MAX_OVERLAP {
            let document = annotated.document.id().to_owned();
            return Err(Error::TooDeep { document, word: span.first(), limit: MAX_OVERLAP });
        }
    }
    Ok(())
}
