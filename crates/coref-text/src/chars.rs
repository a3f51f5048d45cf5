//! Classes of characters. No rule looks at which way a quote curls, so its style cannot matter.

use unicode_segmentation::UnicodeSegmentation;

pub(crate) const SOFT_HYPHEN: char = '\u{AD}';

/// White space, control characters, and the invisible marks: BOM, zero-width space and direction.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// A letter or digit. Unicode counts the modifier apostrophe as a letter; we do not.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && c != 'ʼ'
}

pub(crate) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ' | '‚' | '‛')
}

pub(crate) fn is_quote(c: char) -> bool {
    is_apostrophe(c) || matches!(c, '"' | '“' | '”' | '„' | '‟' | '«' | '»')
}

pub(crate) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '‐' | '‑')
}

/// What may follow a sentence's last mark and still belong to it, Markdown's emphasis included.
pub(crate) fn is_closer(c: char) -> bool {
    is_quote(c) || matches!(c, ')' | ']' | '}' | '*' | '_')
}

pub(crate) fn is_terminal(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？')
}

/// Bytes in the first character as a reader sees it: a letter with its accents, or a whole emoji.
pub(crate) fn grapheme_len(text: &str) -> usize {
    if text.bytes().take(2).all(|byte| byte.is_ascii()) {
        return text.len().min(1);
    }
    let grapheme = text.graphemes(true).next().unwrap_or_default();
    // A few Arabic signs bind to whatever follows them, even a space.
    grapheme.find(is_space).unwrap_or(grapheme.len())
}

/// The longest prefix whose characters all pass the test.
pub(crate) fn prefix(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !test(c)).unwrap_or(text.len())]
}

/// Whether the text opens with a word all in lower case, as "then" is and "iPhone" is not.
pub(crate) fn starts_in_lower_case(text: &str) -> bool {
    text.starts_with(char::is_lowercase) && !prefix(text, is_word_char).contains(char::is_uppercase)
}
