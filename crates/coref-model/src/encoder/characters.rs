use candle_core::Tensor;
use coref_ops::{Activation, Dropout, Ranges, activate, span_max};

use crate::config::{CharacterConfig, ModelConfig};
use crate::layers::{Ffnn, Input, end_to_end, indices};
use crate::parameters::Scope;
use crate::{Noise, Result};

/// Padding, then the 256 characters of Latin-1, then buckets that all others share.
const CLASSES: usize = 1 + 256 + 127;

fn class(character: char) -> usize {
    let code = character as usize;
    1 + if code < 256 { code } else { 256 + code % 127 }
}

/// A character CNN, as gathered windows: candle's `conv1d` has a wrong gradient.
pub(super) struct Characters {
    embedding: Tensor,
    /// Each width with its filters.
    convolutions: Vec<(usize, Ffnn)>,
}

impl Characters {
    pub fn new(scope: Scope<'_>, model: &ModelConfig, config: &CharacterConfig) -> Result<Self> {
        let convolution = |(at, &width): (usize, &usize)| {
            let inputs = vec![config.size; width];
            Ok((width, Ffnn::new(scope.scope(at), model, &inputs, &[], config.filters)?))
        };
        Ok(Self {
            embedding: scope.embedding("embedding", CLASSES, config.size)?,
            convolutions: config
                .widths
                .iter()
                .enumerate()
                .map(convolution)
                .collect::<Result<_>>()?,
        })
    }

    /// `[words, filters]` for each width.
    pub fn embed(&self, words: &[&str]) -> Result<Vec<Tensor>> {
        let words: Vec<Vec<usize>> =
            words.iter().map(|word| word.chars().map(class).collect()).collect();
        let convolve = |(width, filters): &(usize, Ffnn)| {
            // A word shorter than the filter is padded to one window.
            let count = |word: &[usize]| word.len().saturating_sub(*width) + 1;
            let at_offset = |offset: usize| {
                indices(words.iter().flat_map(|word| {
                    (0..count(word))
                        .map(move |start| word.get(start + offset).copied().unwrap_or(0))
                }))
            };
            let columns: Vec<_> = (0..*width).map(at_offset).collect();
            let inputs = columns.iter().map(|column| Input::Lookup(&self.embedding, column));
            let responses = filters.run(inputs.collect(), &mut Noise::off())?; // [windows, filters]
            let windows: Ranges = end_to_end(words.iter().map(|word| count(word))).collect();
            Ok(activate(&span_max(&responses, &windows)?, Activation::Relu, Dropout::NONE)?)
        };
        self.convolutions.iter().map(convolve).collect()
    }
}
