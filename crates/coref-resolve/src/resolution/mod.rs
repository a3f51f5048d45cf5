//! What was found in one document.

mod entity;
mod mention;
mod resolved;
mod snapshot;

use std::collections::HashMap;
use std::ops::Range;

use coref_core::{Cluster, Document, Span};
use coref_render::{Annotated, KnownName, RewriteOptions, Rewritten, Terms, UNCALIBRATED};
use coref_text::CharOffsets;
use serde::{Deserialize, Serialize};

pub use self::entity::Entity;
pub use self::mention::Mention;
pub use self::resolved::{Change, Resolved};
pub use self::snapshot::Snapshot;
use crate::decode::Chain;
use crate::given::Placed;
use crate::prepared::Prepared;
use crate::{Error, ErrorKind};

/// The clusters of one document. It owns its data.
///
/// It serialises as `{"clusters": [{"mentions": [{"text", "start", "end", "score", …}], "name", …}]}`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Resolution {
    #[serde(skip)]
    prepared: Prepared,
    #[serde(skip)]
    findings: Findings,
    clusters: Vec<Entity>,
}

/// All that a resolution is made from, but for its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Findings {
    chains: Vec<Found>,
    given: Placed,
    rewrite_threshold: f32,
    rewrite_calibration: Terms,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Found {
    links: Vec<Linked>,
    entity_type: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Linked {
    span: Span,
    antecedent: Option<usize>,
    score: f32,
}

/// Rounded up, so that a score which passed a threshold never prints below it.
fn printed(score: f32) -> f64 {
    (f64::from(score) * 1e4).ceil() / 1e4
}

impl Found {
    fn cluster(&self) -> Cluster {
        let cluster = Cluster::new(self.links.iter().map(|link| link.span));
        self.entity_type.iter().fold(cluster, Cluster::with_entity_type)
    }

    fn antecedents(&self) -> impl Iterator<Item = (Span, Span)> {
        self.links.iter().filter_map(|link| Some((link.span, self.links[link.antecedent?].span)))
    }

    /// Whether its mentions are in text order, with probabilities, and link backward.
    fn is_sound(&self) -> bool {
        let is_sound = |(at, link): (usize, &Linked)| {
            (0.0..=1.0).contains(&link.score) && link.antecedent.is_none_or(|earlier| earlier < at)
        };
        !self.links.is_empty()
            && self.links.is_sorted_by_key(|link| link.span)
            && self.links.iter().enumerate().all(is_sound)
    }
}

impl Resolution {
    /// The result of decoding a document's own words. Training chooses the rewrite threshold with it.
    #[doc(hidden)]
    pub fn from_chains(document: Document, chains: &[Chain]) -> Result<Self, Error> {
        Self::new(Prepared::from_document(document)?, Placed::default(), chains, 0.0, UNCALIBRATED)
    }

    pub(crate) fn new(
        prepared: Prepared,
        given: Placed,
        chains: &[Chain],
        rewrite_threshold: f32,
        rewrite_calibration: Terms,
    ) -> Result<Self, Error> {
        let found = |chain: &Chain| Found {
            links: (chain.links.iter())
                .map(|link| Linked {
                    span: link.span,
                    antecedent: link.antecedent,
                    score: link.score,
                })
                .collect(),
            entity_type: chain.entity_type.clone(),
        };
        let chains = chains.iter().map(found).collect();
        Self::assemble(prepared, Findings { chains, given, rewrite_threshold, rewrite_calibration })
    }

    fn assemble(mut prepared: Prepared, findings: Findings) -> Result<Self, Error> {
        let Findings { chains, given, .. } = &findings;
        if !chains.iter().all(Found::is_sound) {
            return Err(Error::new(ErrorKind::Model, "a cluster's links are not valid"));
        }
        let document = &mut prepared.document;
        (document.set_clusters(chains.iter().map(Found::cluster).collect()))
            .and_then(|()| {
                document.set_antecedents(chains.iter().flat_map(Found::antecedents).collect())
            })
            .map_err(|error| Error::caused_by(ErrorKind::Model, error))?;
        let names = with_annotated(&prepared, &findings, |annotated| annotated.entities());
        let offsets = CharOffsets::new(&prepared.text);
        let entity = |(found, name)| Entity::new(&prepared, &offsets, given, found, name);
        let clusters = chains.iter().zip(names).map(entity).collect();
        Ok(Self { prepared, findings, clusters })
    }

    pub(crate) fn with_annotated<T>(&self, work: impl FnOnce(Annotated<'_>) -> T) -> T {
        with_annotated(&self.prepared, &self.findings, work)
    }

    /// The [`text`](Self::text) with pronouns replaced by their entities' names.
    pub fn rewrite(&self, options: RewriteOptions) -> Rewritten {
        self.with_annotated(|annotated| annotated.rewrite(options))
    }

    /// The clusters, in the order of their first mentions.
    pub fn clusters(&self) -> &[Entity] {
        &self.clusters
    }

    /// The text as given. Turns are joined by blank lines, and the caller's tokens by spaces.
    pub fn text(&self) -> &str {
        &self.prepared.text
    }

    /// The words and sentences, with the clusters and links that were found.
    pub fn document(&self) -> &Document {
        &self.prepared.document
    }

    /// Where each word lies in [`text`](Self::text), in bytes.
    pub fn word_ranges(&self) -> &[Range<usize>] {
        &self.prepared.word_ranges
    }

    /// Where each turn of a dialogue lies in [`text`](Self::text), in bytes. Other input has none.
    pub fn turn_ranges(&self) -> &[Range<usize>] {
        &self.prepared.turns
    }

    /// Takes the [`document`](Self::document).
    pub fn into_document(self) -> Document {
        self.prepared.document
    }
}

fn with_annotated<T>(
    Prepared { text, document, word_ranges, .. }: &Prepared,
    findings: &Findings,
    work: impl FnOnce(Annotated<'_>) -> T,
) -> T {
    let chains = findings.chains.iter();
    let scores: Vec<Vec<f32>> =
        chains.clone().map(|chain| chain.links.iter().map(|link| link.score).collect()).collect();
    let entities = findings.given.entities.iter();
    let by_span: HashMap<_, _> =
        entities.filter_map(|named| Some((*named.spans.first()?, named))).collect();
    let known_name = |chain: &Found| {
        let named = chain.links.iter().find_map(|link| by_span.get(&link.span))?;
        Some(KnownName::new(&named.name, named.spans.iter().copied()))
    };
    let known_names: Vec<_> = chains.map(known_name).collect();
    let annotated = Annotated::new(text, document, word_ranges, document.clusters())
        .and_then(|plain| plain.with_scores(&scores))
        .expect("the ranges, clusters and scores were checked")
        .with_rewriting(findings.rewrite_threshold, findings.rewrite_calibration);
    work(annotated.with_known_names(&known_names))
}
