//! Rounding the right operand, each column with its own step.

use rayon::prelude::*;

use super::{Block, GROUP, Kernel, PANEL, rounded};
use crate::cpu::math::{add_scaled, dot};
use crate::cpu::matmul::View;
use crate::cpu::vectorized;

/// AVX2 sums eight products in 16 bits, so among their weights those of one sign may add up to 128
/// at most. Rounding can add four.
const MOST_WEIGHT: f32 = 124.0;

/// Brings inputs to a like size before they are rounded: `(value − mean) × gain`. The weights take
/// the inverse, so that each side bears half of the spread (Xiao et al. 2023).
pub struct Standard {
    pub means: Vec<f32>,
    pub gains: Vec<f32>,
}

impl Standard {
    fn of(sample: View<'_>) -> Self {
        let [mut line, mut means, mut variances] = [(); 3].map(|()| vec![0.0; sample.columns]);
        let share = 1.0 / sample.rows as f32;
        for row in 0..sample.rows {
            sample.copy_row(row, &mut line);
            add_scaled(&mut means, share, &line);
        }
        for row in 0..sample.rows {
            sample.copy_row(row, &mut line);
            for ((variance, value), mean) in variances.iter_mut().zip(&line).zip(&means) {
                *variance += share * (value - mean).powi(2);
            }
        }
        let mut sorted = variances.clone();
        sorted.sort_by(f32::total_cmp);
        // An input that is quiet in the sample may not be so elsewhere, and is not enlarged.
        let usual = sorted[sorted.len() / 2].max(1e-12);
        let gain = |variance: &f32| (usual / variance.max(usual)).powf(0.25);
        Self { means, gains: variances.iter().map(gain).collect() }
    }
}

/// What turns a panel's sums into values.
#[derive(Clone, Default)]
pub(super) struct ColumnScales {
    pub steps: [f32; PANEL],
    /// The sum of each column's integers.
    pub totals: [i32; PANEL],
    /// Each column's product with the inputs' means.
    pub offsets: [f32; PANEL],
}

/// A right operand cut into panels of columns, padded with zeros.
pub struct Panels {
    pub(super) kernel: Kernel,
    /// Each panel's groups in turn.
    pub(super) blocks: Vec<Block>,
    pub(super) scales: Vec<ColumnScales>,
    pub(super) standard: Option<Standard>,
    pub(super) columns: usize,
}

impl Panels {
    /// The deepest matrix whose sums fit in 32 bits.
    pub const MOST_DEPTH: usize = 1 << 16;

    /// `sample` holds some rows like those that the matrix will multiply.
    pub fn new(kernel: Kernel, matrix: View<'_>, sample: Option<View<'_>>) -> Self {
        let (groups, panels) = (matrix.rows.div_ceil(GROUP), matrix.columns.div_ceil(PANEL));
        let standard = sample.map(Standard::of);
        let mut blocks = vec![Block([[[0; 4]; PANEL]; 4]); groups * panels];
        let pack = |(panel, blocks): (usize, &mut [Block])| {
            vectorized(
                #[inline(always)]
                || pack_panel(blocks, matrix.transposed(), panel * PANEL, standard.as_ref()),
            )
        };
        let scales = blocks.par_chunks_mut(groups).enumerate().map(pack).collect();
        Self { kernel, blocks, scales, standard, columns: matrix.columns }
    }
}

#[inline(always)]
fn pack_panel(
    blocks: &mut [Block],
    columns: View<'_>,
    first: usize,
    standard: Option<&Standard>,
) -> ColumnScales {
    let (mut scales, mut groups) = (ColumnScales::default(), vec![[0.0; GROUP]; blocks.len()]);
    for at in 0..PANEL.min(columns.rows - first) {
        let line = &mut groups.as_flattened_mut()[..columns.columns];
        columns.copy_row(first + at, line);
        if let Some(Standard { means, gains }) = standard {
            scales.offsets[at] = dot(line, means);
            line.iter_mut().zip(gains).for_each(|(weight, gain)| *weight /= gain);
        }
        let step = heaviest(&groups) / MOST_WEIGHT;
        let factor = if step > 1e-30 { 1.0 / step } else { 0.0 };
        let mut totals = [0; GROUP];
        for (Block(quarters), values) in blocks.iter_mut().zip(&groups) {
            let mut bytes = [0; GROUP];
            for step in 0..GROUP {
                bytes[step] = rounded(values[step] * factor).cast_signed();
                totals[step] += i32::from(bytes[step]);
            }
            for (quarter, bytes) in quarters.iter_mut().zip(bytes.as_chunks().0) {
                quarter[at] = *bytes;
            }
        }
        (scales.steps[at], scales.totals[at]) = (step, totals.iter().sum());
    }
    scales
}

/// The most that weights of one sign add up to, among those that share a 16-bit sum: the first two
/// steps of each quarter of a group, or the last two. NaN if any is not finite.
#[inline(always)]
fn heaviest(groups: &[[f32; GROUP]]) -> f32 {
    let (mut most, mut poison) = ([0.0; 2], 0.0);
    for values in groups {
        let [mut sums, mut sizes] = [[0.0f32; 4]; 2];
        for quarter in values.as_chunks::<4>().0 {
            for at in 0..4 {
                sums[at] += quarter[at];
                sizes[at] += quarter[at].abs();
            }
        }
        let twice: [f32; 2] = std::array::from_fn(|half| {
            sizes[2 * half] + sizes[2 * half + 1] + (sums[2 * half] + sums[2 * half + 1]).abs()
        });
        most = std::array::from_fn(|at| if twice[at] > most[at] { twice[at] } else { most[at] });
        poison += (twice[0] + twice[1]) * 0.0;
    }
    most[0].max(most[1]) / 2.0 + poison
}
