//! Wikipedia categories as a part of a word's input.

use candle_core::Tensor;
use coref_features::Vectors;
use coref_ops::{Term, Weights, sum_terms};
use ndarray::Array2;

use crate::Result;
use crate::config::CategoryConfig;
use crate::parameters::{Init, Scope};

/// `[words, size]`, from each word and its value in the column of categories.
pub(super) fn vectors<'a>(
    config: &CategoryConfig,
    file: &Vectors,
    words: impl Iterator<Item = (&'a str, &'a String)>,
) -> Array2<f32> {
    let names = words.map(|(word, categories)| {
        if categories.is_empty() && !config.names_only { word } else { categories }.split(' ')
    });
    file.combined(names, config.combination)
}

/// Adds parts to the projected input, by weights that start at zero.
pub(super) struct Addition(Vec<Weights>);

impl Addition {
    pub fn new(scope: Scope<'_>, sizes: &[usize], outputs: usize) -> Result<Self> {
        let weights = |(at, &size): (usize, &usize)| {
            scope.weights(&format!("input{at}"), [size, outputs], Init::Rows(&[0.0]))
        };
        Ok(Self(sizes.iter().enumerate().map(weights).collect::<Result<_>>()?))
    }

    pub fn apply(&self, projected: Tensor, parts: &[Tensor]) -> Result<Tensor> {
        if parts.is_empty() {
            return Ok(projected);
        }
        let added = parts.iter().zip(&self.0).map(|(part, weights)| Term::dense(part, weights));
        Ok(sum_terms([Term::rows(&projected)].into_iter().chain(added).collect())?)
    }
}
