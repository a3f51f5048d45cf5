use std::collections::BTreeMap;

use coref_core::Turn;
use coref_core::column::{CATEGORIES, NER_TAGS, POS_TAGS};
use coref_core::limits::MAX_TEXT_BYTES;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::object::{cause, parse};
use super::*;
use crate::error::quote;
use crate::input::{Input, check_word_count, too_large};
use crate::parentheses::described;
use crate::{Cluster, Document, Error, Location, Record, Span, Warning, name, record};

/// The record on the next line that is not blank.
pub(crate) fn read(
    input: &mut Input,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Record>, Error> {
    while let Some(line) = input.line()? {
        if line.trim().is_empty() {
            continue;
        }
        let location = input.here();
        let object = serde_json::from_str(&line).map_err(|error| {
            let (cause, column) = (cause(&error), error.column().max(1));
            location
                .error(format_args!("the line is not one JSON object: {cause} at column {column}"))
        })?;
        return Line { object, location, warnings }.into_record().map(Some);
    }
    Ok(None)
}

struct Line<'a> {
    object: Object,
    location: Location,
    warnings: &'a mut Vec<Warning>,
}

impl Line<'_> {
    fn into_record(mut self) -> Result<Record, Error> {
        let location = self.location.clone();
        let error = |cause: String| location.error(cause);
        let given_name = self.name().map_err(error)?;
        let id = given_name.clone().unwrap_or_else(|| name::from_file_name(&location));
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
                        "the line has `clusters`, but not the `sentences` that jsonlines needs with them"
                    }
                    None => "the line has no `text`, `turns` or `sentences`",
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
        #[derive(serde::Deserialize)]
        struct Given {
            speaker: Option<Box<RawValue>>,
            text: String,
            role: Option<IgnoredAny>,
        }
        let given = self
            .object
            .parse::<Vec<Given>>(TURNS)
            .map_err(|cause| format!("{cause}; a turn is {{\"speaker\", \"text\"}}"))?;
        if given.iter().flatten().any(|turn| turn.speaker.is_none() && turn.role.is_some()) {
            let cause = "a turn has a `role` but no `speaker`, so who speaks is not known";
            self.warnings.push(self.location.warning(cause));
        }
        let turn = |Given { speaker, text, .. }| match speaker {
            Some(speaker) => Ok(Turn::new(string_or_number("speaker", &speaker)?, text)),
            None => Ok(Turn::anonymous(text)),
        };
        given.map(|given| given.into_iter().map(turn).collect()).transpose()
    }

    fn name(&self) -> Result<Option<String>, String> {
        let named = [DOC_KEY, ID].into_iter().find_map(|key| Some((key, self.object.get(key)?)));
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

fn string_or_number(key: &str, value: &RawValue) -> Result<String, String> {
    if value.get().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        return Ok(value.get().to_owned());
    }
    parse(key, value).map_err(|cause| format!("{cause} or a number"))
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
