//! From a passage to a vector for each word, before and after context.

mod characters;
mod context;
mod contextual;
mod inputs;

use std::sync::Arc;

use candle_core::Tensor;
use coref_features::Passage;

use self::context::Context;
pub(crate) use self::contextual::Contextual;
use self::inputs::Inputs;
use crate::config::ModelConfig;
use crate::parameters::Scope;
use crate::{Lexicon, Noise, Result};

pub(crate) struct Encoded {
    /// x: `[words, word_size]`.
    pub words: Tensor,
    /// x*: `[words, context_size]`.
    pub context: Tensor,
}

pub(crate) struct Encoder {
    inputs: Inputs,
    context: Context,
}

impl Encoder {
    pub fn new(scope: &Scope<'_>, config: &ModelConfig, lexicon: &Arc<Lexicon>) -> Result<Self> {
        let inputs = Inputs::new(scope.scope("words"), config, lexicon)?;
        let context = Context::new(scope.scope("context"), config, inputs.size())?;
        Ok(Self { inputs, context })
    }

    pub fn word_size(&self) -> usize {
        self.inputs.size()
    }

    /// `scheme` is 0 for the output's annotation scheme, and counts the others from 1.
    pub fn encode(
        &self,
        passage: &Passage<'_>,
        scheme: usize,
        noise: &mut Noise,
    ) -> Result<Encoded> {
        let words = self.inputs.embed(passage, scheme, noise)?;
        let context = self.context.read(&words, &passage.sentences().into(), noise)?;
        Ok(Encoded { words, context })
    }
}

pub(crate) fn context_size(config: &ModelConfig) -> usize {
    2 * config.context.hidden
}
