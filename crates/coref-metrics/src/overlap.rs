//! The sparse table of how many mentions each key cluster shares with each response cluster.
//! Every metric follows from it, so none has to look at pairs of mentions.

use std::collections::BTreeMap;

use crate::entities::Entities;

/// What one key cluster and one response cluster have in common.
///
/// The three counts are equal unless the key has a span in several clusters.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overlap {
    pub key: usize,
    pub response: usize,
    /// The mentions in both.
    pub shared: usize,
    /// Of those, the ones in no later key cluster: where the reference scorer needs a mention's
    /// one key cluster, it takes the last.
    pub owned: usize,
    /// Of those, the ones in no other key cluster.
    pub exclusive: usize,
}

#[derive(Debug)]
pub(crate) struct Overlaps {
    pub key_sizes: Vec<usize>,
    pub response_sizes: Vec<usize>,
    /// Ordered by response cluster, then key cluster.
    pub cells: Vec<Overlap>,
}

impl Overlaps {
    pub fn new(key: &Entities, response: &Entities) -> Self {
        let mut cells = Vec::new();
        for (response, spans) in response.clusters().iter().enumerate() {
            let mut row = BTreeMap::new();
            for &span in spans {
                let holders = key.clusters_of(span);
                for &key in holders {
                    let cell =
                        row.entry(key).or_insert(Overlap { key, response, ..<_>::default() });
                    cell.shared += 1;
                    cell.owned += usize::from(holders.last() == Some(&key));
                    cell.exclusive += usize::from(holders.len() == 1);
                }
            }
            cells.extend(row.into_values());
        }
        let sizes = |entities: &Entities| entities.clusters().iter().map(Vec::len).collect();
        Self { key_sizes: sizes(key), response_sizes: sizes(response), cells }
    }

    /// The number of spans that are mentions on both sides.
    pub fn common_mentions(&self) -> usize {
        self.cells.iter().map(|cell| cell.owned).sum()
    }

    /// Sums a value over the cells. Unlike `Iterator::sum`, it gives 0 and not −0 for none.
    pub fn sum(&self, value: impl Fn(&Overlap) -> f64) -> f64 {
        self.cells.iter().fold(0.0, |sum, cell| sum + value(cell))
    }
}

/// The number of unordered pairs among this many things.
pub(crate) fn pairs(count: usize) -> u64 {
    count as u64 * (count as u64).saturating_sub(1) / 2
}
