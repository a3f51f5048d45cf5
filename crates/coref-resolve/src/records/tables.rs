//! Results for a person or a spreadsheet to read.

use std::cmp::Reverse;

use crate::printable::printable;
use crate::{Entity, Resolution};

pub(super) const ENTITIES_HEADING: &str = "name\ttype\taliases\tpronouns\tcount\tdocument\n";

/// The document's name, unless it is standard input, and a line for each cluster.
pub(super) fn listing(id: &str, found: &Resolution) -> String {
    let mut lines: Vec<String> =
        (id != "-").then(|| format!("# {}", printable(id))).into_iter().collect();
    for (cluster, number) in found.clusters().iter().zip(1..) {
        let mentions: Vec<String> =
            cluster.mentions().iter().map(|mention| on_one_line(mention.text())).collect();
        lines.push(format!("{number}. {}", mentions.join(" | ")));
    }
    lines.extend(found.clusters().is_empty().then(|| "(no clusters)".to_owned()));
    lines.join("\n") + "\n"
}

/// A row of tab-separated values for each entity, the largest first.
pub(super) fn entities(id: &str, found: &Resolution) -> String {
    let mut entities: Vec<&Entity> = found.clusters().iter().collect();
    entities.sort_by_key(|entity| Reverse(entity.mentions().len()));
    let document = if id == "-" { "" } else { id };
    let row = |entity: &Entity| {
        let cells = [
            entity.name().unwrap_or(entity.representative().text()),
            entity.entity_type().unwrap_or_default(),
            &entity.aliases().join("; "),
            &entity.pronouns().join("; "),
            &entity.mentions().len().to_string(),
            document,
        ];
        cells.map(cell).join("\t") + "\n"
    };
    entities.into_iter().map(row).collect()
}

fn on_one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Text that stays in its cell, and that a spreadsheet will not run as a formula.
fn cell(text: &str) -> String {
    match on_one_line(text) {
        text if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        text if text.starts_with('"') => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_cell() {
        for (text, expected) in [
            ("Mira\t\r\nHolt", "Mira Holt"),
            ("\u{1b}[2J", "\\u{1b}[2J"),
            (" =SUM(A1)", "'=SUM(A1)"),
            ("@mira", "'@mira"),
            ("\"Emma", "\"\"\"Emma\""),
            ("the \"Swan\"", "the \"Swan\""),
        ] {
            assert_eq!(cell(text), expected);
        }
    }
}
