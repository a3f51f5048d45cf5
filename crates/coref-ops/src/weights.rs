use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};

use crate::cpu::matmul::{Packed, View};
use crate::graph::read;

/// The right operand of a matrix product, `[inputs, outputs]`.
///
/// A tensor that needs no gradient is taken to be constant, and is packed only once.
#[derive(Clone)]
pub struct Weights {
    tensor: Tensor,
    packed: Arc<OnceLock<Arc<Packed>>>,
}

impl Weights {
    /// Wraps a matrix.
    pub fn new(tensor: Tensor) -> Self {
        Self { tensor, packed: Arc::default() }
    }

    /// The matrix.
    pub fn tensor(&self) -> &Tensor {
        &self.tensor
    }

    pub(crate) fn packed(&self) -> Result<Arc<Packed>> {
        if let Some(packed) = self.packed.get() {
            return Ok(packed.clone());
        }
        let packed = Arc::new(Packed::new(View::new(&read(&self.tensor)?, width(&self.tensor)?)));
        if !self.tensor.track_op() {
            self.packed.get_or_init(|| packed.clone());
        }
        Ok(packed)
    }

    pub(crate) fn packed_transpose(&self) -> Result<Packed> {
        Ok(Packed::new(View::new(&read(&self.tensor)?, width(&self.tensor)?).transposed()))
    }
}

/// The columns of a matrix, which must have some.
pub(crate) fn width(matrix: &Tensor) -> Result<usize> {
    match matrix.dims2()? {
        (_, 0) => bail!("a matrix has no columns"),
        (_, columns) => Ok(columns),
    }
}

pub(crate) fn expect_shape(what: &str, tensor: &Tensor, shape: &[usize]) -> Result<()> {
    if tensor.dims() != shape {
        bail!("{what} has shape {:?}, expected {shape:?}", tensor.dims());
    }
    Ok(())
}
