//! The matrix product in 8-bit integers, for constant weights.
//!
//! Every kernel reads the same layout and sums exactly, so they all give the same result.

#[cfg(target_arch = "aarch64")]
mod arm;
mod left;
mod right;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::cell::RefCell;

#[cfg(target_arch = "aarch64")]
pub use self::arm::Kernel;
use self::left::{RowScale, Rows};
use self::right::ColumnScales;
pub use self::right::Panels;
#[cfg(target_arch = "x86_64")]
pub use self::x86::Kernel;
use super::matmul::View;
use super::vectorized;

/// The columns in a panel.
const PANEL: usize = 16;
/// The steps of the inner dimension in a group.
const GROUP: usize = 16;

/// One group of one panel: four quarters, in each of which every column has four steps.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Block([[[i8; 4]; PANEL]; 4]);

/// One row's sums with a panel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Sums([i32; PANEL]);

/// Other processors have no kernel.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[derive(Clone, Copy)]
pub enum Kernel {}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl Kernel {
    const LEAST: i32 = 0;

    pub fn available() -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    fn add_sums(self, _: &mut [Sums], _: &[[u8; GROUP]], _: &[Block]) {
        match self {}
    }
}

thread_local! {
    static SCRATCH: RefCell<(Rows, Vec<Sums>)> = RefCell::default();
}

impl Panels {
    /// `out += left × self`.
    pub fn add_product(&self, out: &mut [f32], left: View<'_>) {
        if left.rows == 0 {
            return;
        }
        SCRATCH.with_borrow_mut(|(rows, sums)| {
            vectorized(
                #[inline(always)]
                || {
                    rows.fill(left, self.standard.as_ref());
                    self.add_rounded(out, rows, sums);
                },
            );
        });
    }

    #[inline(always)]
    fn add_rounded(&self, out: &mut [f32], left: &Rows, sums: &mut Vec<Sums>) {
        let blocks = self.blocks.chunks_exact(self.blocks.len() / self.scales.len());
        for ((blocks, columns), first) in blocks.zip(&self.scales).zip((0..).step_by(PANEL)) {
            sums.clear();
            sums.resize(left.scales.len(), Sums([0; PANEL]));
            self.kernel.add_sums(sums, &left.groups, blocks);
            let rows = out.chunks_exact_mut(self.columns).zip(&left.scales).zip(&*sums);
            if first + PANEL <= self.columns {
                for ((out, row), sums) in rows {
                    let out = out[first..].first_chunk_mut().expect("the panel is whole");
                    *out = added(*out, sums, row, columns);
                }
            } else {
                for ((out, row), sums) in rows {
                    super::math::add(&mut out[first..], &added([0.0; PANEL], sums, row, columns));
                }
            }
        }
    }
}

#[inline(always)]
fn added(
    mut values: [f32; PANEL],
    Sums(sums): &Sums,
    row: &RowScale,
    columns: &ColumnScales,
) -> [f32; PANEL] {
    for at in 0..PANEL {
        let sum = sums[at] - row.zero * columns.totals[at];
        values[at] += sum as f32 * (row.step * columns.steps[at]) + columns.offsets[at];
    }
    values
}

/// The nearest integer, in the low bits. Adding the constant rounds, for values under 2²².
#[inline(always)]
fn rounded(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn random(len: usize, seed: u64) -> Vec<f32> {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()
    }

    fn product(kernel: Kernel, a: View<'_>, b: View<'_>, sample: Option<View<'_>>) -> Vec<f32> {
        let mut out = vec![0.0; a.rows * b.columns];
        Panels::new(kernel, b, sample).add_product(&mut out, a);
        out
    }

    #[test]
    fn every_kernel_gives_the_same_bits_and_a_row_is_alone_in_its_result() {
        let (a, b) = (random(7 * 100, 1), random(100 * 40, 2));
        let (b, mut kernels) = (View::new(&b, 40), Kernel::available());
        let Some(first) = kernels.next() else { return };
        let expected = product(first, View::new(&a, 100), b, None);
        assert_eq!(product(first, View::new(&a[600..], 100), b, None), expected[240..]);
        for kernel in kernels {
            assert_eq!(product(kernel, View::new(&a, 100), b, None), expected);
        }
    }

    #[test]
    fn a_sample_takes_the_harm_out_of_outlying_inputs() {
        let with_outliers = |seed| {
            let mut rows = random(32 * 64, seed);
            rows.iter_mut().skip(5).step_by(64).for_each(|value| *value = 60.0 + 9.0 * *value);
            rows
        };
        let (a, sample, b) = (with_outliers(1), with_outliers(2), random(64 * 16, 3));
        let exact =
            |at: usize| (0..64).map(|k| a[at / 16 * 64 + k] * b[k * 16 + at % 16]).sum::<f32>();
        for kernel in Kernel::available() {
            let [plain, sampled] = [None, Some(View::new(&sample, 64))].map(|sample| {
                let found = product(kernel, View::new(&a, 64), View::new(&b, 16), sample);
                let error = |(at, found): (usize, &f32)| exact(at) - found;
                found.iter().enumerate().map(error).map(|error| error * error).sum::<f32>().sqrt()
            });
            assert!(sampled < plain / 4.0, "{sampled} against {plain}");
        }
    }
}
