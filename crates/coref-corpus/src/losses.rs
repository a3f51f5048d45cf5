//! What a writer had to leave out or change in one document.

use std::borrow::Cow;

use crate::error::{and_more, quote};

#[derive(Default)]
pub(crate) struct Losses {
    /// Kinds of annotation that the format has no place for. A writer tells of each once.
    pub kinds: Vec<String>,
    /// The rule, its first case, and the number of cases.
    cases: Vec<(&'static str, String, usize)>,
}

impl Losses {
    pub fn add(&mut self, rule: &'static str, case: impl FnOnce() -> String) {
        match self.cases.iter_mut().find(|(known, ..)| *known == rule) {
            Some((.., count)) => *count += 1,
            None => self.cases.push((rule, case(), 1)),
        }
    }

    pub fn add_kind(&mut self, kind: &str) {
        if !self.kinds.iter().any(|known| known == kind) {
            self.kinds.push(kind.to_owned());
        }
    }

    /// The value with `_` for each forbidden character, or for nothing at all.
    pub fn replace<'a>(
        &mut self,
        value: &'a str,
        forbidden: fn(char) -> bool,
        rule: &'static str,
    ) -> Cow<'a, str> {
        if !value.is_empty() && !value.contains(forbidden) {
            return Cow::Borrowed(value);
        }
        let written = if value.is_empty() { "_".to_owned() } else { value.replace(forbidden, "_") };
        self.add(rule, || format!("wrote {} as {}", quote(value), quote(&written)));
        Cow::Owned(written)
    }

    pub fn cases(&self) -> impl Iterator<Item = String> {
        self.cases.iter().map(|(rule, case, count)| format!("{rule}: {case}{}", and_more(*count)))
    }
}

/// Whether the character would end a line, or a cell between tabs.
pub(crate) fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}
