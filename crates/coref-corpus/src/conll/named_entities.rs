//! CoNLL-2012's named-entity column, `(PERSON*` … `*)`, to and from BIO tags.

use super::is_placeholder;
use crate::error::quote;
use crate::losses::{Losses, breaks_line};

/// The tags for these cells, each after its line's number; or the line and cause of a fault.
pub(super) fn to_tags<'a>(
    cells: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<String>, (usize, String)> {
    let mut tags = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let unclosed = |(line, _)| (line, "a named entity opens here but never closes".to_owned());
    for (line, cell) in cells {
        let inside = cell.strip_suffix(')').unwrap_or(cell);
        let label = inside.strip_prefix('(').map(|label| label.strip_suffix('*').unwrap_or(label));
        tags.push(match (label, open) {
            (Some(label), None) if !label.is_empty() && !label.contains(['(', ')']) => {
                open = Some((line, label));
                format!("B-{label}")
            }
            (Some(_), Some(open)) => return Err(unclosed(open)),
            (None, Some((_, label))) if inside == "*" => format!("I-{label}"),
            (None, None) if cell == "*" || is_placeholder(cell) => "O".to_owned(),
            (None, None) if cell == "*)" => {
                return Err((line, "a named entity closes here but never opened".to_owned()));
            }
            _ => return Err((line, format!("{} is not a named entity's bracket", quote(cell)))),
        });
        if cell.ends_with(')') {
            open = None;
        }
    }
    open.map_or(Ok(tags), |open| Err(unclosed(open)))
}

pub(super) fn from_tags(tags: &[String], losses: &mut Losses) -> Vec<String> {
    let continues = |word: usize| {
        let label = tags.get(word).and_then(|tag| tag.strip_prefix("I-"));
        word > 0 && label.is_some() && label == label_of(&tags[word - 1])
    };
    let cell = |(word, tag): (usize, &String)| {
        let Some(label) = label_of(tag) else { return "*".to_owned() };
        let closing = if continues(word + 1) { "" } else { ")" };
        if continues(word) {
            return format!("*{closing}");
        }
        let label =
            label.replace(|c: char| c.is_whitespace() || breaks_line(c) || "()*".contains(c), "_");
        if tag.strip_prefix("B-") != Some(&label) {
            let rule = "CoNLL's named entities must be plain BIO tags";
            losses
                .add(rule, || format!("wrote {} as {}", quote(tag), quote(&format!("B-{label}"))));
        }
        if closing.is_empty() { format!("({label}*") } else { format!("({label})") }
    };
    tags.iter().enumerate().map(cell).collect()
}

fn label_of(tag: &str) -> Option<&str> {
    let label = tag.strip_prefix("B-").or_else(|| tag.strip_prefix("I-")).unwrap_or(tag);
    (tag != "O" && !label.is_empty()).then_some(label)
}
