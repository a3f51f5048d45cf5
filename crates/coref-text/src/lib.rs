//! Reached through `coref`: cuts English text into words and sentences as the OntoGUM corpus
//! cuts them, and keeps each word's place in the text.
//!
//! ```
//! use coref_text::{CharOffsets, tokenize};
//!
//! let text = "🙂 Zoë left. She didn’t wave.";
//! let tokenized = tokenize(text)?;
//! let document = tokenized.document();
//! assert_eq!(document.words(), ["🙂", "Zoë", "left", ".", "She", "did", "n’t", "wave", "."]);
//! assert_eq!(document.sentences(), [0..4, 4..9]);
//!
//! let she = tokenized.word_ranges()[4].clone();
//! assert_eq!(she, 16..19);
//! assert_eq!(CharOffsets::new(text).range(she), Some(12..15));
//! # Ok::<(), coref_text::Error>(())
//! ```
//!
//! To keep words out of code and markup, first pass the text through [`markdown_prose`] or [`blank()`].

mod blank;
mod chars;
mod layout;
mod lexicon;
mod markdown;
mod offsets;
mod plain;
mod sentences;
mod words;

use std::ops::Range;

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};
use coref_core::{Document, Span};

pub use blank::blank;
pub use markdown::markdown_prose;
pub use offsets::CharOffsets;

/// Why a text was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is longer than [`MAX_TEXT_BYTES`].
    #[error("the text has {bytes} bytes, and the limit for one document is {MAX_TEXT_BYTES}")]
    #[non_exhaustive]
    TooManyBytes {
        /// The text's length.
        bytes: usize,
    },
    /// The text has more than [`MAX_WORDS`] words.
    #[error("the text has more than {MAX_WORDS} words, the limit for one document")]
    TooManyWords,
    /// Markdown's quotations, lists or footnotes nest too deep.
    #[error(
        "line {line} of the Markdown nests a list or quotation past the limit of {limit} columns"
    )]
    #[non_exhaustive]
    MarkdownTooDeep {
        /// The line, counted from 1.
        line: usize,
        /// The last column in which one may open.
        limit: usize,
    },
    /// A byte range is backward, passes the text's end or cuts a character.
    #[error("bytes {range:?} are not whole characters of the text")]
    #[non_exhaustive]
    Range {
        /// The range.
        range: Range<usize>,
    },
}

/// A text's words and sentences, and where each word lies in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tokenized {
    document: Document,
    word_ranges: Vec<Range<usize>>,
}

impl Tokenized {
    /// The words and sentences, in a document with an empty id.
    ///
    /// A word is spelt exactly as in the text, except that a line break after its hyphen is left out.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Each word's bytes in the text. They ascend and never overlap.
    pub fn word_ranges(&self) -> &[Range<usize>] {
        &self.word_ranges
    }

    /// The bytes from a span's first word to its last, or `None` if it lies outside the document.
    pub fn byte_range(&self, span: Span) -> Option<Range<usize>> {
        Some(self.word_ranges.get(span.first())?.start..self.word_ranges.get(span.last())?.end)
    }

    /// Takes out the document and its words' byte ranges.
    pub fn into_parts(self) -> (Document, Vec<Range<usize>>) {
        (self.document, self.word_ranges)
    }
}

/// Cuts a text into words and sentences, in time linear in its length.
///
/// Everything but white space and invisible characters lands in a word. Neither a word's length
/// nor a sentence's is capped.
pub fn tokenize(text: &str) -> Result<Tokenized, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::TooManyBytes { bytes: text.len() });
    }
    let mut word_ranges = Vec::new();
    let mut sentences = Vec::new();
    for block in layout::blocks(text)? {
        let first = word_ranges.len();
        let plain = plain::Plain::new(&text[block.clone()]);
        let words = words::Words::new(&plain.text).filter_map(|word| plain.uncut(word));
        let words: Vec<_> = words.take(MAX_WORDS - first + 1).collect();
        if first + words.len() > MAX_WORDS {
            return Err(Error::TooManyWords);
        }
        let written = words.iter().map(|word| plain.written(word));
        word_ranges.extend(written.map(|word| block.start + word.start..block.start + word.end));
        let found = sentences::Sentences::new(&plain.text, &words);
        sentences.extend(found.map(|sentence| first + sentence.start..first + sentence.end));
    }
    let sentences = sentences.into_iter().map(|sentence: Range<usize>| {
        word_ranges[sentence].iter().map(|word| spelling(&text[word.clone()]))
    });
    let document = Document::new("", sentences);
    Ok(Tokenized { document, word_ranges })
}

fn spelling(word: &str) -> String {
    if word.contains(chars::is_line_break) {
        word.replace(chars::is_space, "")
    } else {
        word.to_owned()
    }
}
