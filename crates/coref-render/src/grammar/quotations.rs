//! Which quotation is each word in?

use super::Words;

/// For each word, 0 outside quotation marks, else a number of its quotation's own.
pub(super) fn quotations(words: &Words) -> Vec<u32> {
    let mut open = None;
    let mut count = 0;
    let number = |word: usize| {
        // A paragraph ends a quotation, so that one stray mark doesn't invert all the rest.
        if words.gap_before(word).matches('\n').nth(1).is_some() {
            open = None;
        }
        let mark = words.folded(word);
        let before = words.near(word, -1);
        let follows_word = words.touches_previous(word) && before.ends_with(char::is_alphanumeric);
        let opens = match mark {
            "\"" => !follows_word && words.written(word) != "”",
            "'" => !follows_word && words.touches_previous(word + 1),
            _ => false,
        };
        let is_possessive = mark == "'" && follows_word && before.ends_with('s');
        if open == Some(mark) && !is_possessive {
            open = None;
        } else if open.is_none() && opens {
            open = Some(mark);
            count += 1;
        }
        open.map_or(0, |_| count)
    };
    (0..words.count()).map(number).collect()
}
