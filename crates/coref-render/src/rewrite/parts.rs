//! Clusters cut at their unlikely links. One wrong link would misname every pronoun after it,
//! however sure those are of each other.

use std::collections::HashMap;

use coref_core::{Cluster, Span};

use crate::Annotated;

/// The parts of every cluster, with one entry in each field for each part.
#[derive(Default)]
pub(super) struct Parts {
    pub clusters: Vec<Cluster>,
    pub scores: Vec<Vec<f32>>,
    /// The cluster that it was cut from.
    pub origins: Vec<usize>,
}

impl Parts {
    /// A mention with no known antecedent stays with the first of its cluster.
    pub fn new(annotated: &Annotated<'_>, threshold: f32) -> Self {
        let mut parts = Self::default();
        for cluster in 0..annotated.clusters.len() {
            let mut members: Vec<Vec<(Span, f32)>> = vec![Vec::new()];
            let mut places: HashMap<Span, (usize, usize)> = HashMap::new();
            for mention in annotated.mentions_of(cluster) {
                let (span, score) = (mention.span, mention.confidence());
                let antecedent = annotated.document.antecedents().get(&span);
                let part = match antecedent.and_then(|span| places.get(span)) {
                    None => 0,
                    Some(_) if score < threshold => {
                        members.push(Vec::new());
                        members.len() - 1
                    }
                    Some(&(part, at)) => {
                        // A part's first mention is as sure as the best link to it.
                        if at == 0 {
                            members[part][0].1 = members[part][0].1.max(score);
                        }
                        part
                    }
                };
                places.insert(span, (part, members[part].len()));
                members[part].push((span, score));
            }
            for part in members {
                parts.clusters.push(Cluster::new(part.iter().map(|&(span, _)| span)));
                parts.scores.push(part.iter().map(|&(_, score)| score).collect());
                parts.origins.push(cluster);
            }
        }
        parts
    }
}
