use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A run of one or more words, by their indices over the whole document.
///
/// Spans sort by first word, then last. They serialise as the inclusive pair `[first, last]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "(usize, usize)", into = "(usize, usize)")]
pub struct Span {
    first: u32,
    last: u32,
}

impl Span {
    /// The span from word `first` to word `last`, both included.
    pub fn new(first: usize, last: usize) -> Result<Self, Error> {
        if last < first {
            Err(Error::BackwardSpan { first, last })
        } else if last >= u32::MAX as usize {
            Err(Error::HugeSpan { first, last })
        } else {
            Ok(Self { first: first as u32, last: last as u32 })
        }
    }

    /// Index of the first word.
    pub fn first(self) -> usize {
        self.first as usize
    }

    /// Index of the last word.
    pub fn last(self) -> usize {
        self.last as usize
    }

    /// The word indices, for slicing.
    pub fn range(self) -> Range<usize> {
        self.first()..self.last() + 1
    }

    /// The number of words.
    pub fn width(self) -> usize {
        self.last() - self.first() + 1
    }

    /// Whether every word of `other` is in this span.
    pub fn contains(self, other: Span) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    /// Whether the spans share a word while neither contains the other.
    pub fn crosses(self, other: Span) -> bool {
        let overlap = self.first <= other.last && other.first <= self.last;
        overlap && !self.contains(other) && !other.contains(self)
    }
}

impl TryFrom<(usize, usize)> for Span {
    type Error = Error;

    fn try_from((first, last): (usize, usize)) -> Result<Self, Error> {
        Self::new(first, last)
    }
}

impl From<Span> for (usize, usize) {
    fn from(span: Span) -> Self {
        (span.first(), span.last())
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.first, self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impossible_spans_are_errors() {
        assert!(matches!(Span::new(2, 1), Err(Error::BackwardSpan { .. })));
        assert!(matches!(Span::new(0, usize::MAX), Err(Error::HugeSpan { .. })));
    }

    #[test]
    fn only_partial_overlap_crosses() {
        let span = |first, last| Span::new(first, last).unwrap();
        assert!(span(0, 2).crosses(span(2, 3)) && span(2, 3).crosses(span(0, 2)));
        for other in [span(0, 2), span(1, 2), span(0, 5), span(3, 4)] {
            assert!(!span(0, 2).crosses(other));
        }
    }
}
