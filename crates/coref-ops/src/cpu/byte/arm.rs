//! The kernel for NEON's dot product.
#![allow(unsafe_code)]

use std::arch::aarch64::{int8x16_t, int32x4_t};
use std::arch::{asm, is_aarch64_feature_detected};

use super::{Block, GROUP, Sums};

/// A kernel that this processor can run.
#[derive(Clone, Copy)]
pub struct Kernel(());

impl Kernel {
    /// The least value of the left operand's bytes: this kernel reads them as signed.
    pub(super) const LEAST: i32 = -128;

    pub fn available() -> impl Iterator<Item = Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(())).into_iter()
    }

    /// Adds each row's products with a panel. `left` has each group of every row in turn.
    pub(super) fn add_sums(self, sums: &mut [Sums], left: &[[u8; GROUP]], panel: &[Block]) {
        // SAFETY: only `available` makes a kernel, after finding the feature that it needs.
        unsafe { add_sums(sums, left, panel) }
    }
}

/// A block stays in registers while every row passes it, so the weights are read only once.
#[target_feature(enable = "dotprod")]
fn add_sums(sums: &mut [Sums], left: &[[u8; GROUP]], panel: &[Block]) {
    for (block, rows) in panel.iter().zip(left.chunks_exact(sums.len())) {
        let weights: [[int8x16_t; 4]; 4] = pulp::cast(block.0);
        for (Sums(sums), row) in sums.iter_mut().zip(rows) {
            let inputs: int8x16_t = pulp::cast(*row);
            let mut vectors: [int32x4_t; 4] = pulp::cast(*sums);
            for (at, sum) in vectors.iter_mut().enumerate() {
                *sum = dot::<0>(*sum, weights[0][at], inputs);
                *sum = dot::<1>(*sum, weights[1][at], inputs);
                *sum = dot::<2>(*sum, weights[2][at], inputs);
                *sum = dot::<3>(*sum, weights[3][at], inputs);
            }
            *sums = pulp::cast(vectors);
        }
    }
}

/// Adds to each sum the product of its four weights with one quarter of the inputs.
#[inline]
#[target_feature(enable = "dotprod")]
fn dot<const QUARTER: usize>(
    mut sums: int32x4_t,
    weights: int8x16_t,
    inputs: int8x16_t,
) -> int32x4_t {
    // SAFETY: it touches only these registers. The intrinsic for it is not stable.
    unsafe {
        asm!(
            "sdot {sums:v}.4s, {weights:v}.16b, {inputs:v}.4b[{quarter}]",
            sums = inout(vreg) sums,
            weights = in(vreg) weights,
            inputs = in(vreg) inputs,
            quarter = const QUARTER,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
