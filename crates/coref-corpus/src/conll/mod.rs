//! CoNLL-2012 and its dialects: a word on each row, and coreference in the last column.

mod frame;
mod named_entities;
mod read;
mod table;
mod write;

pub(crate) use read::Parser;
pub(crate) use write::encode;

use crate::input::Passage;

/// The lines that a record came from.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    /// The lines since the last document.
    before: String,
    /// From `#begin document` to `#end document`.
    passage: Passage,
    /// The rest of the file, if this is its last document.
    after: String,
}

/// Whether the cell says that it has no value.
fn is_placeholder(cell: &str) -> bool {
    matches!(cell, "-" | "_")
}
