//! Where does each sentence of a block end?

use std::ops::Range;

use crate::chars::{is_closer, is_quote, is_terminal, is_word_char, starts_in_lower_case};
use crate::lexicon::{CONNECTIVES, SPEECH_VERBS, TITLES};
use crate::words::opens_sentence;

/// The most words between the brackets of a note such as `[3, 4]` or `[citation needed]`.
const LONGEST_NOTE: usize = 9;

/// The most words in the speaker's name in `"Why?" Aunt Mira asked.`
const LONGEST_SPEAKER: usize = 3;

/// A word this long before a full stop is unlikely to be an abbreviation that we do not know.
const UNABBREVIATED: usize = 6;

/// The word indices of a block's sentences.
pub(crate) struct Sentences<'a> {
    text: &'a str,
    words: &'a [Range<usize>],
    start: usize,
}

impl<'a> Sentences<'a> {
    pub(crate) fn new(text: &'a str, words: &'a [Range<usize>]) -> Self {
        Self { text, words, start: 0 }
    }

    /// Empty past the block's end.
    fn word(&self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |word| &self.text[word.clone()])
    }

    fn touches_previous(&self, index: usize) -> bool {
        self.words.get(index).is_some_and(|word| word.start == self.words[index - 1].end)
    }

    fn sentence_end(&self) -> usize {
        // Marks before the first real word, as in "... and so", end nothing.
        let is_real = |&index: &usize| self.word(index).contains(is_word_char);
        let Some(first) = (self.start..self.words.len()).find(is_real) else {
            return self.words.len();
        };
        let is_uncapitalised = starts_in_lower_case(self.word(first));
        let mut index = first;
        while index < self.words.len() {
            if !self.word(index).ends_with(is_terminal) {
                index += 1;
                continue;
            }
            let end = self.after_trailers(index + 1);
            // "1." numbers a list item.
            let is_label = index == 0 && self.word(0).starts_with(char::is_numeric);
            if !is_label && self.ends_at(index, end, is_uncapitalised) {
                return end;
            }
            index = end;
        }
        self.words.len()
    }

    /// Passes over what trails a sentence's stop: more stops, closing marks, notes and emoji.
    fn after_trailers(&self, mut index: usize) -> usize {
        while index < self.words.len() {
            let word = self.word(index);
            let opens_next = word.starts_with(is_quote)
                && self.touches_previous(index + 1)
                && self.word(index + 1).starts_with(is_word_char);
            let closes = word.chars().all(is_closer) && self.touches_previous(index) && !opens_next;
            let is_stop =
                word.chars().all(is_terminal) && (word.len() == 1 || self.touches_previous(index));
            let is_footnote = word.bytes().all(|byte| byte.is_ascii_digit())
                && self.touches_previous(index)
                && self.word(index - 1) == ".";
            if closes || is_stop || is_footnote || matches!(word, ")" | "]") || is_emoji(word) {
                index += 1;
            } else if let Some(end) = self.note_end(index) {
                index = end;
            } else {
                break;
            }
        }
        index
    }

    fn note_end(&self, open: usize) -> Option<usize> {
        if self.word(open) != "[" {
            return None;
        }
        let close = (open + 1..=open + 1 + LONGEST_NOTE).find(|&index| self.word(index) == "]")?;
        let is_link = self.word(close + 1) == "(" && self.touches_previous(close + 1);
        let is_note = self.word(open + 1).starts_with(|c: char| c.is_numeric() || is_terminal(c))
            || self.word(close - 1) == "needed"
            || (self.touches_previous(open) && starts_in_lower_case(self.word(open + 1)));
        (is_note && !is_link).then_some(close + 1)
    }

    /// Whether the stop that ends word `stop` ends the sentence, so that word `next` opens another.
    fn ends_at(&self, stop: usize, next: usize, is_uncapitalised: bool) -> bool {
        let Some(following) = self.words.get(next) else { return true };
        let (mark, next_word) = (self.word(stop), self.word(next));
        if next_word.starts_with([',', ';', ':']) {
            return false;
        }
        if let Some(short) = mark.strip_suffix('.').filter(|short| short.ends_with(is_word_char)) {
            let is_own_stop = self.word(stop + 1).starts_with(is_terminal);
            if !is_own_stop {
                let leads_on = TITLES.has(short) || CONNECTIVES.has(short);
                return !leads_on && opens_sentence(&self.text[following.start..]);
            }
        }
        let is_quoted = self.word(next - 1).starts_with(is_quote);
        let is_enclosed = is_quoted || self.word(next - 1) == ")";
        if self.touches_previous(next) && !next_word.starts_with(char::is_uppercase) {
            false
        } else if mark.starts_with('…') || mark.starts_with("..") {
            opens_sentence(&self.text[following.start..])
                && !(is_quoted && self.names_speaker(next))
        } else if starts_in_lower_case(next_word) {
            let previous = self.word(stop.saturating_sub(1));
            let is_whole =
                previous.chars().count() >= UNABBREVIATED || previous.ends_with(is_closer);
            let is_spaced_ellipsis = self.word(stop + 1) == ".";
            !is_enclosed && !is_spaced_ellipsis && (is_uncapitalised || (mark == "." && is_whole))
        } else if mark != "." {
            let is_aside = next_word == "("
                && (is_enclosed || self.word(next + 1).starts_with(char::is_numeric));
            let is_dash = next_word.starts_with(['—', '–', '-']);
            !(is_aside || is_dash || (is_quoted && self.names_speaker(next)))
        } else {
            true
        }
    }

    /// Whether the words from `start` read like "Mira asked", with no quotation of their own to open.
    fn names_speaker(&self, start: usize) -> bool {
        let in_name = |&index: &usize| self.word(index).starts_with(char::is_uppercase);
        let verb = start + (start..start + LONGEST_SPEAKER).take_while(in_name).count();
        let opens_quotation =
            self.word(verb + 2).starts_with(is_quote) && self.word(verb + 1) != ".";
        verb > start && SPEECH_VERBS.has(self.word(verb)) && !opens_quotation
    }
}

impl Iterator for Sentences<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        (self.start < self.words.len()).then(|| {
            let end = self.sentence_end();
            std::mem::replace(&mut self.start, end)..end
        })
    }
}

fn is_emoji(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{1F1E6}'..='\u{1FAFF}' | '\u{2639}'..='\u{263A}' | '❤'))
        || (word.len() > 1 && word.starts_with([':', ';']))
}
