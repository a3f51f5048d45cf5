//! The summands of a network's first layer.
//!
//! A layer over concatenated inputs equals a sum of one projection for each input. So words are
//! projected once and gathered for spans, spans once for pairs, and no wide tensor ever exists.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor, bail};

use crate::cpu::math::{add, add_product, add_rows, row, row_mut};
use crate::weights::{Weights, expect_shape, width};

/// Row numbers, shared between ops.
pub type Indices = Arc<[u32]>;

/// One summand, `[rows, width]`.
#[derive(Clone)]
pub struct Term {
    pub(crate) source: Tensor,
    pub(crate) pick: Pick,
    pub(crate) weights: Option<Weights>,
}

/// Which values of the source make each row.
#[derive(Clone)]
pub(crate) enum Pick {
    Own,
    Only,
    Row(Indices),
    Product(Indices, Indices),
}

impl Term {
    /// `input[row]`.
    pub fn rows(input: &Tensor) -> Self {
        Self { source: input.clone(), pick: Pick::Own, weights: None }
    }

    /// The one row of `bias`, `[1, width]`, for every row.
    pub fn bias(bias: &Tensor) -> Self {
        Self { pick: Pick::Only, ..Self::rows(bias) }
    }

    /// `table[indices[row]]`.
    pub fn gather(table: &Tensor, indices: &Indices) -> Self {
        Self { pick: Pick::Row(indices.clone()), ..Self::rows(table) }
    }

    /// `vectors[left[row]] ∘ vectors[right[row]]`.
    pub fn product(vectors: &Tensor, left: &Indices, right: &Indices) -> Self {
        Self { pick: Pick::Product(left.clone(), right.clone()), ..Self::rows(vectors) }
    }

    /// `input[row] × weights`.
    pub fn dense(input: &Tensor, weights: &Weights) -> Self {
        Self::rows(input).times(weights)
    }

    /// This term's rows, multiplied by a matrix.
    pub fn times(self, weights: &Weights) -> Self {
        Self { weights: Some(weights.clone()), ..self }
    }

    /// The number of rows, unless any will do, and the width. Checks every index.
    pub(crate) fn shape(&self) -> Result<(Option<usize>, usize)> {
        let (available, columns) = (self.source.dim(0)?, width(&self.source)?);
        let rows = match &self.pick {
            Pick::Own => Some(available),
            Pick::Only => expect_shape("a bias", &self.source, &[1, columns]).map(|()| None)?,
            Pick::Row(indices) => Some(check_indices(indices, available)?),
            Pick::Product(left, right) => Some(check_pairs(left, available, right, available)?),
        };
        let Some(weights) = &self.weights else { return Ok((rows, columns)) };
        let outputs = width(weights.tensor())?;
        expect_shape("a term's weights", weights.tensor(), &[columns, outputs])?;
        Ok((rows, outputs))
    }
}

/// The number of indices, if all are below `available`.
fn check_indices(indices: &[u32], available: usize) -> Result<usize> {
    match indices.iter().max() {
        Some(&index) if index as usize >= available => bail!("no row {index} among {available}"),
        _ => Ok(indices.len()),
    }
}

/// The number of pairs, if the two sides agree on it and stay inside their tables.
pub(crate) fn check_pairs(
    left: &[u32],
    left_rows: usize,
    right: &[u32],
    right_rows: usize,
) -> Result<usize> {
    if check_indices(left, left_rows)? != check_indices(right, right_rows)? {
        bail!("{} left indices for {} right ones", left.len(), right.len());
    }
    Ok(left.len())
}

/// A term with its values at hand, for work on blocks of rows.
pub(crate) struct OpenTerm<'a> {
    pub source: &'a [f32],
    pub columns: usize,
    pub pick: &'a Pick,
}

impl<'a> OpenTerm<'a> {
    /// One picked row, unless it is a product.
    #[inline(always)]
    pub fn row(&self, at: usize) -> Option<&'a [f32]> {
        let index = match self.pick {
            Pick::Own => at,
            Pick::Only => 0,
            Pick::Row(indices) => indices[at] as usize,
            Pick::Product(..) => return None,
        };
        Some(row(self.source, self.columns, index))
    }

    /// The picked rows as a matrix, copied to `scratch` unless they lie together.
    #[inline(always)]
    pub fn picked<'b>(&self, rows: Range<usize>, scratch: &'b mut Vec<f32>) -> &'b [f32]
    where
        'a: 'b,
    {
        if let Pick::Own = self.pick {
            return &self.source[rows.start * self.columns..rows.end * self.columns];
        }
        let out = sized(scratch, rows.len() * self.columns);
        for (at, out) in rows.zip(out.chunks_exact_mut(self.columns)) {
            if let Pick::Product(left, right) = self.pick {
                let source = |side: &[u32]| row(self.source, self.columns, side[at] as usize);
                for ((out, a), b) in out.iter_mut().zip(source(left)).zip(source(right)) {
                    *out = a * b;
                }
            } else if let Some(row) = self.row(at) {
                out.copy_from_slice(row);
            }
        }
        out
    }

    /// Adds the picked rows' `gradient` to the source's. [`Pick::Own`] appends to it instead.
    #[inline(always)]
    pub fn scatter(&self, rows: Range<usize>, gradient: &[f32], to: &mut Vec<f32>) {
        let columns = self.columns;
        let by_row = rows.zip(gradient.chunks_exact(columns));
        match self.pick {
            Pick::Own => to.extend_from_slice(gradient),
            Pick::Only => add_rows(to, gradient),
            Pick::Row(indices) => {
                for (at, gradient) in by_row {
                    add(row_mut(to, columns, indices[at] as usize), gradient);
                }
            }
            Pick::Product(left, right) => {
                for (at, gradient) in by_row {
                    let (left, right) = (left[at] as usize, right[at] as usize);
                    for (this, other) in [(left, right), (right, left)] {
                        let other = row(self.source, columns, other);
                        add_product(row_mut(to, columns, this), gradient, other);
                    }
                }
            }
        }
    }
}

/// The start of a buffer, whose values are left over from earlier use.
#[inline(always)]
pub(crate) fn sized(buffer: &mut Vec<f32>, len: usize) -> &mut [f32] {
    buffer.resize(buffer.len().max(len), 0.0);
    &mut buffer[..len]
}

#[inline(always)]
pub(crate) fn zeroed(buffer: &mut Vec<f32>, len: usize) -> &mut [f32] {
    buffer.clear();
    buffer.resize(len, 0.0);
    buffer
}
