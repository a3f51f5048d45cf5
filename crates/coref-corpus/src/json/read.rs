use std::collections::BTreeMap;

use coref_core::Turn;
use coref_core::column::{CATEGORIES, NER_TAGS, POS_TAGS};
use coref_core::limits::MAX_TEXT_BYTES;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::object::{cause, parse};
use super::spelling::Spellings;
use super::split::{Item, Splitter};
use super::*;
use crate::error::quote;
use crate::input::{Input, check_word_count, too_large};
use crate::parentheses::described;
use crate::{Cluster, Document, Error, Location, Record, Span, Warning, name, record};

pub(crate) struct Parser<'a> {
    splitter: Splitter<'a>,
    spellings: Spellings,
}

impl<'a> Parser<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { splitter: Splitter::new(input), spellings: Spellings::default() }
    }

    pub fn read(&mut self, warnings: &mut Vec<Warning>) -> Result<Option<Record>, Error> {
        let Some(Item { json, location, element }) = self.splitter.next()? else { return Ok(None) };
        let mut object = Object::default();
        let outcome = object.read(&json);
        drop(json);
        let id = line_id(&object);
        if let Err(error) = outcome {
            let (cause, column) = (cause(&error), error.column().max(1));
            let cause = match element {
                Some(element) => format!("document {element} of the array is not valid: {cause}"),
                None => format!("the line is not one JSON object: {cause} at column {column}"),
            };
            return Err(location.error(cause).with_id(id));
        }
        self.spellings.check(&object, &RESERVED);
        self.spellings.check(&object, &[TURNS, MESSAGES]);
        // All of an array may stand on one line.
        let unnamed = name::from_file_name(&element.map_or(location.clone(), |at| location.at(at)));
        let spellings = &mut self.spellings;
        let record =
            Line { object, location: location.clone(), warnings, spellings }.into_record(unnamed);
        warnings.extend(self.spellings.take().into_iter().map(|cause| location.warning(cause)));
        record.map(Some).map_err(|error| error.with_id(id))
    }
}

struct Line<'a> {
    object: Object,
    location: Location,
    warnings: &'a mut Vec<Warning>,
    spellings: &'a mut Spellings,
}

impl Line<'_> {
    fn into_record(mut self, unnamed: String) -> Result<Record, Error> {
        let location = self.location.clone();
        let error = |cause: String| location.error(cause);
        let given_name = self.name().map_err(error)?;
        let id = given_name.clone().unwrap_or(unnamed);
        let mut record =
            Record { id, given_name, location: Some(location.clone()), ..Record::default() };

        // Counting takes no memory for each word, so it comes before the words are read.
        match (
            self.object.parse::<Vec<Vec<IgnoredAny>>>(SENTENCES),
            self.object.parse::<String>(TEXT),
        ) {
            (Ok(Some(sentences)), text) => {
                let shape: Vec<usize> = sentences.iter().map(Vec::len).collect();
                check_word_count(&location, shape.iter().sum())?;
                record.text = text.ok().flatten();
                if record.text.is_none() {
                    record.turns = self.turns().ok().flatten();
                }
                record.document = Some(self.document(&record.id, &shape).map_err(error)?);
                self.add_labels(&mut record).map_err(error)?;
                self.add_prediction(&mut record)?;
                if let Some(prediction) = &mut record.prediction {
                    prediction.is_in_source = true;
                }
            }
            // Beside `text`, a `sentences` of another shape is the user's own key.
            (_, Ok(Some(text))) if text.len() <= MAX_TEXT_BYTES => record.text = Some(text),
            (_, Ok(Some(_))) => return Err(too_large(&location, "text", MAX_TEXT_BYTES)),
            (Err(cause), _) => {
                return Err(error(format!("{cause}; it must be a list of lists of words")));
            }
            (_, Err(cause)) => return Err(error(cause)),
            (Ok(None), Ok(None)) => {
                let turns = self.turns().map_err(error)?;
                let cause = match self.object.get(CLUSTERS) {
                    Some(_) => {
                        "the line has `clusters`, but not the `text`, `turns` or `sentences` that they are in"
                    }
                    None => "the line has no `text`, `turns`, `messages` or `sentences`",
                };
                record.turns = Some(turns.ok_or_else(|| location.error(cause))?);
            }
        }
        let (has_words, has_prediction) = (record.document.is_some(), record.prediction.is_some());
        record.source =
            record::Source::Json(Source { object: self.object, has_words, has_prediction });
        Ok(record)
    }

    fn turns(&mut self) -> Result<Option<Vec<Turn>>, String> {
        turns::read(&self.object, self.spellings)
    }

    fn name(&self) -> Result<Option<String>, String> {
        let named = self.object.first_of(&[DOC_KEY, ID]);
        named.map(|(key, value)| string_or_number(key, value)).transpose()
    }

    fn document(&mut self, id: &str, shape: &[usize]) -> Result<Document, String> {
        let object = &self.object;
        let mut document =
            Document::new(id, object.parse::<Vec<Vec<String>>>(SENTENCES)?.unwrap_or_default());
        let genre = object.get(GENRE).and_then(|genre| string_or_number(GENRE, genre).ok());
        document.set_genre(genre.or_else(|| name::genre_of(id).map(str::to_owned)));

        for (key, value) in
            object.entries().filter(|(_, value)| !matches!(value.get(), "null" | "[]"))
        {
            let outcome = match key {
                SPEAKERS => set_speakers(&mut document, value, shape),
                _ if RESERVED.contains(&key) => continue,
                _ => column(key, value, shape).and_then(|values| {
                    document.set_column(key, values).map_err(|error| error.to_string())
                }),
            };
            // Any other key that is no column is the user's own, and so may these be beside raw text.
            if let (Err(cause), SPEAKERS | POS_TAGS | NER_TAGS | CATEGORIES) = (outcome, key) {
                if object.get(TEXT).is_none() {
                    return Err(cause);
                }
                self.warnings.push(
                    self.location.warning(format_args!("{cause}, so it is not read as a column")),
                );
            }
        }
        if object.get("subtoken_map").is_some() {
            let cause = "the line has a `subtoken_map`, but its pieces of words are read as words";
            self.warnings.push(self.location.warning(cause));
        }

        if labels::has_mentions(object) {
            return Ok(document);
        }
        let clusters = clusters(object, CLUSTERS)?.unwrap_or_default();
        let types = one_for_each_cluster(object, CLUSTER_TYPES, clusters.len())?;
        let titles = one_for_each_cluster(object, CLUSTER_TITLES, clusters.len())?;
        let clusters = clusters.into_iter().zip(types).zip(titles);
        let clusters =
            clusters.map(|((cluster, entity_type), title)| described(cluster, entity_type, title));
        document
            .set_clusters(clusters.collect())
            .map_err(|error| format!("in `{CLUSTERS}`: {error}"))?;
        Ok(document)
    }

    /// Puts clusters that are given by character offsets on the line's own words.
    fn add_labels(&mut self, record: &mut Record) -> Result<(), String> {
        if !labels::has_mentions(&self.object) {
            return Ok(());
        }
        let Some((running, document)) = record.words_in_given_text().zip(record.document.take())
        else {
            return Err(format!(
                "`{CLUSTERS}` counts characters, but the line has no `text` or `turns` that holds its words"
            ));
        };
        let mut cut = Cut { document, running };
        let causes = labels::apply(&self.object, record.turns(), &mut cut)?;
        self.warnings.extend(causes.into_iter().map(|cause| self.location.warning(cause)));
        record.document = Some(cut.document);
        Ok(())
    }

    fn add_prediction(&mut self, record: &mut Record) -> Result<(), Error> {
        // Other systems give this key other shapes.
        let links = self.object.parse::<Vec<(Span, Span)>>(PREDICTED_ANTECEDENTS).unwrap_or_else(|_| {
            let cause = "`predicted_antecedents` is not a list of [anaphor, antecedent] spans, so it is not read";
            self.warnings.push(self.location.warning(cause));
            None
        });
        let antecedents = BTreeMap::from_iter(links.unwrap_or_default());
        let predicted = clusters(&self.object, PREDICTED_CLUSTERS)
            .map_err(|cause| self.location.error(cause))?;
        match (predicted, &mut record.document) {
            (None, Some(document)) => document.set_antecedents(antecedents).map_err(|error| {
                self.location.error(format_args!("in `{PREDICTED_ANTECEDENTS}`: {error}"))
            }),
            (predicted, _) => record.set_prediction(predicted.unwrap_or_default(), antecedents),
        }
    }
}

/// The values of a key that is shaped like `sentences`.
fn column<'a, T: serde::Deserialize<'a>>(
    key: &str,
    value: &'a RawValue,
    shape: &[usize],
) -> Result<Vec<T>, String> {
    let sentences: Vec<Vec<T>> = parse(key, value)
        .map_err(|cause| format!("{cause}; it must be shaped like `sentences`"))?;
    if sentences.len() != shape.len() {
        return Err(format!(
            "{} has {} lists for {} sentences",
            quote(key),
            sentences.len(),
            shape.len()
        ));
    }
    if let Some(index) = (0..shape.len()).find(|&index| sentences[index].len() != shape[index]) {
        let (key, values, words) = (quote(key), sentences[index].len(), shape[index]);
        return Err(format!(
            "{key} has {values} values for the {words} words of sentence {}",
            index + 1
        ));
    }
    Ok(sentences.into_iter().flatten().collect())
}

fn set_speakers(document: &mut Document, value: &RawValue, shape: &[usize]) -> Result<(), String> {
    let speakers =
        column::<Option<&RawValue>>(SPEAKERS, value, shape)?.into_iter().map(|speaker| {
            let speaker = speaker.map(|speaker| string_or_number(SPEAKERS, speaker)).transpose()?;
            Ok(speaker.filter(|speaker| speaker != UNKNOWN_SPEAKER && !speaker.is_empty()))
        });
    document
        .set_speakers(speakers.collect::<Result<Vec<_>, String>>()?)
        .map_err(|error| error.to_string())
}

fn clusters(object: &Object, key: &str) -> Result<Option<Vec<Cluster>>, String> {
    let clusters = object
        .parse::<Vec<Vec<Span>>>(key)
        .map_err(|cause| format!("{cause}; a cluster is a list of [first, last] word indices"))?;
    Ok(clusters.map(|clusters| clusters.into_iter().map(Cluster::new).collect()))
}

fn one_for_each_cluster(
    object: &Object,
    key: &str,
    clusters: usize,
) -> Result<Vec<Option<String>>, String> {
    let values = object.parse::<Vec<_>>(key)?.unwrap_or_else(|| vec![None; clusters]);
    if values.len() != clusters {
        return Err(format!("`{key}` has {} values for {clusters} clusters", values.len()));
    }
    Ok(values)
}
