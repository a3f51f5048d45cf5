//! Single-threaded matrix products against a right operand that is packed once and used often.

use pulp::Arch;

use super::math::{add_scaled, dot};
use super::{byte, float, integer, vectorized};
use crate::Precision;

/// Rounding the operands costs more than it saves where a matrix is narrower than this.
const LEAST_ROUNDED: usize = 32;

/// A matrix in a slice, by rows or transposed.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) data: &'a [f32],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_step: usize,
    pub(super) column_step: usize,
}

impl<'a> View<'a> {
    /// The whole rows of width `columns` in `data`.
    pub fn new(data: &'a [f32], columns: usize) -> Self {
        Self { data, rows: data.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    #[inline(always)]
    pub(super) fn copy_row(self, row: usize, to: &mut [f32]) {
        let from = &self.data[row * self.row_step..];
        match self.column_step {
            1 => to.copy_from_slice(&from[..self.columns]),
            step => to.iter_mut().zip(from.iter().step_by(step)).for_each(|(to, from)| *to = *from),
        }
    }

    pub fn transposed(self) -> Self {
        Self {
            data: self.data,
            rows: self.columns,
            columns: self.rows,
            row_step: self.column_step,
            column_step: self.row_step,
        }
    }
}

/// A right operand, laid out for the kernel that will read it.
pub struct Packed {
    depth: usize,
    columns: usize,
    panels: Panels,
}

enum Panels {
    Float(float::Panels),
    Integer(integer::Panels),
    Byte(byte::Panels),
    /// A single column, which would leave most of a panel empty.
    Column(Vec<f32>),
}

impl Packed {
    pub fn new(matrix: View<'_>, precision: Precision) -> Self {
        if precision == Precision::Int8
            && let Some(packed) = Self::in_bytes(matrix, None)
        {
            return packed;
        }
        let (depth, columns) = (matrix.rows, matrix.columns);
        let kernel = match precision {
            Precision::Exact => None,
            Precision::Fast => integer::Kernel::fastest(),
            Precision::Int16 | Precision::Int8 => integer::Kernel::available().next(),
        };
        let panels = match kernel.filter(|_| depth.min(columns) >= LEAST_ROUNDED) {
            Some(kernel) => Panels::Integer(integer::Panels::new(kernel, matrix)),
            None if columns == 1 => {
                let mut column = vec![0.0; depth];
                matrix.transposed().copy_row(0, &mut column);
                Panels::Column(column)
            }
            None => Panels::Float(float::Panels::new(Arch::new(), matrix)),
        };
        Self { depth, columns, panels }
    }

    /// In 8 bits, if the processor and the shape suit that. `sample` has rows of a left operand.
    pub fn in_bytes(matrix: View<'_>, sample: Option<View<'_>>) -> Option<Self> {
        let (depth, columns) = (matrix.rows, matrix.columns);
        let suits = depth.min(columns) >= LEAST_ROUNDED && depth <= byte::Panels::MOST_DEPTH;
        let kernel = byte::Kernel::available().next().filter(|_| suits)?;
        Some(Self {
            depth,
            columns,
            panels: Panels::Byte(byte::Panels::new(kernel, matrix, sample)),
        })
    }

    pub fn depth(&self) -> usize {
        self.depth
    }
}

/// `out += left × right`.
pub fn add_matmul(out: &mut [f32], left: View<'_>, right: &Packed) {
    assert_eq!(left.columns, right.depth, "inner dimensions differ");
    assert_eq!(out.len(), left.rows * right.columns, "output has the wrong size");
    match &right.panels {
        Panels::Float(panels) => panels.add_product(out, left),
        Panels::Integer(panels) => panels.add_product(out, left),
        Panels::Byte(panels) => panels.add_product(out, left),
        Panels::Column(column) => vectorized(
            #[inline(always)]
            || add_column_product(out, left, column),
        ),
    }
}

#[inline(always)]
fn add_column_product(out: &mut [f32], left: View<'_>, column: &[f32]) {
    if left.column_step == 1 {
        for (row, out) in out.iter_mut().enumerate() {
            *out += dot(&left.data[row * left.row_step..][..column.len()], column);
        }
    } else {
        for (step, &weight) in column.iter().enumerate() {
            add_scaled(out, weight, &left.data[step * left.column_step..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The matrix packed for every kernel that this processor runs.
    fn every_kernel(matrix: View<'_>) -> Vec<Packed> {
        let arches = [Arch::Scalar, Arch::new()].into_iter();
        #[cfg(target_arch = "x86_64")]
        let arches = arches.chain(pulp::x86::V3::try_new().map(Arch::V3));
        let floats = arches.map(|arch| Panels::Float(float::Panels::new(arch, matrix)));
        let integers = integer::Kernel::available()
            .map(|kernel| Panels::Integer(integer::Panels::new(kernel, matrix)));
        let bytes = byte::Kernel::available()
            .map(|kernel| Panels::Byte(byte::Panels::new(kernel, matrix, None)));
        floats
            .chain(integers)
            .chain(bytes)
            .map(|panels| Packed { depth: matrix.rows, columns: matrix.columns, panels })
            .chain([Packed::new(matrix, Precision::Exact)])
            .collect()
    }

    fn view(data: &[f32], rows: usize, columns: usize, transposed: bool) -> View<'_> {
        if transposed { View::new(data, rows).transposed() } else { View::new(data, columns) }
    }

    fn check(a: View<'_>, b: View<'_>) {
        let at =
            |m: View<'_>, row, column| f64::from(m.data[row * m.row_step + column * m.column_step]);
        for packed in every_kernel(b) {
            let mut out = vec![0.0; a.rows * b.columns];
            add_matmul(&mut out, a, &packed);
            add_matmul(&mut out, a, &packed);
            let tolerance = match packed.panels {
                Panels::Float(_) | Panels::Column(_) => 1e-4,
                Panels::Integer(_) => 2e-3,
                Panels::Byte(_) => 4e-2,
            };
            for (index, found) in out.into_iter().enumerate() {
                let (row, column) = (index / b.columns, index % b.columns);
                let sum = |term: fn(f64, f64) -> f64| {
                    (0..a.columns).map(|k| term(at(a, row, k), at(b, k, column))).sum::<f64>()
                };
                let bound = tolerance * (sum(|a, _| a * a) * sum(|_, b| b * b)).sqrt();
                assert!(
                    (f64::from(found) / 2.0 - sum(|a, b| a * b)).abs() <= bound,
                    "{}x{}x{}",
                    a.rows,
                    a.columns,
                    b.columns
                );
            }
        }
    }

    #[test]
    fn every_kernel_and_edge_matches_the_definition() {
        let numbers = |len: usize| (0..len).map(|i| (i * 7 % 11) as f32 - 5.0).collect::<Vec<_>>();
        for (rows, depth, columns) in [
            (1, 1, 1),
            (5, 37, 1),
            (2, 5, 17),
            (9, 801, 48),
            (10, 3, 64),
            (11, 9, 150),
            (12, 7, 96),
        ] {
            let (a, b) = (numbers(rows * depth), numbers(depth * columns));
            for (left, right) in [(false, false), (false, true), (true, false), (true, true)] {
                check(view(&a, rows, depth, left), view(&b, depth, columns, right));
            }
        }
    }

    #[test]
    fn no_scale_or_direction_overflows() {
        for size in [0.0, 1e-9, -1.0, 1e9] {
            let mut spike = vec![0.0; 4096];
            spike[7] = size;
            for values in [vec![size; 4096], spike] {
                check(View::new(&values, 4096), View::new(&values, 1));
            }
        }
    }

    #[test]
    fn what_is_not_a_number_stays_so() {
        let (numbers, holed) = ([1.0; 2], [1.0, f32::NAN]);
        for (a, b) in [(&numbers, &holed), (&holed, &numbers)] {
            for packed in every_kernel(View::new(b, 1)) {
                let mut out = [0.0];
                add_matmul(&mut out, View::new(a, 2), &packed);
                assert!(out[0].is_nan());
            }
        }
    }
}
