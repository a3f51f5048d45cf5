use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use coref_core::{Document, Turn};

use crate::prepared::{Prepared, invalid};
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
        if self.0.load(Ordering::Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else {
            Ok(())
        }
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
    Markdown(String),
    Turns(Vec<Turn>),
    MarkdownTurns(Vec<Turn>),
    /// Words, and perhaps their text and their ranges in it.
    Document(Box<Document>, Option<(String, Vec<Range<usize>>)>),
}

impl Input {
    fn new(content: Content) -> Self {
        Self { content, id: None, skipped: Vec::new(), cancellation: Cancellation::new() }
    }

    /// Raw text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Content::Text(text.into()))
    }

    /// Markdown, in which code, link targets and markup hold no mentions.
    pub fn markdown(text: impl Into<String>) -> Self {
        Self::new(Content::Markdown(text.into()))
    }

    /// A dialogue. Mentions then have a turn, and offsets inside that turn.
    pub fn turns(turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::new(Content::Turns(turns.into_iter().collect()))
    }

    /// A dialogue whose turns are Markdown, as a chat's often are.
    pub fn markdown_turns(turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::new(Content::MarkdownTurns(turns.into_iter().collect()))
    }

    /// The caller's own tokens, sentence by sentence. Spans count them, whatever they contain, and
    /// offsets refer to the tokens joined by single spaces.
    pub fn tokens(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        Document::new("", sentences).into()
    }

    /// The caller's own words, with the byte range of each in `text`, which offsets then refer to.
    /// The ranges must ascend and must not overlap.
    pub fn aligned(
        text: impl Into<String>,
        document: Document,
        word_ranges: Vec<Range<usize>>,
    ) -> Self {
        Self::new(Content::Document(Box::new(document), Some((text.into(), word_ranges))))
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

    /// The words, sentences and speakers that a resolver would read.
    pub fn into_document(self) -> Result<Document, Error> {
        Ok(self.prepare()?.document)
    }

    pub(crate) fn id(&self) -> Option<&str> {
        match &self.content {
            Content::Document(document, _) if self.id.is_none() => {
                Some(document.id()).filter(|id| !id.is_empty())
            }
            _ => self.id.as_deref(),
        }
    }

    pub(crate) fn prepare(self) -> Result<Prepared, Error> {
        let mut prepared = match self.content {
            Content::Text(text) => Prepared::from_text(text, false, &self.skipped)?,
            Content::Markdown(text) => Prepared::from_text(text, true, &self.skipped)?,
            _ if !self.skipped.is_empty() => {
                return Err(invalid("only raw text can have ranges to skip"));
            }
            Content::Turns(turns) => Prepared::from_turns(&turns, false)?,
            Content::MarkdownTurns(turns) => Prepared::from_turns(&turns, true)?,
            Content::Document(document, None) => Prepared::from_document(*document)?,
            Content::Document(document, Some((text, ranges))) => {
                Prepared::from_aligned(text, *document, ranges)?
            }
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
        Self::new(Content::Document(Box::new(document), None))
    }
}
