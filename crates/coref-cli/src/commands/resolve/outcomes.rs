//! Each document's result or failure, in the input's order.

use std::path::{Path, PathBuf};

use coref::records::InputOptions;
use coref::{Resolution, Resolver};
use coref_corpus::{Location, Record};

use crate::input::Item;

pub struct Outcome {
    /// The file that the document came from.
    pub file: PathBuf,
    /// Its id as JSON, if that could be read.
    pub json_id: Option<String>,
    /// A failure's message names its place.
    pub result: Result<(Record, Resolution), String>,
}

/// Resolves the good records of a batch in parallel.
pub fn resolve(resolver: &Resolver, options: InputOptions, batch: Vec<Item>) -> Vec<Outcome> {
    let mut inputs = Vec::new();
    let mut set_aside = |record: &Record| options.input(record).map(|input| inputs.push(input));
    let read: Vec<_> =
        batch.into_iter().map(|item| item.map(|record| (set_aside(&record), record))).collect();
    let mut results = resolver.resolve_batch(inputs).into_iter();
    let outcome = |item: Result<(Result<(), coref::Error>, Record), coref_corpus::Error>| match item
    {
        Ok((read, record)) => {
            let found = read.and_then(|()| results.next().expect("each input has a result"));
            let place = record.location().map(ToString::to_string).unwrap_or_default();
            Outcome {
                file: file_of(record.location()),
                json_id: Some(json_id(&record)),
                result: found
                    .map(|found| (record, found))
                    .map_err(|error| format!("{place}: {error}")),
            }
        }
        Err(error) => Outcome {
            file: file_of(error.location()),
            json_id: error.json_id().map(String::from),
            result: Err(error.to_string()),
        },
    };
    read.into_iter().map(outcome).collect()
}

fn file_of(location: Option<&Location>) -> PathBuf {
    location.map_or(Path::new(""), Location::path).to_owned()
}

fn json_id(record: &Record) -> String {
    let spelled = record.json_value("id").or(record.json_value("doc_key"));
    spelled.map_or_else(|| serde_json::Value::from(record.id()).to_string(), String::from)
}
