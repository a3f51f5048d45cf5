//! Named weights: read from a file for inference, or made as variables for training.

use std::cell::RefCell;
use std::collections::BTreeMap;

use candle_core::{DType, Device, Tensor, Var};
use coref_ops::{Precision, Weights};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Tensors by name, in a fixed order.
pub type Tensors = BTreeMap<String, Tensor>;

/// How a new variable is filled.
#[derive(Clone, Copy)]
pub(crate) enum Init<'a> {
    /// Each row with one value.
    Rows(&'a [f32]),
    /// Uniform between minus and plus this.
    Uniform(f32),
    /// Orthonormal square blocks, side by side.
    Orthonormal,
}

/// The weights that a network is built from.
pub struct Parameters {
    given: RefCell<Tensors>,
    variables: RefCell<BTreeMap<String, Var>>,
    /// Set when training.
    seed: Option<u64>,
    precision: Precision,
}

impl Parameters {
    /// Constants, all of which must be given.
    pub fn frozen(given: Tensors) -> Self {
        Self {
            given: given.into(),
            variables: RefCell::default(),
            seed: None,
            precision: Precision::Fast,
        }
    }

    /// Variables that start from the given values, or else from the seed and their name.
    pub fn trainable(given: Tensors, seed: u64) -> Self {
        Self { seed: Some(seed), ..Self::frozen(given) }
    }

    /// Keeps every product in `f32`, as a check by finite differences needs.
    pub fn exact(self) -> Self {
        self.with_precision(Precision::Exact)
    }

    pub(crate) fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The variables made so far.
    pub fn into_variables(self) -> BTreeMap<String, Var> {
        self.variables.into_inner()
    }

    /// The given tensors that no network asked for.
    pub(crate) fn unused(&self) -> Vec<String> {
        self.given.borrow().keys().cloned().collect()
    }

    /// The weights under a prefix.
    pub fn scope(&self, name: &str) -> Scope<'_> {
        Scope { parameters: self, path: name.to_owned() }
    }
}

/// The weights under one prefix.
pub struct Scope<'a> {
    parameters: &'a Parameters,
    path: String,
}

impl Scope<'_> {
    /// The weights under a longer prefix.
    pub fn scope(&self, name: impl std::fmt::Display) -> Self {
        Self { parameters: self.parameters, path: format!("{}.{name}", self.path) }
    }

    pub(crate) fn get(&self, name: &str, shape: [usize; 2], init: Init<'_>) -> Result<Tensor> {
        let name = self.scope(name).path;
        let given = self.parameters.given.borrow_mut().remove(&name);
        let tensor = match (given, self.parameters.seed) {
            (Some(tensor), _) if tensor.dims() == shape && tensor.dtype() == DType::F32 => tensor,
            (Some(tensor), _) => {
                let cause =
                    format!("`{name}` is {tensor:?}, but the configuration needs {shape:?}");
                return Err(Error::Invalid(cause));
            }
            (None, None) => return Err(Error::Invalid(format!("there are no weights `{name}`"))),
            (None, Some(seed)) => {
                // Seeding by name gives two configurations the same start wherever they agree.
                let digest = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(&name);
                let values =
                    init.values(shape, &mut ChaCha8Rng::from_seed(digest.finalize().into()));
                Tensor::from_vec(values, &shape, &Device::Cpu)?
            }
        };
        if self.parameters.seed.is_none() {
            return Ok(tensor);
        }
        let variable = Var::from_tensor(&tensor.detach())?;
        self.parameters.variables.borrow_mut().insert(name, variable.clone());
        Ok(variable.into_inner())
    }

    pub(crate) fn weights(&self, name: &str, shape: [usize; 2], init: Init<'_>) -> Result<Weights> {
        Ok(Weights::with_precision(self.get(name, shape, init)?, self.parameters.precision))
    }

    pub(crate) fn is_trainable(&self) -> bool {
        self.parameters.seed.is_some()
    }

    /// A table with a row of unit variance for each class.
    pub(crate) fn embedding(&self, name: &str, classes: usize, size: usize) -> Result<Tensor> {
        self.get(name, [classes, size], Init::Uniform(3f32.sqrt()))
    }
}

impl Init<'_> {
    fn values(self, [rows, columns]: [usize; 2], rng: &mut ChaCha8Rng) -> Vec<f32> {
        let mut uniform = |bound: f32| -> Vec<f32> {
            (0..rows * columns).map(|_| bound * rng.random_range(-1.0..1.0)).collect()
        };
        match self {
            Self::Rows(values) => {
                (0..rows * columns).map(|at| values[at / columns % values.len()]).collect()
            }
            Self::Uniform(bound) => uniform(bound),
            Self::Orthonormal => {
                let mut values = uniform(1.0);
                (0..columns)
                    .step_by(rows)
                    .for_each(|first| gram_schmidt(&mut values, columns, first..first + rows));
                values
            }
        }
    }
}

/// Makes the rows of one block of columns orthonormal.
fn gram_schmidt(matrix: &mut [f32], columns: usize, block: std::ops::Range<usize>) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for start in (0..matrix.len()).step_by(columns) {
        let (done, rest) = matrix.split_at_mut(start);
        let row = &mut rest[block.clone()];
        for earlier in done.chunks(columns).map(|earlier| &earlier[block.clone()]) {
            let along = dot(row, earlier);
            row.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= along * earlier);
        }
        let length = dot(row, row).sqrt();
        row.iter_mut().for_each(|value| *value /= length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_recurrent_block_is_orthonormal() -> Result<()> {
        let weights = Parameters::trainable(Tensors::new(), 1).scope("a").get(
            "b",
            [5, 15],
            Init::Orthonormal,
        )?;
        for block in weights.chunk(3, 1)? {
            let block = block.contiguous()?;
            let error = (block.t()?.matmul(&block)? - Tensor::eye(5, DType::F32, &Device::Cpu)?)?;
            assert!(error.abs()?.max_all()?.to_scalar::<f32>()? < 1e-4);
        }
        Ok(())
    }
}
