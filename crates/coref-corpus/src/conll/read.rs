use std::collections::HashSet;

use coref_core::column::{NER_TAGS, POS_TAGS};
use coref_core::limits::MAX_RECORD_BYTES;

use super::frame::{self, Note};
use super::table::Table;
use super::{Source, is_placeholder, named_entities};
use crate::error::{Tally, quote};
use crate::input::{Input, Passage, too_large};
use crate::parentheses::{self, Entities};
use crate::{Cluster, Document, Error, Location, Record, Warning, name, record};

pub(crate) struct Parser<'a> {
    input: Input<'a>,
    /// What follows the last document, read in finding whether more come.
    ahead: Option<Result<Gap, Error>>,
    is_first: bool,
}

/// The lines outside any document, and the first line of the document after them.
struct Gap {
    lines: String,
    next: Option<Passage>,
}

impl<'a> Parser<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, ahead: None, is_first: true }
    }

    pub fn read(&mut self, warnings: &mut Vec<Warning>) -> Result<Option<Record>, Error> {
        let Some(source) = self.next_source().map_err(|error| self.input.fail(error))? else {
            return Ok(None);
        };
        let is_first = std::mem::replace(&mut self.is_first, false);
        let passage = &source.passage;
        let location = passage.start().clone();
        let given_name = passage
            .lines()
            .find_map(|(_, line)| frame::begin(line))
            .filter(|name| !name.is_empty());
        let note = passage
            .lines()
            .last()
            .and_then(|(_, line)| frame::end(line))
            .map(Note::parse)
            .unwrap_or_default();
        let id = note.id.or(given_name.map(frame::id_of));
        let id = id.unwrap_or_else(|| name::from_file_stem(&location, is_first));

        let mut document = document(&id, passage, warnings)?;
        document.set_genre(note.genre.or_else(|| name::genre_of(&id).map(str::to_owned)));
        Ok(Some(Record {
            given_name: given_name.map(str::to_owned),
            location: Some(location),
            source: record::Source::Conll(source),
            ..document.into()
        }))
    }

    fn next_source(&mut self) -> Result<Option<Source>, Error> {
        let Gap { lines: before, next } = self.ahead.take().unwrap_or_else(|| self.gap())?;
        let Some(mut passage) = next else { return Ok(None) };
        self.read_to_end(&mut passage)?;
        let mut after = String::new();
        match self.gap() {
            Ok(Gap { lines, next: None }) => after = lines,
            gap => self.ahead = Some(gap),
        }
        Ok(Some(Source { before, passage, after }))
    }

    fn gap(&mut self) -> Result<Gap, Error> {
        let mut lines = String::new();
        while let Some(line) = self.input.line()? {
            let here = self.input.here();
            if frame::begin(&line).is_some() {
                let mut passage = Passage::new(here);
                passage.push(&line)?;
                return Ok(Gap { lines, next: Some(passage) });
            }
            if frame::end(&line).is_some() {
                return Err(here.error("`#end document` has no `#begin document` before it"));
            }
            // WikiCoref's key has stray lines that read `null`.
            if !line.trim().starts_with('#') && !matches!(line.trim(), "" | "null") {
                return Err(here.error(outside_document(&line)));
            }
            lines.extend([&line, "\n"]);
            if lines.len() > MAX_RECORD_BYTES {
                return Err(too_large(&here, "run of comments", MAX_RECORD_BYTES));
            }
        }
        Ok(Gap { lines, next: None })
    }

    fn read_to_end(&mut self, passage: &mut Passage) -> Result<(), Error> {
        while let Some(line) = self.input.line()? {
            if frame::begin(&line).is_some() {
                let cause = "a document begins here, but the one before has no `#end document`";
                return Err(self.input.here().error(cause));
            }
            passage.push(&line)?;
            if frame::end(&line).is_some() {
                return Ok(());
            }
        }
        let begun = passage.start().line().unwrap_or(1);
        Err(self.input.here().error(format_args!(
            "the file is cut off: the document begun on line {begun} has no `#end document`"
        )))
    }
}

fn outside_document(line: &str) -> String {
    let hint = if line.trim_start().starts_with('{') {
        "; this looks like jsonlines"
    } else if line.starts_with('1') && line.split('\t').count() == 10 {
        "; this looks like CoNLL-U"
    } else {
        ""
    };
    format!("expected CoNLL's `#begin document`, but found {}{hint}", quote(line))
}

fn document(id: &str, passage: &Passage, warnings: &mut Vec<Warning>) -> Result<Document, Error> {
    let start = passage.start();
    let invalid = |error: coref_core::Error| start.error(error);
    let table = Table::new(passage)?;
    let layout = table.layout();
    let words = table
        .sentences
        .iter()
        .map(|rows| rows.iter().map(|row| layout.word.map_or("_", |word| row.cells[word])));
    let mut document = Document::new(id, words);

    let has_value = |cell: &&str| !cell.is_empty() && !is_placeholder(cell);
    let cells = |column: usize| table.rows().map(move |row| row.cells[column]);
    let filled =
        |column: Option<usize>| column.filter(|&column| cells(column).any(|cell| has_value(&cell)));
    if let Some(column) = filled(layout.pos) {
        document
            .set_column(POS_TAGS, cells(column).map(str::to_owned).collect())
            .map_err(invalid)?;
    }
    if let Some(column) = filled(layout.speaker) {
        document
            .set_speakers(cells(column).map(|cell| Some(cell).filter(has_value)))
            .map_err(invalid)?;
    }
    if let Some(column) = filled(layout.named_entity) {
        match named_entities::to_tags(table.rows().map(|row| (row.number, row.cells[column]))) {
            Ok(tags) => document.set_column(NER_TAGS, tags).map_err(invalid)?,
            // Scoring needs none of this column, so a fault in it shouldn't stop that.
            Err((line, cause)) => {
                warnings.push(start.at(line).warning(format_args!(
                    "{cause}, so the document's named entities are not read"
                )));
            }
        }
    }
    document.set_clusters(clusters(&table, start, warnings)?).map_err(invalid)?;
    Ok(document)
}

fn clusters(
    table: &Table,
    file: &Location,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Cluster>, Error> {
    let mut entities = Entities::default();
    let mut touching = Tally::default();
    for (word, row) in table.rows().enumerate() {
        let Some(cell) = table.coreference(row).filter(|cell| !is_placeholder(cell)) else {
            continue;
        };
        let error = |cause: String| file.at(row.number).error(cause);
        let mut brackets = parentheses::parse(cell)
            .filter(|brackets| {
                brackets
                    .iter()
                    .all(|bracket| bracket.label.bytes().all(|byte| byte.is_ascii_digit()))
            })
            .ok_or_else(|| {
                error(format!(
                    "the last column, {}, is neither `-` nor brackets such as `(1|(2)`",
                    quote(cell)
                ))
            })?;

        let mut closed = HashSet::new();
        for bracket in &brackets {
            match (bracket.opens, bracket.closes) {
                (false, _) => drop(closed.insert(bracket.label)),
                (true, false) if closed.contains(bracket.label) => touching.add(row.number),
                _ => {}
            }
        }
        // Published scores rest on the reference scorer's order: one-word mentions, opening
        // brackets, then closing ones.
        brackets.sort_by_key(|bracket| (!bracket.opens, !bracket.closes));
        for bracket in brackets {
            let entity = entities.get(bracket.label);
            if bracket.opens {
                entity.open(word, row.number);
            }
            if bracket.closes {
                let first = entity.close().map_err(error)?;
                entity.add(first, word + 1);
            }
        }
    }
    let cause = "a mention closes and another of its cluster opens on one word: read as that word \
                 inside one longer mention, as the reference scorer does";
    warnings.extend(touching.warning(file, cause));
    entities.finish().map_err(|(line, cause)| file.at(line).error(cause))
}
