use candle_core::{Result, Tensor};
use rayon::prelude::*;

use crate::cpu::math::{add, add_product, dot, sum};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::weights::{expect_shape, width};

const BLOCK_ROWS: usize = 256;

/// Gives each row of `input` mean 0 and variance 1, then applies a gain and a bias, `[2, width]`.
pub fn layer_norm(input: &Tensor, gain_and_bias: Option<&Tensor>, epsilon: f32) -> Result<Tensor> {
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
    output.par_chunks_mut(BLOCK_ROWS * width).for_each(|block| {
        vectorized(
            #[inline(always)]
            || {
                for row in block.chunks_exact_mut(width) {
                    standardize(row, epsilon);
                    apply_affine(row, &affine);
                }
            },
        );
    });
    record("layer-norm", inputs, output, input.shape(), move |inputs, gradient| {
        let mut rows = read(&inputs[0])?.to_vec();
        let (mut d_affine, mut scaled) = (vec![0.0; 2 * width], vec![0.0; width]);
        vectorized(
            #[inline(always)]
            || {
                for (row, gradient) in rows.chunks_exact_mut(width).zip(gradient.chunks(width)) {
                    let scale = standardize(row, epsilon);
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

/// Gives each column of `input` its own gain and bias, `[2, width]`.
pub fn scale_columns(input: &Tensor, gain_and_bias: &Tensor) -> Result<Tensor> {
    let width = width(input)?;
    expect_shape("the columns' gain and bias", gain_and_bias, &[2, width])?;
    let (mut output, affine) = (read(input)?.to_vec(), read(gain_and_bias)?.to_vec());
    output.chunks_exact_mut(width).for_each(|row| apply_affine(row, &affine));
    record(
        "scale-columns",
        vec![input.clone(), gain_and_bias.clone()],
        output,
        input.shape(),
        move |inputs, gradient| {
            let (mut d_rows, mut d_affine) = (vec![0.0; gradient.len()], vec![0.0; 2 * width]);
            let rows = read(&inputs[0])?;
            for ((row, gradient), d_row) in
                rows.chunks(width).zip(gradient.chunks(width)).zip(d_rows.chunks_mut(width))
            {
                add_product(&mut d_affine[..width], gradient, row);
                add(&mut d_affine[width..], gradient);
                add_product(d_row, gradient, &affine);
            }
            Ok(vec![d_rows, d_affine])
        },
    )
}

#[inline(always)]
fn apply_affine(row: &mut [f32], affine: &[f32]) {
    let (gain, bias) = affine.split_at(row.len());
    for ((value, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
        *value = *value * gain + bias;
    }
}

/// Returns the factor that the centred row was multiplied by.
#[inline(always)]
fn standardize(row: &mut [f32], epsilon: f32) -> f32 {
    let mean = sum(row) / row.len() as f32;
    for value in row.iter_mut() {
        *value -= mean;
    }
    let scale = 1.0 / (dot(row, row) / row.len() as f32 + epsilon).sqrt();
    for value in row.iter_mut() {
        *value *= scale;
    }
    scale
}
