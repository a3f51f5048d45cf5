//! One side's clusters as they are scored: repeats settled, and singletons dropped if asked.

use std::collections::{HashMap, HashSet};

use coref_core::{Cluster, Span};
use serde::{Deserialize, Serialize};

/// Whether clusters of one mention are scored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Singletons {
    /// They count, as in the reference scorer.
    #[default]
    Kept,
    /// They are taken out of both the key and the response first.
    Dropped,
}

impl Singletons {
    fn admits(self, cluster: &[Span]) -> bool {
        match self {
            Self::Kept => !cluster.is_empty(),
            Self::Dropped => cluster.len() > 1,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Entities {
    /// Each in text order, without repeats, and not empty.
    clusters: Vec<Vec<Span>>,
    /// The clusters that hold each span, ascending. Only a key's spans can have several.
    memberships: HashMap<Span, Vec<usize>>,
}

impl Entities {
    pub fn of_key(clusters: &[Cluster], singletons: Singletons) -> Self {
        Self::index(without_inner_repeats(clusters, singletons))
    }

    pub fn of_response(clusters: &[Cluster], singletons: Singletons) -> Self {
        let mut clusters = without_inner_repeats(clusters, singletons);
        let mut seen = HashSet::new();
        clusters.retain_mut(|spans| {
            spans.retain(|&span| seen.insert(span));
            singletons.admits(spans)
        });
        Self::index(clusters)
    }

    fn index(clusters: Vec<Vec<Span>>) -> Self {
        let mut memberships: HashMap<Span, Vec<usize>> = HashMap::new();
        for (index, spans) in clusters.iter().enumerate() {
            for &span in spans {
                memberships.entry(span).or_default().push(index);
            }
        }
        Self { clusters, memberships }
    }

    pub fn clusters(&self) -> &[Vec<Span>] {
        &self.clusters
    }

    /// The clusters that hold this span, ascending; empty if it is no mention.
    pub fn clusters_of(&self, span: Span) -> &[usize] {
        self.memberships.get(&span).map_or(&[], Vec::as_slice)
    }

    /// The distinct spans, in no particular order.
    pub fn mentions(&self) -> impl Iterator<Item = Span> {
        self.memberships.keys().copied()
    }

    pub fn mention_count(&self) -> usize {
        self.memberships.len()
    }
}

fn without_inner_repeats(clusters: &[Cluster], singletons: Singletons) -> Vec<Vec<Span>> {
    let distinct = |cluster: &Cluster| {
        let mut spans = cluster.spans().to_vec();
        spans.dedup();
        spans
    };
    clusters.iter().map(distinct).filter(|spans| singletons.admits(spans)).collect()
}
