//! Lines of `Name: words`, as turns.

use std::ops::Range;

const MAX_NAME_BYTES: usize = 80;
const MAX_NAME_WORDS: usize = 5;
const MAX_TIME_BYTES: usize = 40;

/// Each turn's speaker, and the bytes of what is said. A line with no name goes on with the turn
/// before it, and any text before the first name is a turn by nobody.
pub(crate) fn turns(text: &str) -> Vec<(Option<&str>, Range<usize>)> {
    let mut turns: Vec<(Option<&str>, Range<usize>)> = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        end += line.len();
        let line = line.trim_start_matches('\u{feff}').trim_start();
        match (labelled(line), turns.last_mut()) {
            (Some((name, words)), _) => turns.push((Some(name), end - words.len()..end)),
            (None, Some((_, said))) => said.end = end,
            (None, None) if line.is_empty() => {}
            (None, None) => turns.push((None, end - line.len()..end)),
        }
    }
    for (_, said) in &mut turns {
        said.end = said.start + text[said.clone()].trim_end().len();
        said.start = said.end - text[said.clone()].trim_start().len();
    }
    turns
}

/// The name and the rest of `Ann: Hi`, `[10:02] Ann: Hi`, `Ann (10:02): Hi` or `**Ann:** Hi`.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let line = after_time(line).unwrap_or(line).trim_start_matches([' ', '\t', '-', '>']);
    let end = line.find([':', '(', '['])?;
    let (name, rest) = (line[..end].trim_matches([' ', '\t', '*', '_']), &line[end..]);
    let rest = after_brackets(rest).unwrap_or(rest).trim_start_matches(['*', '_']);
    let words = rest.strip_prefix(':')?;
    let words =
        if line.starts_with(['*', '_']) { words.trim_start_matches(['*', '_']) } else { words };
    // "10:02" and "https://" are no labels, but "Ann:Hi" is.
    let is_label = words.chars().next().is_none_or(|c| c.is_whitespace() || c.is_uppercase());
    (is_label && is_name(name)).then_some((name, words))
}

fn after_brackets(text: &str) -> Option<&str> {
    let (inside, rest) = text.strip_prefix(['(', '['])?.split_once([')', ']'])?;
    (inside.len() <= MAX_TIME_BYTES).then_some(rest)
}

fn after_time(line: &str) -> Option<&str> {
    let bare = || {
        let (time, rest) = line.split_once([' ', '\t'])?;
        let is_time = time.chars().all(|c| c.is_ascii_digit() || matches!(c, ':' | '.'));
        (is_time && time.trim_end_matches(':').contains(':')).then_some(rest)
    };
    after_brackets(line).or_else(bare)
}

/// One word, or a few of which the first and last are not in lower case: "user", "Dr. van Holt".
fn is_name(name: &str) -> bool {
    let words: Vec<&str> = name.split_whitespace().take(MAX_NAME_WORDS + 1).collect();
    let is_lower = |word: &&str| word.starts_with(char::is_lowercase);
    let is_phrase = match &words[..] {
        [first, inner @ .., last] => {
            let is_numbered = inner.is_empty() && last.starts_with(char::is_numeric);
            let is_particle = |word: &&str| word.len() <= "van".len();
            !is_numbered && (is_lower(first) || is_lower(last))
                || inner.iter().any(|word| is_lower(word) && !is_particle(word))
        }
        _ => false,
    };
    name.len() <= MAX_NAME_BYTES
        && words.len() <= MAX_NAME_WORDS
        && name.contains(char::is_alphanumeric)
        && !name.starts_with('#')
        && !name.contains(['?', '!', ';', '"', '“', '`', '{'])
        && !is_phrase
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(Option<&str>, &str)> {
        turns(text).into_iter().map(|(name, said)| (name, &text[said])).collect()
    }

    #[test]
    fn labels_as_people_write_them() {
        for (line, name) in [
            ("Ann: Hi", "Ann"),
            ("\u{feff}  Ann :\tHi\r\n", "Ann"),
            ("Ann:Hi", "Ann"),
            ("Ann:\n  Hi\n\n", "Ann"),
            ("user: Hi", "user"),
            ("speaker 2: Hi", "speaker 2"),
            ("1: Hi", "1"),
            ("Dr. Zoë van Holt: Hi", "Dr. Zoë van Holt"),
            ("[10:02] Ann: Hi", "Ann"),
            ("00:10:02 Ann: Hi", "Ann"),
            ("Ann (10:02): Hi", "Ann"),
            ("**Ann:** Hi", "Ann"),
            ("- **Ann**: Hi", "Ann"),
        ] {
            assert_eq!(read(line), [(Some(name), "Hi")], "{line:?}");
        }
    }

    #[test]
    fn other_lines_go_on_with_their_turn() {
        for line in
            ["The plan is this: wait.", "10:30 suits me", "https://x.test", "Why? Easy: no", ": )"]
        {
            let text = format!("Notes\rAnn: Hi\r{line}\rBo:");
            let said = format!("Hi\r{line}");
            assert_eq!(read(&text), [(None, "Notes"), (Some("Ann"), &*said), (Some("Bo"), "")]);
        }
    }
}
