use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::{Cluster, Error, Span};

/// Words in sentences, with whatever is known about them: speakers, a genre, columns and clusters.
///
/// The setters keep it consistent: every span lies inside it and every column has one value a word.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    id: String,
    genre: Option<String>,
    words: Vec<String>,
    sentences: Vec<Range<usize>>,
    /// Empty, or one for each word.
    speakers: Vec<Option<Arc<str>>>,
    columns: BTreeMap<String, Vec<String>>,
    clusters: Vec<Cluster>,
    antecedents: BTreeMap<Span, Span>,
}

impl Document {
    /// A document of these sentences. Empty sentences are left out.
    pub fn new(
        id: impl Into<String>,
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        let mut document = Self { id: id.into(), ..Self::default() };
        for sentence in sentences {
            let start = document.words.len();
            document.words.extend(sentence.into_iter().map(Into::into));
            if document.words.len() > start {
                document.sentences.push(start..document.words.len());
            }
        }
        document
    }

    /// The document's name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Renames the document.
    pub fn set_id(&mut self, id: impl Into<String>) {
        self.id = id.into();
    }

    /// The genre, such as `nw` or `fiction`.
    pub fn genre(&self) -> Option<&str> {
        self.genre.as_deref()
    }

    /// Sets or clears the genre.
    pub fn set_genre(&mut self, genre: Option<String>) {
        self.genre = genre;
    }

    /// Every word, in order.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Each sentence's word indices. None is empty, and together they cover the words.
    pub fn sentences(&self) -> &[Range<usize>] {
        &self.sentences
    }

    /// Index of the sentence that holds this word.
    pub fn sentence_of(&self, word: usize) -> Option<usize> {
        (word < self.words.len()).then(|| self.sentences.partition_point(|s| s.end <= word))
    }

    /// The span's words joined by spaces, or `None` if it lies outside the document.
    pub fn span_text(&self, span: Span) -> Option<String> {
        self.words.get(span.range()).map(|words| words.join(" "))
    }

    /// Who says this word, if that is known.
    pub fn speaker(&self, word: usize) -> Option<&str> {
        self.speakers.get(word)?.as_deref()
    }

    /// Whether any word has a known speaker.
    pub fn has_speakers(&self) -> bool {
        !self.speakers.is_empty()
    }

    /// Sets each word's speaker; `None` is unknown.
    pub fn set_speakers(
        &mut self,
        speakers: impl IntoIterator<Item = Option<impl AsRef<str>>>,
    ) -> Result<(), Error> {
        let mut shared: Vec<Option<Arc<str>>> = Vec::with_capacity(self.words.len());
        for speaker in speakers {
            let name = speaker.as_ref().map(AsRef::as_ref);
            shared.push(match shared.last() {
                Some(previous) if previous.as_deref() == name => previous.clone(),
                _ => name.map(Arc::from),
            });
        }
        self.check_length("speakers", shared.len())?;
        self.speakers = if shared.iter().any(Option::is_some) { shared } else { Vec::new() };
        Ok(())
    }

    /// Makes every speaker unknown.
    pub fn clear_speakers(&mut self) {
        self.speakers = Vec::new();
    }

    /// A named column, with one value for each word. [`crate::column`] has the usual names.
    pub fn column(&self, name: &str) -> Option<&[String]> {
        self.columns.get(name).map(Vec::as_slice)
    }

    /// Every column, in name order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.columns.iter().map(|(name, values)| (name.as_str(), values.as_slice()))
    }

    /// Adds or replaces a column.
    pub fn set_column(
        &mut self,
        name: impl Into<String>,
        values: Vec<String>,
    ) -> Result<(), Error> {
        let name = name.into();
        self.check_length(&name, values.len())?;
        self.columns.insert(name, values);
        Ok(())
    }

    /// Takes a column out.
    pub fn remove_column(&mut self, name: &str) -> Option<Vec<String>> {
        self.columns.remove(name)
    }

    /// The clusters, in the order given. None is empty.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// Replaces the clusters, leaving out empty ones, and forgets the old ones' antecedents.
    pub fn set_clusters(&mut self, mut clusters: Vec<Cluster>) -> Result<(), Error> {
        self.check_spans(clusters.iter().flat_map(Cluster::spans))?;
        clusters.retain(|cluster| !cluster.spans().is_empty());
        self.clusters = clusters;
        self.antecedents.clear();
        Ok(())
    }

    /// The links that a system chose, from each anaphor to its antecedent. Empty for most corpora.
    pub fn antecedents(&self) -> &BTreeMap<Span, Span> {
        &self.antecedents
    }

    /// Records the links behind the clusters, from anaphor to antecedent.
    pub fn set_antecedents(&mut self, antecedents: BTreeMap<Span, Span>) -> Result<(), Error> {
        self.check_spans(antecedents.keys().chain(antecedents.values()))?;
        self.antecedents = antecedents;
        Ok(())
    }

    fn check_length(&self, name: &str, values: usize) -> Result<(), Error> {
        let words = self.words.len();
        if values == words {
            Ok(())
        } else {
            Err(Error::ColumnLength { name: name.to_owned(), values, words })
        }
    }

    fn check_spans<'a>(&self, mut spans: impl Iterator<Item = &'a Span>) -> Result<(), Error> {
        let words = self.words.len();
        match spans.find(|span| span.last() >= words) {
            Some(&span) => Err(Error::SpanOutsideDocument { span, words }),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document() -> Document {
        Document::new("d", [vec!["Rain", "fell"], vec![], vec!["Yes"]])
    }

    #[test]
    fn sentences_cover_the_words() {
        let document = document();
        assert_eq!(document.sentences(), [0..2, 2..3]);
        let found: Vec<_> = (0..4).map(|word| document.sentence_of(word)).collect();
        assert_eq!(found, [Some(0), Some(0), Some(1), None]);
    }

    #[test]
    fn annotations_must_fit() {
        let mut document = document();
        let outside = Cluster::new([Span::new(2, 3).unwrap()]);
        let error = document.set_clusters(vec![outside]).unwrap_err();
        assert_eq!(error.to_string(), "span [2, 3] lies outside its document of 3 words");
        assert!(document.set_column("x", vec!["a".into()]).is_err());
        assert!(document.set_speakers([Some("a")]).is_err());
    }

    #[test]
    fn unknown_speakers_equal_no_speakers() {
        let mut unknown = document();
        unknown.set_speakers([None::<&str>; 3]).unwrap();
        assert_eq!(unknown, document());
    }
}
