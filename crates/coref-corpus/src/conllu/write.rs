//! Documents into one file, whose declaration and entity ids they must share.

use std::collections::HashMap;

use super::document::{comment_line, from_document};
use super::entity::{DEFAULT_DECLARATION, Fields};
use super::heads::Nodes;
use super::ids::Ids;
use super::sentence::{Kind, Row, Sentence, comment, new_document, sentences};
use super::{ENTITY, ENTITY_LINKS, GLOBAL_ENTITY, Source, relabel};
use crate::losses::Losses;
use crate::parentheses::{self, Mark};
use crate::{Cluster, Document, Error, Record, record};

#[derive(Debug, Clone, Default)]
pub(super) struct File {
    /// The first that any document needed.
    declaration: Option<String>,
    is_declared: bool,
    is_begun: bool,
    ids: Ids,
}

fn source_of(record: &Record) -> Option<&Source> {
    if let record::Source::Conllu(source) = &record.source { Some(source) } else { None }
}

/// The declaration that the record would have in a file of its own. A plain treebank needs none.
fn own_declaration(record: &Record) -> Option<&str> {
    let Some(source) = source_of(record) else { return Some(DEFAULT_DECLARATION) };
    let has_entities = source.has_entities || record.predicted_clusters().is_some();
    source.declaration.as_deref().or(has_entities.then_some(DEFAULT_DECLARATION))
}

fn is_declaration(line: &str) -> bool {
    comment(line).is_some_and(|(key, _)| key == GLOBAL_ENTITY)
}

impl File {
    pub fn with_declaration(self, declaration: &str) -> Self {
        Self { declaration: Some(declaration.to_owned()), ..self }
    }

    /// Whether the record would fix a declaration that cannot hold every other's fields.
    pub fn would_become_narrow(&self, record: &Record) -> bool {
        let own = own_declaration(record).and_then(|own| Fields::new(own).ok());
        self.declaration.is_none() && own.is_some_and(|own| !own.hold_any())
    }

    /// Whether the record can keep its own declaration here.
    pub fn suits(&self, record: &Record) -> bool {
        self.declaration
            .as_deref()
            .zip(own_declaration(record))
            .is_none_or(|(file, own)| file == own)
    }

    /// The record's lines. `must_name` gives a name to a document that its own file left without one.
    pub fn encode(
        &mut self,
        record: &Record,
        must_name: bool,
        losses: &mut Losses,
    ) -> Result<String, Error> {
        let document = record.words()?;
        let is_first = !std::mem::replace(&mut self.is_begun, true);
        let own = own_declaration(record);
        self.declaration = self.declaration.take().or(own.map(str::to_owned));
        let declaration = self.declaration.clone().unwrap_or(DEFAULT_DECLARATION.to_owned());
        let fields_of = |declaration| Fields::new(declaration).map_err(|cause| record.error(cause));
        let fields = fields_of(&declaration)?;

        let Some(source) = source_of(record) else {
            let clusters = record.predicted_clusters().unwrap_or(document.clusters());
            let entities =
                self.entities(&fields, clusters, document, &Nodes::of_words(document), losses);
            self.is_declared = true;
            let running = record.running_text();
            return Ok(from_document(document, &declaration, running.as_ref(), &entities, losses));
        };
        let sentences = sentences(&source.passage)?;
        let mut changed = if let Some(clusters) = record.predicted_clusters() {
            let entities = self.entities(
                &fields,
                clusters,
                document,
                &Nodes::of_sentences(&sentences),
                losses,
            );
            with_entities(&sentences, &entities, losses)
        } else {
            let own_fields = fields_of(own.unwrap_or(&declaration))?;
            relabel::rows(&sentences, (&own_fields, &fields), &mut self.ids, losses)
        };

        let mut opening = String::new();
        if record.is_renamed || must_name && record.given_name().is_none() {
            opening += &comment_line("newdoc id", record.id(), losses);
        }
        for (number, line) in source.passage.lines().filter(|(_, line)| is_declaration(line)) {
            self.is_declared = true;
            if comment(line).is_some_and(|(_, found)| found != declaration) {
                changed.insert(number, format!("# {GLOBAL_ENTITY} = {declaration}"));
            }
        }
        let is_as_given =
            is_first && source.declaration.is_none() && record.predicted_clusters().is_none();
        if own.is_some() && !self.is_declared && !is_as_given {
            self.is_declared = true;
            opening += &comment_line(GLOBAL_ENTITY, &declaration, losses);
        }
        Ok(from_source(source, &opening, &changed))
    }

    /// Each word's `Entity=…`, if it has brackets.
    fn entities(
        &mut self,
        fields: &Fields,
        clusters: &[Cluster],
        document: &Document,
        nodes: &Nodes,
        losses: &mut Losses,
    ) -> Vec<Option<String>> {
        fields.tell_losses(clusters, losses);
        let id = |number: usize| {
            if fields.ids_span_file() { self.ids.fresh() } else { number.to_string() }
        };
        let ids: Vec<String> = (1..=clusters.len()).map(id).collect();
        let bracket =
            |&mark: &Mark| fields.write(mark, &clusters[mark.cluster], &ids[mark.cluster], nodes);
        let attribute = |marks: &Vec<Mark>| {
            (!marks.is_empty())
                .then(|| format!("{ENTITY}={}", marks.iter().map(bracket).collect::<String>()))
        };
        parentheses::marks(clusters, document.words().len(), losses).iter().map(attribute).collect()
    }
}

/// The source's own lines, but for the `changed` ones, and `opening` comments in its first block.
fn from_source(source: &Source, opening: &str, changed: &HashMap<usize, String>) -> String {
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
        if let Some(line) = changed.get(&number) {
            text.extend([line, "\n"]);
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
    if text.ends_with("\n\n") { text } else { text + "\n" }
}

/// Every row by its line number, with the words' new `Entity` attributes in place of the old.
fn with_entities(
    sentences: &[Sentence],
    entities: &[Option<String>],
    losses: &mut Losses,
) -> HashMap<usize, String> {
    let mut entities = entities.iter();
    let line = |row: &Row| {
        let entity = if row.kind == Kind::Word { entities.next() } else { None };
        (row.number, with_entity(row, entity.and_then(Option::as_deref), losses))
    };
    sentences.iter().flat_map(|sentence| &sentence.rows).map(line).collect()
}

fn with_entity(row: &Row, entity: Option<&str>, losses: &mut Losses) -> String {
    let mut attributes = Vec::new();
    for item in row.attributes() {
        let name = item.split('=').next().unwrap_or_default();
        if ENTITY_LINKS.contains(&name) {
            losses.add_kind("`Bridge` and `SplitAnte` name the entities that the prediction replaces: left them out");
        } else if name != ENTITY {
            attributes.push(item);
        }
    }
    if let Some(entity) = entity {
        // Treebanks keep their attributes in order of name.
        let place = attributes.iter().position(|item| *item > ENTITY).unwrap_or(attributes.len());
        attributes.insert(place, entity);
    }
    row.with_attributes(&attributes)
}
