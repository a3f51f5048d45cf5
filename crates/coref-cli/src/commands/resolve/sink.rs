//! Writes resolutions in each output format.

use std::io::Write;

use anyhow::Result;
use coref::{Resolution, RewriteOptions, Viewer};
use coref_corpus::{Format, Record, Writer};
use serde::Serialize;

use crate::output::Output;
use crate::report;
use crate::scoring::printable;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// A line for each cluster, for a person to read
    Text,
    /// A line of JSON for each document, with character offsets
    Json,
    /// The text with pronouns replaced by names
    Resolved,
    /// One self-contained page; for labelled input it marks the errors
    Html,
    /// The input's keys, with e2e-coref's `predicted_clusters`
    #[value(alias = "jsonl")]
    Jsonlines,
    /// CoNLL-2012
    Conll,
    /// CoNLL-U with CorefUD's entities
    Conllu,
    /// The text with its mentions in brackets, to correct and train on
    Brackets,
}

pub enum Sink<'a> {
    Text { output: &'a mut Output, is_first: bool },
    Json(&'a mut Output),
    Resolved { output: &'a mut Output, options: RewriteOptions, is_mid_line: bool },
    Html(Viewer<&'a mut Output>),
    Corpus(Box<Writer<&'a mut Output>>),
}

#[derive(Serialize)]
struct Resolved<'a> {
    resolved: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_turns: Option<Vec<&'a str>>,
}

impl<'a> Sink<'a> {
    pub fn new(output: &'a mut Output, target: Target, rewrite: RewriteOptions) -> Result<Self> {
        let format = match target {
            Target::Text => return Ok(Self::Text { output, is_first: true }),
            Target::Json => return Ok(Self::Json(output)),
            Target::Resolved => {
                return Ok(Self::Resolved { output, options: rewrite, is_mid_line: false });
            }
            Target::Html => return Ok(Self::Html(Viewer::new(output, "Coreference")?)),
            Target::Jsonlines => Format::JsonLines,
            Target::Conll => Format::Conll,
            Target::Conllu => Format::Conllu,
            Target::Brackets => Format::Brackets,
        };
        Ok(Self::Corpus(Box::new(Writer::new(output, format)?)))
    }

    pub fn write(&mut self, mut record: Record, found: &Resolution) -> Result<()> {
        match self {
            Self::Text { output, is_first } => {
                let gap = if std::mem::take(is_first) { "" } else { "\n" };
                output.write_all(format!("{gap}{}", listing(record.id(), found)).as_bytes())?;
            }
            Self::Json(output) => output.write_all((record.to_json(found)? + "\n").as_bytes())?,
            Self::Resolved { output, options, is_mid_line } => {
                let text = resolved(&record, found, *options)?;
                output.write_all(if *is_mid_line { b"\n" } else { b"" })?;
                output.write_all(text.as_bytes())?;
                *is_mid_line = !text.is_empty() && !text.ends_with('\n');
            }
            Self::Html(viewer) => {
                let key = record.document().map(|document| document.clusters());
                viewer.add(found, key.filter(|key| !key.is_empty()))?;
            }
            Self::Corpus(writer) => {
                let document = found.document();
                if record.document().is_none() {
                    let mut words = document.clone();
                    words.set_antecedents(Default::default())?;
                    words.set_clusters(Vec::new())?;
                    record.set_document(words)?;
                }
                record
                    .set_prediction(document.clusters().to_vec(), document.antecedents().clone())?;
                report::warnings(writer.write(&record)?);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Html(viewer) => drop(viewer.finish()?),
            Self::Corpus(writer) => writer.finish()?,
            _ => {}
        }
        Ok(())
    }
}

/// The document's name, unless it is standard input, and a line for each cluster.
fn listing(id: &str, found: &Resolution) -> String {
    let mut lines: Vec<String> =
        (id != "-").then(|| format!("# {}", printable(id))).into_iter().collect();
    for (cluster, number) in found.clusters().iter().zip(1..) {
        let on_one_line =
            |text: &str| printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        let mentions: Vec<String> =
            cluster.mentions().iter().map(|mention| on_one_line(mention.text())).collect();
        lines.push(format!("{number}. {}", mentions.join(" | ")));
    }
    lines.extend(found.clusters().is_empty().then(|| "(no clusters)".to_owned()));
    lines.join("\n") + "\n"
}

fn resolved(record: &Record, found: &Resolution, options: RewriteOptions) -> Result<String> {
    let rewritten = found.rewrite(options);
    if !record.is_json() {
        // A text file comes back byte for byte; a corpus's words have no line end of their own.
        return Ok(rewritten.into_text() + if record.document().is_some() { "\n" } else { "" });
    }
    let turns = found
        .turn_ranges()
        .iter()
        .filter_map(|turn| rewritten.text().get(rewritten.to_rewritten(turn.clone())?));
    // A line's own words may have been read in place of its turns.
    let is_dialogue = record.turns().is_some_and(|given| given.len() == found.turn_ranges().len());
    let resolved_turns = is_dialogue.then(|| turns.collect());
    Ok(record.to_json(&Resolved { resolved: rewritten.text(), resolved_turns })? + "\n")
}
