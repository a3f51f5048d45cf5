//! Ops over the words of spans. A *slot* is one word of one span; slots run span by span.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor, bail};

use crate::cpu::math::{add_scaled, dot, row, row_mut, softmax};
use crate::cpu::vectorized;
use crate::graph::{read, record};
use crate::weights::{expect_shape, width};

/// Runs of rows, shared between ops.
pub type Ranges = Arc<[Range<usize>]>;

/// The number of slots, if every span is inside `words` and not empty.
fn count_slots(spans: &[Range<usize>], words: usize) -> Result<usize> {
    match spans.iter().find(|span| span.is_empty() || span.end > words) {
        Some(span) => bail!("span {span:?} is empty or outside {words} rows"),
        None => Ok(spans.iter().map(ExactSizeIterator::len).sum()),
    }
}

/// Checks that the runs, none of them empty, cover the rows in order.
pub(crate) fn expect_cover(runs: &[Range<usize>], rows: usize) -> Result<()> {
    let covered =
        runs.iter().try_fold(0, |at, run| (run.start == at && run.end > at).then_some(run.end));
    if covered != Some(rows) {
        bail!("the runs do not cover {rows} rows in order");
    }
    Ok(())
}

/// The span and the word of each slot.
#[inline(always)]
pub(crate) fn slots(spans: &[Range<usize>]) -> impl Iterator<Item = (usize, usize)> {
    spans.iter().enumerate().flat_map(|(span, words)| words.clone().map(move |word| (span, word)))
}

/// The softmax of `scores`, `[words, 1]`, within each span: `[slots, 1]`.
pub fn span_softmax(scores: &Tensor, spans: &Ranges) -> Result<Tensor> {
    let words = scores.dim(0)?;
    expect_shape("attention scores", scores, &[words, 1])?;
    let mut attention = Vec::with_capacity(count_slots(spans, words)?);
    #[cfg(feature = "cuda")]
    if let Some(gpu) = crate::cuda::Gpu::current() {
        return crate::cuda::span_softmax(gpu, scores, spans);
    }
    let values = read(scores)?;
    for span in spans.iter() {
        let start = attention.len();
        attention.extend_from_slice(&values[span.clone()]);
        softmax(&mut attention[start..]);
    }
    let (spans, saved) = (spans.clone(), attention.clone());
    record("span-softmax", vec![scores.clone()], attention, (saved.len(), 1), move |_, gradient| {
        let (mut d_scores, mut start) = (vec![0.0; words], 0);
        for span in spans.iter() {
            let (weights, gradient) =
                (&saved[start..][..span.len()], &gradient[start..][..span.len()]);
            let mean = dot(weights, gradient);
            for ((word, weight), gradient) in span.clone().zip(weights).zip(gradient) {
                d_scores[word] += weight * (gradient - mean);
            }
            start += span.len();
        }
        Ok(vec![d_scores])
    })
}

/// Each span's sum of `values`, `[words, width]`, weighted by `attention`: `[spans, width]`.
pub fn span_pool(attention: &Tensor, values: &Tensor, spans: &Ranges) -> Result<Tensor> {
    let width = width(values)?;
    expect_shape("attention", attention, &[count_slots(spans, values.dim(0)?)?, 1])?;
    #[cfg(feature = "cuda")]
    if let Some(gpu) = crate::cuda::Gpu::current() {
        return crate::cuda::span_pool(gpu, attention, values, spans);
    }
    let mut pooled = vec![0.0; spans.len() * width];
    let (weights, rows) = (read(attention)?, read(values)?);
    vectorized(
        #[inline(always)]
        || {
            for ((span, word), &weight) in slots(spans).zip(weights.iter()) {
                add_scaled(row_mut(&mut pooled, width, span), weight, row(&rows, width, word));
            }
        },
    );
    let (inputs, spans) = (vec![attention.clone(), values.clone()], spans.clone());
    record("span-pool", inputs, pooled, (spans.len(), width), move |inputs, gradient| {
        let (weights, rows) = (read(&inputs[0])?, read(&inputs[1])?);
        let (mut d_weights, mut d_rows) =
            (Vec::with_capacity(weights.len()), vec![0.0; rows.len()]);
        vectorized(
            #[inline(always)]
            || {
                for ((span, word), &weight) in slots(&spans).zip(weights.iter()) {
                    let gradient = row(gradient, width, span);
                    d_weights.push(dot(gradient, row(&rows, width, word)));
                    add_scaled(row_mut(&mut d_rows, width, word), weight, gradient);
                }
            },
        );
        Ok(vec![d_weights, d_rows])
    })
}

/// Each span's greatest value in each column: `[spans, width]`. Of ties, the first gets the gradient.
pub fn span_max(values: &Tensor, spans: &Ranges) -> Result<Tensor> {
    let width = width(values)?;
    count_slots(spans, values.dim(0)?)?;
    let rows = read(values)?;
    let mut winners = Vec::with_capacity(spans.len() * width);
    for span in spans.iter() {
        winners.extend((0..width).map(|column| {
            let cells = span.clone().map(|word| word * width + column);
            let first = span.start * width + column;
            cells.fold(first, |best, cell| if rows[cell] > rows[best] { cell } else { best })
        }));
    }
    let maxima = winners.iter().map(|&cell| rows[cell]).collect();
    record(
        "span-max",
        vec![values.clone()],
        maxima,
        (spans.len(), width),
        move |inputs, gradient| {
            let mut d_rows = vec![0.0; inputs[0].elem_count()];
            for (&cell, gradient) in winners.iter().zip(gradient) {
                d_rows[cell] += gradient;
            }
            Ok(vec![d_rows])
        },
    )
}
