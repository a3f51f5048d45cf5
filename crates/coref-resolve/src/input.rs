use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use coref_core::{Document, Turn};

use crate::given::Placed;
use crate::prepared::Prepared;
use crate::{Error, ErrorKind, GivenMention, KnownEntity};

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

    /// Whether it has been thrown.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() {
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
    mentions: Vec<GivenMention>,
    entities: Vec<KnownEntity>,
    pub(crate) cancellation: Cancellation,
}

#[derive(Debug, Clone)]
enum Content {
    Text(String),
    Markdown(String),
    Turns(Vec<Turn>),
    MarkdownTurns(Vec<Turn>),
    Transcript(String),
    MarkdownTranscript(String),
    /// Words, and perhaps their text and their ranges in it.
    Document(Box<Document>, Option<(String, Vec<Range<usize>>)>),
}

impl Input {
    fn new(content: Content) -> Self {
        Self {
            content,
            id: None,
            skipped: Vec::new(),
            mentions: Vec::new(),
            entities: Vec::new(),
            cancellation: Cancellation::new(),
        }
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

    /// Lines of `Name: words`, each a turn by that speaker. A line with no name goes on with the turn
    /// before it. Mentions then have a turn, and offsets in the whole text.
    pub fn transcript(text: impl Into<String>) -> Self {
        Self::new(Content::Transcript(text.into()))
    }

    /// A [transcript](Self::transcript) whose turns are Markdown.
    pub fn markdown_transcript(text: impl Into<String>) -> Self {
        Self::new(Content::MarkdownTranscript(text.into()))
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

    /// Adds the caller's mentions. Each comes back with exactly its offsets, in some cluster, beside
    /// those that the model finds. One that cuts a word is widened for scoring. One that lies
    /// outside the text, or has no word, is an error.
    pub fn with_mentions(mut self, mentions: impl IntoIterator<Item = GivenMention>) -> Self {
        self.mentions.extend(mentions);
        self
    }

    /// Adds entities that the caller knows. The places that have one's name or aliases come back in
    /// one cluster of that name, apart from the others'.
    pub fn with_entities(mut self, entities: impl IntoIterator<Item = KnownEntity>) -> Self {
        self.entities.extend(entities);
        self
    }

    /// Lets another thread stop the work on this document.
    pub fn cancelled_by(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// The words, sentences and speakers that a resolver would read.
    pub fn into_document(self) -> Result<Document, Error> {
        Ok(self.prepare()?.0.document)
    }

    pub(crate) fn id(&self) -> Option<&str> {
        let own = match &self.content {
            Content::Document(document, _) => Some(document.id()),
            _ => None,
        };
        self.id.as_deref().or(own).filter(|id| !id.is_empty())
    }

    pub(crate) fn prepare(self) -> Result<(Prepared, Placed), Error> {
        let mut prepared = match self.content {
            Content::Text(text) => Prepared::from_text(text, false, &self.skipped)?,
            Content::Markdown(text) => Prepared::from_text(text, true, &self.skipped)?,
            _ if !self.skipped.is_empty() => {
                return Err(Error::invalid("only raw text can have ranges to skip"));
            }
            Content::Turns(turns) => Prepared::from_turns(&turns, false)?,
            Content::MarkdownTurns(turns) => Prepared::from_turns(&turns, true)?,
            Content::Transcript(text) => Prepared::from_transcript(&text, false)?,
            Content::MarkdownTranscript(text) => Prepared::from_transcript(&text, true)?,
            Content::Document(document, None) => Prepared::from_document(*document)?,
            Content::Document(document, Some((text, ranges))) => {
                Prepared::from_aligned(text, *document, ranges)?
            }
        };
        if let Some(id) = self.id {
            prepared.document.set_id(id);
        }
        let given = Placed::new(&prepared, &self.mentions, &self.entities)?;
        Ok((prepared, given))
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
