//! The span ranker: words, then spans, then pairs.

mod coarse;
mod finder;
mod pairs;
mod scorer;
mod spans;

use std::sync::Arc;

pub(crate) use finder::{Candidates, SpanFinder};
pub use pairs::Pairs;
pub(crate) use scorer::{PairInputs, PairScorer};
pub use spans::Spans;

use crate::config::ModelConfig;
use crate::encoder::Encoder;
use crate::{Lexicon, Parameters, Result};

/// The prefix of the ranker's weights.
pub(crate) const RANKER: &str = "ranker";

pub(crate) struct Ranker {
    pub encoder: Encoder,
    pub finder: SpanFinder,
    pub scorer: PairScorer,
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
        let finder = SpanFinder::new(scope.scope("spans"), config, encoder.word_size())?;
        let scorer = PairScorer::new(scope.scope("pairs"), config, finder.span_size())?;
        Ok(Self { encoder, finder, scorer })
    }
}
