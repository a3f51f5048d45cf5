use std::collections::{BTreeMap, HashSet};
use std::fmt;

use coref_core::column::POS_TAGS;
use coref_core::{Document, Span};
use serde::Serialize;

use crate::entities::Entities;
use crate::head::nominal_head;
use crate::{Comparison, Ratio};

/// Where a response goes wrong: the error table of Lestari 2018, after Durrett and Klein 2013, and
/// the mentions that it missed.
///
/// Every mention of the response is one [`Decision`], in the cell of its [`Role`] and [`Form`].
///
/// ```
/// use coref_core::{Cluster, Document, Span};
/// use coref_metrics::{Analysis, Comparison, Form, Role, Singletons, Verdict};
///
/// let mut key = [Document::new("note", [["Mira", "told", "Ana", "she", "won"]])];
/// let mut response = key.clone();
/// let (mira, ana, she) = (Span::new(0, 0)?, Span::new(2, 2)?, Span::new(3, 3)?);
/// key[0].set_clusters(vec![Cluster::new([mira, she])])?;
/// response[0].set_clusters(vec![Cluster::new([ana, she])])?;
///
/// let analysis = Analysis::new(&Comparison::new(&key, &response, Singletons::Kept)?);
/// let link = analysis.cell(Role::Anaphoric, Form::Pronoun).next().unwrap();
/// assert_eq!(link.verdict, Verdict::SpuriousAntecedent);
/// assert_eq!(link.key_antecedent.unwrap().text(), "Mira");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Analysis<'a> {
    decisions: Vec<Decision<'a>>,
    missed: Vec<Mention<'a>>,
    widths: Vec<WidthCount>,
}

/// A row of the error table: the part that a mention plays in the response.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It is the first of its cluster.
    StartsEntity,
    /// It is linked to an earlier mention.
    Anaphoric,
}

/// A column of the error table: what a mention looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    /// A nominal or a name whose head word no earlier mention in the response has.
    NewHead,
    /// A nominal or a name whose head word an earlier mention has, in any cluster or letter case.
    SeenHead,
    /// A pronoun.
    Pronoun,
}

/// Whether a decision is right, and if not, why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It starts a cluster in the key too, or both ends of its link are in one key cluster.
    Right,
    /// The key has no such mention.
    SpuriousMention,
    /// The key has the mention, but not its antecedent.
    SpuriousAntecedent,
    /// The key has both ends of the link, in different clusters.
    DifferentEntities,
    /// It starts a cluster, but has an antecedent in the key.
    MissedLink,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Right => "right",
            Self::SpuriousMention => "the key has no such mention",
            Self::SpuriousAntecedent => "the antecedent is no mention of the key",
            Self::DifferentEntities => "the key has them as different entities",
            Self::MissedLink => "the key has an antecedent",
        })
    }
}

/// A span with the document that it is in.
#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    document: &'a Document,
    span: Span,
}

impl<'a> Mention<'a> {
    /// The document, of the key or the response, that has this mention.
    pub fn document(self) -> &'a Document {
        self.document
    }

    /// Where it is.
    pub fn span(self) -> Span {
        self.span
    }

    /// Its words, joined by spaces.
    pub fn text(self) -> String {
        self.document.words()[self.span.range()].join(" ")
    }

    /// Up to this many words before it.
    pub fn before(self, words: usize) -> &'a [String] {
        &self.document.words()[self.span.first().saturating_sub(words)..self.span.first()]
    }

    /// Up to this many words after it.
    pub fn after(self, words: usize) -> &'a [String] {
        let rest = &self.document.words()[self.span.range().end..];
        &rest[..words.min(rest.len())]
    }
}

/// What the response did with one mention.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// The mention.
    pub mention: Mention<'a>,
    /// Its row in the table.
    pub role: Role,
    /// Its column.
    pub form: Form,
    /// Its link, where the response [records](Document::antecedents) one within its cluster, else
    /// the mention before it in its cluster.
    pub antecedent: Option<Mention<'a>>,
    /// The mention before it in its key cluster.
    pub key_antecedent: Option<Mention<'a>>,
    /// Whether that is right.
    pub verdict: Verdict,
}

/// How many of the key's mentions of one width the response missed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WidthCount {
    /// The number of words.
    pub width: usize,
    /// The key's mentions of that width.
    pub mentions: usize,
    /// Those that the response lacks.
    pub missed: usize,
}

impl<'a> Analysis<'a> {
    /// Analyses the clusters just as the comparison scored them.
    ///
    /// Heads and pronouns follow the key's `pos_tags` column, else the response's, else the words.
    pub fn new(comparison: &Comparison<'a>) -> Self {
        let (mut decisions, mut missed, mut widths) = (Vec::new(), Vec::new(), BTreeMap::new());
        for &pair in comparison.pairs() {
            let (key, response) = pair.entities(comparison.singletons());
            for span in in_text_order(&key) {
                let width = span.width();
                let count =
                    widths.entry(width).or_insert(WidthCount { width, mentions: 0, missed: 0 });
                count.mentions += 1;
                if response.clusters_of(span).is_empty() {
                    count.missed += 1;
                    missed.push(Mention { document: pair.key, span });
                }
            }
            if let Some(document) = pair.response {
                decisions.extend(decisions_of((pair.key, &key), (document, &response)));
            }
        }
        Self { decisions, missed, widths: widths.into_values().collect() }
    }

    /// Every decision, by document and then in text order.
    pub fn decisions(&self) -> &[Decision<'a>] {
        &self.decisions
    }

    /// The decisions behind one cell of the table.
    pub fn cell(&self, role: Role, form: Form) -> impl Iterator<Item = &Decision<'a>> {
        self.decisions.iter().filter(move |decision| (decision.role, decision.form) == (role, form))
    }

    /// One cell of the table: its right decisions over all its decisions.
    pub fn accuracy(&self, role: Role, form: Form) -> Ratio {
        let right = self.cell(role, form).filter(|decision| decision.verdict == Verdict::Right);
        Ratio { numerator: right.count() as f64, denominator: self.cell(role, form).count() as f64 }
    }

    /// The key's mentions that the response lacks, by document and then in text order.
    pub fn missed(&self) -> &[Mention<'a>] {
        &self.missed
    }

    /// A count for each width that the key has, narrowest first.
    pub fn missed_by_width(&self) -> &[WidthCount] {
        &self.widths
    }
}

fn in_text_order(entities: &Entities) -> Vec<Span> {
    let mut spans: Vec<Span> = entities.mentions().collect();
    spans.sort_unstable();
    spans
}

/// The mention before this one in its cluster, or `None` if any cluster starts with it.
fn previous(entities: &Entities, span: Span) -> Option<Span> {
    let previous_in = |&cluster: &usize| {
        let spans = &entities.clusters()[cluster];
        spans[..spans.partition_point(|&other| other < span)].last().copied()
    };
    entities.clusters_of(span).iter().map(previous_in).min()?
}

fn corefer(entities: &Entities, a: Span, b: Span) -> bool {
    let others = entities.clusters_of(b);
    entities.clusters_of(a).iter().any(|cluster| others.binary_search(cluster).is_ok())
}

fn verdict(key: &Entities, span: Span, antecedent: Option<Span>) -> Verdict {
    match antecedent {
        _ if key.clusters_of(span).is_empty() => Verdict::SpuriousMention,
        None if previous(key, span).is_some() => Verdict::MissedLink,
        Some(other) if key.clusters_of(other).is_empty() => Verdict::SpuriousAntecedent,
        Some(other) if !corefer(key, span, other) => Verdict::DifferentEntities,
        _ => Verdict::Right,
    }
}

fn decisions_of<'a>(
    (key_document, key): (&'a Document, &Entities),
    (document, response): (&'a Document, &Entities),
) -> Vec<Decision<'a>> {
    // The key's tags come first so that two responses are cut into the same cells.
    let key_tags =
        key_document.column(POS_TAGS).filter(|tags| tags.len() == document.words().len());
    let tags = key_tags.or(document.column(POS_TAGS));
    let mut heads = HashSet::new();
    let decide = |span: Span| {
        let (words, tags) = (&document.words()[span.range()], tags.map(|tags| &tags[span.range()]));
        let form = match nominal_head(words, tags).map(|head| heads.insert(head)) {
            Some(true) => Form::NewHead,
            Some(false) => Form::SeenHead,
            None => Form::Pronoun,
        };
        let link = document.antecedents().get(&span).copied();
        let link = link.filter(|&other| other != span && corefer(response, span, other));
        let antecedent = previous(response, span).map(|previous| link.unwrap_or(previous));
        Decision {
            mention: Mention { document, span },
            role: if antecedent.is_some() { Role::Anaphoric } else { Role::StartsEntity },
            form,
            antecedent: antecedent.map(|span| Mention { document, span }),
            key_antecedent: previous(key, span)
                .map(|span| Mention { document: key_document, span }),
            verdict: verdict(key, span, antecedent),
        }
    };
    in_text_order(response).into_iter().map(decide).collect()
}
