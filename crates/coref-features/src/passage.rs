use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;

use coref_core::Document;
use coref_core::english::{normalize, pronoun_class};
use fnv::FnvHashMap;

/// A longer sentence is read in pieces, which bounds the work on text with no sentence ends.
pub const MAX_SENTENCE_WORDS: usize = 256;

/// A longer word is known by its start.
const MAX_WORD_CHARS: usize = 64;

/// A hash that is the same on every machine and in every release.
pub fn key(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// A run of a document's words that the model reads at once. Indices count from its first word.
pub struct Passage<'a> {
    document: &'a Document,
    range: Range<usize>,
    sentences: Vec<Range<usize>>,
    pub(crate) words: Vec<Word<'a>>,
    /// For the hash of each word of a speaker's name, that of the name, unless two speakers share it.
    pub(crate) speaker_names: FnvHashMap<u64, Option<u64>>,
}

pub(crate) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub lower: String,
    /// The hash of `lower`.
    pub key: u64,
    /// The document's index of the sentence.
    pub sentence: usize,
    pub opens_sentence: bool,
    /// The document's index of the mark that opened the quotation around this word.
    pub quotation: Option<usize>,
}

impl Word<'_> {
    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

impl<'a> Passage<'a> {
    /// The document's words in `range`, which must lie inside it.
    pub fn new(document: &'a Document, range: Range<usize>) -> Self {
        let mut words = Vec::with_capacity(range.len());
        let mut sentences = Vec::new();
        let mut quotation = None;
        for (sentence, piece) in pieces(document, range.clone()) {
            sentences.push(piece.start - range.start..piece.end - range.start);
            let mut opens_sentence = true;
            for index in piece.clone() {
                let word = &document.words()[index];
                let end = word.char_indices().nth(MAX_WORD_CHARS).map_or(word.len(), |(at, _)| at);
                let text = normalize(&word[..end]);
                if text == "\"" {
                    // Marks at a sentence's edges are certain, so a stray one does not flip the rest.
                    let opens =
                        index == piece.start || (index + 1 < piece.end && quotation.is_none());
                    quotation = opens.then_some(index);
                }
                let lower = text.to_lowercase();
                let word =
                    Word { key: key(&lower), text, lower, sentence, opens_sentence, quotation };
                opens_sentence &= !word.text.contains(char::is_alphabetic);
                words.push(word);
            }
        }
        let speaker_names = speaker_names(document, range.clone());
        Self { document, range, sentences, words, speaker_names }
    }

    /// The document that this is part of.
    pub fn document(&self) -> &'a Document {
        self.document
    }

    /// The document's indices of the words.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The sentences, none longer than [`MAX_SENTENCE_WORDS`].
    pub fn sentences(&self) -> &[Range<usize>] {
        &self.sentences
    }

    /// Neighbouring sentences, joined as long as they come to at most `words` words.
    pub fn runs(&self, words: usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for sentence in &self.sentences {
            match runs.last_mut() {
                Some(run) if sentence.end - run.start <= words => run.end = sentence.end,
                _ => runs.push(sentence.clone()),
            }
        }
        runs
    }

    /// The normalised words.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| &*word.text)
    }

    /// The passage's part of a column.
    pub fn column(&self, name: &str) -> Option<&'a [String]> {
        self.document.column(name).map(|values| &values[self.range()])
    }
}

fn speaker_names(document: &Document, range: Range<usize>) -> FnvHashMap<u64, Option<u64>> {
    const MAX_NAME_WORDS: usize = 8;
    let mut speakers: Vec<&str> = range.filter_map(|word| document.speaker(word)).collect();
    speakers.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let mut names = FnvHashMap::default();
    for speaker in speakers {
        let (name, words) = (Some(key(speaker)), speaker.split(|c: char| !c.is_alphabetic()));
        let words = words.filter(|word| word.len() > 1 && pronoun_class(word).is_none());
        for word in words.take(MAX_NAME_WORDS) {
            let known = names.entry(key(&word.to_lowercase())).or_insert(name);
            *known = known.filter(|_| *known == name);
        }
    }
    names
}

/// The sentences within `range` with their indices, a long one as several even pieces.
fn pieces(document: &Document, range: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let first = document.sentences().partition_point(|sentence| sentence.end <= range.start);
    let sentences = document.sentences().iter().enumerate().skip(first);
    sentences.take_while(move |(_, sentence)| sentence.start < range.end).flat_map(
        move |(index, s)| {
            let (start, len) =
                (s.start.max(range.start), s.end.min(range.end) - s.start.max(range.start));
            let count = len.div_ceil(MAX_SENTENCE_WORDS);
            let cut =
                move |piece: usize| start + (len as u64 * piece as u64 / count as u64) as usize;
            (0..count).map(move |piece| (index, cut(piece)..cut(piece + 1)))
        },
    )
}

/// Cuts a document at sentence ends into the fewest even runs of about `size` words or less.
pub fn windows(document: &Document, size: usize) -> Vec<Range<usize>> {
    let words = document.words().len();
    let even = words.div_ceil(words.div_ceil(size).max(1));
    let mut windows: Vec<Range<usize>> = Vec::new();
    for (_, piece) in pieces(document, 0..words) {
        let goal = windows.len() * even;
        match windows.last_mut() {
            Some(window) if window.end < goal => window.end = piece.end,
            _ => windows.push(piece),
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_and_pieces_cover_any_document_within_their_limits() {
        for lengths in [&[][..], &[3], &[5000], &[40; 200], &[1, 700, 2, 300, 9]] {
            let document = Document::new("d", lengths.iter().map(|&length| vec!["a"; length]));
            let mut covered = 0;
            for window in windows(&document, 1000) {
                assert!(window.len() < 1000 + MAX_SENTENCE_WORDS);
                for sentence in Passage::new(&document, window.clone()).sentences() {
                    assert_eq!(window.start + sentence.start, covered);
                    assert!((1..=MAX_SENTENCE_WORDS).contains(&sentence.len()));
                    covered += sentence.len();
                }
            }
            assert_eq!(covered, document.words().len());
        }
    }

    #[test]
    fn an_unclosed_quotation_ends_with_the_next_closed_one() {
        let document = Document::new("d", ["“ Go", "“ Now ”", "He left"].map(|s| s.split(' ')));
        let found: Vec<_> =
            Passage::new(&document, 0..7).words.iter().map(|w| w.quotation).collect();
        assert_eq!(found, [Some(0), Some(0), Some(2), Some(2), None, None, None]);
    }
}
