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
    contextual: Option<Contextual>,
    members: Vec<(Inputs, Context)>,
}

impl Encoder {
    pub fn new(scope: &Scope<'_>, config: &ModelConfig, lexicon: &Arc<Lexicon>) -> Result<Self> {
        let contextual = config.words.transformer.as_ref().zip(lexicon.transformer.as_ref());
        let contextual = contextual.map(|(config, transformer)| {
            Contextual::new(scope.scope("words.transformer"), config, transformer)
        });
        let member = |scope: Scope<'_>| {
            let inputs = Inputs::new(scope.scope("words"), config, lexicon)?;
            let context = Context::new(scope.scope("context"), config, inputs.size())?;
            Ok((inputs, context))
        };
        Ok(Self {
            contextual: contextual.transpose()?,
            members: scope.members(config.members).map(member).collect::<Result<_>>()?,
        })
    }

    pub fn word_size(&self) -> usize {
        self.members[0].0.size()
    }

    /// Each member's vectors. `scheme` is 0 for the output's annotation scheme, and counts the others from 1.
    pub fn encode(
        &self,
        passage: &Passage<'_>,
        scheme: usize,
        noise: &mut Noise,
    ) -> Result<Vec<Encoded>> {
        let contextual = self.contextual.as_ref().map(|shared| shared.embed(passage, noise));
        let (contextual, sentences) = (contextual.transpose()?, passage.sentences().into());
        let encode = |(inputs, context): &(Inputs, Context)| {
            let words = inputs.embed(passage, contextual.as_ref(), scheme, noise)?;
            Ok(Encoded { context: context.read(&words, &sentences, noise)?, words })
        };
        self.members.iter().map(encode).collect()
    }
}

pub(crate) fn context_size(config: &ModelConfig) -> usize {
    2 * config.context.hidden
}
