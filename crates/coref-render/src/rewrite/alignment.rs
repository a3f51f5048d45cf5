use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How a rewritten text lines up with its original.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alignment {
    /// Each edit's range on either side, in text order.
    edits: Vec<[Range<usize>; 2]>,
    lengths: [usize; 2],
}

const ORIGINAL: usize = 0;
const REWRITTEN: usize = 1;

impl Alignment {
    /// Each pair is `[original, rewritten]`, and all count in one unit.
    #[doc(hidden)]
    pub fn new(edits: Vec<[Range<usize>; 2]>, lengths: [usize; 2]) -> Self {
        Self { edits, lengths }
    }

    /// The part of the original that this part of the rewritten text comes from, or `None` if the
    /// range is backward or passes the end. A range that cuts an edit grows to take all of it.
    pub fn to_original(&self, rewritten: Range<usize>) -> Option<Range<usize>> {
        self.map(rewritten, REWRITTEN, ORIGINAL)
    }

    /// The reverse of [`to_original`](Self::to_original).
    pub fn to_rewritten(&self, original: Range<usize>) -> Option<Range<usize>> {
        self.map(original, ORIGINAL, REWRITTEN)
    }

    fn map(&self, range: Range<usize>, from: usize, to: usize) -> Option<Range<usize>> {
        let map = |offset: usize, is_end: bool| {
            let started = self.edits.partition_point(|edit| edit[from].start < offset);
            match self.edits[..started].last() {
                None => offset,
                Some(edit) if offset >= edit[from].end => edit[to].end + (offset - edit[from].end),
                Some(edit) if is_end => edit[to].end,
                Some(edit) => edit[to].start,
            }
        };
        (range.start <= range.end && range.end <= self.lengths[from])
            .then(|| map(range.start, false)..map(range.end, true))
    }
}
