//! One document's lines, into its text or turns and the mentions in them.

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};

use super::{HEADER, MAX_DEPTH, SPECIAL, is_blank};
use crate::error::quote;
use crate::input::too_large;
use crate::labelled_text::{Mention, TURN_GAP};
use crate::repeats::check_speaker;
use crate::{Error, Location, Turn};

/// Where a bracket stands in the file. The column counts characters, from 1.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub line: usize,
    column: usize,
}

impl Place {
    pub fn error(self, file: &Location, cause: impl std::fmt::Display) -> Error {
        file.at(self.line).error(format_args!("at column {}, {cause}", self.column))
    }
}

#[derive(Default)]
pub(super) struct Marked {
    /// The running text, of the turns if there are any.
    pub text: String,
    pub turns: Option<Vec<Turn>>,
    /// In the order in which they open.
    pub mentions: Vec<Mention>,
    /// Where each mention opens.
    pub places: Vec<Place>,
}

pub(super) struct Body {
    header: Location,
    marked: Marked,
    /// The mentions that are not yet closed, by index.
    open: Vec<usize>,
    /// The speaker of the turn being read, and where its text starts.
    turn: Option<(Option<String>, usize)>,
    /// Where the last line that is not blank ends in the text.
    end: Option<usize>,
}

impl Body {
    pub fn new(header: Location) -> Self {
        Self { header, marked: Marked::default(), open: Vec::new(), turn: None, end: None }
    }

    pub fn push(&mut self, line: &str, number: usize) -> Result<(), Error> {
        let mut rest = line;
        if is_blank(line) {
            self.check_closed("its paragraph")?;
            if self.end.is_none() {
                return Ok(());
            }
        }
        if let Some(label) = line.strip_prefix('@') {
            let here = self.header.at(number);
            let speaker;
            (speaker, rest) = split_turn(label).map_err(|cause| here.error(cause))?;
            check_speaker(speaker.as_deref().unwrap_or_default())
                .map_err(|cause| here.error(cause))?;
            if self.end.is_some() && self.turn.is_none() {
                return Err(here.error(
                    "a turn starts here, but the document's first line has no `@Speaker: `; \
                     give it one, or write `\\@` for plain text",
                ));
            }
            self.end_turn("its turn")?;
            self.marked.text.push_str(if self.end.is_some() { TURN_GAP } else { "" });
            self.turn = Some((speaker, self.marked.text.len()));
        } else {
            self.marked.text.push_str(if self.end.is_some() { "\n" } else { "" });
            let escaped = line.strip_prefix('\\');
            rest = escaped
                .filter(|rest| rest.starts_with('@') || rest.starts_with(HEADER))
                .unwrap_or(rest);
        }
        let column = 1 + line[..line.len() - rest.len()].chars().count();
        self.scan(rest, Place { line: number, column })?;
        if !is_blank(line) {
            self.end = Some(self.marked.text.len());
        }
        if self.marked.text.len() > MAX_TEXT_BYTES {
            return Err(too_large(&self.header, "document", MAX_TEXT_BYTES));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Marked, Error> {
        self.end_turn("its document")?;
        Ok(self.marked)
    }

    /// Ends the text or turn, without the blank lines after it.
    fn end_turn(&mut self, what: &str) -> Result<(), Error> {
        self.check_closed(what)?;
        self.marked.text.truncate(self.end.unwrap_or(0));
        if let Some((speaker, start)) = self.turn.take() {
            let text = &self.marked.text[start..];
            let turn = speaker.map_or_else(|| Turn::anonymous(text), |name| Turn::new(name, text));
            self.marked.turns.get_or_insert_default().push(turn);
        }
        Ok(())
    }

    fn check_closed(&self, what: &str) -> Result<(), Error> {
        let Some(&index) = self.open.last() else { return Ok(()) };
        let cause = format!("`[` is not closed in {what}; write `\\[` for a plain bracket");
        Err(self.marked.places[index].error(&self.header, cause))
    }

    fn scan(&mut self, mut rest: &str, mut place: Place) -> Result<(), Error> {
        while let Some(at) = rest.find(SPECIAL) {
            self.marked.text.push_str(&rest[..at]);
            place.column += rest[..at].chars().count();
            let after =
                self.mark(&rest[at..], place).map_err(|cause| place.error(&self.header, cause))?;
            place.column += rest[at..rest.len() - after.len()].chars().count();
            rest = after;
        }
        self.marked.text.push_str(rest);
        Ok(())
    }

    /// Acts on the special character that opens `text`, and gives what follows its mark.
    fn mark<'a>(&mut self, text: &'a str, place: Place) -> Result<&'a str, String> {
        let (offset, (special, rest)) = (self.marked.text.len(), text.split_at(1));
        let (entity, rest) = match special {
            "\\" => {
                let (plain, rest) =
                    if rest.starts_with(SPECIAL) { rest.split_at(1) } else { (special, rest) };
                self.marked.text.push_str(plain);
                return Ok(rest);
            }
            "[" if self.open.len() == MAX_DEPTH => {
                return Err(format!("mentions nest deeper than the limit of {MAX_DEPTH}"));
            }
            "[" if self.marked.mentions.len() == MAX_WORDS => {
                return Err(format!(
                    "the document has more than the limit of {MAX_WORDS} mentions"
                ));
            }
            "[" => {
                self.open.push(self.marked.mentions.len());
                self.marked.mentions.push(Mention { bytes: offset..offset, entity: None });
                self.marked.places.push(place);
                return Ok(rest);
            }
            "|" if self.open.is_empty() => {
                return Err("`|` stands outside any mention; write `\\|` for a plain bar".into());
            }
            "|" => entity(rest).map(|(entity, rest)| (Some(entity), rest))?,
            _ => (None, rest),
        };
        let index =
            self.open.pop().ok_or("`]` closes no mention; write `\\]` for a plain bracket")?;
        let mention = &mut self.marked.mentions[index];
        (mention.bytes.end, mention.entity) = (offset, entity);
        Ok(rest)
    }
}

/// The entity's number after a bar, and what follows its closing bracket.
fn entity(text: &str) -> Result<(u64, &str), String> {
    let closed = text.split_once(']');
    closed.and_then(|(number, rest)| Some((number.trim().parse().ok()?, rest))).ok_or_else(|| {
        let shown: String =
            text.split_inclusive(']').take(1).flat_map(str::chars).take(20).collect();
        format!(
            "`|` needs an entity's number and then `]`, but has {}; write `\\|` for a plain bar",
            quote(&shown)
        )
    })
}

/// The speaker and the text of a line, after its `@`.
fn split_turn(line: &str) -> Result<(Option<String>, &str), &'static str> {
    let mut strings = serde_json::Deserializer::from_str(line).into_iter::<String>();
    if line.starts_with('"')
        && let Some(Ok(name)) = strings.next()
        && let Some(text) = after_colon(&line[strings.byte_offset()..])
    {
        return Ok((Some(name), text));
    }
    let (name, text) = line
        .match_indices(':')
        .find_map(|(at, _)| Some((line[..at].trim(), after_colon(&line[at..])?)))
        .ok_or("a line that opens with `@` needs `@Speaker: `; write `\\@` for plain text")?;
    if name.contains(['[', ']', '|']) {
        return Err(
            "a speaker's name holds no mention; put one with `[`, `]` or `|` in double quotes",
        );
    }
    Ok(((!name.is_empty()).then(|| name.to_owned()), text))
}

/// Editors trim the space after the colon of an empty turn.
fn after_colon(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(':')?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix([' ', '\t']) }
}
