//! Ops on single values: activations, dropout and gradient reversal.

use candle_core::{Result, Tensor};

use crate::cpu::math::{Fused, add_scaled, fusing, map};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::weights::expect_shape;

/// The function between a network's layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    /// No change.
    Identity,
    /// max(x, 0).
    Relu,
    /// GELU in its tanh form.
    Gelu,
    /// GELU by the error function, as BERT has it.
    GeluErf,
}

/// A dropout mask. It is a function of its seed and a value's index, so it is never stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dropout {
    rate: f32,
    pub(crate) seed: u32,
}

impl Dropout {
    /// Keeps every value.
    pub const NONE: Self = Self { rate: 0.0, seed: 0 };

    /// Zeroes a share `rate` of the values, below 1, and scales up the rest.
    pub fn new(rate: f32, seed: u32) -> Self {
        Self { rate, seed }
    }

    /// An independent mask of the same rate.
    pub fn stream(self, stream: usize) -> Self {
        Self { seed: mix(self.seed ^ mix(stream as u32 + 1)), ..self }
    }

    /// What the value at `index` is multiplied by.
    #[inline(always)]
    pub fn factor(self, index: usize) -> f32 {
        let draw = mix((index as u32).wrapping_mul(0x9e37_79b9).wrapping_add(self.seed));
        if draw >= self.threshold() { self.kept() } else { 0.0 }
    }

    /// The least draw that keeps a value.
    #[inline(always)]
    pub(crate) fn threshold(self) -> u32 {
        (self.rate * u32::MAX as f32) as u32
    }

    /// What a kept value is multiplied by.
    #[inline(always)]
    pub(crate) fn kept(self) -> f32 {
        1.0 / (1.0 - self.rate)
    }

    /// Masks values whose first has the index `offset`.
    #[inline(always)]
    pub(crate) fn apply(self, values: &mut [f32], offset: usize) {
        if self.rate > 0.0 {
            for (index, value) in values.iter_mut().enumerate() {
                *value *= self.factor(offset + index);
            }
        }
    }
}

/// MurmurHash3's finaliser.
#[inline(always)]
fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

/// GELU is x · sigmoid(LINEAR · x + CUBIC · x³).
const LINEAR: f32 = std::f32::consts::SQRT_2 * std::f32::consts::FRAC_2_SQRT_PI;
const CUBIC: f32 = LINEAR * 0.044_715;

#[inline(always)]
fn gelu_gate(fused: Fused, x: f32) -> f32 {
    let half = x * fused.mul_add(x * x, CUBIC / 2.0, LINEAR / 2.0);
    fused.mul_add(0.5, fused.tanh(half), 0.5)
}

/// The normal distribution's cumulative probability and density (Abramowitz and Stegun, 26.2.17).
#[inline(always)]
fn normal(fused: Fused, x: f32) -> (f32, f32) {
    let density = fused.exp(-0.5 * x * x)
        * (std::f32::consts::FRAC_2_SQRT_PI * std::f32::consts::FRAC_1_SQRT_2 / 2.0);
    let t = 1.0 / fused.mul_add(0.231_641_9, x.abs(), 1.0);
    let series = [1.330_274_5, -1.821_256, 1.781_477_9, -0.356_563_78, 0.319_381_54];
    let tail = density * t * fused.polynomial(t, series);
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

impl Activation {
    #[inline(always)]
    pub(crate) fn apply(self, values: &mut [f32]) {
        fusing(
            #[inline(always)]
            |fused| match self {
                Self::Identity => {}
                Self::Relu => map(values, |x| if x < 0.0 { 0.0 } else { x }),
                Self::Gelu => map(
                    values,
                    #[inline(always)]
                    |x| x * gelu_gate(fused, x),
                ),
                Self::GeluErf => map(
                    values,
                    #[inline(always)]
                    |x| x * normal(fused, x).0,
                ),
            },
        );
    }

    /// Multiplies each gradient by the slope at its input.
    #[inline(always)]
    pub(crate) fn apply_slope(self, gradients: &mut [f32], inputs: &[f32]) {
        let pairs = gradients.iter_mut().zip(inputs);
        fusing(
            #[inline(always)]
            |fused| match self {
                Self::Identity => {}
                Self::Relu => {
                    for (gradient, &x) in pairs {
                        *gradient = if x > 0.0 { *gradient } else { 0.0 };
                    }
                }
                Self::Gelu => {
                    for (gradient, &x) in pairs {
                        // The gate stops just short of 1, and the cube would magnify the rest.
                        let x = x.clamp(-6.0, 6.0);
                        let (gate, inner) =
                            (gelu_gate(fused, x), fused.mul_add(x * x, 3.0 * CUBIC, LINEAR));
                        let slope = gate * fused.mul_add(x * (1.0 - gate), inner, 1.0);
                        // Far below zero the product would be subnormal, which is slow.
                        *gradient *= if x > -6.0 { slope } else { 0.0 };
                    }
                }
                Self::GeluErf => {
                    for (gradient, &x) in pairs {
                        let (probability, density) = normal(fused, x);
                        *gradient *= if x > -6.0 { probability + x * density } else { 0.0 };
                    }
                }
            },
        );
    }
}

/// The activation, then dropout.
pub fn activate(input: &Tensor, activation: Activation, dropout: Dropout) -> Result<Tensor> {
    if activation == Activation::Identity && dropout.rate == 0.0 {
        return Ok(input.clone());
    }
    let mut values = read(input)?.to_vec();
    vectorized(
        #[inline(always)]
        || {
            activation.apply(&mut values);
            dropout.apply(&mut values, 0);
        },
    );
    record("activate", vec![input.clone()], values, input.shape(), move |inputs, gradient| {
        let (input, mut gradient) = (read(&inputs[0])?, gradient.to_vec());
        vectorized(
            #[inline(always)]
            || {
                dropout.apply(&mut gradient, 0);
                activation.apply_slope(&mut gradient, &input);
            },
        );
        Ok(vec![gradient])
    })
}

/// `input + scale × dropout(branch)`, for a residual connection.
pub fn add_branch(input: &Tensor, branch: &Tensor, scale: f32, dropout: Dropout) -> Result<Tensor> {
    expect_shape("a residual branch", branch, input.dims())?;
    let masked = move |values: &[f32], mut sum: Vec<f32>| {
        vectorized(
            #[inline(always)]
            || {
                if dropout.rate == 0.0 {
                    return add_scaled(&mut sum, scale, values);
                }
                for (index, (sum, value)) in sum.iter_mut().zip(values).enumerate() {
                    *sum += scale * dropout.factor(index) * value;
                }
            },
        );
        sum
    };
    let sum = masked(&read(branch)?, read(input)?.to_vec());
    record(
        "add-branch",
        vec![input.clone(), branch.clone()],
        sum,
        input.shape(),
        move |_, gradient| Ok(vec![gradient.to_vec(), masked(gradient, vec![0.0; gradient.len()])]),
    )
}

/// The identity, whose gradient is multiplied by `-lambda` (Ganin and Lempitsky 2015).
pub fn reverse_gradient(input: &Tensor, lambda: f32) -> Result<Tensor> {
    let values = read(input)?.to_vec();
    record("reverse-gradient", vec![input.clone()], values, input.shape(), move |_, gradient| {
        Ok(vec![gradient.iter().map(|value| -lambda * value).collect()])
    })
}
