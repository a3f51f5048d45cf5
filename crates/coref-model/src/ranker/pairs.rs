use std::ops::Range;

use coref_ops::{Indices, Ranges};

/// Pairs of a span and an earlier one, grouped by the later span.
pub struct Pairs {
    pub(crate) later: Indices,
    pub(crate) earlier: Indices,
    /// Each later span's pairs.
    pub(crate) groups: Ranges,
}

impl Pairs {
    /// From each span's index and its antecedents'.
    pub fn new(groups: impl IntoIterator<Item = (usize, impl IntoIterator<Item = usize>)>) -> Self {
        let (mut later, mut earlier, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for (span, antecedents) in groups {
            earlier.extend(antecedents.into_iter().map(|antecedent| antecedent as u32));
            ranges.push(later.len()..earlier.len());
            later.resize(earlier.len(), span as u32);
        }
        Self { later: later.into(), earlier: earlier.into(), groups: ranges.into() }
    }

    /// The pairs of each group, in the order given.
    pub fn groups(&self) -> &[Range<usize>] {
        &self.groups
    }

    /// The earlier span of each pair.
    pub fn antecedents(&self) -> &[u32] {
        &self.earlier
    }

    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.later.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.later.is_empty()
    }

    /// Each pair's later and earlier span.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.later.iter().zip(self.earlier.iter()).map(|(&i, &j)| (i as usize, j as usize))
    }
}
