use std::fmt::Display;
use std::io::{self, Write};
use std::mem;

use coref_corpus::{Format, Record, Writer};

use super::{json, tables};
use crate::{Error, ErrorKind, Resolution, RewriteOptions, Viewer};

/// A form of output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A line for each cluster, for a person to read.
    Text,
    /// A line of JSON for each document, with character offsets.
    Json,
    /// The text with pronouns replaced by names. A JSON line stays one, and gains its edits.
    Resolved,
    /// A table of tab-separated values, with a row for each entity.
    Entities,
    /// One self-contained page. A record's own clusters are the key, by which errors are marked.
    Html,
    /// The record in this format, with the predicted clusters.
    Corpus(Format),
}

/// Writes each record with what was found in it.
///
/// An error of the kind [`ErrorKind::Output`] is the output's. After any other, it can go on.
#[derive(Debug)]
pub struct ResultWriter<W: Write>(Sink<W>);

#[derive(Debug)]
enum Sink<W: Write> {
    Lines(Lines<W>),
    Html(Viewer<W>),
    Corpus(Box<Writer<W>>),
}

/// The targets in which each record's output stands alone.
#[derive(Debug)]
struct Lines<W> {
    output: W,
    target: Target,
    rewriting: RewriteOptions,
    /// Whether a line end must come before anything more.
    needs_break: bool,
    has_told_of_edits: bool,
}

impl<W: Write> ResultWriter<W> {
    /// Starts the output. `rewriting` is for [`Target::Resolved`].
    pub fn new(mut output: W, target: Target, rewriting: RewriteOptions) -> Result<Self, Error> {
        if target == Target::Entities {
            output.write_all(tables::ENTITIES_HEADING.as_bytes()).map_err(from_io)?;
        }
        Ok(Self(match target {
            Target::Html => Sink::Html(Viewer::new(output, "Coreference").map_err(from_io)?),
            Target::Corpus(format) if format != Format::JsonLines => {
                Sink::Corpus(Box::new(Writer::new(output, format).map_err(from_corpus)?))
            }
            _ => Sink::Lines(Lines {
                output,
                target,
                rewriting,
                needs_break: false,
                has_told_of_edits: false,
            }),
        }))
    }

    /// Writes one record's result, and returns warnings of what had to be left out. An error names
    /// the record's file and line.
    pub fn write(&mut self, record: Record, found: &Resolution) -> Result<Vec<String>, Error> {
        match &mut self.0 {
            Sink::Lines(lines) => lines.write(record, found),
            Sink::Corpus(writer) => write_prediction(writer, record, found),
            Sink::Html(viewer) => {
                let key = record.document().map(|document| document.clusters());
                match viewer.add(found, key.filter(|key| !key.is_empty())) {
                    Ok(()) => Ok(Vec::new()),
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                        Err(record.location().into_iter().fold(Error::refused(error), Error::at))
                    }
                    Err(error) => Err(from_io(error)),
                }
            }
        }
    }

    /// Writes `{"id", "error"}` in place of a result. `json_id` is the id as JSON, if it is known.
    /// A page or a CoNLL file has no room for that, which is an error.
    pub fn write_error(&mut self, json_id: Option<&str>, error: impl Display) -> Result<(), Error> {
        let Sink::Lines(lines) = &mut self.0 else {
            return Err(Error::new(ErrorKind::Settings, "this output has no room for errors"));
        };
        let (id, error) = (json_id.unwrap_or("null"), serde_json::Value::from(error.to_string()));
        lines.put(&format!("{{\"id\":{id},\"error\":{error}}}\n"))
    }

    /// Ends the output and flushes it.
    pub fn finish(self) -> Result<(), Error> {
        match self.0 {
            Sink::Lines(mut lines) => lines.output.flush().map_err(from_io),
            Sink::Html(viewer) => viewer.finish().map(drop).map_err(from_io),
            Sink::Corpus(writer) => writer.finish().map_err(from_corpus),
        }
    }
}

impl<W: Write> Lines<W> {
    fn write(&mut self, record: Record, found: &Resolution) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        let line = |rewriting| json::line(&record, found, rewriting, false).map_err(from_corpus);
        let text = match self.target {
            Target::Json => line(None)? + "\n",
            Target::Resolved if record.is_json() => {
                // Once only, as a client may not be reading the warnings.
                if record.json_value(json::EDITS).is_some()
                    && !mem::replace(&mut self.has_told_of_edits, true)
                {
                    let cause =
                        "a line's own `edits` key stays, so the replacements are not listed";
                    warnings.extend(record.location().map(|place| format!("{place}: {cause}")));
                }
                line(Some(self.rewriting))? + "\n"
            }
            // A text file comes back byte for byte; a corpus's words have no line end of their own.
            Target::Resolved => {
                let end = if record.document().is_some() { "\n" } else { "" };
                found.rewrite(self.rewriting).into_text() + end
            }
            Target::Entities => tables::entities(record.id(), found),
            Target::Corpus(format) => {
                let mut bytes = Vec::new();
                let mut writer = Writer::new(&mut bytes, format).map_err(from_corpus)?;
                warnings = write_prediction(&mut writer, record, found)?;
                writer.finish().map_err(from_corpus)?;
                String::from_utf8(bytes).map_err(Error::refused)?
            }
            Target::Text | Target::Html => tables::listing(record.id(), found),
        };
        self.put(&text)?;
        Ok(warnings)
    }

    fn put(&mut self, text: &str) -> Result<(), Error> {
        let is_open = self.target == Target::Text || !(text.is_empty() || text.ends_with('\n'));
        let gap: &[u8] = if mem::replace(&mut self.needs_break, is_open) { b"\n" } else { b"" };
        self.output
            .write_all(gap)
            .and_then(|()| self.output.write_all(text.as_bytes()))
            .map_err(from_io)
    }
}

fn write_prediction(
    writer: &mut Writer<impl Write>,
    mut record: Record,
    found: &Resolution,
) -> Result<Vec<String>, Error> {
    let document = found.document();
    if record.document().is_none() {
        let mut words = document.clone();
        words.set_clusters(Vec::new()).map_err(Error::refused)?;
        record.set_document(words).map_err(from_corpus)?;
    }
    let (clusters, links) = (document.clusters().to_vec(), document.antecedents().clone());
    record.set_prediction(clusters, links).map_err(from_corpus)?;
    Ok(writer.write(&record).map_err(from_corpus)?.iter().map(ToString::to_string).collect())
}

fn from_io(error: io::Error) -> Error {
    Error::caused_by(ErrorKind::Output, error)
}

fn from_corpus(error: coref_corpus::Error) -> Error {
    let kind = if error.io_kind().is_some() { ErrorKind::Output } else { ErrorKind::Input };
    Error::caused_by(kind, error)
}
