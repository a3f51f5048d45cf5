//! Joins our ops to candle's tensors and its graph.
//!
//! A candle custom op has at most three inputs and saves nothing for its backward pass. So an op
//! computes its output first, and [`record`] hangs it on a chain with one link for each input.
//! The head of the chain computes every gradient, and each link then hands over its own.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, Device, Layout, Result, Shape, Storage, Tensor, bail,
};

/// A tensor's values in row order, borrowed where they already lie so.
pub enum Values<G> {
    Borrowed(G, Range<usize>),
    Copied(Vec<f32>),
}

impl<G: Deref<Target = Storage>> Deref for Values<G> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::Borrowed(guard, range) => match &**guard {
                Storage::Cpu(CpuStorage::F32(values)) => &values[range.clone()],
                _ => unreachable!("`read` checked the storage"),
            },
            Self::Copied(values) => values,
        }
    }
}

pub fn read(tensor: &Tensor) -> Result<Values<impl Deref<Target = Storage> + '_>> {
    let (storage, layout) = tensor.storage_and_layout();
    if !matches!(&*storage, Storage::Cpu(CpuStorage::F32(_))) {
        bail!("expected f32 on the CPU, found {:?} on {:?}", tensor.dtype(), tensor.device());
    }
    Ok(match layout.contiguous_offsets() {
        Some((start, end)) => Values::Borrowed(storage, start..end),
        None => Values::Copied(tensor.flatten_all()?.to_vec1()?),
    })
}

/// One gradient for each input, in row order. That of an untracked input is not read.
pub type Gradients = Vec<Vec<f32>>;

pub fn any_tracked(inputs: &[Tensor]) -> bool {
    inputs.iter().any(Tensor::track_op)
}

/// Makes `values` the output of an op on `inputs`. `backward` gets the inputs and the output's gradient.
pub fn record(
    name: &'static str,
    inputs: Vec<Tensor>,
    values: Vec<f32>,
    shape: impl Into<Shape>,
    backward: impl Fn(&[Tensor], &[f32]) -> Result<Gradients> + Send + Sync + 'static,
) -> Result<Tensor> {
    if !any_tracked(&inputs) {
        return Tensor::from_vec(values, shape.into(), &Device::Cpu);
    }
    let gradients = Arc::new(Mutex::new(Gradients::new()));
    let mut chain = Tensor::new(0f32, &Device::Cpu)?;
    for (slot, input) in inputs.iter().enumerate().filter(|(_, input)| input.track_op()) {
        chain = chain.apply_op2(input, Link { slot, gradients: gradients.clone() })?;
    }
    let (values, shape) = (Mutex::new(values), shape.into());
    chain.apply_op1(Head { name, inputs, values, shape, gradients, backward: Box::new(backward) })
}

type Backward = dyn Fn(&[Tensor], &[f32]) -> Result<Gradients> + Send + Sync;

struct Head {
    name: &'static str,
    inputs: Vec<Tensor>,
    values: Mutex<Vec<f32>>,
    shape: Shape,
    gradients: Arc<Mutex<Gradients>>,
    backward: Box<Backward>,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl CustomOp1 for Head {
    fn name(&self) -> &'static str {
        self.name
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(std::mem::take(&mut locked(&self.values))), self.shape.clone()))
    }

    fn bwd(&self, chain: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let gradients = (self.backward)(&self.inputs, &read(gradient)?)?;
        *locked(&self.gradients) = gradients;
        chain.zeros_like().map(Some)
    }
}

struct Link {
    slot: usize,
    gradients: Arc<Mutex<Gradients>>,
}

impl CustomOp2 for Link {
    fn name(&self) -> &'static str {
        "link"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(vec![0.0]), Shape::from(())))
    }

    fn bwd(
        &self,
        _: &Tensor,
        input: &Tensor,
        _: &Tensor,
        zero: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let gradient = std::mem::take(&mut locked(&self.gradients)[self.slot]);
        let gradient = Tensor::from_vec(gradient, input.shape(), &Device::Cpu)?;
        Ok((Some(zero.clone()), Some(gradient)))
    }
}
