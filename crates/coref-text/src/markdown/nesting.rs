//! The limit on nested blocks. The parser's work on each line grows with their depth, and it reads
//! the whole text before it reports any, so the depth is bounded beforehand.

use crate::Error;

/// The most markers and columns of space that may come before a block. Each level takes at least one.
const MAX_COLUMN: usize = 256;
const TAB_WIDTH: usize = 4;

pub(super) fn check(text: &str) -> Result<(), Error> {
    let mut lines = text.trim_start_matches('\u{FEFF}').lines();
    match lines.position(is_too_deep) {
        Some(index) => Err(Error::MarkdownTooDeep { line: index + 1, limit: MAX_COLUMN }),
        None => Ok(()),
    }
}

fn is_too_deep(line: &str) -> bool {
    let (mut rest, mut column) = (line, 1);
    loop {
        let text = rest.trim_start_matches([' ', '\t', '\x0b', '\x0c']);
        let indent = rest[..rest.len() - text.len()].bytes();
        column += indent.map(|byte| if byte == b'\t' { TAB_WIDTH } else { 1 }).sum::<usize>();
        let Some(after) = after_marker(text) else { return false };
        if column > MAX_COLUMN {
            // A rule's signs look like nested items, but open nothing.
            let unquoted = line.trim_start_matches(['>', ' ']);
            return unquoted.len() <= text.len() || !is_rule(unquoted);
        }
        (rest, column) = (after, column + 1);
    }
}

/// What follows the marker of a quotation, list item or footnote, if the text starts with one.
fn after_marker(text: &str) -> Option<&str> {
    if let Some(label) = text.strip_prefix("[^") {
        let mut is_escaped = false;
        let closes = |c: char| {
            let closes = c == ']' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        };
        return label.split_once(closes)?.1.strip_prefix(':');
    }
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let signs: &[char] = if unnumbered.len() < text.len() { &['.', ')'] } else { &['-', '+', '*'] };
    let item = unnumbered.strip_prefix(signs);
    let item = item.filter(|after| after.is_empty() || after.starts_with(char::is_whitespace));
    item.or(text.strip_prefix('>'))
}

/// Whether the line is `- - -` or `* * *`, of any length.
fn is_rule(line: &str) -> bool {
    let signs = || line.chars().filter(|c| !matches!(c, ' ' | '\t'));
    signs().count() >= 3 && (signs().all(|c| c == '-') || signs().all(|c| c == '*'))
}
