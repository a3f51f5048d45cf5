//! Does a full stop belong to the word before it?

use crate::chars::{
    is_apostrophe, is_closer, is_quote, is_space, is_word_char, prefix, starts_in_lower_case,
};
use crate::lexicon::{
    ABBREVIATIONS, BEFORE_NUMBERS, CONNECTIVES, DEGREES, DOMAINS, EXTENSIONS, SENTENCE_OPENERS,
    TITLES,
};

/// A full stop with no space around it joins, as in "3.5" and "example.org", unless the space was
/// only forgotten, as in "left.She" and "Mr.Holt", or a footnote's number follows.
///
/// `left` and `right` are the letters and digits on each side, and `before` and `after` the text
/// beyond them.
pub(super) fn is_inside_word(before: &str, left: &str, right: &str, after: &str) -> bool {
    let mut letters = right.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase)
        && letters.next().is_some_and(char::is_lowercase);
    let is_forgotten = (is_capitalised && (SENTENCE_OPENERS.has(right) || TITLES.has(left)))
        || (ends_prose(before, left, right) && starts_prose(left, right, after));
    let is_footnote = left.len() >= 3
        && left.bytes().all(|byte| byte.is_ascii_lowercase())
        && right.bytes().all(|byte| byte.is_ascii_digit());
    !is_forgotten && !is_footnote
}

/// Whether `left` is an ordinary word, number or initial, and no part of a path, address or code.
fn ends_prose(before: &str, left: &str, right: &str) -> bool {
    if left.len() == 1 && left.starts_with(char::is_uppercase) {
        return right.len() > 2 && !DEGREES.has(right);
    }
    let is_clitic = before.ends_with(is_apostrophe);
    let is_word = left.len() > 1 && left != "www" && left.chars().all(char::is_alphabetic);
    !before.ends_with(['.', '/', '\\', '@', '_', '`', '<', '=', ':'])
        && (is_clitic || is_word || left.chars().all(char::is_numeric))
}

/// Whether `right` is written as a sentence's first word is, and more of a sentence follows.
fn starts_prose(left: &str, right: &str, after: &str) -> bool {
    let name = right.strip_prefix("Mc").filter(|rest| !rest.is_empty()).unwrap_or(right);
    let mut letters = name.chars();
    let is_first_word = letters.next().is_some_and(char::is_uppercase)
        && match letters.as_str() {
            "" if after.starts_with(is_apostrophe) => true,
            "" => matches!(right, "I" | "A") && starts_in_lower_case(left),
            rest => !rest.contains(|c: char| c.is_uppercase() || c.is_numeric()),
        };
    let goes_on = match after.chars().next() {
        Some(c) if is_space(c) => after.trim_start_matches(is_space).starts_with(is_word_char),
        Some(c) => is_apostrophe(c) || c == ',' || c == '-',
        None => false,
    };
    is_first_word && goes_on && !DOMAINS.has(right) && !EXTENSIONS.has(right)
}

/// Whether the full stop between `word` and `after` marks an abbreviation or an initial.
pub(super) fn ends_abbreviation(before: &str, word: &str, after: &str) -> bool {
    if after.starts_with("..") {
        return false;
    }
    let next = after.trim_start_matches(is_space);
    let is_capitalised = word.starts_with(char::is_uppercase);
    let leads_on = next.starts_with(|c: char| c.is_ascii_digit() || c == ',' || c == ';');
    if is_dotted(word) || ABBREVIATIONS.has(word) || (is_capitalised && TITLES.has(word)) {
        true
    } else if word == "I" {
        is_initial(next) || before.trim_end_matches(is_space).ends_with('.')
    } else if word.chars().count() == 1 && is_capitalised {
        let is_unit = before.ends_with(['°', '/']);
        let is_last = next.trim_start_matches(is_closer).is_empty() || opens_sentence(next);
        !is_unit && !is_last
    } else if word.len() == 1 && word.starts_with(char::is_lowercase) {
        word == "v" || before.ends_with('(') || leads_on || starts_in_lower_case(next)
    } else {
        CONNECTIVES.has(word) || (leads_on && BEFORE_NUMBERS.has(word))
    }
}

/// "U.S", "p.m", "Ph.D" or "5p.m", but not "2.1" or "t.co".
fn is_dotted(word: &str) -> bool {
    let is_short = |part: &str| match part.as_bytes() {
        [letter] => letter.is_ascii_alphabetic(),
        [first, second] => first.is_ascii_uppercase() && second.is_ascii_alphabetic(),
        _ => false,
    };
    let is_time = word.ends_with("a.m") || word.ends_with("p.m");
    is_time || (word.contains('.') && word.split('.').all(is_short))
}

fn is_initial(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'.', ..])
}

/// Whether the text starts with a word that would not continue a name, such as "The" or "She".
pub(crate) fn opens_sentence(text: &str) -> bool {
    let text = text.strip_prefix(|c| is_quote(c) || c == '(').unwrap_or(text);
    let word = prefix(text, is_word_char);
    let is_title = TITLES.has(word) && text[word.len()..].starts_with('.');
    word.starts_with(char::is_uppercase)
        && (is_title || SENTENCE_OPENERS.has(word))
        && !is_initial(text)
}
