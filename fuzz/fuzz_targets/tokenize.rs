//! The words are all that is visible of any text, in order, and their offsets slice it.

#![no_main]

use coref_text::{CharOffsets, tokenize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (document, ranges) = tokenize(&text).unwrap().into_parts();
    assert_eq!(document.words().len(), ranges.len());
    let offsets = CharOffsets::new(&text);
    let (mut end, mut characters) = (0, 0);
    for (word, range) in document.words().iter().zip(&ranges) {
        let (gap, written) = (&text[end..range.start], &text[range.clone()]);
        assert!(gap.chars().all(is_unprinted), "{gap:?} is in no word");
        assert!(!written.starts_with(is_invisible) && !written.ends_with(is_invisible));
        assert!(!word.is_empty());
        assert_eq!(*word, written.replace(is_invisible, ""));
        let first = characters + gap.chars().count();
        (end, characters) = (range.end, first + written.chars().count());
        assert_eq!(offsets.range(range.clone()), Some(first..characters));
    }
    assert!(text[end..].chars().all(is_unprinted));

    if !text.contains('\r') {
        let from_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(*tokenize(&from_windows).unwrap().document(), document);
    }
});

/// A soft hyphen is kept only inside a word.
fn is_unprinted(c: char) -> bool {
    is_invisible(c) || c == '\u{AD}'
}

fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
