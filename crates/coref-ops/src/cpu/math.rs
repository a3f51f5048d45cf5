//! Branch-free scalar functions and slice loops that the compiler turns into SIMD.

/// e to the `x`, within 3e-7 relative. Saturates instead of overflowing or going subnormal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this rounds to an integer, which lands in the low bits.
    const ROUND: f32 = 12_582_912.0;
    const LN2_HIGH: f32 = 355.0 / 512.0;
    const LN2_LOW: f32 = (std::f64::consts::LN_2 - LN2_HIGH as f64) as f32;
    let x = x.clamp(-40.0, 40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let twos = shifted - ROUND;
    let r = x - twos * LN2_HIGH - twos * LN2_LOW;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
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
    sums.iter().sum::<f32>() + rest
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
    best.iter().chain(rest).copied().fold(f32::NEG_INFINITY, greater)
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

/// Adds every row of a matrix as wide as `to`.
#[inline(always)]
pub fn add_rows(to: &mut [f32], rows: &[f32]) {
    for row in rows.chunks_exact(to.len()) {
        add(to, row);
    }
}

/// Turns scores into probabilities, and returns the log of their summed exponentials.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) -> f32 {
    let max = max(scores);
    for score in scores.iter_mut() {
        *score = exp(*score - max);
    }
    let total = sum(scores);
    let share = 1.0 / total;
    for score in scores.iter_mut() {
        *score *= share;
    }
    max + total.ln()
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
    #[test]
    fn exp_is_accurate_and_saturates() {
        for step in -4000..4000 {
            let x = step as f32 / 100.0;
            assert!((f64::from(super::exp(x)) / f64::from(x).exp() - 1.0).abs() < 3e-7, "{x}");
        }
        assert!(super::exp(f32::MAX).is_normal() && super::exp(f32::NEG_INFINITY).is_normal());
    }
}
