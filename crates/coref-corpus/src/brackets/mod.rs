//! Plain text with its mentions in brackets: `[I|1] lost [[my|1] keys]`.

mod body;
mod read;
mod write;

pub(crate) use read::Parser;
pub(crate) use write::encode;

/// What opens a document's first line.
const HEADER: &str = "===";

/// The most mentions that may be open at once.
const MAX_DEPTH: usize = 100;

/// The characters that a backslash escapes anywhere.
const SPECIAL: [char; 4] = ['[', ']', '|', '\\'];

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
