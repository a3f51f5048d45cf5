//! A block without its typesetting, so that no rule need know of ligatures or soft hyphens.

use std::borrow::Cow;
use std::ops::Range;

use coref_core::english::letters_of;

use crate::chars::{SOFT_HYPHEN, is_line_break, is_space, prefix};

pub(crate) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// In text order.
    changes: Vec<Change>,
}

/// Bytes of the plain text that stand for other bytes of the block.
struct Change {
    plain: Range<usize>,
    written_end: usize,
}

impl<'a> Plain<'a> {
    pub fn new(block: &'a str) -> Self {
        let (mut text, mut changes, mut copied) = (String::new(), Vec::new(), 0);
        for (at, c) in block.char_indices() {
            let Some(letters) = letters_of(c) else { continue };
            let (before, after) = (&block[..at], &block[at + c.len_utf8()..]);
            text.extend([&block[copied..at], letters]);
            copied = at + c.len_utf8() + if c == SOFT_HYPHEN { wrap_len(before, after) } else { 0 };
            changes.push(Change {
                plain: text.len() - letters.len()..text.len(),
                written_end: copied,
            });
        }
        let text = if changes.is_empty() { block.into() } else { (text + &block[copied..]).into() };
        Self { text, changes }
    }

    /// The word with its ends moved out of ligatures, which cannot be cut, if that leaves any of it.
    pub fn uncut(&self, word: Range<usize>) -> Option<Range<usize>> {
        let [start, end] = [word.start, word.end].map(|at| {
            self.last_change(|plain| plain.start < at).map_or(at, |change| change.plain.end.max(at))
        });
        (start < end).then_some(start..end)
    }

    /// Where an [uncut](Self::uncut) word lies in the block, less any soft hyphens at its ends.
    pub fn written(&self, word: &Range<usize>) -> Range<usize> {
        let past = |change: Option<&Change>, at: usize| {
            change.map_or(at, |change| change.written_end + at - change.plain.end)
        };
        past(self.last_change(|plain| plain.end <= word.start), word.start)
            ..past(self.last_change(|plain| plain.start < word.end), word.end)
    }

    fn last_change(&self, is_before: impl Fn(&Range<usize>) -> bool) -> Option<&Change> {
        self.changes[..self.changes.partition_point(|change| is_before(&change.plain))].last()
    }
}

/// The line break after a soft hyphen, if a word was broken there.
fn wrap_len(before: &str, after: &str) -> usize {
    let space = prefix(after, is_space);
    let is_broken = space.contains(is_line_break)
        && before.ends_with(char::is_alphabetic)
        && after[space.len()..].starts_with(char::is_alphabetic);
    if is_broken { space.len() } else { 0 }
}
