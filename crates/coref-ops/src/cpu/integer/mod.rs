//! The matrix product in 16-bit integers, which x86 multiplies at up to twice the rate of `f32`.
//!
//! Each row of the left operand and column of the right is scaled to a length just under 2¹⁵ and
//! rounded. By Cauchy and Schwarz no sum can then leave an `i32`, whatever the depth.

mod rounding;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::cell::RefCell;

use self::rounding::Rounded;
#[cfg(target_arch = "x86_64")]
pub use self::x86::Kernel;
use super::matmul::View;

/// The pairs in a cache line.
const CACHE_LINE: usize = 16;

/// Other processors have no kernel, and multiply in `f32`.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
pub enum Kernel {}

#[cfg(not(target_arch = "x86_64"))]
impl Kernel {
    pub fn available() -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    pub fn fastest() -> Option<Self> {
        None
    }

    fn panel(self) -> usize {
        match self {}
    }

    fn add_product(self, _: &mut [f32], _: &Rounded, _: &Panels) {
        match self {}
    }
}

/// A right operand cut into panels of columns, each stored pair after pair and padded with zeros.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub struct Panels {
    kernel: Kernel,
    buffer: Vec<u32>,
    /// Where the aligned data starts in `buffer`.
    start: usize,
    /// One for each column, padded like the panels.
    scales: Vec<f32>,
    columns: usize,
}

thread_local! {
    static SCRATCH: RefCell<Rounded> = RefCell::default();
}

impl Panels {
    pub fn new(kernel: Kernel, matrix: View<'_>) -> Self {
        let (panel, columns, mut rounded) = (kernel.panel(), matrix.columns, Rounded::default());
        rounded.fill(matrix.transposed());
        let Rounded { pairs, mut scales, depth, line_step, pair_step } = rounded;
        scales.resize(columns.next_multiple_of(panel), 0.0);
        let mut buffer = vec![0; scales.len() * depth + CACHE_LINE];
        let start = buffer.as_ptr().align_offset(64).min(CACHE_LINE);
        for first in (0..columns).step_by(panel) {
            let width = panel.min(columns - first);
            let packed = &mut buffer[start + first * depth..][..panel * depth];
            for (step, to) in packed.chunks_exact_mut(panel).enumerate() {
                let from = &pairs[first * line_step + step * pair_step..];
                if line_step == 1 {
                    to[..width].copy_from_slice(&from[..width]);
                } else {
                    to[..width]
                        .iter_mut()
                        .zip(from.iter().step_by(line_step))
                        .for_each(|(to, from)| *to = *from);
                }
            }
        }
        Self { kernel, buffer, start, scales, columns }
    }

    /// `out += left × self`.
    pub fn add_product(&self, out: &mut [f32], left: View<'_>) {
        SCRATCH.with_borrow_mut(|rounded| {
            rounded.fill(left);
            self.kernel.add_product(out, rounded, self);
        });
    }
}
