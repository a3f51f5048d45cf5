use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};

use crate::cpu::matmul::{Packed, View};
use crate::graph::read;

/// How products with a matrix are computed, its gradients included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// In `f32`.
    Exact,
    /// In 16-bit integers where that is faster, to about three decimal digits.
    Fast,
}

/// The right operand of a matrix product, `[inputs, outputs]`.
///
/// A tensor that needs no gradient is taken to be constant, and is packed only once.
#[derive(Clone)]
pub struct Weights {
    tensor: Tensor,
    pub(crate) precision: Precision,
    /// The matrix and its transpose.
    packed: Arc<[OnceLock<Arc<Packed>>; 2]>,
    #[cfg(feature = "cuda")]
    pub(crate) uploaded: Arc<OnceLock<Arc<crate::cuda::Buffer>>>,
}

impl Weights {
    /// Wraps a matrix, for exact products.
    pub fn new(tensor: Tensor) -> Self {
        Self::with_precision(tensor, Precision::Exact)
    }

    /// Wraps a matrix.
    pub fn with_precision(tensor: Tensor, precision: Precision) -> Self {
        Self {
            tensor,
            precision,
            packed: Arc::default(),
            #[cfg(feature = "cuda")]
            uploaded: Arc::default(),
        }
    }

    /// The matrix.
    pub fn tensor(&self) -> &Tensor {
        &self.tensor
    }

    /// The same matrix, with no gradient.
    pub fn detach(&self) -> Self {
        if self.tensor.track_op() {
            Self::with_precision(self.tensor.detach(), self.precision)
        } else {
            self.clone()
        }
    }

    pub(crate) fn packed(&self) -> Result<Arc<Packed>> {
        self.pack(false)
    }

    pub(crate) fn packed_transpose(&self) -> Result<Arc<Packed>> {
        self.pack(true)
    }

    fn pack(&self, transpose: bool) -> Result<Arc<Packed>> {
        let slot = &self.packed[usize::from(transpose)];
        if let Some(packed) = slot.get() {
            return Ok(packed.clone());
        }
        // Checkpoints store the transpose, which is then read where it lies.
        let flip = !self.tensor.is_contiguous();
        let stored = if flip { self.tensor.detach().t()? } else { self.tensor.clone() };
        let values = read(&stored)?;
        let view = View::new(&values, width(&stored)?);
        let packed = Arc::new(Packed::new(
            if flip == transpose { view } else { view.transposed() },
            self.precision,
        ));
        if !self.tensor.track_op() {
            slot.get_or_init(|| packed.clone());
        }
        Ok(packed)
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
