use std::ops::Range;

/// A document as running text, with each word's place in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RunningText {
    text: String,
    word_ranges: Vec<Range<usize>>,
}

impl RunningText {
    pub(crate) fn new(text: String, word_ranges: Vec<Range<usize>>) -> Self {
        Self { text, word_ranges }
    }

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
            let found = find(&text[end..], word)?;
            let range = end + found.start..end + found.end;
            end = range.end;
            Some(range)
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

/// The word's first place in the text. One that comes next may be wrapped across lines.
fn find(text: &str, word: &str) -> Option<Range<usize>> {
    let wrapped = || {
        let start = text.find(word.chars().next()?)?;
        let mut rest = &text[start..];
        for c in word.chars() {
            rest = rest.strip_prefix(c).or_else(|| rest.trim_start().strip_prefix(c))?;
        }
        Some(start..text.len() - rest.len())
    };
    wrapped().or_else(|| text.find(word).map(|start| start..start + word.len()))
}
