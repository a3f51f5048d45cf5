//! Each kind of input as words with offsets.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};
use coref_core::{Document, Turn};
use coref_render::Annotated;
use coref_text::{blank, markdown_prose};

use crate::{Error, ErrorKind};

/// A document's words, and where each lies in its text.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Prepared {
    pub text: Arc<str>,
    pub document: Document,
    pub word_ranges: Vec<Range<usize>>,
    /// Where each turn lies in `text`; empty unless the input is a dialogue.
    pub turns: Vec<Range<usize>>,
}

pub(crate) fn invalid(cause: impl Display) -> Error {
    Error::new(ErrorKind::Input, cause)
}

fn check_size(size: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if size > limit {
        Err(invalid(format!("it has {size} {unit}, and the limit is {limit}")))
    } else {
        Ok(())
    }
}

impl Prepared {
    pub fn from_text(
        text: String,
        is_markdown: bool,
        skipped: &[Range<usize>],
    ) -> Result<Self, Error> {
        check_size(text.len(), MAX_TEXT_BYTES, "bytes")?;
        let mut visible =
            is_markdown.then(|| markdown_prose(&text)).transpose().map_err(invalid)?;
        if !skipped.is_empty() {
            visible = Some(blank(visible.as_ref().unwrap_or(&text), skipped).map_err(invalid)?);
        }
        let (document, word_ranges) =
            coref_text::tokenize(visible.as_ref().unwrap_or(&text)).map_err(invalid)?.into_parts();
        Ok(Self { text: text.into(), document, word_ranges, turns: Vec::new() })
    }

    pub fn from_turns(turns: &[Turn], is_markdown: bool) -> Result<Self, Error> {
        check_size(turns.iter().map(|turn| turn.text().len()).sum(), MAX_TEXT_BYTES, "bytes")?;
        let (mut text, mut turn_ranges, mut word_ranges) = (String::new(), Vec::new(), Vec::new());
        let (mut sentences, mut speakers) = (Vec::new(), Vec::new());
        for turn in turns {
            text.push_str(if turn_ranges.is_empty() { "" } else { "\n\n" });
            let start = text.len();
            text.push_str(turn.text());
            turn_ranges.push(start..text.len());
            let in_turn = |cause| invalid(format_args!("turn {}: {cause}", turn_ranges.len() - 1));
            let prose =
                is_markdown.then(|| markdown_prose(turn.text())).transpose().map_err(in_turn)?;
            let (part, ranges) = coref_text::tokenize(prose.as_deref().unwrap_or(turn.text()))
                .map_err(invalid)?
                .into_parts();
            sentences.extend(
                part.sentences().iter().map(|sentence| part.words()[sentence.clone()].to_vec()),
            );
            word_ranges
                .extend(ranges.into_iter().map(|range| start + range.start..start + range.end));
            speakers.resize(word_ranges.len(), turn.speaker());
            check_size(word_ranges.len(), MAX_WORDS, "words or more")?;
        }
        let mut document = Document::new("", sentences);
        document.set_speakers(speakers).map_err(invalid)?;
        Ok(Self { text: text.into(), document, word_ranges, turns: turn_ranges })
    }

    pub fn from_document(document: Document) -> Result<Self, Error> {
        let lengths = document.words().iter().map(String::len);
        let ranges = lengths
            .scan(0, |next, len| Some(std::mem::replace(next, *next + len + 1)..*next - 1))
            .collect();
        Self::from_aligned(document.words().join(" "), document, ranges)
    }

    pub fn from_aligned(
        text: String,
        document: Document,
        word_ranges: Vec<Range<usize>>,
    ) -> Result<Self, Error> {
        check_size(document.words().len(), MAX_WORDS, "words")?;
        Annotated::new(&text, &document, &word_ranges, &[]).map_err(invalid)?;
        Ok(Self { text: text.into(), document, word_ranges, turns: Vec::new() })
    }
}
