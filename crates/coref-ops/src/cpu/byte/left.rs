//! Rounding the left operand, each row with its own step and zero.

use super::right::Standard;
use super::{GROUP, Kernel, rounded};
use crate::cpu::math::fold;
use crate::cpu::matmul::View;

/// A row's value is `step × (byte − zero)`.
pub struct RowScale {
    pub step: f32,
    pub zero: i32,
}

#[derive(Default)]
pub struct Rows {
    /// The first group of every row, then the second, and so on.
    pub groups: Vec<[u8; GROUP]>,
    pub scales: Vec<RowScale>,
    line: Vec<[f32; GROUP]>,
}

impl Rows {
    #[inline(always)]
    pub fn fill(&mut self, matrix: View<'_>, standard: Option<&Standard>) {
        let groups = matrix.columns.div_ceil(GROUP);
        self.groups.resize(self.groups.len().max(groups * matrix.rows), [0; GROUP]);
        self.scales.clear();
        self.line.clear();
        self.line.resize(groups, [0.0; GROUP]);
        for row in 0..matrix.rows {
            let line = &mut self.line.as_flattened_mut()[..matrix.columns];
            matrix.copy_row(row, line);
            if let Some(Standard { means, gains }) = standard {
                for ((value, mean), gain) in line.iter_mut().zip(means).zip(gains) {
                    *value = (*value - mean) * gain;
                }
            }
            let [least, most] = bounds(&self.line);
            // One level is spare, as both ends may round outwards.
            let step = (most - least) / 254.0;
            let factor = if step > 1e-30 { 1.0 / step } else { 0.0 };
            let zero = i32::from(rounded(-least * factor)) + Kernel::LEAST;
            self.scales.push(RowScale { step, zero });
            for (group, values) in self.line.iter().enumerate() {
                let mut bytes = [0; GROUP];
                for at in 0..GROUP {
                    bytes[at] = rounded(values[at] * factor).wrapping_add(zero as u8);
                }
                self.groups[group * matrix.rows + row] = bytes;
            }
        }
    }
}

/// The least and the most of the values and zero. The most is NaN if any value is not finite.
#[inline(always)]
fn bounds(line: &[[f32; GROUP]]) -> [f32; 2] {
    let (lesser, greater) =
        (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
    let [mut least, mut most, mut poison] = [[0.0; GROUP]; 3];
    for values in line {
        for at in 0..GROUP {
            least[at] = lesser(values[at], least[at]);
            most[at] = greater(values[at], most[at]);
            poison[at] += values[at] * 0.0;
        }
    }
    [fold(least, lesser), fold(most, greater) + fold(poison, |a, b| a + b)]
}
