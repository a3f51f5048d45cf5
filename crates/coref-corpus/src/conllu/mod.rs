//! CoNLL-U, with coreference in the `Entity` attribute as CorefUD and GUM write it.

mod document;
mod encoder;
mod entity;
mod heads;
mod ids;
mod read;
mod relabel;
mod sentence;
mod text;
mod write;

use std::borrow::Cow;

pub(crate) use encoder::Encoder;
use percent_encoding::{percent_decode_str, percent_encode_byte};
pub(crate) use read::Parser;

use crate::input::Passage;
use crate::losses::breaks_line;

const ENTITY: &str = "Entity";
const SPEAKER: &str = "Speaker";
const SPACE_AFTER: &str = "SpaceAfter";
/// Attributes that link entities by their ids.
const ENTITY_LINKS: [&str; 3] = ["Bridge", "SplitAnte", "Split"];

const GLOBAL_ENTITY: &str = "global.Entity";
const GENRE: &str = "meta::genre";
/// The comment that names the attributes which hold a document's named columns.
const COLUMNS: &str = "meta::columns";

/// The lines that a record came from.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    passage: Passage,
    /// The `# global.Entity` in force, which may stand in an earlier document of the file.
    declaration: Option<String>,
    /// Whether any row has an `Entity`.
    has_entities: bool,
}

/// Percent-encodes white space, `%`, `|` and the `reserved` characters.
fn escape(value: &str, reserved: &str) -> String {
    let mut escaped = String::new();
    for c in value.chars() {
        if c.is_whitespace() || breaks_line(c) || matches!(c, '%' | '|') || reserved.contains(c) {
            escaped.extend(c.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn unescape(value: &str) -> Cow<'_, str> {
    percent_decode_str(value).decode_utf8().unwrap_or(Cow::Borrowed(value))
}
