//! The options and the loop that every command which reads documents shares.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use coref_corpus::{Format, ReadOptions, Reader, Record, Split};

use crate::report;

#[derive(clap::Args)]
pub struct InputArgs {
    /// The input's format [default: by its extension; text for standard input]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(&["text", "jsonlines", "conll", "conllu", "mmax"]))]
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
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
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
        let readers = paths.iter().map(|path| self.options().open(path));
        Ok(Records { readers: readers.collect::<Result<_, _>>()?, errors: 0 })
    }
}

/// Yields the good records, and reports each warning and each bad record as it comes.
pub struct Records {
    readers: VecDeque<Reader<'static>>,
    errors: usize,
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
                Some(Ok(record)) => return Some(record),
                Some(Err(error)) => {
                    report::error(error);
                    self.errors += 1;
                }
                None => drop(self.readers.pop_front()),
            }
        }
    }
}

/// Gives raw text its words.
pub fn cut_raw_text(record: &mut Record) -> Result<()> {
    let (None, Some(text)) = (record.document(), record.text()) else { return Ok(()) };
    let place = || record.location().map(ToString::to_string).unwrap_or_default();
    let (document, _) = coref_text::tokenize(text).with_context(place)?.into_parts();
    Ok(record.set_document(document)?)
}
