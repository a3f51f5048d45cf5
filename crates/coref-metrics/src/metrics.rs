//! MUC, B³, CEAF and LEA, each from the table of overlaps.

use crate::assignment::{Edge, best_assignment};
use crate::overlap::{Overlap, Overlaps, pairs};
use crate::{Ratio, Tally};

fn mention_total(sizes: &[usize]) -> f64 {
    sizes.iter().sum::<usize>() as f64
}

pub(crate) fn muc(overlaps: &Overlaps) -> Tally {
    let links = |sizes: &[usize]| mention_total(sizes) - sizes.len() as f64;
    let common = overlaps.sum(|cell| cell.owned.saturating_sub(1) as f64);
    Tally::of_common(common, links(&overlaps.key_sizes), links(&overlaps.response_sizes))
}

pub(crate) fn bcub(overlaps: &Overlaps) -> Tally {
    let Overlaps { key_sizes, response_sizes, .. } = overlaps;
    let credit = |cell: &Overlap, size: usize| cell.owned as f64 * cell.shared as f64 / size as f64;
    Tally {
        recall: Ratio {
            numerator: overlaps.sum(|cell| credit(cell, key_sizes[cell.key])),
            denominator: mention_total(key_sizes),
        },
        precision: Ratio {
            numerator: overlaps.sum(|cell| credit(cell, response_sizes[cell.response])),
            denominator: mention_total(response_sizes),
        },
    }
}

pub(crate) fn ceafm(overlaps: &Overlaps) -> Tally {
    let Overlaps { key_sizes, response_sizes, .. } = overlaps;
    let common = aligned_similarity(overlaps, 1.0, |cell| cell.shared as f64);
    Tally::of_common(common, mention_total(key_sizes), mention_total(response_sizes))
}

pub(crate) fn ceafe(overlaps: &Overlaps) -> Tally {
    let Overlaps { key_sizes, response_sizes, .. } = overlaps;
    // Similarities are at most 1, so this keeps all the precision that they have.
    let scale = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let common = aligned_similarity(overlaps, scale, |cell| {
        2.0 * cell.shared as f64 / (key_sizes[cell.key] + response_sizes[cell.response]) as f64
    });
    Tally::of_common(common, key_sizes.len() as f64, response_sizes.len() as f64)
}

/// The total similarity of the best alignment. `scale` makes similarities whole numbers, whose
/// ties stay ties however often the search adds and subtracts them.
fn aligned_similarity(
    overlaps: &Overlaps,
    scale: f64,
    similarity: impl Fn(&Overlap) -> f64,
) -> f64 {
    let edge = |cell: &Overlap| Edge {
        row: cell.response,
        column: cell.key,
        weight: (similarity(cell) * scale).round() as i64,
    };
    let edges: Vec<Edge> = overlaps.cells.iter().map(edge).collect();
    best_assignment(overlaps.response_sizes.len(), overlaps.key_sizes.len(), &edges)
        .fold(0.0, |sum, edge| sum + similarity(&overlaps.cells[edge]))
}

pub(crate) fn lea(overlaps: &Overlaps) -> Tally {
    let Overlaps { key_sizes, response_sizes, .. } = overlaps;
    // A singleton has one link, to itself, which only the same singleton resolves.
    let credit = |common: usize, size: usize, other_size: usize| match (size, other_size) {
        (1, 1) => common as f64,
        (1, _) => 0.0,
        _ => size as f64 * (pairs(common) as f64 / pairs(size) as f64),
    };
    let recall = overlaps
        .sum(|cell| credit(cell.shared, key_sizes[cell.key], response_sizes[cell.response]));
    let precision =
        overlaps.sum(|cell| credit(cell.owned, response_sizes[cell.response], key_sizes[cell.key]));
    Tally {
        recall: Ratio { numerator: recall, denominator: mention_total(key_sizes) },
        precision: Ratio { numerator: precision, denominator: mention_total(response_sizes) },
    }
}
