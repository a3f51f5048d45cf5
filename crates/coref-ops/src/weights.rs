use std::sync::{Arc, OnceLock};

use candle_core::{Device, Result, Tensor, bail};

use crate::cpu::matmul::{Packed, View};
use crate::graph::read;

/// How products with a matrix are computed, its gradients included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// In `f32`.
    Exact,
    /// In 16-bit integers where that is faster, to about three decimal digits.
    Fast,
    /// In 16-bit integers wherever the processor has a kernel, so that all those give one result.
    /// Rounding to 8 bits afterwards would magnify any difference.
    Int16,
    /// In 8-bit integers where that is faster, to a few percent. For constants.
    Int8,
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

    /// Wraps a constant for [`Precision::Int8`], and keeps no `f32` copy where that is used. `sample`
    /// has some rows like those that it will multiply, which show the inputs that need more room.
    pub fn rounded(tensor: Tensor, sample: Option<&Tensor>) -> Result<Self> {
        let whole = Self::with_precision(tensor, Precision::Fast);
        #[cfg(feature = "cuda")]
        if crate::cuda::Gpu::current().is_some() {
            return Ok(whole);
        }
        let (inputs, outputs) = whole.tensor.dims2()?;
        if let Some(sample) = sample {
            expect_shape("a sample", sample, &[sample.dim(0)?.max(1), inputs])?;
        }
        let sample = sample.map(read).transpose()?;
        let sample = sample.as_ref().map(|rows| View::new(rows, inputs));
        let Some(packed) = whole.with_view(|matrix| Packed::in_bytes(matrix, sample))? else {
            return Ok(whole);
        };
        // Ops ask it only for its shape. Any other use gives NaN, and so an error.
        let shape = Tensor::new(f32::NAN, &Device::Cpu)?.broadcast_as((inputs, outputs))?;
        let packed = Arc::new([Arc::new(packed).into(), OnceLock::new()]);
        Ok(Self { packed, ..Self::with_precision(shape, Precision::Int8) })
    }

    /// The matrix. Of [rounded](Self::rounded) weights, only the shape remains.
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
        let packed = Arc::new(self.with_view(|view| {
            Packed::new(if transpose { view.transposed() } else { view }, self.precision)
        })?);
        if !self.tensor.track_op() {
            slot.get_or_init(|| packed.clone());
        }
        Ok(packed)
    }

    fn with_view<R>(&self, work: impl FnOnce(View<'_>) -> R) -> Result<R> {
        // Checkpoints store the transpose, which is then read where it lies.
        let flip = !self.tensor.is_contiguous();
        let stored = if flip { self.tensor.detach().t()? } else { self.tensor.clone() };
        let values = read(&stored)?;
        let view = View::new(&values, width(&stored)?);
        Ok(work(if flip { view.transposed() } else { view }))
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
