//! Ops that give one number for each pair of spans.

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::cpu::math::{add_scaled, dot, row, row_mut};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::term::check_pairs;
use crate::weights::{expect_shape, width};
use crate::{Indices, Term, Weights, sum_terms};

const BLOCK_PAIRS: usize = 2048;

/// `scale × a[left[pair]] · b[right[pair]]`: `[pairs, 1]`.
pub fn pair_dot(
    a: &Tensor,
    left: &Indices,
    b: &Tensor,
    right: &Indices,
    scale: f32,
) -> Result<Tensor> {
    let width = width(a)?;
    expect_shape("the right vectors", b, &[b.dim(0)?, width])?;
    let pairs = check_pairs(left, a.dim(0)?, right, b.dim(0)?)?;
    #[cfg(feature = "cuda")]
    if let Some(gpu) = crate::cuda::Gpu::current() {
        return crate::cuda::pair_dot(gpu, [a, b], [left, right], scale);
    }
    let (a_values, b_values) = (read(a)?, read(b)?);
    let (a_rows, b_rows): (&[f32], &[f32]) = (&a_values, &b_values);
    let mut dots = vec![0.0; pairs];
    dots.par_chunks_mut(BLOCK_PAIRS).enumerate().for_each(|(block, dots)| {
        vectorized(
            #[inline(always)]
            || {
                for (out, pair) in dots.iter_mut().zip(block * BLOCK_PAIRS..) {
                    let (i, j) = (left[pair] as usize, right[pair] as usize);
                    *out = scale * dot(row(a_rows, width, i), row(b_rows, width, j));
                }
            },
        );
    });
    let (left, right) = (left.clone(), right.clone());
    record("pair-dot", vec![a.clone(), b.clone()], dots, (pairs, 1), move |inputs, gradient| {
        let side = |this: usize, these: &[u32], those: &[u32]| -> Result<Vec<f32>> {
            let (mut total, other) =
                (vec![0.0; inputs[this].elem_count()], read(&inputs[1 - this])?);
            vectorized(
                #[inline(always)]
                || {
                    for ((&i, &j), gradient) in these.iter().zip(those).zip(gradient) {
                        let other = row(&other, width, j as usize);
                        add_scaled(row_mut(&mut total, width, i as usize), scale * gradient, other);
                    }
                },
            );
            Ok(total)
        };
        let (da, db) = rayon::join(|| side(0, &left, &right), || side(1, &right, &left));
        Ok(vec![da?, db?])
    })
}

/// Every row of `a` against every row of `b`, in row order, with no gradient.
pub fn dot_table(a: &Tensor, b: &Tensor) -> Result<Vec<f32>> {
    let table = sum_terms(vec![Term::dense(&a.detach(), &Weights::new(b.detach().t()?))])?;
    Ok(read(&table)?.to_vec())
}

/// A word that both spans of a pair contain.
#[derive(Debug, Clone, Copy)]
pub struct SharedWord {
    /// The pair.
    pub pair: u32,
    /// The word's slot in each span, as [`span_softmax`](crate::span_softmax) numbers them.
    pub slots: [u32; 2],
}

/// The attention that the two spans of each pair put on the same words: `[pairs, 1]`.
pub fn shared_attention(
    attention: &Tensor,
    shared: Vec<SharedWord>,
    pairs: usize,
) -> Result<Tensor> {
    let weights = read(attention)?;
    let mut masses = vec![0.0; pairs];
    for word in &shared {
        let [a, b] = word.slots.map(|slot| weights.get(slot as usize));
        match (masses.get_mut(word.pair as usize), a, b) {
            (Some(mass), Some(a), Some(b)) => *mass += a * b,
            _ => bail!("{word:?} is out of range"),
        }
    }
    record(
        "shared-attention",
        vec![attention.clone()],
        masses,
        (pairs, 1),
        move |inputs, gradient| {
            let weights = read(&inputs[0])?;
            let mut d_weights = vec![0.0; weights.len()];
            for word in &shared {
                let ([a, b], gradient) =
                    (word.slots.map(|slot| slot as usize), gradient[word.pair as usize]);
                d_weights[a] += gradient * weights[b];
                d_weights[b] += gradient * weights[a];
            }
            Ok(vec![d_weights])
        },
    )
}
