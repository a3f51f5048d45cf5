use crate::cpu::math::{add_product, dot, row};
use crate::cpu::matmul::View;
use crate::cpu::vectorized;

/// Leaves room under 2¹⁵ for what rounding adds to the length of two million values.
const LENGTH: f32 = 32_000.0;

/// The lines of a matrix as pairs of neighbouring `i16`s, each line with its own scale.
#[derive(Default)]
pub struct Rounded {
    pub pairs: Vec<u32>,
    /// What each line's integers are multiplied by to give its values.
    pub scales: Vec<f32>,
    /// The pairs in a line.
    pub depth: usize,
    pub line_step: usize,
    pub pair_step: usize,
}

/// What a line of this squared length is multiplied by, and the inverse.
#[inline(always)]
fn factor_and_scale(squared: f32) -> (f32, f32) {
    let length = squared.sqrt();
    // Below this, squares underflow and the length cannot be trusted.
    if squared < 1e-30 { (0.0, 0.0) } else { (LENGTH / length, length / LENGTH) }
}

#[inline(always)]
fn pair(low: f32, high: f32) -> u32 {
    // Adding this rounds to an integer, which lands in the low bits.
    const ROUND: f32 = 12_582_912.0;
    (low + ROUND).to_bits() & 0xffff | (high + ROUND).to_bits() << 16
}

impl Rounded {
    /// Rounds the rows of a matrix, in the order that its values lie in memory.
    pub fn fill(&mut self, matrix: View<'_>) {
        let View { data, rows, columns, .. } = matrix;
        self.depth = columns.div_ceil(2);
        self.pairs.resize(self.pairs.len().max(rows * self.depth), 0);
        self.scales.clear();
        vectorized(
            #[inline(always)]
            || match matrix.column_step {
                _ if rows == 0 => {}
                1 => self.fill_along(&data[..rows * columns], columns),
                _ => self.fill_across(&data[..rows * columns], rows),
            },
        );
    }

    #[inline(always)]
    fn fill_along(&mut self, data: &[f32], width: usize) {
        (self.line_step, self.pair_step) = (self.depth, 1);
        for (line, out) in data.chunks_exact(width).zip(self.pairs.chunks_exact_mut(self.depth)) {
            let (factor, scale) = factor_and_scale(dot(line, line));
            self.scales.push(scale);
            let (whole, odd) = line.as_chunks::<2>();
            for (out, [low, high]) in out.iter_mut().zip(whole) {
                *out = pair(low * factor, high * factor);
            }
            if let [last] = odd {
                out[whole.len()] = pair(last * factor, 0.0);
            }
        }
    }

    #[inline(always)]
    fn fill_across(&mut self, data: &[f32], lines: usize) {
        (self.line_step, self.pair_step) = (1, lines);
        let mut factors = vec![0.0; lines];
        for values in data.chunks_exact(lines) {
            add_product(&mut factors, values, values);
        }
        self.scales.resize(lines, 0.0);
        for (factor, scale) in factors.iter_mut().zip(&mut self.scales) {
            (*factor, *scale) = factor_and_scale(*factor);
        }
        for (values, out) in data.chunks(2 * lines).zip(self.pairs.chunks_exact_mut(lines)) {
            let (low, high, keep) = (
                row(values, lines, 0),
                &values[values.len() - lines..],
                f32::from(values.len() > lines),
            );
            for (((out, factor), low), high) in out.iter_mut().zip(&factors).zip(low).zip(high) {
                *out = pair(low * factor, high * factor * keep);
            }
        }
    }
}
