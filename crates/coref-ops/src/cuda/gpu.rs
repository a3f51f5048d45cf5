//! The driver: opening a GPU, and its memory.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::sync::Arc;

use candle_core::{Error, Result, Tensor};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DriverError, sys};
use cudarc::nvrtc::Ptx;

use super::kernels::Kernels;
use crate::Weights;
use crate::graph::read;

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

thread_local! {
    static CURRENT: OnceCell<Arc<Gpu>> = const { OnceCell::new() };
}

/// A GPU with our kernels. All threads share one stream, so work runs in the order that it is sent.
pub struct Gpu {
    pub(super) stream: Arc<CudaStream>,
    pub(super) kernels: Kernels,
}

/// Values on the GPU.
pub struct Buffer<T = f32> {
    slice: CudaSlice<T>,
    len: usize,
}

impl<T> Buffer<T> {
    pub(super) fn address(&self) -> u64 {
        self.slice.device_ptr(self.slice.stream()).0
    }
}

/// cudarc frees a slice in the thread's current context, and a user's thread has none.
impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        let context = self.slice.context();
        context.record_err(context.bind_to_thread());
    }
}

pub(super) fn failure(error: DriverError) -> Error {
    Error::msg(format!("CUDA: {error}"))
}

impl Gpu {
    pub fn open(number: u16) -> std::result::Result<Arc<Self>, String> {
        // SAFETY: this loads NVIDIA's driver, which is trusted. Without it, any other call panics.
        if !unsafe { sys::is_culib_present() } {
            return Err("no NVIDIA driver is installed".into());
        }
        Self::load(number).map(Arc::new).map_err(|error| error.to_string())
    }

    fn load(number: u16) -> std::result::Result<Self, DriverError> {
        let context = CudaContext::new(number.into())?;
        // SAFETY: the events order work across streams, and there is only one.
        unsafe { context.disable_event_tracking() };
        if context.has_async_alloc() {
            // By default freed memory goes back to the system at every wait, which is slow.
            let (mut pool, mut threshold) = (std::ptr::null_mut(), u64::MAX);
            let name = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            // SAFETY: the device has pools, and this attribute is a `u64`.
            unsafe {
                sys::cuDeviceGetDefaultMemPool(&mut pool, context.cu_device()).result()?;
                sys::cuMemPoolSetAttribute(pool, name, (&raw mut threshold).cast()).result()?;
            }
        }
        let kernels = Kernels::new(&context.load_module(Ptx::from_src(PTX))?)?;
        Ok(Self { stream: context.default_stream(), kernels })
    }

    /// Sends this thread's ops to the GPU from now on.
    pub fn make_current(self: &Arc<Self>) {
        CURRENT.with(|current| {
            current.get_or_init(|| self.clone());
        });
    }

    pub fn current() -> Option<Arc<Self>> {
        CURRENT.with(|current| current.get().cloned())
    }

    pub(super) fn zeros(&self, len: usize) -> Result<Buffer> {
        // The driver refuses an empty allocation.
        Ok(Buffer { slice: self.stream.alloc_zeros(len.max(1)).map_err(failure)?, len })
    }

    pub(super) fn upload<T: cudarc::driver::DeviceRepr + Default>(
        &self,
        values: &[T],
    ) -> Result<Buffer<T>> {
        let padding = [T::default()];
        let slice = self.stream.clone_htod(if values.is_empty() { &padding[..] } else { values });
        Ok(Buffer { slice: slice.map_err(failure)?, len: values.len() })
    }

    pub(super) fn tensor(&self, tensor: &Tensor) -> Result<Buffer> {
        self.upload(&read(tensor)?)
    }

    /// Constant weights are uploaded once.
    pub(super) fn weights(&self, weights: &Weights) -> Result<Arc<Buffer>> {
        let is_here = |buffer: &&Arc<Buffer>| Arc::ptr_eq(buffer.slice.stream(), &self.stream);
        if let Some(buffer) = weights.uploaded.get().filter(is_here) {
            return Ok(buffer.clone());
        }
        let buffer = Arc::new(self.tensor(weights.tensor())?);
        if !weights.tensor().track_op() {
            weights.uploaded.get_or_init(|| buffer.clone());
        }
        Ok(buffer)
    }

    pub(super) fn download(&self, buffer: &Buffer) -> Result<Vec<f32>> {
        let mut values = self.stream.clone_dtoh(&buffer.slice).map_err(failure)?;
        self.stream.synchronize().map_err(failure)?;
        values.truncate(buffer.len);
        Ok(values)
    }

    /// The gradient of a tensor, which `fill` adds to zeros. Empty if the tensor needs none.
    pub(super) fn gradient(
        &self,
        tensor: &Tensor,
        fill: impl FnOnce(&Buffer) -> Result<()>,
    ) -> Result<Vec<f32>> {
        if !tensor.track_op() {
            return Ok(Vec::new());
        }
        let gradient = self.zeros(tensor.elem_count())?;
        fill(&gradient)?;
        self.download(&gradient)
    }
}
