//! Is a capital the word's own, or only that of its place in a sentence or heading?

use std::collections::HashSet;

use super::Words;
use super::lexicon::{ADJECTIVES, EMPTY_HEADS, IRREGULAR_PLURALS, NUMBERS, is_content};

#[derive(Default)]
pub(super) struct Capitals {
    /// For each word, whether its place calls for a capital.
    forced: Vec<bool>,
    /// Folded words that have a capital where nothing calls for one.
    proper: HashSet<String>,
    /// Words that the text has in lower case.
    common: HashSet<String>,
}

impl Capitals {
    pub fn new(words: &Words) -> Self {
        let mut capitals = Self::default();
        for sentence in words.annotated.document.sentences() {
            let is_heading = is_heading(words, sentence.clone());
            let mut opens = true;
            for word in sentence.clone() {
                let folded = words.folded(word);
                let forced = opens || is_heading;
                capitals.forced.push(forced);
                let seen = match words.is_capitalised(word) {
                    true => (!forced).then_some(&mut capitals.proper),
                    false => Some(&mut capitals.common),
                };
                if let Some(seen) = seen.filter(|seen| !seen.contains(folded)) {
                    seen.insert(folded.to_owned());
                }
                let opens_speech = matches!(folded, "\"" | "'") && words.near(word, -1) == ",";
                opens = (opens && !folded.contains(char::is_alphabetic))
                    || opens_speech
                    || folded == ":";
            }
        }
        capitals
    }
}

/// A line in title case, with no stop.
fn is_heading(words: &Words, sentence: std::ops::Range<usize>) -> bool {
    let has_stop = sentence.clone().any(|word| matches!(words.folded(word), "." | "?" | "!"));
    !has_stop
        && sentence.into_iter().all(|word| {
            !words.written(word).starts_with(char::is_lowercase) || !is_content(words.folded(word))
        })
}

impl Words<'_> {
    /// "Mira", and also "iPhone".
    pub fn is_capitalised(&self, word: usize) -> bool {
        self.written(word).contains(char::is_uppercase)
    }

    pub fn is_capital_forced(&self, word: usize) -> bool {
        self.capitals.forced[word]
    }

    /// Whether the word would have a capital in the middle of a sentence, where the text shows it.
    pub fn is_proper(&self, word: usize) -> Option<bool> {
        let (folded, tag) = (self.folded(word), self.tag(word));
        let has_inner_capital = self.written(word).chars().skip(1).any(char::is_uppercase);
        if !self.is_capitalised(word) || !self.is_capital_forced(word) || folded == "i" {
            Some(self.is_capitalised(word))
        } else if tag.starts_with("NNP")
            || matches!(self.written(word), "US" | "IT" | "WHO" | "May" | "Will")
        {
            Some(true)
        } else if !is_content(folded) {
            Some(false)
        } else if has_inner_capital {
            Some(true)
        } else if matches!(tag, "NN" | "NNS") {
            Some(false)
        } else if self.capitals.proper.contains(folded) {
            Some(true)
        } else {
            let known = [&ADJECTIVES, &EMPTY_HEADS, &IRREGULAR_PLURALS, &NUMBERS];
            let is_known = known.iter().any(|set| set.has(folded));
            (is_known || self.capitals.common.contains(folded)).then_some(false)
        }
    }
}
