//! Each kind of input as words with offsets.

use std::ops::Range;
use std::sync::Arc;

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};
use coref_core::{Document, Turn};
use coref_render::Annotated;
use coref_text::{blank, markdown_prose};
use serde::{Deserialize, Serialize};

use crate::{Error, transcript};

/// A document's words, and where each lies in its text.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Prepared {
    pub text: Arc<str>,
    pub document: Document,
    pub word_ranges: Vec<Range<usize>>,
    /// Where each turn lies in `text`.
    pub turns: Vec<Range<usize>>,
    pub layout: Layout,
}

/// The form that the caller gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    /// One text, with no turns.
    Plain,
    /// A text for each turn, in which offsets count.
    Turns,
    /// One text that has turns in it.
    Transcript,
}

fn check_size(size: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if size > limit {
        Err(Error::invalid(format!("it has {size} {unit}, and the limit is {limit}")))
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
            is_markdown.then(|| markdown_prose(&text)).transpose().map_err(Error::refused)?;
        if !skipped.is_empty() {
            visible =
                Some(blank(visible.as_ref().unwrap_or(&text), skipped).map_err(Error::refused)?);
        }
        let tokenized = coref_text::tokenize(visible.as_ref().unwrap_or(&text));
        let (document, word_ranges) = tokenized.map_err(Error::refused)?.into_parts();
        Ok(Self::plain(text, document, word_ranges))
    }

    pub fn from_turns(turns: &[Turn], is_markdown: bool) -> Result<Self, Error> {
        check_size(turns.iter().map(|turn| turn.text().len()).sum(), MAX_TEXT_BYTES, "bytes")?;
        let (mut text, mut places) = (String::new(), Vec::new());
        for turn in turns {
            text.push_str(if places.is_empty() { "" } else { "\n\n" });
            places.push((turn.speaker(), text.len()..text.len() + turn.text().len()));
            text.push_str(turn.text());
        }
        Self::dialogue(&text, places, is_markdown, Layout::Turns)
    }

    pub fn from_transcript(text: &str, is_markdown: bool) -> Result<Self, Error> {
        check_size(text.len(), MAX_TEXT_BYTES, "bytes")?;
        let turns = transcript::turns(text);
        if matches!(turns[..], [(None, _)]) {
            return Err(Error::invalid("it is no transcript, as no line starts with `Name:`"));
        }
        Self::dialogue(text, turns, is_markdown, Layout::Transcript)
    }

    /// `turns` has each turn's speaker, and its bytes in `text`.
    fn dialogue(
        text: &str,
        turns: Vec<(Option<&str>, Range<usize>)>,
        is_markdown: bool,
        layout: Layout,
    ) -> Result<Self, Error> {
        let (mut sentences, mut speakers, mut word_ranges) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (speaker, turn)) in turns.iter().enumerate() {
            let in_turn = |cause| Error::refused(cause).at(format_args!("turn {number}"));
            let said = &text[turn.clone()];
            let prose = is_markdown.then(|| markdown_prose(said)).transpose().map_err(in_turn)?;
            let tokenized = coref_text::tokenize(prose.as_deref().unwrap_or(said));
            let (part, ranges) = tokenized.map_err(in_turn)?.into_parts();
            sentences.extend(
                part.sentences().iter().map(|sentence| part.words()[sentence.clone()].to_vec()),
            );
            let in_text = |word: Range<usize>| turn.start + word.start..turn.start + word.end;
            word_ranges.extend(ranges.into_iter().map(in_text));
            speakers.resize(word_ranges.len(), *speaker);
            check_size(word_ranges.len(), MAX_WORDS, "words or more")?;
        }
        let mut document = Document::new("", sentences);
        document.set_speakers(speakers).map_err(Error::refused)?;
        let turns = turns.into_iter().map(|(_, turn)| turn).collect();
        Ok(Self { text: text.into(), document, word_ranges, turns, layout })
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
        Annotated::new(&text, &document, &word_ranges, &[]).map_err(Error::refused)?;
        Ok(Self::plain(text, document, word_ranges))
    }

    fn plain(text: String, document: Document, word_ranges: Vec<Range<usize>>) -> Self {
        Self { text: text.into(), document, word_ranges, turns: Vec::new(), layout: Layout::Plain }
    }

    /// The turn that holds this byte of the text, and the byte from which offsets count there.
    pub fn place(&self, byte: usize) -> (Option<usize>, usize) {
        let turn = self.turns.partition_point(|turn| turn.start <= byte).checked_sub(1);
        let own_text = turn.filter(|_| self.layout == Layout::Turns);
        (turn, own_text.map_or(0, |turn| self.turns[turn].start))
    }
}
