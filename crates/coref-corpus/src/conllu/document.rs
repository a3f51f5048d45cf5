//! The lines of a document that comes from another format.

use std::ops::Range;

use coref_core::column::POS_TAGS;
use coref_core::limits::MAX_COLUMNS;

use super::sentence::misc;
use super::{COLUMNS, ENTITY, ENTITY_LINKS, GENRE, GLOBAL_ENTITY, SPACE_AFTER, SPEAKER, escape};
use crate::error::quote;
use crate::losses::{Losses, breaks_line};
use crate::{Document, RunningText};

pub(super) fn comment_line(key: &str, value: &str, losses: &mut Losses) -> String {
    format!(
        "# {key} = {}\n",
        trimmed(
            value,
            "a CoNLL-U comment cannot be empty, break its line, or start or end with a space",
            losses
        )
    )
}

/// The value as it can stand between tabs, or at the end of a comment.
fn trimmed(value: &str, rule: &'static str, losses: &mut Losses) -> String {
    if value.trim_ascii() == value {
        losses.replace(value, breaks_line, rule).into_owned()
    } else {
        losses.replace(value, |c| c == ' ' || breaks_line(c), rule).into_owned()
    }
}

pub(super) fn from_document(
    document: &Document,
    declaration: &str,
    running: Option<&RunningText>,
    entities: &[Option<String>],
    losses: &mut Losses,
) -> String {
    if document.words().is_empty() {
        losses.add("CoNLL-U has no empty documents", || "wrote its comments alone".to_owned());
    }
    let mut text = comment_line("newdoc id", document.id(), losses);
    text += &comment_line(GLOBAL_ENTITY, declaration, losses);
    if let Some(genre) = document.genre() {
        text += &comment_line(GENRE, genre, losses);
    }
    let columns = columns(document, losses);
    if !columns.is_empty() {
        let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        text += &comment_line(COLUMNS, &names.join(" "), losses);
    }
    let parts = Parts { document, running, entities, columns };
    for (index, sentence) in document.sentences().iter().enumerate() {
        text += &parts.sentence(index, sentence.clone(), losses);
    }
    if document.words().is_empty() { text + "\n" } else { text }
}

/// The columns that go in MISC, under their escaped names.
fn columns<'a>(document: &'a Document, losses: &mut Losses) -> Vec<(String, &'a [String])> {
    let mut columns = Vec::new();
    for (name, values) in document.columns().filter(|(name, _)| *name != POS_TAGS) {
        if ["", ENTITY, SPEAKER, SPACE_AFTER].contains(&name) || ENTITY_LINKS.contains(&name) {
            losses
                .kinds
                .push(format!("CoNLL-U cannot hold a column named {}: left it out", quote(name)));
        } else if columns.len() == MAX_COLUMNS {
            losses.add("CoNLL-U is past its limit of columns", || {
                format!("left out {}", quote(name))
            });
        } else {
            columns.push((escape(name, "="), values));
        }
    }
    columns
}

/// All that goes into the sentences of a document from another format.
struct Parts<'a> {
    document: &'a Document,
    running: Option<&'a RunningText>,
    entities: &'a [Option<String>],
    columns: Vec<(String, &'a [String])>,
}

impl Parts<'_> {
    fn sentence(&self, index: usize, words: Range<usize>, losses: &mut Losses) -> String {
        let document = self.document;
        let gap_after = |word: usize| self.running.and_then(|running| running.gap_after(word));
        let speaker = document.speaker(words.start).filter(|&name| {
            let fits_comment =
                !name.is_empty() && name.trim_ascii() == name && !name.contains(breaks_line);
            fits_comment && words.clone().all(|word| document.speaker(word) == Some(name))
        });

        let (mut rows, mut text) = (String::new(), String::new());
        for (id, word) in (1..).zip(words.clone()) {
            let rule = "a CoNLL-U word cannot be empty, hold a tab or line break, or start or end with a space";
            let form = trimmed(&document.words()[word], rule, losses);
            let xpos = document.column(POS_TAGS).map_or("_", |tags| &tags[word]);
            let xpos = losses.replace(
                xpos,
                |c| c.is_whitespace() || breaks_line(c),
                "a CoNLL-U tag cannot be empty or hold a space",
            );
            let is_joined = gap_after(word) == Some("");
            text.extend([form.as_str(), if is_joined { "" } else { " " }]);

            let mut attributes = Vec::from_iter(self.entities[word].clone());
            attributes.extend(is_joined.then(|| format!("{SPACE_AFTER}=No")));
            let own_speaker = document.speaker(word).filter(|_| speaker.is_none());
            attributes.extend(own_speaker.map(|name| format!("{SPEAKER}={}", escape(name, ""))));
            for (name, values) in self.columns.iter().filter(|(_, values)| !values[word].is_empty())
            {
                attributes.push(format!("{name}={}", escape(&values[word], "")));
            }
            rows += &format!("{id}\t{form}\t_\t_\t{xpos}\t_\t_\t_\t_\t{}\n", misc(&attributes));
        }

        let gap_before = words.start.checked_sub(1).and_then(gap_after);
        let opens_paragraph =
            gap_before.map_or(self.running.is_some(), |gap| gap.matches('\n').count() > 1);
        let newpar = if opens_paragraph { "# newpar\n" } else { "" };
        let name =
            document.id().replace(|c: char| c.is_whitespace() || breaks_line(c) || c == '/', "_");
        let speaker = speaker.map(|name| format!("# speaker = {name}\n")).unwrap_or_default();
        format!(
            "{newpar}# sent_id = {name}-{}\n{speaker}# text = {}\n{rows}\n",
            index + 1,
            text.trim_ascii_end()
        )
    }
}
