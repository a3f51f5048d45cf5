//! Web and e-mail addresses, which are one word whatever marks they hold.

use super::hyphen;
use crate::chars::{is_apostrophe, is_quote, is_space, is_word_char};
use crate::lexicon::DOMAINS;

/// RFC 5321's limit on the part before the `@`. It also keeps looking ahead linear.
const LONGEST_MAILBOX: usize = 64;

/// The length of the address that opens `text`, whose first plain word is `word`.
pub(super) fn len(word: &str, text: &str) -> Option<usize> {
    let after = &text[word.len()..];
    let is_url = match after.bytes().next() {
        Some(b':') => {
            after.starts_with("://")
                || word == "mailto"
                || after.starts_with(":10.") && word == "doi"
        }
        Some(b'/') => word.rsplit_once('.').is_some_and(|(_, domain)| DOMAINS.has(domain)),
        _ => false,
    };
    if is_url || word.starts_with("www.") {
        Some(url_len(text).max(word.len()))
    } else if after.starts_with(['@', '-', '+', '.', '%']) {
        email_len(text)
    } else {
        None
    }
}

/// Up to a space, a quote, a dash or a bracket that it did not open, less closing punctuation.
fn url_len(text: &str) -> usize {
    let mut open_brackets = 0;
    let mut len = 0;
    let mut wrap_end = 0;
    for (index, c) in text.char_indices() {
        match c {
            _ if index < wrap_end => {}
            '-' => wrap_end = index + hyphen::joint_len(&text[index..]),
            '(' => open_brackets += 1,
            ')' if open_brackets > 0 => open_brackets -= 1,
            ')' | '[' | ']' | '<' | '>' | '`' | '|' | '—' | '…' => break,
            _ if is_space(c) || (is_quote(c) && !is_apostrophe(c)) => break,
            _ => {}
        }
        if is_word_char(c) || matches!(c, '/' | ')' | '=') {
            len = index + c.len_utf8();
        }
    }
    len
}

fn email_len(text: &str) -> Option<usize> {
    let in_mailbox = |byte: &u8| byte.is_ascii_alphanumeric() || b"._%+-".contains(byte);
    let mailbox = text.bytes().take(LONGEST_MAILBOX).take_while(in_mailbox).count();
    let after = text[mailbox..].strip_prefix('@')?;
    let in_host = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
    let host = after[..after.bytes().take_while(in_host).count()].trim_end_matches(['.', '-']);
    host.contains('.').then_some(mailbox + 1 + host.len())
}
