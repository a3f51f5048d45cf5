//! Comments and rows, gathered into sentences.

use std::borrow::Borrow;

use crate::Error;
use crate::error::quote;
use crate::input::Passage;

/// A comment's key and value: `# sent_id = 3`, or `# newpar` with an empty value.
pub(super) fn comment(line: &str) -> Option<(&str, &str)> {
    let text = line.trim_ascii_start().strip_prefix('#')?;
    let (key, value) = text.split_once('=').unwrap_or((text, ""));
    Some((key.trim_ascii(), value.trim_ascii()))
}

/// The id on a `# newdoc` line, which may be empty.
pub(super) fn new_document(line: &str) -> Option<&str> {
    comment(line).filter(|(key, _)| is_marker(key, "newdoc")).map(|(_, id)| id)
}

/// Whether a comment's key is `marker` or `marker id`.
fn is_marker(key: &str, marker: &str) -> bool {
    key.strip_prefix(marker).is_some_and(|rest| matches!(rest.trim_ascii_start(), "" | "id"))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    /// A token such as "don't", and the number of words after it that it stands for.
    Multiword(usize),
    /// An elided word, which has no place in the text.
    Empty,
}

pub(super) struct Row<'a> {
    pub number: usize,
    pub kind: Kind,
    pub cells: [&'a str; 10],
}

impl<'a> Row<'a> {
    /// Reads the row that follows `words` words of its sentence.
    fn parse(number: usize, line: &'a str, words: usize) -> Result<Self, String> {
        let line = line.trim_ascii();
        let cells: Vec<&str> = if line.contains('\t') {
            line.split('\t').collect()
        } else {
            line.split_ascii_whitespace().collect()
        };
        let cells = <[&str; 10]>::try_from(cells)
            .map_err(|cells| format!("the row has {} columns, but CoNLL-U has 10", cells.len()))?
            .map(|cell| if cell.trim_ascii().is_empty() { cell } else { cell.trim_ascii() });

        let id = cells[0];
        let (first, rest) = id.split_at(id.find(['-', '.']).unwrap_or(id.len()));
        let second = rest.get(1..).and_then(|second| second.parse::<usize>().ok());
        let kind = match (first.parse::<usize>(), rest.chars().next(), second) {
            (Ok(first), None, _) if first == words + 1 => Kind::Word,
            (Ok(first), Some('-'), Some(last)) if first == words + 1 && last >= first => {
                Kind::Multiword(last - words)
            }
            (Ok(_), Some('.'), Some(_)) => Kind::Empty,
            _ => {
                return Err(format!(
                    "the row's ID is {}, where word {} of the sentence should come",
                    quote(id),
                    words + 1
                ));
            }
        };
        Ok(Self { number, kind, cells })
    }

    pub fn form(&self) -> &'a str {
        self.cells[1]
    }

    pub fn xpos(&self) -> &'a str {
        self.cells[4]
    }

    /// The items of the MISC column.
    pub fn attributes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cells[9].split('|').filter(|&item| item != "_")
    }

    /// The row's line, with these items in its MISC column.
    pub fn with_attributes(&self, attributes: &[impl Borrow<str>]) -> String {
        format!("{}\t{}", self.cells[..9].join("\t"), misc(attributes))
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes().find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
    }
}

pub(super) fn misc(attributes: &[impl Borrow<str>]) -> String {
    if attributes.is_empty() { "_".to_owned() } else { attributes.join("|") }
}

#[derive(Default)]
pub(super) struct Sentence<'a> {
    comments: Vec<(&'a str, &'a str)>,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Sentence<'a> {
    pub fn comment(&self, key: &str) -> Option<&'a str> {
        self.comments
            .iter()
            .find(|(known, value)| *known == key && !value.is_empty())
            .map(|(_, value)| *value)
    }

    pub fn opens_paragraph(&self) -> bool {
        self.comments.iter().any(|(key, _)| is_marker(key, "newpar"))
    }

    /// The words and empty nodes.
    pub fn nodes(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| !matches!(row.kind, Kind::Multiword(_)))
    }

    pub fn words(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| row.kind == Kind::Word)
    }
}

/// The passage's sentences. Comments after the last of them make one more, with no rows.
pub(super) fn sentences(passage: &Passage) -> Result<Vec<Sentence<'_>>, Error> {
    let mut sentences = Vec::new();
    let mut sentence = Sentence::default();
    let mut words = 0;
    for (number, line) in passage.lines() {
        if let Some(comment) = comment(line) {
            sentence.comments.push(comment);
        } else if !line.trim_ascii().is_empty() {
            let row = Row::parse(number, line, words)
                .map_err(|cause| passage.start().at(number).error(cause))?;
            words += usize::from(row.kind == Kind::Word);
            sentence.rows.push(row);
        } else if !sentence.rows.is_empty() {
            sentences.push(std::mem::take(&mut sentence));
            words = 0;
        }
    }
    if !sentence.rows.is_empty() || !sentence.comments.is_empty() {
        sentences.push(sentence);
    }
    Ok(sentences)
}
