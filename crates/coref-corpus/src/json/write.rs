use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Result;

use super::*;
use crate::error::quote;
use crate::losses::Losses;
use crate::{Cluster, Document, Record, Span, name, record};

/// The record as one line, with its line end.
pub(crate) fn encode(record: &Record, losses: &mut Losses) -> Result<String> {
    let source = source_of(record);
    let mut object = source.map(|source| source.object.clone()).unwrap_or_default();
    if object.get(DOC_KEY).is_none() && object.get(ID).is_none() {
        object.set(DOC_KEY, record.id())?;
        object.move_to_front(DOC_KEY);
    }
    if let (None, Some(text)) = (source, record.text()) {
        object.set(TEXT, text)?;
    }
    if let (None, Some(turns)) = (source, record.turns()) {
        #[derive(Serialize)]
        struct Written<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            speaker: Option<&'a str>,
            text: &'a str,
        }
        let turns = turns.iter().map(|turn| Written { speaker: turn.speaker(), text: turn.text() });
        object.set(TURNS, &Vec::from_iter(turns))?;
    }
    let made_from_text = !source.is_some_and(|source| source.has_words);
    if let Some(document) = record.document().filter(|_| made_from_text) {
        add_document(
            &mut object,
            document,
            record.text().is_some() || record.turns().is_some(),
            losses,
        )?;
    }
    match &record.prediction {
        Some(prediction) if !prediction.is_in_source => {
            object.set(PREDICTED_CLUSTERS, &spans(&prediction.clusters))?;
            object.set(PREDICTED_ANTECEDENTS, &pairs(&prediction.antecedents))?;
        }
        None if source.is_some_and(|source| source.has_prediction) => {
            object.remove(PREDICTED_CLUSTERS);
            object.remove(PREDICTED_ANTECEDENTS);
        }
        _ => {}
    }
    Ok(serde_json::to_string(&object)? + "\n")
}

pub(crate) fn with_results(record: &Record, results: &impl Serialize) -> Result<String> {
    let mut object = source_of(record).map(|source| source.object.clone()).unwrap_or_default();
    if object.get(ID).is_none() {
        match object.get(DOC_KEY).map(ToOwned::to_owned) {
            Some(doc_key) => object.set(ID, &doc_key)?,
            None => object.set(ID, record.id())?,
        }
    }
    object.move_to_front(ID);
    for (key, value) in serde_json::from_str::<Object>(&serde_json::to_string(results)?)?.entries()
    {
        object.set(key, value)?;
    }
    serde_json::to_string(&object)
}

fn source_of(record: &Record) -> Option<&Source> {
    match &record.source {
        record::Source::Json(source) => Some(source),
        _ => None,
    }
}

fn add_document(
    object: &mut Object,
    document: &Document,
    is_raw: bool,
    losses: &mut Losses,
) -> Result<()> {
    if let Some(genre) =
        document.genre().filter(|&genre| Some(genre) != name::genre_of(document.id()))
    {
        object.set(GENRE, genre)?;
    }
    object.set(SENTENCES, &by_sentence(document, document.words()))?;
    // e2e-coref needs `speakers` and `clusters`; but on raw text, empty ones would pass for labels.
    if !is_raw || document.has_speakers() {
        let speaker = |word| document.speaker(word).unwrap_or(UNKNOWN_SPEAKER);
        let speakers: Vec<&str> = (0..document.words().len()).map(speaker).collect();
        object.set(SPEAKERS, &by_sentence(document, &speakers))?;
    }
    for (name, values) in document.columns() {
        if RESERVED.contains(&name) {
            losses.kinds.push(format!(
                "jsonlines has its own use for the key {}: left that column out",
                quote(name)
            ));
        } else {
            object.set(name, &by_sentence(document, values))?;
        }
    }
    let clusters = document.clusters();
    if !is_raw || !clusters.is_empty() {
        object.set(CLUSTERS, &spans(clusters))?;
    }
    let types: Vec<_> = clusters.iter().map(Cluster::entity_type).collect();
    let titles: Vec<_> = clusters.iter().map(Cluster::title).collect();
    for (key, values) in [(CLUSTER_TYPES, types), (CLUSTER_TITLES, titles)] {
        if values.iter().any(Option::is_some) {
            object.set(key, &values)?;
        }
    }
    if !document.antecedents().is_empty() {
        object.set(PREDICTED_ANTECEDENTS, &pairs(document.antecedents()))?;
    }
    Ok(())
}

fn by_sentence<'a, T>(document: &Document, values: &'a [T]) -> Vec<&'a [T]> {
    document.sentences().iter().map(|sentence| &values[sentence.clone()]).collect()
}

fn spans(clusters: &[Cluster]) -> Vec<&[Span]> {
    clusters.iter().map(Cluster::spans).collect()
}

fn pairs(antecedents: &BTreeMap<Span, Span>) -> Vec<(&Span, &Span)> {
    antecedents.iter().collect()
}
