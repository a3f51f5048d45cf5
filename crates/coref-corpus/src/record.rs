use std::collections::BTreeMap;

use coref_core::Turn;
use serde::Serialize;

use crate::format::stem_and_extension;
use crate::input::check_word_count;
use crate::labelled_text::{Cut, joined};
use crate::{Cluster, Document, Error, Location, RunningText, Span, Warning, conll, conllu, json};

/// One document as a file gave it: raw text or words, any prediction, and all else that was there.
///
/// [`document`](Self::document) is `None` for raw text, until [`set_document`](Self::set_document)
/// or [`read_labels`](Self::read_labels) gives it words.
#[derive(Debug, Clone, Default)]
pub struct Record {
    pub(crate) id: String,
    pub(crate) given_name: Option<String>,
    pub(crate) location: Option<Location>,
    pub(crate) text: Option<String>,
    pub(crate) turns: Option<Vec<Turn>>,
    pub(crate) document: Option<Document>,
    /// The words' places, where they were cut from the text here.
    pub(crate) running: Option<RunningText>,
    /// Whether the id is no longer the one in the source's lines.
    pub(crate) is_renamed: bool,
    pub(crate) prediction: Option<Prediction>,
    pub(crate) source: Source,
}

#[derive(Debug, Clone)]
pub(crate) struct Prediction {
    pub clusters: Vec<Cluster>,
    pub antecedents: BTreeMap<Span, Span>,
    /// Whether the source has it already, in its own spelling.
    pub is_in_source: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Source {
    #[default]
    None,
    Json(json::Source),
    Conll(conll::Source),
    Conllu(conllu::Source),
}

impl From<Document> for Record {
    fn from(document: Document) -> Self {
        let id = document.id().to_owned();
        Self { given_name: Some(id.clone()), id, document: Some(document), ..Self::default() }
    }
}

impl Record {
    /// The document's name, or else one made from its file's name.
    ///
    /// CoNLL-2012's `(name); part 001` is `name_1`, as in e2e-coref's `doc_key`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Renames the record and its document. It is then written under this name in every format.
    pub fn set_id(&mut self, id: impl Into<String>) {
        self.rename(id.into());
        if let Source::Json(source) = &mut self.source {
            source.set_id(&self.id);
        }
        self.given_name = Some(self.id.clone());
        self.is_renamed = true;
    }

    pub(crate) fn rename(&mut self, id: String) {
        if let Some(document) = &mut self.document {
            document.set_id(&id);
        }
        self.id = id;
    }

    /// The name as the file spells it, or `None` where it gives none. In CoNLL this is all that
    /// follows `#begin document`, by which the reference scorer knows a document.
    pub fn given_name(&self) -> Option<&str> {
        self.given_name.as_deref()
    }

    /// The file and line where the record starts; `None` for one made from a [`Document`].
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The raw text exactly as given: a whole text file, a JSON line's `text`, or a bracketed
    /// document without its marks.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether the record is a whole `.md` or `.markdown` file.
    pub fn is_markdown(&self) -> bool {
        let extension =
            self.location.as_ref().map(|location| stem_and_extension(location.path()).1);
        !self.is_json() && matches!(extension.as_deref(), Some("md" | "markdown"))
    }

    /// Whether the record is a line of JSON.
    pub fn is_json(&self) -> bool {
        matches!(self.source, Source::Json(_))
    }

    /// The JSON of one of the line's own keys, as the line spells it. `null` counts as absent.
    ///
    /// ```
    /// # use coref_corpus::{Format, Reader};
    /// let line = r#"{"text": "Hi", "tags": [1, 2.50]}"#;
    /// let record = Reader::new(line.as_bytes(), "-", Format::JsonLines).next().unwrap()?;
    /// assert_eq!(record.json_value("tags"), Some("[1, 2.50]"));
    /// # Ok::<(), coref_corpus::Error>(())
    /// ```
    pub fn json_value(&self, key: &str) -> Option<&str> {
        self.json_source()?.value(key)
    }

    /// A JSON line's `turns` or `messages`, where it has no `text`, or a bracketed dialogue's.
    pub fn turns(&self) -> Option<&[Turn]> {
        self.turns.as_deref()
    }

    /// The words, with the file's own clusters and never the predicted ones.
    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref()
    }

    /// The predicted clusters, where there are any.
    pub fn predicted_clusters(&self) -> Option<&[Cluster]> {
        self.prediction.as_ref().map(|prediction| prediction.clusters.as_slice())
    }

    /// Gives words and clusters to a JSON line whose `clusters` count the characters of its `text`
    /// or `turns`, as `coref resolve --to json` writes them. Any other record is left as it is.
    ///
    /// Until then such a line is raw text, so that it can be resolved anew.
    pub fn read_labels(&mut self) -> Result<Vec<Warning>, Error> {
        let Some(source) = self.unread_labels() else { return Ok(Vec::new()) };
        let mut cut = self.cut().map_err(|cause| self.error(cause))?;
        let causes = source.label(self.turns(), &mut cut).map_err(|cause| self.error(cause))?;
        self.set_document(cut.document)?;
        self.running = Some(cut.running);
        Ok(causes.into_iter().map(|cause| Warning::new(self.location(), cause)).collect())
    }

    /// The document with the file's own clusters, after [`read_labels`](Self::read_labels).
    /// Raw text with no labels is an error.
    pub fn into_document(mut self) -> Result<Document, Error> {
        self.read_labels()?;
        self.document.take().ok_or_else(|| self.raw_text_error())
    }

    /// The document with its predicted clusters and antecedents if it has them, else with its own.
    pub fn into_response(mut self) -> Result<Document, Error> {
        let prediction = self.prediction.take();
        let mut document = self.into_document()?;
        if let Some(Prediction { clusters, antecedents, .. }) = prediction {
            document.set_clusters(clusters).map_err(Error::new)?;
            document.set_antecedents(antecedents).map_err(Error::new)?;
        }
        Ok(document)
    }

    /// The running text with each word's offsets, where the record has both.
    ///
    /// CoNLL-U's comes from `# text`, else from `SpaceAfter`, with a blank line at each `# newpar`.
    /// A labelled dialogue's is its turns, with a blank line between them.
    /// Otherwise it is [`text`](Self::text), if the words are found there in order.
    pub fn running_text(&self) -> Option<RunningText> {
        match &self.source {
            Source::Conllu(source) => source.running_text(),
            _ if self.unread_labels().is_some() => self.cut().ok().map(|cut| cut.running),
            _ if self.text.is_none() => self.running.clone(),
            _ => self.words_in_given_text(),
        }
    }

    /// The places of the record's words in its text, or in its turns.
    pub(crate) fn words_in_given_text(&self) -> Option<RunningText> {
        let words = self.document()?.words();
        let recut = || self.cut().ok().filter(|cut| cut.document.words() == words);
        self.running.clone().or_else(|| {
            match (self.text(), self.turns()) {
                (Some(text), _) => RunningText::align(text, words),
                (None, turns) => RunningText::align(&joined(turns?), words),
            }
            .or_else(|| recut().map(|cut| cut.running))
        })
    }

    fn cut(&self) -> Result<Cut, String> {
        self.turns().map_or_else(|| Cut::text(self.text().unwrap_or_default()), Cut::turns)
    }

    fn json_source(&self) -> Option<&json::Source> {
        if let Source::Json(source) = &self.source { Some(source) } else { None }
    }

    /// The line, if it has labels that [`read_labels`](Self::read_labels) has yet to read.
    pub(crate) fn unread_labels(&self) -> Option<&json::Source> {
        self.json_source().filter(|source| self.document.is_none() && source.has_labels())
    }

    /// Gives raw text its words. The document takes the record's id, and its genre if it has one.
    ///
    /// It is an error if the record has words already.
    pub fn set_document(&mut self, mut document: Document) -> Result<(), Error> {
        if self.document.is_some() {
            return Err(self.error("the record has words already"));
        }
        if let Some(location) = &self.location {
            check_word_count(location, document.words().len())?;
        }
        document.set_id(&self.id);
        if let Source::Json(source) = &self.source
            && let Some(genre) = source.genre()
        {
            document.set_genre(Some(genre));
        }
        self.document = Some(document);
        Ok(())
    }

    /// Records a system's clusters, and its links from anaphor to antecedent.
    ///
    /// A [`Writer`](crate::Writer) adds them to jsonlines, and puts them in place of the record's
    /// own clusters in CoNLL and CoNLL-U. Every span must lie inside the document.
    pub fn set_prediction(
        &mut self,
        mut clusters: Vec<Cluster>,
        antecedents: BTreeMap<Span, Span>,
    ) -> Result<(), Error> {
        let words = self.words()?.words().len();
        let links = antecedents.keys().chain(antecedents.values());
        if let Some(span) =
            clusters.iter().flat_map(Cluster::spans).chain(links).find(|span| span.last() >= words)
        {
            return Err(self.error(format_args!(
                "predicted span {span} lies outside its document of {words} words"
            )));
        }
        clusters.retain(|cluster| !cluster.spans().is_empty());
        self.prediction = Some(Prediction { clusters, antecedents, is_in_source: false });
        Ok(())
    }

    /// Forgets the prediction, so that only the record's own clusters are written.
    pub fn clear_prediction(&mut self) {
        self.prediction = None;
    }

    /// One line of JSON, with no line end: `id`, a JSON record's other keys, and `results`' keys.
    ///
    /// `results` must serialise as an object, and its keys replace any of the same name. The
    /// record's keys keep their order and their values' spelling, so a numeric id stays a number.
    ///
    /// ```
    /// # use coref_corpus::{Format, Reader};
    /// let line = r#"{"text": "Hi", "id": 12345678901234567890123}"#;
    /// let record = Reader::new(line.as_bytes(), "-", Format::JsonLines).next().unwrap()?;
    /// assert_eq!(
    ///     record.to_json(&serde_json::json!({"clusters": []}))?,
    ///     r#"{"id":12345678901234567890123,"text":"Hi","clusters":[]}"#
    /// );
    /// # Ok::<(), coref_corpus::Error>(())
    /// ```
    pub fn to_json(&self, results: &impl Serialize) -> Result<String, Error> {
        json::with_results(self, results).map_err(|error| self.error(error))
    }

    /// The document, or the error for raw text.
    pub(crate) fn words(&self) -> Result<&Document, Error> {
        self.document().ok_or_else(|| self.raw_text_error())
    }

    fn raw_text_error(&self) -> Error {
        self.error("this is raw text, where a document of words and sentences is needed")
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        let error = match &self.location {
            Some(location) => location.error(cause),
            None => Error::new(cause),
        };
        error.with_id(self.json_source().and_then(json::Source::id))
    }
}
