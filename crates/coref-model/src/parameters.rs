//! Named weights: read from a file for inference, or made as variables for training.

use std::cell::RefCell;
use std::collections::BTreeMap;

use candle_core::{DType, Device, Tensor, Var};
use coref_ops::{Precision, Weights};
use ndarray::{ArrayViewMut2, Axis};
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
                let mut matrix = ArrayViewMut2::from_shape((rows, columns), &mut values)
                    .expect("it has that many");
                matrix.axis_chunks_iter_mut(Axis(1), rows).for_each(gram_schmidt);
                values
            }
        }
    }
}

/// Makes the rows orthonormal.
fn gram_schmidt(mut block: ArrayViewMut2<'_, f32>) {
    for at in 0..block.nrows() {
        let (done, rest) = block.view_mut().split_at(Axis(0), at);
        let mut row = rest.index_axis_move(Axis(0), 0);
        for earlier in done.rows() {
            let along = row.dot(&earlier);
            row.scaled_add(-along, &earlier);
        }
        let length = row.dot(&row).sqrt();
        row /= length;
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
