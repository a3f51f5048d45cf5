//! The matrix product in `f32`.
#![allow(unsafe_code)]

use pulp::{Arch, Simd, WithSimd};

use super::matmul::View;

/// Rows of the output that one tile keeps in registers.
const TILE_ROWS: usize = 6;
/// Steps of the inner dimension in one pass, so that a panel stays in the L2 cache.
const PASS_DEPTH: usize = 512;
/// The widest panel of any instruction set.
const MAX_PANEL: usize = 64;
const FLOATS_IN_CACHE_LINE: usize = 16;

/// A right operand cut into panels of columns, each stored row after row and padded with zeros.
pub struct Panels {
    arch: Arch,
    buffer: Vec<f32>,
    /// Where the aligned data starts in `buffer`.
    start: usize,
    depth: usize,
    columns: usize,
    panel: usize,
}

impl Panels {
    pub fn new(arch: Arch, matrix: View<'_>) -> Self {
        let (depth, columns) = (matrix.rows, matrix.columns);
        let (lanes, widest) = arch.dispatch(PanelWidth);
        let panel = widest.min(columns.next_multiple_of(lanes)).max(lanes);
        let mut buffer = vec![0.0; columns.div_ceil(panel) * panel * depth + FLOATS_IN_CACHE_LINE];
        let start = buffer.as_ptr().align_offset(64).min(FLOATS_IN_CACHE_LINE);
        for first in (0..columns).step_by(panel) {
            let width = panel.min(columns - first);
            let packed = &mut buffer[start + first * depth..][..panel * depth];
            for (step, to) in packed.chunks_exact_mut(panel).enumerate() {
                let from = &matrix.data[step * matrix.row_step + first * matrix.column_step..];
                if matrix.column_step == 1 {
                    to[..width].copy_from_slice(&from[..width]);
                } else {
                    for (column, to) in to[..width].iter_mut().enumerate() {
                        *to = from[column * matrix.column_step];
                    }
                }
            }
        }
        Self { arch, buffer, start, depth, columns, panel }
    }

    /// `out += left × self`.
    pub fn add_product(&self, out: &mut [f32], left: View<'_>) {
        self.arch.dispatch(Product { out, left, right: self });
    }
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = (usize, usize);

    /// The lanes in a vector, and the widest panel whose tile leaves registers for the operands.
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let vectors = if S::REGISTER_COUNT >= 32 || S::F32_LANES == 1 { 4 } else { 2 };
        (S::F32_LANES, S::F32_LANES * vectors)
    }
}

struct Product<'a> {
    out: &'a mut [f32],
    left: View<'a>,
    right: &'a Panels,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { out, left, right } = self;
        for step in (0..right.depth).step_by(PASS_DEPTH) {
            let depth = PASS_DEPTH.min(right.depth - step);
            for column in (0..right.columns).step_by(right.panel) {
                let width = right.panel.min(right.columns - column);
                let panel = right.start + column * right.depth + step * right.panel;
                for row in (0..left.rows).step_by(TILE_ROWS) {
                    let tile = Tile {
                        out: &mut out[row * right.columns + column..],
                        out_step: right.columns,
                        width,
                        left: View {
                            data: &left.data[row * left.row_step + step * left.column_step..],
                            rows: TILE_ROWS.min(left.rows - row),
                            columns: depth,
                            ..left
                        },
                        panel: &right.buffer[panel..][..depth * right.panel],
                        panel_step: right.panel,
                    };
                    match width.div_ceil(S::F32_LANES) {
                        1 => tile.add::<S, 1>(simd),
                        2 => tile.add::<S, 2>(simd),
                        3 => tile.add::<S, 3>(simd),
                        _ => tile.add::<S, 4>(simd),
                    }
                }
            }
        }
    }
}

struct Tile<'a> {
    out: &'a mut [f32],
    out_step: usize,
    width: usize,
    left: View<'a>,
    panel: &'a [f32],
    panel_step: usize,
}

impl Tile<'_> {
    #[inline(always)]
    fn add<S: Simd, const VECTORS: usize>(self, simd: S) {
        match self.left.rows {
            1 => self.add_rows::<S, 1, VECTORS>(simd),
            2 => self.add_rows::<S, 2, VECTORS>(simd),
            3 => self.add_rows::<S, 3, VECTORS>(simd),
            4 => self.add_rows::<S, 4, VECTORS>(simd),
            5 => self.add_rows::<S, 5, VECTORS>(simd),
            _ => self.add_rows::<S, TILE_ROWS, VECTORS>(simd),
        }
    }

    #[inline(always)]
    fn add_rows<S: Simd, const ROWS: usize, const VECTORS: usize>(self, simd: S) {
        let Self { out, out_step, width, left, panel, panel_step } = self;
        let last_step = left.columns - 1;
        assert!((ROWS - 1) * left.row_step + last_step * left.column_step < left.data.len());
        assert!(last_step * panel_step + VECTORS * S::F32_LANES <= panel.len());

        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        for step in 0..left.columns {
            // SAFETY: the second assertion covers the last step's vectors, and any bits are floats.
            let right: [S::f32s; VECTORS] = unsafe {
                panel.as_ptr().add(step * panel_step).cast::<[S::f32s; VECTORS]>().read_unaligned()
            };
            for (row, sums) in sums.iter_mut().enumerate() {
                let index = row * left.row_step + step * left.column_step;
                // SAFETY: the first assertion covers the greatest index. Checks here halve the speed.
                let factor = simd.splat_f32s(unsafe { *left.data.get_unchecked(index) });
                for (sum, &right) in sums.iter_mut().zip(&right) {
                    *sum = simd.mul_add_e_f32s(factor, right, *sum);
                }
            }
        }

        if width == VECTORS * S::F32_LANES {
            for (row, sums) in sums.into_iter().enumerate() {
                let out = out[row * out_step..][..width].as_mut_ptr().cast::<S::f32s>();
                for (vector, sum) in sums.into_iter().enumerate() {
                    // SAFETY: the slice above holds exactly `VECTORS` vectors.
                    unsafe {
                        let out = out.add(vector);
                        out.write_unaligned(simd.add_f32s(out.read_unaligned(), sum));
                    }
                }
            }
        } else {
            const { assert!(VECTORS * S::F32_LANES <= MAX_PANEL) };
            let mut spilled = [[0.0; MAX_PANEL]; ROWS];
            for (spilled, sums) in spilled.iter_mut().zip(sums) {
                S::as_mut_simd_f32s(spilled).0[..VECTORS].copy_from_slice(&sums);
            }
            for (row, spilled) in spilled.iter().enumerate() {
                super::math::add(&mut out[row * out_step..][..width], spilled);
            }
        }
    }
}
