//! Results as lines of JSON.

use coref_corpus::{Format, Reader, Record};
use serde::Serialize;

use crate::{Error, Resolution, RewriteOptions};

/// A key that users' lines may well have for their own ends.
pub(super) const EDITS: &str = "edits";

/// One line of JSON that came alone, with any warnings. No message names a file or a line.
pub fn read_line(line: &[u8]) -> Result<(Record, Vec<String>), Error> {
    let mut start = line;
    while let Some(rest) = start.strip_prefix("\u{feff}".as_bytes()) {
        start = rest;
    }
    // A reader would also take a blank line, a list of documents or gzipped bytes.
    if !start.trim_ascii_start().starts_with(b"{") {
        return Err(Error::invalid("the line is not one JSON object: it does not start with `{`"));
    }
    let mut reader = Reader::new(line, "-", Format::JsonLines);
    let record = reader.next().transpose().map_err(without_place)?;
    let record = record.filter(|_| reader.next().is_none());
    let record = record.ok_or_else(|| Error::invalid("the line is not one JSON object"))?;
    let warnings = reader.take_warnings().into_iter().map(|warning| unplaced(&warning.to_string()));
    Ok((record, warnings.collect()))
}

/// The answer to a [line that came alone](read_line): its keys with `clusters`, or if `rewriting`
/// is given, with `resolved` and `edits`. A line with no id gets `"id": null`.
pub fn write_line(
    record: &Record,
    found: &Resolution,
    rewriting: Option<RewriteOptions>,
) -> Result<String, Error> {
    line(record, found, rewriting, record.given_name().is_none()).map_err(without_place)
}

pub(super) fn line(
    record: &Record,
    found: &Resolution,
    rewriting: Option<RewriteOptions>,
    is_nameless: bool,
) -> Result<String, coref_corpus::Error> {
    #[derive(Serialize)]
    struct Keys<T> {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<()>,
        #[serde(flatten)]
        results: T,
    }
    #[derive(Serialize)]
    struct WithoutEdits {
        resolved: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        resolved_turns: Option<Vec<String>>,
    }
    let id = is_nameless.then_some(());
    match rewriting.map(|options| found.resolved(options)) {
        None => record.to_json(&Keys { id, results: found }),
        Some(resolved) if record.json_value(EDITS).is_some() => {
            let results = WithoutEdits { resolved: resolved.text, resolved_turns: resolved.turns };
            record.to_json(&Keys { id, results })
        }
        Some(results) => record.to_json(&Keys { id, results }),
    }
}

fn without_place(error: coref_corpus::Error) -> Error {
    let message = unplaced(&error.to_string());
    Error::refused(error).saying(message)
}

fn unplaced(message: &str) -> String {
    let placed = message.strip_prefix("<stdin>").and_then(|rest| rest.split_once(": "));
    placed.map_or(message, |(_, cause)| cause).to_owned()
}
