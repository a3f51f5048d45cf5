use std::ops::Range;

use coref_core::Span;

/// Why a text could not be rendered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The words do not have one byte range each.
    #[error("there are {ranges} byte ranges for {words} words")]
    #[non_exhaustive]
    RangeCount {
        /// The number of ranges given.
        ranges: usize,
        /// The number of words.
        words: usize,
    },
    /// A byte range is backward, passes the text's end or cuts a character.
    #[error("bytes {range:?} are not whole characters of the text")]
    #[non_exhaustive]
    Range {
        /// The range.
        range: Range<usize>,
    },
    /// A word starts before the one before it ends.
    #[error("word {word} starts before the word before it ends")]
    #[non_exhaustive]
    WordOrder {
        /// The word's index.
        word: usize,
    },
    /// A mention reaches past the last word.
    #[error("mention {span} lies outside the text's {words} words")]
    #[non_exhaustive]
    Span {
        /// The mention.
        span: Span,
        /// The number of words.
        words: usize,
    },
    /// A cluster has no mentions.
    #[error("cluster {cluster} is empty")]
    #[non_exhaustive]
    EmptyCluster {
        /// The cluster's index.
        cluster: usize,
    },
    /// The scores do not match the mentions, or one is no probability.
    #[error("cluster {cluster} does not have one score from 0 to 1 for each mention")]
    #[non_exhaustive]
    Scores {
        /// The cluster's index.
        cluster: usize,
    },
    /// Too many mentions overlap for a page to show.
    #[error("{document}: more than {limit} mentions overlap at word {word}, too many to show")]
    #[non_exhaustive]
    TooDeep {
        /// The document's name.
        document: String,
        /// The word's index.
        word: usize,
        /// The most that may overlap.
        limit: usize,
    },
    /// The clusters could not be compared with the key.
    #[error(transparent)]
    Key(#[from] coref_metrics::Error),
    /// The page could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
