//! Cluster modification of chains whose pairs were scored once, and how its drops fare against the key.

use std::collections::HashMap;

use coref_core::{Cluster, Document, Span};
use coref_metrics::{Counts, Singletons};
use coref_model::Model;
use coref_refine::{Outcome, PairScores, Settings};
use coref_resolve::decode::{ChainScores, ScoredChain, scored_chains};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::evaluation::cluster_numbers;

/// What modification reads. All but the first show why it does what it does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// s_a, as in the poster.
    PairScores,
    /// The same, but a chain with a pair that was pruned is left alone.
    Unpruned,
    /// The score with both mention scores in it.
    WholeScores,
}

/// One model's chains in some documents.
pub(super) struct Decoded<'a>(Vec<(&'a Document, Vec<ScoredChain>)>);

/// What a modification did.
#[derive(Default)]
pub(super) struct Modified {
    /// Each document's counts.
    pub counts: Vec<Counts>,
    /// Dropped spans that are not of the key's entity that has most of their chain.
    pub right_drops: usize,
    pub wrong_drops: usize,
}

/// One pair of spans in a chain.
pub(super) struct JudgedPair {
    pub score: f32,
    pub is_pruned: bool,
    pub corefers: bool,
}

impl Evidence {
    /// The scores of a chain, unless it is left alone.
    fn of(self, chain: &ScoredChain) -> Option<impl PairScores> {
        let is_spared =
            self == Self::Unpruned && chain.pruned.iter().flatten().any(|&pruned| pruned);
        let scores = chain.scores.as_ref().filter(|_| !is_spared)?;
        let read = if self == Self::WholeScores { ChainScores::whole } else { ChainScores::score };
        Some(move |earlier, later| read(scores, earlier, later))
    }
}

fn antecedents(chain: &ScoredChain) -> Vec<Option<usize>> {
    chain.links.iter().map(|link| link.antecedent).collect()
}

impl<'a> Decoded<'a> {
    pub fn new(model: &Model, keys: &'a [Document]) -> Result<Self> {
        let decode = |key| Ok((key, scored_chains(model, key)?));
        keys.par_iter().map(decode).collect::<Result<_>>().map(Self)
    }

    /// Ascending: for each chain that the settings check, the highest margin that leaves it whole.
    pub fn margins(&self, evidence: Evidence, settings: Settings) -> Result<Vec<f32>> {
        let mut margins = Vec::new();
        for chain in self.0.iter().flat_map(|(_, chains)| chains) {
            if let Some(scores) = evidence.of(chain) {
                margins.extend(
                    settings.highest_margin(&antecedents(chain), &scores).map_err(Error::new)?,
                );
            }
        }
        margins.sort_by(f32::total_cmp);
        Ok(margins)
    }

    /// The chains under these settings, or as they are.
    pub fn modify(&self, evidence: Evidence, settings: Option<Settings>) -> Result<Modified> {
        let mut modified = Modified::default();
        for (key, chains) in &self.0 {
            let (gold, mut clusters) = (cluster_numbers(key), Vec::new());
            for chain in chains {
                let mut spans: Vec<Span> = chain.links.iter().map(|link| link.span).collect();
                if let Some((settings, scores)) = settings.zip(evidence.of(chain)) {
                    let outcomes =
                        settings.refine(&antecedents(chain), &scores).map_err(Error::new)?;
                    let (entity, mut outcomes) = (commonest(&spans, &gold), outcomes.into_iter());
                    for span in spans.extract_if(.., |_| outcomes.next() == Some(Outcome::Dropped))
                    {
                        let belongs = entity.is_some() && gold.get(&span).copied() == entity;
                        modified.wrong_drops += usize::from(belongs);
                        modified.right_drops += usize::from(!belongs);
                    }
                }
                clusters.push(Cluster::new(spans));
            }
            modified.counts.push(Counts::new(key.clusters(), &clusters, Singletons::Kept));
        }
        Ok(modified)
    }

    /// The pairs of the chains that the settings check, with s_a.
    pub fn pairs(&self, settings: Settings) -> Vec<JudgedPair> {
        let mut pairs = Vec::new();
        for (key, chains) in &self.0 {
            let gold = cluster_numbers(key);
            for chain in chains.iter().filter(|chain| settings.applies_to(chain.links.len())) {
                let Some(scores) = &chain.scores else { continue };
                let entity = |at: usize| gold.get(&chain.links[at].span);
                for (later, row) in chain.pruned.iter().enumerate() {
                    pairs.extend(row.iter().enumerate().map(|(earlier, &is_pruned)| JudgedPair {
                        score: scores.score(earlier, later),
                        is_pruned,
                        corefers: entity(later).is_some() && entity(later) == entity(earlier),
                    }));
                }
            }
        }
        pairs
    }
}

/// The key's entity that has the most of these spans, if it has two or more. The first wins a tie.
fn commonest(spans: &[Span], gold: &HashMap<Span, usize>) -> Option<usize> {
    let entities: Vec<usize> = spans.iter().filter_map(|span| gold.get(span).copied()).collect();
    let count = |entity: &usize| entities.iter().filter(|&other| other == entity).count();
    entities.iter().rev().copied().max_by_key(count).filter(|entity| count(entity) > 1)
}
