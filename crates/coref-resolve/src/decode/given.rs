//! What the caller knows of a document, and how that changes a window's spans.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use coref_core::Span;
use coref_core::english::PronounClass;
use coref_features::Gender;
use coref_model::Spans;

use super::{Chain, Link};
use crate::Error;

/// Comparing two spans costs the product of their lengths, so a longer given one is left alone.
const MAX_SCORED_WORDS: usize = 64;

/// What the caller knows of a document.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// Spans that each come back in some chain.
    pub mentions: Vec<Span>,
    /// Entities that are each kept together, and apart from the others.
    pub entities: Vec<GivenEntity>,
}

/// An entity that the caller knows.
#[derive(Debug, Clone, Default)]
pub struct GivenEntity {
    /// Where its names stand.
    pub mentions: Vec<Span>,
    /// The third-person pronouns that it takes, if they are known.
    pub gender: Option<PronounClass>,
}

/// Every given span, with the number of its entity if it has one.
pub(super) struct GivenSpans<'a> {
    pub spans: BTreeMap<Span, Option<usize>>,
    pub entities: &'a [GivenEntity],
}

impl<'a> GivenSpans<'a> {
    pub fn new(Given { mentions, entities }: &'a Given) -> Self {
        let named = entities
            .iter()
            .enumerate()
            .flat_map(|(at, entity)| entity.mentions.iter().map(move |&span| (span, Some(at))));
        Self { spans: mentions.iter().map(|&span| (span, None)).chain(named).collect(), entities }
    }

    /// Those that start among these words, and are short enough to score.
    pub fn among(&self, words: &Range<usize>) -> Vec<Span> {
        let from = Span::new(words.start, words.start).expect("a word is a span");
        self.spans
            .range(from..)
            .map(|(&span, _)| span)
            .take_while(|span| span.first() < words.end)
            .filter(|span| span.width() <= MAX_SCORED_WORDS)
            .collect()
    }

    /// Puts each given span in the place of the found ones with its anchor. It is scored as the
    /// likeliest of them, since the caller's edges may not be those that the model learned.
    pub fn apply(&self, found: Spans) -> Result<Spans, Error> {
        if self.spans.is_empty() {
            return Ok(found);
        }
        let (profiles, scores) = (found.profiles(), found.mention_scores()?);
        let is_given = |at: usize| self.spans.contains_key(&profiles[at].span);
        let mut stand_ins: HashMap<usize, Option<usize>> = (0..profiles.len())
            .filter(|&at| is_given(at))
            .map(|at| (profiles[at].anchor, None))
            .collect();
        for at in (0..profiles.len()).filter(|&at| !is_given(at)) {
            if let Some(best) = stand_ins.get_mut(&profiles[at].anchor) {
                *best = best.filter(|&best| scores[best] >= scores[at]).or(Some(at));
            }
        }
        let stays = |&at: &usize| is_given(at) || !stand_ins.contains_key(&profiles[at].anchor);
        let kept: Vec<usize> = (0..profiles.len()).filter(stays).collect();
        let stand_in = |&at: &usize| {
            let best = stand_ins.get(&profiles[at].anchor).copied().flatten();
            best.filter(|&best| scores[best] > scores[at]).unwrap_or(at)
        };
        let mut spans = found.select(&kept.iter().map(stand_in).collect::<Vec<_>>())?;
        for (profile, at) in spans.profiles_mut().iter_mut().zip(kept) {
            profile.span = profiles[at].span;
            let known = self.spans.get(&profile.span).copied().flatten();
            if let Some(class) = known.and_then(|known| self.entities[known].gender) {
                let sign = i8::from(class == PronounClass::Masculine)
                    - i8::from(class == PronounClass::Feminine);
                profile.gender = Gender { sign, is_certain: true };
            }
        }
        Ok(spans)
    }

    /// Gives a chain of its own to each given span that has none, as one across two windows has not.
    pub fn add_missing(&self, chains: &mut Vec<Chain>) {
        let mut missing = self.spans.clone();
        for link in chains.iter().flat_map(|chain| &chain.links) {
            missing.remove(&link.span);
        }
        let alone = |span| Link { span, antecedent: None, score: 1.0, ordinal: 0 };
        chains.extend(
            missing.into_keys().map(|span| Chain { links: vec![alone(span)], entity_type: None }),
        );
        chains.sort_by_key(|chain| chain.links[0].span);
    }
}
