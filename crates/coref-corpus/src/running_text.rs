use std::ops::Range;

/// A document as running text, with each word's place in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RunningText {
    text: String,
    word_ranges: Vec<Range<usize>>,
}

impl RunningText {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each word's byte range in the text. Where a multiword token is not simply its words run
    /// together, as "won't" is not "will" and "not", each of them has the whole token's range.
    pub fn word_ranges(&self) -> &[Range<usize>] {
        &self.word_ranges
    }

    /// Finds the words in the text, in order.
    pub(crate) fn align(text: &str, words: &[String]) -> Option<Self> {
        let mut end = 0;
        let word_ranges = words.iter().map(|word| {
            let start = end + text[end..].find(word.as_str())?;
            end = start + word.len();
            Some(start..end)
        });
        Some(Self { word_ranges: word_ranges.collect::<Option<_>>()?, text: text.to_owned() })
    }

    /// Adds a token that stands for these words, after some white space.
    pub(crate) fn push(&mut self, space: &str, token: &str, words: &[&str]) {
        self.text.push_str(space);
        let mut start = self.text.len();
        self.text.push_str(token);
        let divides = words.concat() == token;
        for word in words {
            if divides {
                self.word_ranges.push(start..start + word.len());
                start += word.len();
            } else {
                self.word_ranges.push(start..self.text.len());
            }
        }
    }

    /// What lies between a word and the next, or `None` after the last word.
    pub(crate) fn gap_after(&self, word: usize) -> Option<&str> {
        self.text.get(self.word_ranges.get(word)?.end..self.word_ranges.get(word + 1)?.start)
    }
}
