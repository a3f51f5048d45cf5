//! AdamW with state that can be saved, which candle's cannot.

use std::cell::RefCell;

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, Var, bail};
use rayon::prelude::*;

use crate::cpu::math::dot;
use crate::cpu::vectorized;
use crate::graph::read;

const BETA1: f32 = 0.9;
const BETA2: f32 = 0.999;
const EPSILON: f32 = 1e-8;
const CHUNK: usize = 1 << 15;

/// The running means of one variable's gradient and of its square.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    /// The gradient's.
    pub first: Vec<f32>,
    /// The square's.
    pub second: Vec<f32>,
}

impl Moments {
    /// Those of a variable of this size that was never updated.
    pub fn new(size: usize) -> Self {
        Self { first: vec![0.0; size], second: vec![0.0; size] }
    }
}

/// The settings of one update.
#[derive(Debug, Clone, Copy)]
pub struct AdamStep {
    /// The update's number, from 1.
    pub number: u64,
    /// The learning rate.
    pub rate: f32,
    /// Decoupled weight decay.
    pub decay: f32,
    /// What the gradient is multiplied by, to clip it.
    pub gradient_scale: f32,
}

impl AdamStep {
    /// Updates the variable and its moments in place.
    pub fn apply(self, variable: &Var, gradient: &Tensor, moments: &mut Moments) -> Result<()> {
        let gradient = read(gradient)?;
        variable.inplace_op1(&Update { step: self, gradient: &gradient, moments: moments.into() })
    }
}

/// The sum of a tensor's squares.
pub fn squared_norm(tensor: &Tensor) -> Result<f64> {
    let values = read(tensor)?;
    let mut total = 0.0;
    vectorized(
        #[inline(always)]
        || {
            for chunk in values.chunks(CHUNK) {
                total += f64::from(dot(chunk, chunk));
            }
        },
    );
    Ok(total)
}

struct Update<'a> {
    step: AdamStep,
    gradient: &'a [f32],
    moments: RefCell<&'a mut Moments>,
}

impl InplaceOp1 for Update<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        let CpuStorage::F32(weights) = storage else { bail!("a variable is not f32") };
        let Moments { first, second } = &mut **self.moments.borrow_mut();
        if [self.gradient.len(), first.len(), second.len()] != [weights.len(); 3] {
            bail!("a variable, its gradient and its moments differ in size");
        }
        let AdamStep { number, rate, decay, gradient_scale } = self.step;
        let unbias = |beta: f32| 1.0 / (1.0 - beta.powf(number as f32));
        let (pace, unbias_second, keep) = (rate * unbias(BETA1), unbias(BETA2), 1.0 - rate * decay);
        // The moments of an unused embedding decay for ever, and subnormal numbers are slow.
        let flush = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
        let chunks = (
            weights.par_chunks_mut(CHUNK),
            self.gradient.par_chunks(CHUNK),
            first.par_chunks_mut(CHUNK),
            second.par_chunks_mut(CHUNK),
        );
        chunks.into_par_iter().for_each(|(weights, gradient, first, second)| {
            vectorized(
                #[inline(always)]
                || {
                    let moments = first.iter_mut().zip(second);
                    for ((weight, gradient), (m, v)) in
                        weights.iter_mut().zip(gradient).zip(moments)
                    {
                        let gradient = gradient * gradient_scale;
                        *m = flush(BETA1 * *m + (1.0 - BETA1) * gradient);
                        *v = flush(BETA2 * *v + (1.0 - BETA2) * gradient * gradient);
                        *weight =
                            *weight * keep - pace * *m / ((*v * unbias_second).sqrt() + EPSILON);
                    }
                },
            );
        });
        Ok(())
    }
}
