//! The span ranker: words, then spans, then pairs.

mod coarse;
mod finder;
mod heads;
mod pairs;
mod scorer;
mod spans;

use std::sync::Arc;

pub use finder::Found;
use finder::SpanFinder;
pub use heads::Heads;
pub use pairs::Pairs;
pub use scorer::{PairInputs, PairScorer};
pub use spans::Spans;

use crate::config::ModelConfig;
use crate::encoder::{Encoder, Reading};
use crate::{Lexicon, Noise, Parameters, Result};

/// The prefix of the ranker's weights.
pub(crate) const RANKER: &str = "ranker";

/// The whole network.
pub struct Ranker {
    encoder: Encoder,
    finder: SpanFinder,
    /// Chooses and scores pairs of the spans that were found.
    pub scorer: PairScorer,
    /// Describes those spans.
    pub heads: Heads,
}

impl Ranker {
    /// Builds it from these weights.
    pub fn new(
        parameters: &Parameters,
        config: &ModelConfig,
        lexicon: &Arc<Lexicon>,
    ) -> Result<Self> {
        config.validate()?;
        let scope = parameters.scope(RANKER);
        let encoder = Encoder::new(&scope, config, lexicon)?;
        let finder = SpanFinder::new(scope.scope("spans"), config, encoder.word_size())?;
        let scorer = PairScorer::new(scope.scope("pairs"), config, finder.span_size())?;
        let heads = Heads::new(scope.scope("heads"), config, finder.span_size())?;
        Ok(Self { encoder, finder, scorer, heads })
    }

    /// The width of g.
    pub fn span_size(&self) -> usize {
        self.finder.span_size()
    }

    /// Encodes some passages, none of them empty, and finds their likely mentions.
    pub fn find(&self, readings: &[Reading<'_>], noise: &mut Noise) -> Result<Found> {
        self.finder.find(readings, &self.encoder.encode(readings, noise)?, noise)
    }
}
