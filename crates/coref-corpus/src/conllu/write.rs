use std::ops::Range;

use coref_core::column::POS_TAGS;
use coref_core::limits::MAX_COLUMNS;

use super::entity::{DEFAULT_DECLARATION, Fields};
use super::sentence::{Kind, Row, comment, new_document, sentences};
use super::{
    COLUMNS, ENTITY, ENTITY_LINKS, GENRE, GLOBAL_ENTITY, SPACE_AFTER, SPEAKER, Source, escape,
};
use crate::error::quote;
use crate::losses::{Losses, breaks_line};
use crate::parentheses::{self, Mark};
use crate::{Cluster, Document, Error, Record, RunningText, record};

/// What must agree across the documents of one file.
#[derive(Debug, Clone, Default)]
pub(crate) struct Encoder {
    declaration: Option<String>,
    entities: usize,
}

impl Encoder {
    /// The record's lines. `must_name` gives a name to a document that its own file left without one.
    pub fn encode(
        &mut self,
        record: &Record,
        must_name: bool,
        losses: &mut Losses,
    ) -> Result<String, Error> {
        let document = record.words()?;
        let source = match &record.source {
            record::Source::Conllu(source) => Some(source),
            _ => None,
        };
        let declared = source.and_then(|source| source.declaration.as_deref());
        let declaration = declared.unwrap_or(DEFAULT_DECLARATION);
        let fields = Fields::new(declaration).map_err(|cause| record.error(cause))?;
        let mut entities = |clusters| self.entity_attributes(&fields, clusters, document, losses);

        let text = if let Some(source) = source {
            let entities = record.predicted_clusters().map(entities);
            let uses_fields =
                declared.is_some() || entities.is_some() || self.declaration.is_some();
            let mut opening = String::new();
            if record.is_renamed || must_name && record.given_name().is_none() {
                opening += &comment_line("newdoc id", record.id(), losses);
            }
            let declares = source
                .passage
                .lines()
                .any(|(_, line)| comment(line).is_some_and(|(key, _)| key == GLOBAL_ENTITY));
            if uses_fields && !declares && self.declaration.as_deref() != Some(declaration) {
                opening += &comment_line(GLOBAL_ENTITY, declaration, losses);
            }
            self.declaration = uses_fields.then(|| declaration.to_owned());
            from_source(source, &opening, entities.as_deref(), losses)?
        } else {
            let entities = entities(record.predicted_clusters().unwrap_or(document.clusters()));
            self.declaration = Some(declaration.to_owned());
            from_document(document, record.running_text().as_ref(), &entities, losses)
        };
        Ok(text)
    }

    /// Each word's `Entity=…`, if it has brackets.
    fn entity_attributes(
        &mut self,
        fields: &Fields,
        clusters: &[Cluster],
        document: &Document,
        losses: &mut Losses,
    ) -> Vec<Option<String>> {
        let first = 1 + if fields.ids_span_file() { self.entities } else { 0 };
        self.entities += clusters.len();
        let bracket = |&mark: &Mark| {
            fields.write(mark, &clusters[mark.cluster], first + mark.cluster, document)
        };
        let attribute = |marks: &Vec<Mark>| {
            (!marks.is_empty())
                .then(|| format!("{ENTITY}={}", marks.iter().map(bracket).collect::<String>()))
        };
        parentheses::marks(clusters, document.words().len(), losses).iter().map(attribute).collect()
    }
}

/// The source's own lines, but for new `Entity` attributes, and `opening` comments in its first block.
fn from_source(
    source: &Source,
    opening: &str,
    entities: Option<&[Option<String>]>,
    losses: &mut Losses,
) -> Result<String, Error> {
    let sentences = if entities.is_some() { sentences(&source.passage)? } else { Vec::new() };
    let mut rows = sentences.iter().flat_map(|sentence| &sentence.rows).peekable();
    let mut entities = entities.unwrap_or_default().iter();
    let has_marker = source.passage.lines().any(|(_, line)| new_document(line).is_some());
    let mut opening = Some(opening);

    let mut text = String::new();
    for (number, line) in source.passage.lines() {
        let is_blank = line.trim_ascii().is_empty();
        if is_blank && (text.is_empty() || text.ends_with("\n\n")) {
            continue;
        }
        // `# global.columns` must stay the file's first line.
        if !has_marker && comment(line).is_none_or(|(key, _)| key != "global.columns") {
            text.extend(opening.take());
        }
        if let Some(row) = rows.next_if(|row| row.number == number) {
            let entity = if row.kind == Kind::Word {
                entities.next().and_then(Option::as_deref)
            } else {
                None
            };
            text += &with_entity(row, entity, losses);
        } else if new_document(line).is_some() {
            let opening = opening.take().unwrap_or_default();
            if !opening.lines().any(|line| new_document(line).is_some()) {
                text.extend([line, "\n"]);
            }
            text += opening;
        } else {
            text.extend([if is_blank { "" } else { line }, "\n"]);
        }
    }
    Ok(if text.ends_with("\n\n") { text } else { text + "\n" })
}

fn with_entity(row: &Row, entity: Option<&str>, losses: &mut Losses) -> String {
    let name = |item: &'_ str| item.split('=').next().unwrap_or_default().to_owned();
    let mut attributes = Vec::new();
    for item in row.attributes() {
        if ENTITY_LINKS.contains(&name(item).as_str()) {
            let kind = "`Bridge` and `SplitAnte` name the entities that the prediction replaces: left them out";
            if !losses.kinds.iter().any(|known| known == kind) {
                losses.kinds.push(kind.to_owned());
            }
        } else if name(item) != ENTITY {
            attributes.push(item);
        }
    }
    if let Some(entity) = entity {
        // Treebanks keep their attributes in order of name.
        let place = attributes.iter().position(|item| *item > ENTITY).unwrap_or(attributes.len());
        attributes.insert(place, entity);
    }
    format!("{}\t{}\n", row.cells[..9].join("\t"), misc(&attributes))
}

fn misc(attributes: &[impl std::borrow::Borrow<str>]) -> String {
    if attributes.is_empty() { "_".to_owned() } else { attributes.join("|") }
}

fn comment_line(key: &str, value: &str, losses: &mut Losses) -> String {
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

fn from_document(
    document: &Document,
    running: Option<&RunningText>,
    entities: &[Option<String>],
    losses: &mut Losses,
) -> String {
    if document.words().is_empty() {
        losses.add("CoNLL-U has no empty documents", || "wrote its comments alone".to_owned());
    }
    let mut text = comment_line("newdoc id", document.id(), losses);
    text += &comment_line(GLOBAL_ENTITY, DEFAULT_DECLARATION, losses);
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
