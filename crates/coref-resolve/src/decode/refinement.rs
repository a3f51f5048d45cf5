use coref_model::{Model, Pairs, Spans};
use coref_refine::{Outcome, PairScores, Settings};

use super::{Link, Scored};
use crate::{Error, ErrorKind};

/// Refinement scores every pair in a cluster, so a larger one is left as it is.
const MAX_REFINED: usize = 1000;

/// The scores of every pair in one chain, whose links are numbered in text order.
pub struct ChainScores {
    /// For each link, its whole score with each earlier one.
    whole: Vec<Vec<f32>>,
    mentions: Vec<f32>,
}

impl ChainScores {
    /// `spans` are all of the document's kept spans. A chain that is too large has none.
    pub(super) fn new(
        model: &Model,
        spans: &Spans,
        genre: Option<&str>,
        chain: &[Link],
    ) -> Result<Option<Self>, Error> {
        if chain.len() > MAX_REFINED {
            return Ok(None);
        }
        let members = spans.select(&chain.iter().map(|link| link.ordinal).collect::<Vec<_>>())?;
        let pairs = Pairs::new((0..chain.len()).map(|later| (later, 0..later)));
        let scores = model.score_pairs(&members, &pairs, |_| genre)?;
        let whole = pairs.groups().iter().map(|group| scores[group.clone()].to_vec()).collect();
        Ok(Some(Self { whole, mentions: members.mention_scores()? }))
    }

    /// The score that linking reads.
    pub fn whole(&self, earlier: usize, later: usize) -> f32 {
        self.whole[later][earlier]
    }
}

impl PairScores for ChainScores {
    fn score(&self, earlier: usize, later: usize) -> f32 {
        self.whole(earlier, later) - self.mentions[earlier] - self.mentions[later]
    }
}

/// A chain with all that cluster modification could read of it.
pub struct ScoredChain {
    /// Its mentions.
    pub links: Vec<Link>,
    /// Their pairs' scores, unless it is too large to refine.
    pub scores: Option<ChainScores>,
    /// For each link, whether each earlier one was pruned from its antecedents.
    pub pruned: Vec<Vec<bool>>,
}

impl ScoredChain {
    pub(super) fn new(links: Vec<Link>, scores: Option<ChainScores>, spans: &[Scored]) -> Self {
        let row = |(at, link): (usize, &Link)| {
            let offered = &spans[link.ordinal].antecedents;
            let is_pruned = |earlier: &Link| offered.iter().all(|pair| pair.0 != earlier.ordinal);
            links[..at].iter().map(is_pruned).collect()
        };
        let pruned = links.iter().enumerate().filter(|_| scores.is_some()).map(row).collect();
        Self { links, scores, pruned }
    }
}

/// Cluster modification on one chain. `spans` are all of the document's kept spans.
pub(super) fn refine(
    model: &Model,
    spans: &Spans,
    genre: Option<&str>,
    settings: Settings,
    chain: Vec<Link>,
) -> Result<Vec<Link>, Error> {
    if !settings.applies_to(chain.len()) {
        return Ok(chain);
    }
    let Some(scores) = ChainScores::new(model, spans, genre, &chain)? else { return Ok(chain) };
    let antecedents: Vec<_> = chain.iter().map(|link| link.antecedent).collect();
    let outcomes = settings
        .refine(&antecedents, &scores)
        .map_err(|error| Error::new(ErrorKind::Model, error))?;

    let (mut kept, mut places) = (Vec::new(), Vec::new());
    for (link, outcome) in chain.into_iter().zip(outcomes) {
        places.push(kept.len());
        match outcome {
            Outcome::First => kept.push(Link { antecedent: None, ..link }),
            Outcome::Linked(earlier) => {
                kept.push(Link { antecedent: Some(places[earlier]), ..link })
            }
            _ => {}
        }
    }
    Ok(kept)
}
