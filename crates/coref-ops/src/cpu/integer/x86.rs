//! The kernels for AVX2 and for AVX-512 with VNNI, from one body.
#![allow(unsafe_code)]

use super::{CACHE_LINE, Panels, Rounded};

/// Rows of the output that one tile keeps in registers.
const TILE_ROWS: usize = 6;
/// Pairs in one pass, so that AVX2's panel stays in the L1 cache.
const PASS_DEPTH: usize = 384;

/// The most pairs in a matrix that is likely to be in the L2 cache.
const CACHED: usize = 1 << 17;

/// A kernel that this processor can run.
#[derive(Clone, Copy)]
pub struct Kernel {
    wide: bool,
}

impl Kernel {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let wide = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        let narrow = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        [wide.then_some(Self { wide: true }), narrow.then_some(Self { wide: false })]
            .into_iter()
            .flatten()
    }

    /// `None` where `f32` is as fast, as with AVX-512 but no VNNI.
    pub fn fastest() -> Option<Self> {
        Self::available()
            .next()
            .filter(|kernel| kernel.wide || !is_x86_feature_detected!("avx512f"))
    }

    /// The columns in a panel.
    pub(super) fn panel(self) -> usize {
        if self.wide { avx512::PANEL } else { avx2::PANEL }
    }

    pub(super) fn add_product(self, out: &mut [f32], left: &Rounded, right: &Panels) {
        // SAFETY: only `available` makes a kernel, after finding the features that it needs.
        unsafe {
            if self.wide {
                avx512::add_product(out, left, right)
            } else {
                avx2::add_product(out, left, right)
            }
        }
    }
}

macro_rules! kernel {
    ($name:ident, $features:literal, $lanes:literal x $vectors:literal, $integers:ty, $splat:ident, $add_dots:expr) => {
        mod $name {
            use std::arch::x86_64::*;

            use super::*;

            pub const PANEL: usize = $lanes * $vectors;

            #[target_feature(enable = $features)]
            pub fn add_product(out: &mut [f32], left: &Rounded, right: &Panels) {
                let rows = left.scales.len();
                for step in (0..left.depth).step_by(PASS_DEPTH) {
                    let depth = PASS_DEPTH.min(left.depth - step);
                    for column in (0..right.columns).step_by(PANEL) {
                        let panel =
                            &right.buffer[right.start + column * left.depth + step * PANEL..];
                        let panel = &panel.as_chunks().0[..depth];
                        // A large matrix comes from memory, so each tile fetches its share of the next panel.
                        let next = right.start + (column + PANEL) * left.depth + step * PANEL;
                        let next = right
                            .buffer
                            .get(next..next + depth * PANEL)
                            .filter(|_| right.buffer.len() > CACHED);
                        let mut lines = next.unwrap_or_default().iter().step_by(CACHE_LINE);
                        let share = lines.len().div_ceil(rows.div_ceil(TILE_ROWS).max(1));
                        for row in (0..rows).step_by(TILE_ROWS) {
                            for line in lines.by_ref().take(share) {
                                _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(line).cast());
                            }
                            let out = &mut out[row * right.columns..];
                            let corner = [row, column, step];
                            match rows - row {
                                1 => tile::<1>(out, left, right, panel, corner),
                                2 => tile::<2>(out, left, right, panel, corner),
                                3 => tile::<3>(out, left, right, panel, corner),
                                4 => tile::<4>(out, left, right, panel, corner),
                                5 => tile::<5>(out, left, right, panel, corner),
                                _ => tile::<TILE_ROWS>(out, left, right, panel, corner),
                            }
                        }
                    }
                }
            }

            #[inline]
            #[target_feature(enable = $features)]
            fn tile<const ROWS: usize>(
                out: &mut [f32],
                left: &Rounded,
                right: &Panels,
                panel: &[[u32; PANEL]],
                [row, column, step]: [usize; 3],
            ) {
                let (line_step, pair_step) = (left.line_step, left.pair_step);
                let pairs = &left.pairs[row * line_step + step * pair_step..];
                assert!((ROWS - 1) * line_step + (panel.len() - 1) * pair_step < pairs.len());

                for line in 0..ROWS {
                    let out = out[line * right.columns + column..].as_ptr();
                    _mm_prefetch::<_MM_HINT_T0>(out.cast());
                    _mm_prefetch::<_MM_HINT_T0>(out.wrapping_add(PANEL - 1).cast());
                }
                let mut sums = [[$splat(0); $vectors]; ROWS];
                for (step, columns) in panel.iter().enumerate() {
                    let columns: [$integers; $vectors] = pulp::cast(*columns);
                    for (line, sums) in sums.iter_mut().enumerate() {
                        let at = line * line_step + step * pair_step;
                        // SAFETY: the assertion covers the greatest index. Checks here halve the speed.
                        let pair = unsafe { *pairs.get_unchecked(at) };
                        let pair = $splat(pair.cast_signed());
                        for (sum, &columns) in sums.iter_mut().zip(&columns) {
                            *sum = $add_dots(*sum, pair, columns);
                        }
                    }
                }

                let (scales, width) =
                    (&right.scales[column..][..PANEL], PANEL.min(right.columns - column));
                for (line, sums) in sums.into_iter().enumerate() {
                    let (sums, scale): ([i32; PANEL], _) =
                        (pulp::cast(sums), left.scales[row + line]);
                    let values: [f32; PANEL] =
                        std::array::from_fn(|at| sums[at] as f32 * scales[at]);
                    let out = &mut out[line * right.columns + column..][..width];
                    match <&mut [f32; PANEL]>::try_from(&mut *out) {
                        Ok(out) => {
                            *out = std::array::from_fn(|at| values[at].mul_add(scale, out[at]))
                        }
                        Err(_) => out
                            .iter_mut()
                            .zip(values)
                            .for_each(|(out, value)| *out = value.mul_add(scale, *out)),
                    }
                }
            }
        }
    };
}

kernel!(avx2, "avx2,fma", 8 x 2, __m256i, _mm256_set1_epi32, |sum, a, b| _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)));
kernel!(avx512, "avx512f,avx512vnni", 16 x 4, __m512i, _mm512_set1_epi32, _mm512_dpwssd_epi32);
