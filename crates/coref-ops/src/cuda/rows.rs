use std::marker::PhantomData;

use super::Buffer;
use crate::{Activation, Dropout};

/// Dropout as the kernels take it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mask {
    threshold: u32,
    seed: u32,
    kept: f32,
}

impl From<Dropout> for Mask {
    fn from(dropout: Dropout) -> Self {
        Self { threshold: dropout.threshold(), seed: dropout.seed, kept: dropout.kept() }
    }
}

/// A matrix that kernels compute as they read it, and write through its adjoint. See `kernels.cu`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rows<'a> {
    source: u64,
    left: u64,
    right: u64,
    weights: u64,
    offset: u64,
    batch_step: u64,
    row_step: u32,
    transposed: u32,
    activation: u32,
    mask: Mask,
    buffers: PhantomData<&'a Buffer>,
}

impl<'a> Rows<'a> {
    /// Rows that start `row_step` values apart. With 0, each is the source's only row.
    pub fn new(source: &'a Buffer, row_step: usize) -> Self {
        Self {
            source: source.address(),
            left: 0,
            right: 0,
            weights: 0,
            offset: 0,
            batch_step: 0,
            row_step: row_step as u32,
            transposed: 0,
            activation: 0,
            mask: Dropout::NONE.into(),
            buffers: PhantomData,
        }
    }

    pub fn gathered(self, rows: &'a Buffer<u32>) -> Self {
        Self { left: rows.address(), ..self }
    }

    /// Each row multiplied by another of the source.
    pub fn times(self, rows: &'a Buffer<u32>) -> Self {
        Self { right: rows.address(), ..self }
    }

    /// Each row multiplied by a number of its own.
    pub fn weighted(self, weights: &'a Buffer) -> Self {
        Self { weights: weights.address(), ..self }
    }

    pub fn scaled(self, scale: f32) -> Self {
        Self { mask: Mask { kept: self.mask.kept * scale, ..self.mask }, ..self }
    }

    pub fn activated(self, activation: Activation, dropout: Dropout) -> Self {
        let activation = match activation {
            Activation::Identity => 0,
            Activation::Relu => 1,
            Activation::Gelu => 2,
            Activation::GeluErf => 3,
        };
        Self { activation, mask: dropout.into(), ..self }
    }

    /// Matrices that start at `offset` and lie `step` apart.
    pub fn batched(self, offset: usize, step: usize) -> Self {
        Self { offset: offset as u64, batch_step: step as u64, ..self }
    }

    /// For reading only.
    pub fn transposed(self) -> Self {
        Self { transposed: 1 - self.transposed, ..self }
    }
}
