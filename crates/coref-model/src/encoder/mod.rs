//! From a passage to a vector for each word, before and after context.

mod categories;
mod characters;
mod context;
mod contextual;
mod inputs;

use std::ops::Range;
use std::sync::Arc;

use candle_core::Tensor;
use coref_core::Span;
use coref_features::Passage;

use self::context::Context;
pub(crate) use self::contextual::Contextual;
use self::inputs::Inputs;
pub use self::inputs::add_scheme;
use crate::config::ModelConfig;
use crate::layers::end_to_end;
use crate::parameters::Scope;
use crate::{Lexicon, Noise, Result};

/// One of the passages that go through the network together. Their rows follow one another.
pub struct Reading<'a> {
    /// The words.
    pub passage: Passage<'a>,
    /// The annotation scheme: 0 for the output's, and the others from 1.
    pub scheme: usize,
    /// Spans of the document that are kept whatever they score, if they lie in the passage.
    pub required: Vec<Span>,
}

impl<'a> From<Passage<'a>> for Reading<'a> {
    fn from(passage: Passage<'a>) -> Self {
        Self { passage, scheme: 0, required: Vec::new() }
    }
}

/// Each passage's rows.
pub(crate) fn rows<'a>(readings: &'a [Reading<'_>]) -> impl Iterator<Item = Range<usize>> + 'a {
    end_to_end(readings.iter().map(|reading| reading.passage.range().len()))
}

pub(crate) fn shifted(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

pub(crate) struct Encoded {
    /// x: `[words, word_size]`.
    pub words: Tensor,
    /// x*: `[words, context_size]`.
    pub context: Tensor,
}

pub(crate) struct Encoder {
    inputs: Inputs,
    context: Context,
    run_words: usize,
}

impl Encoder {
    pub fn new(scope: &Scope<'_>, config: &ModelConfig, lexicon: &Arc<Lexicon>) -> Result<Self> {
        let inputs = Inputs::new(scope.scope("words"), config, lexicon)?;
        let context = Context::new(scope.scope("context"), config, inputs.size())?;
        Ok(Self { inputs, context, run_words: config.context.run_words })
    }

    pub fn word_size(&self) -> usize {
        self.inputs.size()
    }

    pub fn encode(&self, readings: &[Reading<'_>], noise: &mut Noise) -> Result<Encoded> {
        let words = self.inputs.embed(readings, noise)?;
        let runs = readings.iter().zip(rows(readings)).flat_map(|(reading, rows)| {
            let runs = reading.passage.runs(self.run_words);
            runs.into_iter().map(move |run| shifted(&run, rows.start))
        });
        let context = self.context.read(&words, &runs.collect(), noise)?;
        Ok(Encoded { words, context })
    }
}

/// The width of x*.
pub fn context_size(config: &ModelConfig) -> usize {
    2 * config.context.hidden
}
