use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use coref_core::Document;
use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};

use crate::{Error, ErrorKind};

/// Stops a long call from another thread. Clones share one switch.
#[derive(Debug, Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// A switch that is not yet thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every call that was given this return [`ErrorKind::Cancelled`] after its current window.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.0.load(Ordering::Relaxed) { Err(Error::new(ErrorKind::Cancelled, "cancelled")) } else { Ok(()) }
    }
}

/// What one speaker says in a dialogue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    speaker: Option<String>,
    text: String,
}

impl Turn {
    /// A turn by this speaker. Any string is a name.
    pub fn new(speaker: impl Into<String>, text: impl Into<String>) -> Self {
        Self { speaker: Some(speaker.into()), text: text.into() }
    }

    /// A turn whose speaker is not known.
    pub fn anonymous(text: impl Into<String>) -> Self {
        Self { speaker: None, text: text.into() }
    }
}

/// One document to resolve. Strings and [`Document`]s convert into it.
#[derive(Debug, Clone)]
#[must_use]
pub struct Input {
    content: Content,
    id: Option<String>,
    skipped: Vec<Range<usize>>,
    pub(crate) cancellation: Cancellation,
}

#[derive(Debug, Clone)]
enum Content {
    Text(String),
    Turns(Vec<Turn>),
    Document(Box<Document>),
}

/// A document's words, and where each lies in its text.
#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub text: Arc<str>,
    pub document: Document,
    pub word_ranges: Vec<Range<usize>>,
    /// Where each turn lies in `text`; empty unless the input is a dialogue.
    pub turns: Vec<Range<usize>>,
}

impl Input {
    fn new(content: Content) -> Self {
        Self { content, id: None, skipped: Vec::new(), cancellation: Cancellation::new() }
    }

    /// Raw text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Content::Text(text.into()))
    }

    /// A dialogue. Mentions then have a turn, and offsets inside that turn.
    pub fn turns(turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::new(Content::Turns(turns.into_iter().collect()))
    }

    /// The caller's own tokens, sentence by sentence. Spans count them, whatever they contain, and
    /// offsets refer to the tokens joined by single spaces.
    pub fn tokens(sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>) -> Self {
        Document::new("", sentences).into()
    }

    /// Names the document, for its result and its errors.
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Reads these byte ranges of raw text as if they were spaces, so that code or markup holds no mention.
    pub fn skipping(mut self, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        self.skipped.extend(ranges);
        self
    }

    /// Lets another thread stop the work on this document.
    pub fn cancelled_by(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    pub(crate) fn id(&self) -> Option<&str> {
        match &self.content {
            Content::Document(document) if self.id.is_none() => Some(document.id()).filter(|id| !id.is_empty()),
            _ => self.id.as_deref(),
        }
    }

    pub(crate) fn prepare(self) -> Result<Prepared, Error> {
        let mut prepared = match self.content {
            Content::Text(text) => from_text(text, self.skipped)?,
            _ if !self.skipped.is_empty() => return Err(invalid("only raw text can have ranges to skip")),
            Content::Turns(turns) => from_turns(&turns)?,
            Content::Document(document) => from_document(*document)?,
        };
        if let Some(id) = self.id {
            prepared.document.set_id(id);
        }
        Ok(prepared)
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<&String> for Input {
    fn from(text: &String) -> Self {
        Self::text(text)
    }
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

/// The document's words, speakers, genre and columns, as for [`Input::tokens`]. Its clusters are not read.
impl From<Document> for Input {
    fn from(document: Document) -> Self {
        Self::new(Content::Document(Box::new(document)))
    }
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Input, cause)
}

fn check_size(size: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if size > limit { Err(invalid(format!("it has {size} {unit}, and the limit is {limit}"))) } else { Ok(()) }
}

fn from_text(text: String, mut skipped: Vec<Range<usize>>) -> Result<Prepared, Error> {
    let mut visible = String::new();
    skipped.sort_by_key(|range| range.start);
    for range in &skipped {
        if text.get(range.clone()).is_none() {
            return Err(invalid(format!("the range {range:?} to skip is not a run of the text's characters")));
        }
        visible.push_str(&text[visible.len()..range.start.max(visible.len())]);
        let hidden = text[visible.len()..range.end.max(visible.len())].bytes();
        visible.extend(hidden.map(|byte| if matches!(byte, b'\n' | b'\r') { byte as char } else { ' ' }));
    }
    let read = if skipped.is_empty() { &text } else { &(visible.clone() + &text[visible.len()..]) };
    let (document, word_ranges) = coref_text::tokenize(read).map_err(invalid)?.into_parts();
    Ok(Prepared { text: text.into(), document, word_ranges, turns: Vec::new() })
}

fn from_turns(turns: &[Turn]) -> Result<Prepared, Error> {
    check_size(turns.iter().map(|turn| turn.text.len()).sum(), MAX_TEXT_BYTES, "bytes")?;
    let (mut text, mut turn_ranges, mut word_ranges) = (String::new(), Vec::new(), Vec::new());
    let (mut sentences, mut speakers) = (Vec::new(), Vec::new());
    for turn in turns {
        text.push_str(if turn_ranges.is_empty() { "" } else { "\n\n" });
        let start = text.len();
        text.push_str(&turn.text);
        turn_ranges.push(start..text.len());
        let (part, ranges) = coref_text::tokenize(&turn.text).map_err(invalid)?.into_parts();
        sentences.extend(part.sentences().iter().map(|sentence| part.words()[sentence.clone()].to_vec()));
        word_ranges.extend(ranges.into_iter().map(|range| start + range.start..start + range.end));
        speakers.resize(word_ranges.len(), turn.speaker.as_deref());
        check_size(word_ranges.len(), MAX_WORDS, "words or more")?;
    }
    let mut document = Document::new("", sentences);
    document.set_speakers(speakers).map_err(invalid)?;
    Ok(Prepared { text: text.into(), document, word_ranges, turns: turn_ranges })
}

fn from_document(document: Document) -> Result<Prepared, Error> {
    check_size(document.words().len(), MAX_WORDS, "words")?;
    let lengths = document.words().iter().map(String::len);
    let word_ranges = lengths.scan(0, |next, len| Some(std::mem::replace(next, *next + len + 1)..*next - 1)).collect();
    Ok(Prepared { text: document.words().join(" ").into(), word_ranges, document, turns: Vec::new() })
}
