//! Where does each word of a block start and end?
//!
//! Each rule takes the text from some point on and gives a length in bytes.

mod address;
mod full_stop;
mod hyphen;

use std::ops::Range;

use crate::chars::{grapheme_len, is_apostrophe, is_hyphen, is_space, is_word_char, prefix};
use crate::layout::list_marker;
use crate::lexicon::{CLITICS, ELISIONS, SLASHED, UNITS, fused_at};

pub(crate) use full_stop::opens_sentence;

/// The byte ranges of a block's words.
pub(crate) struct Words<'a> {
    block: &'a str,
    position: usize,
    /// Where the remaining parts of a word such as "shouldn't've" end, last part first.
    part_ends: Vec<usize>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(block: &'a str) -> Self {
        Self { block, position: 0, part_ends: Vec::new() }
    }

    /// Notes the ends of the word at `self.position`, or of its parts.
    fn scan(&mut self) {
        let (before, text) = self.block.split_at(self.position);
        let whole = if let Some(marker) = before.is_empty().then(|| list_marker(text)).flatten() {
            marker.len()
        } else if text.starts_with(is_word_char) {
            let word = &text[..joined_len(before, text)];
            match address::len(word, text).or_else(|| hyphen::phone_number_len(before, text)) {
                Some(len) => len,
                None => return self.push_parts(before, word, &text[word.len()..]),
            }
        } else {
            mark_len(before, text)
        };
        self.part_ends.push(self.position + whole);
    }

    fn push_parts(&mut self, before: &str, word: &str, after: &str) {
        self.part_ends.push(self.position + word.len() + tail_len(before, word, after));
        let mut stem = word;
        // Only a cut inside the stem shortens it: "y'" asks to be cut at its own end.
        while let Some(at) = last_part_start(stem).filter(|at| (1..stem.len()).contains(at)) {
            self.part_ends.push(self.position + at);
            stem = &stem[..at];
        }
    }
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        if self.part_ends.is_empty() {
            self.position += self.block[self.position..].find(|c| !is_space(c))?;
            self.scan();
        }
        let end = self.part_ends.pop()?;
        Some(std::mem::replace(&mut self.position, end)..end)
    }
}

/// Letters and digits, with their accents.
fn run_len(text: &str) -> usize {
    let mut len = 0;
    loop {
        let rest = &text[len..];
        let ascii = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
            return len + ascii;
        }
        // The last ASCII letter may carry a combining accent.
        len += ascii.saturating_sub(1);
        if !text[len..].starts_with(is_word_char) {
            return len;
        }
        len += grapheme_len(&text[len..]);
    }
}

/// Runs of letters and digits, with the marks between them that do not part words.
fn joined_len(before: &str, text: &str) -> usize {
    let mut run = 0..run_len(text);
    loop {
        let rest = &text[run.end..];
        let Some(mark) = rest.chars().next().filter(|&c| !is_space(c)) else { return run.end };
        let joint = if is_hyphen(mark) { hyphen::joint_len(rest) } else { mark.len_utf8() };
        let right = &rest[joint..];
        if !right.starts_with(is_word_char) {
            return run.end;
        }
        let next = run.end + joint..run.end + joint + run_len(right);
        let (left, right) = (&text[run.clone()], &text[next.clone()]);
        let in_number = left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric);
        let joins = match mark {
            '_' => true,
            '.' => {
                let before = if run.start == 0 { before } else { &text[..run.start] };
                full_stop::is_inside_word(before, left, right, &text[next.end..])
            }
            ',' => in_number && left.len() <= 3 && digits(right) == 3,
            ':' | '⁄' => in_number,
            '/' => in_number || SLASHED.has(&text[..next.end]),
            '&' => left.ends_with(char::is_uppercase) && right.starts_with(char::is_uppercase),
            _ if is_hyphen(mark) => hyphen::binds(left, right),
            _ => is_apostrophe(mark),
        };
        if !joins {
            return run.end;
        }
        run = next;
    }
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Marks after a word that belong to it: "Dr.", "th-", "friend(s)", "C++", "US$".
fn tail_len(before: &str, word: &str, after: &str) -> usize {
    match after.chars().next() {
        Some('.') => usize::from(full_stop::ends_abbreviation(before, word, &after[1..])),
        Some('(') if after.starts_with("(s)") => 3,
        Some('+') if word == "C" && after.starts_with("++") => 2,
        Some('#') if matches!(word, "C" | "F") => 1,
        Some('$') if word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_uppercase()) => 1,
        Some(mark) if is_hyphen(mark) && hyphen::is_loose_end(word, after) => mark.len_utf8(),
        _ => 0,
    }
}

/// Where a clitic, a unit or the second half of "gonna" starts, if the word ends with one.
fn last_part_start(word: &str) -> Option<usize> {
    if let Some((stem, ending)) = word.rsplit_once(is_apostrophe) {
        let is_decade = ending == "s" && stem.ends_with('0') && digits(stem) == stem.len();
        return if ending.eq_ignore_ascii_case("t") {
            stem.strip_suffix(['n', 'N']).filter(|verb| verb.ends_with(is_word_char)).map(str::len)
        } else if stem.eq_ignore_ascii_case("y") {
            Some(word.len() - ending.len())
        } else {
            (CLITICS.has(ending) && !is_decade).then_some(stem.len())
        };
    }
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        let number = prefix(word, |c| c.is_ascii_digit() || matches!(c, '.' | ',' | ':')).len();
        return (&word[number..] == "m" || UNITS.has(&word[number..])).then_some(number);
    }
    fused_at(word)
}

/// A word that starts with a mark or symbol. Most are that one character.
fn mark_len(before: &str, text: &str) -> usize {
    let mut chars = text.chars();
    let (Some(mark), rest) = (chars.next(), chars.as_str()) else { return 0 };
    let stands_free = before.chars().next_back().is_none_or(|c| is_space(c) || c == '(');
    let more = match mark {
        '.' if stands_free && digits(rest) > 0 => digits(rest),
        '.' | '…' => prefix(rest, |c| c == '.' || c == '…').len(),
        '#' | '@' if stands_free && rest.starts_with(is_word_char) => handle_len(rest),
        '+' if digits(rest) >= 7 => digits(rest),
        ':' | ';' if stands_free => smile_len(rest),
        '-' | '–' | '—' | '*' | '=' | '_' | '#' | '~' | '`' => {
            prefix(rest, |c| c == mark).len()
        }
        _ if is_apostrophe(mark) => after_apostrophe_len(stands_free, rest),
        _ => 0,
    };
    if more > 0 { mark.len_utf8() + more } else { grapheme_len(text) }
}

/// The name in a hashtag or an @-mention.
fn handle_len(text: &str) -> usize {
    let mut len = run_len(text);
    while text[len..].starts_with('_') {
        len += 1 + run_len(&text[len + 1..]);
    }
    len
}

/// The rest of `:)` or `;-)`.
fn smile_len(text: &str) -> usize {
    let face = ["-)", "-(", ")", "(", "D", "P"].iter().find(|face| text.starts_with(**face));
    face.map(|face| face.len()).filter(|&len| !text[len..].starts_with(is_word_char)).unwrap_or(0)
}

/// The rest of `''`, `'em`, `'71` or `'90s`. A word with a quote after it too is only quoted.
fn after_apostrophe_len(stands_free: bool, text: &str) -> usize {
    if let Some(second) = text.chars().next().filter(|&c| is_apostrophe(c)) {
        return second.len_utf8();
    }
    let (word, after) = text.split_at(run_len(text));
    let is_year = stands_free && digits(word) == 2 && matches!(&word[2..], "" | "s");
    let is_elided = (is_year || ELISIONS.has(word)) && !after.starts_with(is_apostrophe);
    if is_elided { word.len() } else { 0 }
}
