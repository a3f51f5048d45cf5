//! A transformer's multi-head self-attention as one op.

use std::ops::Range;

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::cpu::math::{dot, softmax};
use crate::cpu::matmul::{Packed, View, add_matmul};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::spans::expect_cover;
use crate::weights::width;
use crate::{Precision, Ranges};

/// Attention within each chunk of tokens: `[tokens, size]`.
///
/// `input` is `[tokens, 3 × size]`: the queries, keys and values. The chunks must cover the tokens
/// in order. The probabilities are never stored; the backward pass computes them again.
pub fn self_attention(
    input: &Tensor,
    chunks: &Ranges,
    heads: usize,
    precision: Precision,
) -> Result<Tensor> {
    let (tokens, size) = (input.dim(0)?, width(input)? / 3);
    if heads == 0 || width(input)? % (3 * heads) != 0 {
        bail!("{} columns are not queries, keys and values of {heads} heads", width(input)?);
    }
    expect_cover(chunks, tokens)?;
    #[cfg(feature = "cuda")]
    if let Some(gpu) = crate::cuda::Gpu::current() {
        return crate::cuda::self_attention(gpu, input, chunks, heads);
    }
    let (layout, chunks) = (Layout { heads, head_size: size / heads, precision }, chunks.clone());
    let output = layout.for_each_head(&chunks, &read(input)?, |head| [head.forward()]);
    record(
        "self-attention",
        vec![input.clone()],
        output,
        (tokens, size),
        move |inputs, gradient| {
            let backward =
                |head: Head| head.backward(&layout.part(gradient, size, &head.tokens, head.index));
            Ok(vec![layout.for_each_head(&chunks, &read(&inputs[0])?, backward)])
        },
    )
}

#[derive(Clone, Copy)]
struct Layout {
    heads: usize,
    head_size: usize,
    precision: Precision,
}

impl Layout {
    /// One head's columns of some rows.
    fn part(self, matrix: &[f32], width: usize, rows: &Range<usize>, head: usize) -> Vec<f32> {
        let mut part = Vec::with_capacity(rows.len() * self.head_size);
        rows.clone().for_each(|row| {
            part.extend_from_slice(&matrix[row * width + head * self.head_size..][..self.head_size])
        });
        part
    }

    /// Runs `work` on each head of each chunk, and joins its `PARTS` results as the input's are joined.
    fn for_each_head<const PARTS: usize>(
        self,
        chunks: &[Range<usize>],
        input: &[f32],
        work: impl Fn(Head) -> [Vec<f32>; PARTS] + Sync,
    ) -> Vec<f32> {
        let size = self.heads * self.head_size;
        let mut joined = Vec::with_capacity(input.len() / 3 * PARTS);
        for tokens in chunks {
            let head = |index: usize| {
                let [queries, keys, values] = [0, 1, 2]
                    .map(|part| self.part(input, 3 * size, tokens, part * self.heads + index));
                work(Head { layout: self, tokens: tokens.clone(), index, queries, keys, values })
            };
            let results: Vec<_> = (0..self.heads).into_par_iter().map(head).collect();
            for row in 0..tokens.len() {
                for part in (0..PARTS).flat_map(|part| results.iter().map(move |head| &head[part]))
                {
                    joined.extend_from_slice(&part[row * self.head_size..][..self.head_size]);
                }
            }
        }
        joined
    }
}

/// One head of one chunk. Its matrices are `[tokens, head_size]`.
struct Head {
    layout: Layout,
    tokens: Range<usize>,
    index: usize,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
}

impl Head {
    fn narrow<'a>(&self, matrix: &'a [f32]) -> View<'a> {
        View::new(matrix, self.layout.head_size)
    }

    fn scale(&self) -> f32 {
        1.0 / (self.layout.head_size as f32).sqrt()
    }

    /// `left × rightᵀ`: `[tokens, tokens]`.
    fn compare(&self, left: &[f32], right: &[f32]) -> Vec<f32> {
        let mut out = vec![0.0; self.tokens.len().pow(2)];
        add_matmul(
            &mut out,
            self.narrow(left),
            &Packed::new(self.narrow(right).transposed(), self.layout.precision),
        );
        out
    }

    /// `weights × rows`: `[tokens, head_size]`.
    fn mix(&self, weights: View<'_>, rows: &[f32]) -> Vec<f32> {
        let mut out = vec![0.0; rows.len()];
        add_matmul(&mut out, weights, &Packed::new(self.narrow(rows), self.layout.precision));
        out
    }

    fn probabilities(&self) -> Vec<f32> {
        let scale = self.scale();
        let mut scores = self.compare(
            &self.queries.iter().map(|value| value * scale).collect::<Vec<_>>(),
            &self.keys,
        );
        for row in scores.chunks_exact_mut(self.tokens.len()) {
            softmax(row);
        }
        scores
    }

    fn forward(&self) -> Vec<f32> {
        self.mix(View::new(&self.probabilities(), self.tokens.len()), &self.values)
    }

    fn backward(&self, gradient: &[f32]) -> [Vec<f32>; 3] {
        let (tokens, scale, probabilities) =
            (self.tokens.len(), self.scale(), self.probabilities());
        let mut d_scores = self.compare(gradient, &self.values);
        vectorized(
            #[inline(always)]
            || {
                for (row, probabilities) in
                    d_scores.chunks_exact_mut(tokens).zip(probabilities.chunks_exact(tokens))
                {
                    let mean = dot(row, probabilities);
                    for (value, probability) in row.iter_mut().zip(probabilities) {
                        *value = scale * probability * (*value - mean);
                    }
                }
            },
        );
        let d_scores = View::new(&d_scores, tokens);
        [
            self.mix(d_scores, &self.keys),
            self.mix(d_scores.transposed(), &self.queries),
            self.mix(View::new(&probabilities, tokens).transposed(), gradient),
        ]
    }
}
