//! Sizes past which input is refused. A very long novel is about 3 MB and 600,000 words.

/// The most bytes of raw text in one document.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// The most words in one document.
pub const MAX_WORDS: usize = 8_000_000;

/// The most bytes in one line of a file. A JSON line holds a whole document with its columns.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// The most bytes that one document takes in a corpus file of many lines, annotations included.
pub const MAX_RECORD_BYTES: usize = 512 << 20;

/// The most named columns that a CoNLL-U document may declare. Each takes memory for every word.
pub const MAX_COLUMNS: usize = 100;
