use coref_core::column::POS_TAGS;
use coref_core::limits::MAX_COLUMNS;

use super::entity::{DEFAULT_DECLARATION, Fields};
use super::sentence::{Row, Sentence, comment, new_document, sentences};
use super::{COLUMNS, ENTITY, GENRE, GLOBAL_ENTITY, SPEAKER, Source, text, unescape};
use crate::input::{Input, Passage};
use crate::repeats::check_speaker;
use crate::{Document, Error, Record, Warning, name, record};

/// Every later document of the file reads `# global.Entity` again.
const MAX_DECLARATION_BYTES: usize = 1024;

pub(crate) struct Parser<'a> {
    input: Input<'a>,
    /// The first block of the next document, read in finding the end of the last.
    ahead: Option<Passage>,
    declaration: Option<String>,
    is_first: bool,
}

impl<'a> Parser<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, ahead: None, declaration: None, is_first: true }
    }

    pub fn read(&mut self, warnings: &mut Vec<Warning>) -> Result<Option<Record>, Error> {
        let Some(passage) = self.next_passage().map_err(|error| self.input.fail(error))? else {
            return Ok(None);
        };
        let is_first = std::mem::replace(&mut self.is_first, false);
        let location = passage.start().clone();
        let mut comments = passage.lines().filter_map(|(_, line)| comment(line));
        if let Some((_, declaration)) = comments.find(|(key, _)| *key == GLOBAL_ENTITY) {
            if declaration.len() > MAX_DECLARATION_BYTES {
                return Err(location.error(format_args!(
                    "`# global.Entity` is longer than the limit of {MAX_DECLARATION_BYTES} bytes"
                )));
            }
            self.declaration = Some(declaration.to_owned());
        }
        drop(comments);
        let given_name = given_name(&passage).filter(|name| !name.is_empty()).map(str::to_owned);
        let id = given_name.clone().unwrap_or_else(|| name::from_file_stem(&location, is_first));

        let sentences = sentences(&passage)?;
        check_ending(&passage, &sentences)?;
        let fields = Fields::new(self.declaration.as_deref().unwrap_or(DEFAULT_DECLARATION));
        let clusters =
            fields.map_err(|cause| location.error(cause))?.read(&sentences, &location, warnings)?;
        let mut document = document(&id, &sentences).map_err(|error| location.error(error))?;
        document.set_clusters(clusters).map_err(|error| location.error(error))?;

        let has_entities =
            sentences.iter().flat_map(Sentence::nodes).any(|row| row.attribute(ENTITY).is_some());
        let declaration = self.declaration.clone();
        let source = record::Source::Conllu(Source { passage, declaration, has_entities });
        Ok(Some(Record { given_name, location: Some(location), source, ..document.into() }))
    }

    /// The lines up to the next block that has a `# newdoc`.
    fn next_passage(&mut self) -> Result<Option<Passage>, Error> {
        let first = match self.ahead.take() {
            Some(block) => Some(block),
            None => self.next_block()?,
        };
        let Some(mut passage) = first else { return Ok(None) };
        let mut has_begun = passage.has_rows() || given_name(&passage).is_some();
        while let Some(block) = self.next_block()? {
            let opens_document = given_name(&block).is_some();
            if has_begun && opens_document {
                self.ahead = Some(block);
                break;
            }
            has_begun |= opens_document || block.has_rows();
            passage.append(&block)?;
        }
        Ok(has_begun.then_some(passage))
    }

    /// The lines up to and with the next blank one.
    fn next_block(&mut self) -> Result<Option<Passage>, Error> {
        let mut block = None;
        while let Some(line) = self.input.line()? {
            block.get_or_insert_with(|| Passage::new(self.input.here())).push(&line)?;
            if line.trim_ascii().is_empty() {
                break;
            }
        }
        Ok(block)
    }
}

fn given_name(passage: &Passage) -> Option<&str> {
    passage.lines().find_map(|(_, line)| new_document(line))
}

/// CoNLL-U has no closing line, and people do save it without the last blank one. So a file
/// counts as cut off where its last sentence also promises words that it lacks.
fn check_ending(passage: &Passage, sentences: &[Sentence]) -> Result<(), Error> {
    let (Some((number, line)), Some(last)) = (passage.lines().last(), sentences.last()) else {
        return Ok(());
    };
    let words = last.words().count();
    let head_is_missing =
        || last.words().any(|row| row.cells[6].parse().is_ok_and(|head: usize| head > words));
    let is_cut_off = if last.rows.is_empty() {
        last.comment("sent_id").or(last.comment("text")).is_some()
    } else {
        !line.trim_ascii().is_empty() && (text::stops_short(last) || head_is_missing())
    };
    if is_cut_off {
        return Err(passage.start().at(number).error("the file is cut off inside a sentence"));
    }
    Ok(())
}

fn document(id: &str, sentences: &[Sentence]) -> Result<Document, Box<dyn std::error::Error>> {
    let mut document =
        Document::new(id, sentences.iter().map(|sentence| sentence.words().map(Row::form)));
    let words = || sentences.iter().flat_map(Sentence::words);
    let about = |key| sentences.iter().find_map(|sentence| sentence.comment(key));
    document.set_genre(about(GENRE).or(name::genre_of(id)).map(str::to_owned));

    for speaker in sentences.iter().filter_map(|sentence| sentence.comment("speaker")) {
        check_speaker(speaker)?;
    }
    document.set_speakers(sentences.iter().flat_map(|sentence| {
        let speaker = sentence.comment("speaker");
        sentence
            .words()
            .map(move |row| row.attribute(SPEAKER).map(unescape).or(speaker.map(Into::into)))
    }))?;
    if words().any(|row| row.xpos() != "_") {
        document.set_column(POS_TAGS, words().map(|row| row.xpos().to_owned()).collect())?;
    }
    let names = about(COLUMNS).unwrap_or_default().split_ascii_whitespace();
    if names.clone().count() > MAX_COLUMNS {
        return Err(
            format!("`# {COLUMNS}` names more than the limit of {MAX_COLUMNS} columns").into()
        );
    }
    for name in names {
        let values =
            words().map(|row| unescape(row.attribute(name).unwrap_or_default()).into_owned());
        document.set_column(unescape(name), values.collect())?;
    }
    Ok(document)
}
