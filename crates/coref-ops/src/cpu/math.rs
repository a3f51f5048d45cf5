//! Branch-free scalar functions and slice loops that the compiler turns into SIMD.

use std::hint::black_box;

use pulp::Arch;

/// Multiplies and adds, in one step if the processor can. One that cannot would take many.
#[derive(Clone, Copy)]
pub struct Fused(bool);

/// Runs [vectorized](super::vectorized) `work`, compiled both ways so that no loop has to ask.
#[inline(always)]
pub fn fusing<R>(work: impl FnOnce(Fused) -> R) -> R {
    if matches!(Arch::new(), Arch::Scalar) { work(Fused(false)) } else { work(Fused(true)) }
}

impl Fused {
    /// For code that is not [vectorized](super::vectorized).
    pub const NEVER: Self = Self(false);

    /// `a × b + c`.
    #[inline(always)]
    pub fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        if self.0 { a.mul_add(b, c) } else { a * b + c }
    }

    /// The polynomial with these coefficients, the highest power's first.
    #[inline(always)]
    pub fn polynomial<const TERMS: usize>(self, x: f32, coefficients: [f32; TERMS]) -> f32 {
        let mut sum = coefficients[0];
        for &coefficient in &coefficients[1..] {
            sum = self.mul_add(sum, x, coefficient);
        }
        sum
    }

    /// e to the `x`, within 3e-7 relative. Saturates instead of overflowing or going subnormal.
    #[inline(always)]
    pub fn exp(self, x: f32) -> f32 {
        // Adding this rounds to an integer, which lands in the low bits with an exponent's bias.
        const ROUND: f32 = 12_582_912.0 + 127.0;
        const LN2_HIGH: f32 = 355.0 / 512.0;
        const LN2_LOW: f32 = (std::f64::consts::LN_2 - LN2_HIGH as f64) as f32;
        let x = x.clamp(-40.0, 40.0);
        let shifted = self.mul_add(x, std::f32::consts::LOG2_E, ROUND);
        let twos = shifted - ROUND;
        let rest = self.mul_add(twos, -LN2_LOW, self.mul_add(twos, -LN2_HIGH, x));
        let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
        self.polynomial(rest, series) * f32::from_bits(shifted.to_bits() << 23)
    }

    #[inline(always)]
    pub fn sigmoid(self, x: f32) -> f32 {
        self.mul_add(0.5, self.tanh(0.5 * x), 0.5)
    }

    /// Within 1e-6, as a ratio of polynomials, which is half the work of `exp`.
    #[inline(always)]
    pub fn tanh(self, x: f32) -> f32 {
        let x = x.clamp(-TANH_LIMIT, TANH_LIMIT);
        x * self.polynomial(x * x, TANH_ABOVE) / self.polynomial(x * x, TANH_BELOW)
    }
}

/// A minimax fit in x², up to the limit.
const TANH_LIMIT: f32 = 7.5;
const TANH_ABOVE: [f32; 5] = [-6.758_668_7e-9, 7.492_19e-6, 0.002_739_197_8, 0.127_539_49, 1.0];
const TANH_BELOW: [f32; 4] = [0.000_202_301_66, 0.023_031_237, 0.460_871_9, 1.0];

/// Replaces each value. Several vectors go through at once, as one would wait on its own last step.
#[inline(always)]
pub fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
    let (chunks, rest) = values.as_chunks_mut::<{ 2 * LANES }>();
    for chunk in chunks {
        for value in chunk {
            *value = function(*value);
        }
    }
    for value in rest {
        *value = function(*value);
    }
}

/// Independent partial sums, so that a reduction vectorises and every processor adds in one order.
const LANES: usize = 16;

#[inline(always)]
fn reduce(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    fold(sums, |a, b| a + b) + rest
}

/// Joins the lanes by halves, which is short work for SIMD.
#[inline(always)]
pub fn fold(lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    // If it sees the last step, the compiler makes the steps before it two lanes wide.
    let eight: [f32; 8] = black_box(std::array::from_fn(|at| join(lanes[at], lanes[at + 8])));
    let [a, b, c, d] = std::array::from_fn(|at| join(eight[at], eight[at + 4]));
    join(join(a, c), join(b, d))
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn sum(a: &[f32]) -> f32 {
    reduce(a, a, |a, _| a)
}

#[inline(always)]
fn max(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let mut best = [f32::NEG_INFINITY; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            best[lane] = greater(chunk[lane], best[lane]);
        }
    }
    rest.iter().copied().fold(fold(best, greater), greater)
}

#[inline(always)]
pub fn add(to: &mut [f32], from: &[f32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += from;
    }
}

#[inline(always)]
pub fn add_scaled(to: &mut [f32], scale: f32, from: &[f32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += scale * from;
    }
}

#[inline(always)]
pub fn add_product(to: &mut [f32], a: &[f32], b: &[f32]) {
    for ((to, a), b) in to.iter_mut().zip(a).zip(b) {
        *to += a * b;
    }
}

/// Writes the sum of the rows, which is kept in registers meanwhile.
#[inline(always)]
pub fn write_sum(to: &mut [f32], rows: &[&[f32]]) {
    const CHUNK: usize = 2 * LANES;
    let (chunks, rest) = to.as_chunks_mut::<CHUNK>();
    for (at, chunk) in chunks.iter_mut().enumerate() {
        let mut sum = [0.0; CHUNK];
        for row in rows {
            let row = &row.as_chunks::<CHUNK>().0[at];
            for lane in 0..CHUNK {
                sum[lane] += row[lane];
            }
        }
        *chunk = sum;
    }
    for (at, to) in (chunks.len() * CHUNK..).zip(rest) {
        *to = rows.iter().fold(0.0, |sum, row| sum + row[at]);
    }
}

/// Adds every row of a matrix as wide as `to`.
#[inline(always)]
pub fn add_rows(to: &mut [f32], rows: &[f32]) {
    for row in rows.chunks_exact(to.len()) {
        add(to, row);
    }
}

/// Turns scores into probabilities, and returns the log of their summed exponentials.
pub fn softmax(scores: &mut [f32]) -> f32 {
    super::vectorized(
        #[inline(always)]
        || {
            let max = max(scores);
            fusing(
                #[inline(always)]
                |fused| {
                    map(
                        scores,
                        #[inline(always)]
                        |score| fused.exp(score - max),
                    )
                },
            );
            let total = sum(scores);
            let share = 1.0 / total;
            map(scores, |score| score * share);
            max + total.ln()
        },
    )
}

#[inline(always)]
pub fn row(matrix: &[f32], width: usize, index: usize) -> &[f32] {
    &matrix[index * width..][..width]
}

#[inline(always)]
pub fn row_mut(matrix: &mut [f32], width: usize, index: usize) -> &mut [f32] {
    &mut matrix[index * width..][..width]
}

#[cfg(test)]
mod tests {
    use super::Fused;

    #[test]
    fn exp_and_tanh_are_accurate_and_saturate() {
        for fused in [Fused(false), Fused(true)] {
            for step in -4000..4000 {
                let x = step as f32 / 100.0;
                assert!((f64::from(fused.exp(x)) / f64::from(x).exp() - 1.0).abs() < 3e-7, "{x}");
                assert!((f64::from(fused.tanh(x)) - f64::from(x).tanh()).abs() < 1e-6, "{x}");
            }
            assert!(fused.exp(f32::MAX).is_normal() && fused.exp(f32::NEG_INFINITY).is_normal());
            assert!(fused.exp(f32::NAN).is_nan() && fused.tanh(f32::NAN).is_nan());
        }
    }
}
