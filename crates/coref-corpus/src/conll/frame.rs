//! The lines that begin and end a document, and the name and genre in them.

use serde::{Deserialize, Serialize};

use crate::losses::breaks_line;
use crate::name::genre_of;

/// What follows `#begin document`, if this is such a line.
pub(super) fn begin(line: &str) -> Option<&str> {
    after_keyword(line, "begin")
}

/// What follows `#end document`, if this is such a line.
pub(super) fn end(line: &str) -> Option<&str> {
    after_keyword(line, "end")
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let rest =
        line.trim_ascii_start().strip_prefix('#')?.trim_ascii_start().strip_prefix(keyword)?;
    let rest = rest.trim_ascii_start().strip_prefix("document")?;
    (!rest.starts_with(char::is_alphanumeric)).then(|| rest.trim_ascii())
}

/// The id for a name as it follows `#begin document`: `(name); part 001` is `name_1`.
pub(super) fn id_of(given_name: &str) -> String {
    let Some((name, rest)) = given_name.strip_prefix('(').and_then(|rest| rest.rsplit_once(')'))
    else {
        return given_name.to_owned();
    };
    let rest = rest.trim_start_matches(';').trim_ascii();
    match rest.strip_prefix("part").map(|part| part.trim_ascii().parse::<u32>()) {
        Some(Ok(part)) => format!("{name}_{part}"),
        _ if rest.is_empty() => name.to_owned(),
        _ => given_name.to_owned(),
    }
}

/// An id or genre that `#begin document` can't carry. It follows `#end document` as JSON, where
/// the reference scorer and e2e-coref read no further, so the file is still CoNLL-2012 to them.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub genre: Option<String>,
}

impl Note {
    pub fn parse(after_end: &str) -> Self {
        serde_json::from_str(after_end).unwrap_or_default()
    }
}

/// How a document is named in CoNLL-2012.
pub(super) struct Frame {
    /// The name, which is the first column too.
    pub name: String,
    pub part: u32,
    note: Note,
}

impl Frame {
    pub fn new(id: &str, genre: Option<&str>) -> Self {
        let with_part = id.rsplit_once('_').and_then(|(name, digits)| {
            digits
                .parse()
                .ok()
                .filter(|part: &u32| part.to_string() == digits)
                .map(|part| (name, part))
        });
        let (name, part) = with_part.unwrap_or((id, 0));
        let mut name = name.replace(|c: char| c.is_whitespace() || breaks_line(c), "_");
        if name.is_empty() || name.starts_with(['#', '\u{feff}']) {
            name.insert(0, '_');
        }
        let note = Note {
            id: (format!("{name}_{part}") != id).then(|| id.to_owned()),
            genre: genre.filter(|&genre| Some(genre) != genre_of(id)).map(str::to_owned),
        };
        Self { name, part, note }
    }

    pub fn begin_line(&self) -> String {
        format!("#begin document ({}); part {:03}\n", self.name, self.part)
    }

    pub fn end_line(&self) -> String {
        match serde_json::to_string(&self.note) {
            Ok(note) if self.note != Note::default() => format!("#end document {note}\n"),
            _ => "#end document\n".to_owned(),
        }
    }
}
