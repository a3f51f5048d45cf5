use candle_core::{Result, Tensor};

use crate::cpu::math::{add, add_product, dot, sum};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::weights::{expect_shape, width};

const EPSILON: f32 = 1e-5;

/// Gives each row of `input` mean 0 and variance 1, then applies a gain and a bias, `[2, width]`.
pub fn layer_norm(input: &Tensor, gain_and_bias: Option<&Tensor>) -> Result<Tensor> {
    let width = width(input)?;
    let mut inputs = vec![input.clone()];
    let affine = match gain_and_bias {
        Some(affine) => {
            expect_shape("a norm's gain and bias", affine, &[2, width])?;
            inputs.push(affine.clone());
            read(affine)?.to_vec()
        }
        None => [vec![1.0; width], vec![0.0; width]].concat(),
    };
    let mut output = read(input)?.to_vec();
    vectorized(
        #[inline(always)]
        || {
            let (gain, bias) = affine.split_at(width);
            for row in output.chunks_exact_mut(width) {
                standardize(row);
                for ((value, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
                    *value = *value * gain + bias;
                }
            }
        },
    );
    record("layer-norm", inputs, output, input.shape(), move |inputs, gradient| {
        let mut rows = read(&inputs[0])?.to_vec();
        let (mut d_affine, mut scaled) = (vec![0.0; 2 * width], vec![0.0; width]);
        vectorized(
            #[inline(always)]
            || {
                for (row, gradient) in rows.chunks_exact_mut(width).zip(gradient.chunks(width)) {
                    let scale = standardize(row);
                    add_product(&mut d_affine[..width], gradient, row);
                    add(&mut d_affine[width..], gradient);
                    scaled.fill(0.0);
                    add_product(&mut scaled, gradient, &affine);
                    let mean = sum(&scaled) / width as f32;
                    let along = dot(&scaled, row) / width as f32;
                    for (value, scaled) in row.iter_mut().zip(&scaled) {
                        *value = scale * (scaled - mean - *value * along);
                    }
                }
            },
        );
        Ok(vec![rows, d_affine])
    })
}

/// Returns the factor that the centred row was multiplied by.
#[inline(always)]
fn standardize(row: &mut [f32]) -> f32 {
    let mean = sum(row) / row.len() as f32;
    for value in row.iter_mut() {
        *value -= mean;
    }
    let scale = 1.0 / (dot(row, row) / row.len() as f32 + EPSILON).sqrt();
    for value in row.iter_mut() {
        *value *= scale;
    }
    scale
}
