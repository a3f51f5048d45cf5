//! A hyphen is a word of its own, except in the cases here.

use crate::chars::{is_hyphen, is_line_break, is_space, is_word_char, prefix};
use crate::lexicon::{BOUND_PREFIXES, BOUND_SUFFIXES};

/// After a longer word, a hyphen and a space are more often a dash.
const LONGEST_FRAGMENT: usize = 4;

/// The hyphen that opens `text`, with the line break after it if wrapping may have put one there.
pub(super) fn joint_len(text: &str) -> usize {
    let after = text.strip_prefix(is_hyphen).unwrap_or(text);
    let space = prefix(after, is_space);
    let next = prefix(&after[space.len()..], is_word_char);
    // "pre- and post-war" has a real space.
    let is_wrapped = space.contains(is_line_break) && !matches!(next, "and" | "or");
    text.len() - after.len() + if is_wrapped { space.len() } else { 0 }
}

/// Whether a hyphen makes one word of these two, as when one of them cannot stand alone.
pub(super) fn binds(left: &str, right: &str) -> bool {
    (BOUND_PREFIXES.has(left) && left != "UN") || BOUND_SUFFIXES.has(right)
}

/// Whether the hyphen that opens `after` marks `word` as broken off: "th- the", "pre- and post-war".
pub(super) fn is_loose_end(word: &str, after: &str) -> bool {
    let joint = joint_len(after);
    let next = &after[joint..];
    let is_restarted = || {
        let start = next.get(..word.len());
        after[..joint].ends_with(is_space)
            && start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    word.ends_with(char::is_alphabetic)
        && word.chars().nth(LONGEST_FRAGMENT).is_none()
        && (next.chars().next().is_none_or(|c| is_space(c) || c == ',') || is_restarted())
}

/// `555-0134` or `201-555-0134`. Other numbers with a hyphen are ranges or scores.
pub(super) fn phone_number_len(before: &str, text: &str) -> Option<usize> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) || before.ends_with(is_hyphen) {
        return None;
    }
    let fits = |shape: &&str| {
        let same =
            |(want, got): (u8, u8)| if want == b'0' { got.is_ascii_digit() } else { got == want };
        text.get(shape.len()..).is_some_and(|after| !after.starts_with(is_word_char))
            && shape.bytes().zip(text.bytes()).all(same)
    };
    let shape = ["0-000-000-0000", "000-000-0000", "000-0000"].into_iter().find(fits)?;
    let is_round_range = shape.len() == 8 && text[..3].ends_with('0') && text[..8].ends_with("00");
    (!is_round_range).then_some(shape.len())
}
