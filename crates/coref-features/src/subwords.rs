//! A passage as a transformer reads it: subword tokens, in chunks of whole sentences.

use std::ops::Range;

use tokenizers::{Result, Tokenizer};

use crate::passage::{Passage, Word};

/// A word with more subwords is known by its first.
pub const MAX_WORD_TOKENS: usize = 12;

/// A checkpoint's tokenizer.
pub struct Subwords {
    tokenizer: Tokenizer,
    /// The tokens that open and close a chunk.
    frame: [u32; 2],
}

/// Some sentences that are encoded together.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Chunk {
    /// The tokens, with the one that opens and the one that closes.
    pub ids: Vec<u32>,
    /// Each word's tokens. There is at least one.
    pub words: Vec<Range<usize>>,
}

impl Subwords {
    /// Reads a `tokenizer.json`.
    pub fn new(json: &[u8]) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: serde_json::Value,
        }
        // The library's own error for another version is one of JSON syntax.
        let mut tokenizer =
            Tokenizer::from_bytes(json).map_err(|error| match serde_json::from_slice(json) {
                Ok(Versioned { version }) if version != "1.0" => {
                    format!("it has format version {version}, but this coref reads only \"1.0\"")
                        .into()
                }
                _ => error,
            })?;
        tokenizer.with_padding(None).with_truncation(None)?;
        // So that `</s>` in a user's text is only text.
        tokenizer.set_encode_special_tokens(true);
        let frame = tokenizer.encode_fast("", true)?.get_ids().try_into();
        Ok(Self {
            tokenizer,
            frame: frame.map_err(|_| "it does not put one token before a text and one after")?,
        })
    }

    fn split(&self, word: &Word<'_>, is_spaced: bool) -> Result<Vec<u32>> {
        let space = if is_spaced { " " } else { "" };
        let encoding = self.tokenizer.encode_fast(format!("{space}{}", word.text), false)?;
        Ok(match encoding.get_ids() {
            [] => vec![self.frame[1]],
            ids => ids.iter().copied().take(MAX_WORD_TOKENS).collect(),
        })
    }

    /// Even chunks of at most `max_tokens`, which must leave room for a word. Only a sentence that
    /// is too long for one chunk is cut.
    pub fn chunks(&self, passage: &Passage<'_>, max_tokens: usize) -> Result<Vec<Chunk>> {
        let split = |(at, word)| self.split(word, is_spaced(passage, at));
        let tokens = passage.words.iter().enumerate().map(split).collect::<Result<Vec<_>>>()?;
        let count = |words: &[Vec<u32>]| words.iter().map(Vec::len).sum::<usize>();
        let room = max_tokens - self.frame.len();
        // Sentences never fill a chunk, so plan for a little less than its room.
        let even = count(&tokens).div_ceil(count(&tokens).div_ceil(room - room / 16).max(1));

        let (mut chunks, mut placed) = (Vec::<Chunk>::new(), 0);
        for sentence in passage.sentences() {
            let words = &tokens[sentence.clone()];
            for (at, word) in words.iter().enumerate() {
                let needed = if at == 0 { count(words) } else { word.len() };
                let has_its_share = at == 0 && placed >= even * chunks.len();
                if has_its_share
                    || chunks.last().is_none_or(|chunk| chunk.ids.len() - 1 + needed > room)
                {
                    chunks.push(Chunk { ids: vec![self.frame[0]], words: Vec::new() });
                }
                let Chunk { ids, words } = chunks.last_mut().expect("a chunk was just opened");
                words.push(ids.len()..ids.len() + word.len());
                ids.extend(word);
                placed += word.len();
            }
        }
        chunks.iter_mut().for_each(|chunk| chunk.ids.push(self.frame[1]));
        Ok(chunks)
    }
}

/// Whether running text would have a space before this word. Byte-level tokens include it.
fn is_spaced(passage: &Passage<'_>, at: usize) -> bool {
    let Some(before) = at.checked_sub(1) else { return true };
    let text = |at: usize| passage.words[at].lower.as_str();
    let opens_quotation =
        |at: usize| passage.words[at].quotation == Some(passage.range().start + at);
    let leans_left = matches!(
        text(at),
        "," | "."
            | ";"
            | ":"
            | "?"
            | "!"
            | ")"
            | "]"
            | "%"
            | "-"
            | "/"
            | "..."
            | "'s"
            | "n't"
            | "'m"
            | "'re"
            | "'ve"
            | "'ll"
            | "'d"
    ) || (text(at) == "\"" && !opens_quotation(at));
    let follows_opener =
        matches!(text(before), "(" | "[" | "$" | "-" | "/") || opens_quotation(before);
    !leans_left && !follows_opener
}

#[cfg(test)]
mod tests {
    use coref_core::Document;

    use super::*;

    const TOKENIZER: &str = r###"{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 1]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": {"[CLS]": 0, "[SEP]": 1, "[UNK]": 2, "a": 3, "##a": 4}}}"###;

    #[test]
    fn chunks_hold_every_word_within_their_limit_and_cut_only_long_sentences() {
        let subwords = Subwords::new(TOKENIZER.as_bytes()).unwrap();
        for lengths in [&[1][..], &[200], &[7; 40], &[1, 90, 2, 15, 9]] {
            for word in ["", "a", "aaa", &"a".repeat(50)] {
                let document = Document::new("d", lengths.iter().map(|&length| vec![word; length]));
                let chunks = subwords
                    .chunks(&Passage::new(&document, 0..document.words().len()), 64)
                    .unwrap();
                let (size, mut covered) = (word.len().clamp(1, MAX_WORD_TOKENS), 0);
                for Chunk { ids, words } in chunks {
                    let sentence = &document.sentences()[document.sentence_of(covered).unwrap()];
                    assert!(sentence.start == covered || sentence.len() * size > 62);
                    assert!(ids.len() <= 64 && (ids[0], ids[ids.len() - 1]) == (0, 1));
                    assert_eq!(ids.len(), 2 + size * words.len());
                    covered += words.len();
                }
                assert_eq!(covered, document.words().len());
            }
        }
    }

    #[test]
    fn marks_lean_as_they_do_in_running_text() {
        let document = Document::new("d", ["Mira 's aunt said “ Go ” ( twice ) .".split(' ')]);
        let passage = Passage::new(&document, 0..11);
        let spaced = passage
            .words()
            .enumerate()
            .map(|(at, word)| [if is_spaced(&passage, at) { " " } else { "" }, word].concat());
        assert_eq!(spaced.collect::<String>(), " Mira's aunt said \"Go\" (twice).");
    }
}
