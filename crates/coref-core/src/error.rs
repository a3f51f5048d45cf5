use crate::Span;

/// Why a span or a document's annotation is not valid.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A span's last word comes before its first.
    #[error("span [{first}, {last}] ends before it starts")]
    #[non_exhaustive]
    BackwardSpan {
        /// Index of the first word.
        first: usize,
        /// Index of the last word.
        last: usize,
    },
    /// A span's index is past any document that we read.
    #[error("span [{first}, {last}] lies outside its document")]
    #[non_exhaustive]
    HugeSpan {
        /// Index of the first word.
        first: usize,
        /// Index of the last word.
        last: usize,
    },
    /// A span reaches past the document's last word.
    #[error("span {span} lies outside its document of {words} words")]
    #[non_exhaustive]
    SpanOutsideDocument {
        /// The span.
        span: Span,
        /// The number of words in the document.
        words: usize,
    },
    /// A column does not have one value for each word.
    #[error("`{name}` has {values} values for {words} words")]
    #[non_exhaustive]
    ColumnLength {
        /// The column's name.
        name: String,
        /// The number of values given.
        values: usize,
        /// The number of words in the document.
        words: usize,
    },
}
