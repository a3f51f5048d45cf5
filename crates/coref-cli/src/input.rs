//! The options and the loop that every command which reads documents shares.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use coref::{Document, Input};
use coref_corpus::{Format, ReadOptions, Reader, Record, Split};

use crate::report;

#[derive(clap::Args)]
pub struct InputArgs {
    /// The input's format [default: by its extension; text for standard input]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(&["text", "jsonlines", "conll", "conllu", "brackets", "mmax"]))]
    from: Option<Format>,

    /// Read one split of a corpus folder, such as CoNLL-2012's or GUM's
    #[arg(long, value_parser = one_of::<Split>(&["train", "dev", "test"]))]
    split: Option<Split>,

    /// In a CoNLL-2012 folder, prefer *_auto_conll files to *_gold_conll
    #[arg(long)]
    auto_conll: bool,
}

/// Parses an argument that has one of these names, and lists them in the help.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = coref_corpus::Error> + Clone + Send + Sync + 'static,
{
    let value = |&name: &&'static str| {
        PossibleValue::new(name).aliases((name == "jsonlines").then_some("jsonl"))
    };
    PossibleValuesParser::new(names.iter().map(value)).try_map(|name| name.parse::<T>())
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions::new().format(self.from).split(self.split).auto_conll(self.auto_conll)
    }

    /// The records of these paths, or of standard input for none. A path that is missing is an
    /// error here, before any work is done.
    pub fn records(&self, paths: &[PathBuf]) -> Result<Records> {
        let standard_input = [PathBuf::from("-")];
        let paths = if paths.is_empty() { &standard_input } else { paths };
        let open = |path: &PathBuf| {
            self.options().open(path).map_err(|error| {
                if error.is_unknown_format() {
                    anyhow!("{error} with --from")
                } else {
                    error.into()
                }
            })
        };
        let readers = paths.iter().map(open).collect::<Result<_>>()?;
        Ok(Records { readers, errors: 0, file_names: HashSet::new() })
    }
}

/// Yields the good records, and reports each warning and each bad record as it comes.
pub struct Records {
    readers: VecDeque<Reader<'static>>,
    errors: usize,
    /// The ids of the text files so far.
    file_names: HashSet<String>,
}

impl Records {
    /// Fails if any record was bad.
    pub fn finish(self) -> Result<()> {
        if self.errors > 0 {
            bail!(report::AlreadyReported);
        }
        Ok(())
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        loop {
            let reader = self.readers.front_mut()?;
            let item = reader.next();
            report::warnings(reader.take_warnings());
            match item {
                Some(Ok(record)) => {
                    let is_text_file = record.text().is_some() && !record.is_json();
                    if is_text_file && !self.file_names.insert(record.id().to_owned()) {
                        let repeated = |place| format!("{place}: an earlier file has the same id");
                        report::warnings(record.location().map(repeated));
                    }
                    return Some(record);
                }
                Some(Err(error)) => {
                    report::error(error);
                    self.errors += 1;
                }
                None => drop(self.readers.pop_front()),
            }
        }
    }
}

/// The record's words where it has them, and otherwise its text.
pub fn input(record: &Record, is_markdown: bool) -> Input {
    let text = record.text().unwrap_or_default();
    let dialogue = record.turns().map(|turns| {
        let turns = turns.iter().cloned();
        if is_markdown { Input::markdown_turns(turns) } else { Input::turns(turns) }
    });
    let input = match (record.document(), dialogue) {
        (Some(document), Some(dialogue)) if is_cut_from(document, &dialogue) => dialogue,
        (Some(document), _) => match record.running_text() {
            // The words of a token such as "won't" may all have that token's range.
            Some(running) if running.word_ranges().is_sorted_by(|a, b| a.end <= b.start) => {
                Input::aligned(running.text(), document.clone(), running.word_ranges().to_vec())
            }
            _ => document.clone().into(),
        },
        (None, Some(dialogue)) => dialogue,
        (None, None) if is_markdown || record.is_markdown() => Input::markdown(text),
        (None, None) => Input::text(text),
    };
    input.with_id(record.id())
}

/// Whether the document adds nothing to the dialogue, as in the output of `--to jsonlines`.
fn is_cut_from(document: &Document, dialogue: &Input) -> bool {
    let is_same = |cut: Document| {
        let agrees = |word| document.speaker(word).is_none_or(|own| cut.speaker(word) == Some(own));
        cut.words() == document.words()
            && cut.sentences() == document.sentences()
            && (0..cut.words().len()).all(agrees)
    };
    document.columns().next().is_none() && dialogue.clone().into_document().is_ok_and(is_same)
}

/// Gives raw text and dialogues the words that resolving would.
pub fn cut_raw_text(record: &mut Record) -> Result<()> {
    if record.document().is_none() {
        let place = || record.location().map(ToString::to_string).unwrap_or_default();
        let document = input(record, false).into_document().with_context(place)?;
        record.set_document(document)?;
    }
    Ok(())
}
