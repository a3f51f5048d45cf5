//! The span ranker: words, then spans, then pairs.

mod coarse;
mod finder;
mod pairs;
mod scorer;
mod spans;

use std::sync::Arc;

use coref_features::{Passage, Profile, candidates, prune};
use coref_ops::Ranges;
use finder::{Scored, SpanFinder};
pub use pairs::Pairs;
pub(crate) use scorer::PairInputs;
use scorer::PairScorer;
pub use spans::Spans;
use spans::Values;

use crate::config::ModelConfig;
use crate::encoder::{Encoded, Encoder};
use crate::layers::{end_to_end, indices, mean};
use crate::model::column;
use crate::parameters::Scope;
use crate::{Lexicon, Noise, Parameters, Result};

/// The prefix of the ranker's weights.
pub(crate) const RANKER: &str = "ranker";

/// One ranker, or an ensemble whose members all score the same spans and pairs.
pub(crate) struct Ranker {
    config: ModelConfig,
    pub encoder: Encoder,
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub finder: SpanFinder,
    pub scorer: PairScorer,
}

/// Every span that could be a mention.
pub(crate) struct Candidates {
    /// In the passage's indices.
    pub ranges: Ranges,
    /// One for each member.
    pub scored: Vec<Scored>,
}

impl Ranker {
    pub fn new(
        parameters: &Parameters,
        config: &ModelConfig,
        lexicon: &Arc<Lexicon>,
    ) -> Result<Self> {
        config.validate()?;
        let scope = parameters.scope(RANKER);
        let encoder = Encoder::new(&scope, config, lexicon)?;
        let member = |scope: Scope<'_>| {
            let finder = SpanFinder::new(scope.scope("spans"), config, encoder.word_size())?;
            let scorer = PairScorer::new(scope.scope("pairs"), config, finder.span_size())?;
            Ok(Member { finder, scorer })
        };
        let members = scope.members(config.members).map(member).collect::<Result<_>>()?;
        Ok(Self { config: config.clone(), encoder, members })
    }

    /// The candidates, and the kept spans unless the passage is too short to keep one.
    pub fn find(
        &self,
        passage: &Passage<'_>,
        encoded: &[Encoded],
        noise: &mut Noise,
    ) -> Result<(Candidates, Option<Spans>)> {
        let config = &self.config.spans;
        let finders = || self.members.iter().map(|member| &member.finder).zip(encoded);
        let ranges: Ranges = candidates(passage.sentences(), config.max_width).into();
        let scored = finders().map(|(finder, encoded)| finder.score(&ranges, encoded, noise));
        let scored = scored.collect::<Result<Vec<_>>>()?;

        let keep = (config.keep_ratio * passage.range().len() as f32) as usize + config.keep_extra;
        let chosen = prune(&ranges, &mean(scored.iter().map(|each| &each.candidates))?, keep);
        let kept: Ranges = chosen.iter().map(|&candidate| ranges[candidate].clone()).collect();
        if kept.is_empty() {
            return Ok((Candidates { ranges, scored }, None));
        }
        let chosen = indices(chosen);
        let members = finders().zip(&scored).map(|((finder, encoded), scored)| {
            finder.represent(encoded, scored, &chosen, &kept, noise)
        });
        let spans = Spans {
            profiles: self.profiles(passage, &kept)?,
            slots: end_to_end(kept.iter().map(|span| span.len())).collect(),
            members: members.collect::<Result<_>>()?,
        };
        Ok((Candidates { ranges, scored }, Some(spans)))
    }

    /// The antecedents to score for each span from `first` on. The first member chooses for all.
    pub fn choose(&self, spans: &Spans, first: usize) -> Result<Pairs> {
        self.members[0].scorer.choose(spans, &spans.members[0], first)
    }

    fn profiles(&self, passage: &Passage<'_>, kept: &Ranges) -> Result<Vec<Profile>> {
        let profiles =
            kept.iter().enumerate().map(|(at, range)| Profile::new(passage, range.clone(), at));
        let mut profiles: Vec<Profile> = profiles.collect();
        if let Some(types) = &self.config.pairs.entity_types {
            let tags = column(passage, &types.name)?;
            for (profile, range) in profiles.iter_mut().zip(kept.iter()) {
                profile.mark_entity_types(&tags[range.clone()], &types.labels);
            }
        }
        Ok(profiles)
    }
}
