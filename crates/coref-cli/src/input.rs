//! The options and the loop that every command which reads documents shares.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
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

    pub fn format(&self) -> Option<Format> {
        self.from
    }

    /// The good ones of the [items](Self::items).
    pub fn records(&self, paths: &[PathBuf]) -> Result<Records> {
        Ok(Records { items: self.items(paths)?, has_failed: false })
    }

    /// The items of these paths, or of standard input for none. A path that is missing is an
    /// error here, before any work is done.
    pub fn items(&self, paths: &[PathBuf]) -> Result<Items> {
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
        Ok(Items { readers, file_names: HashSet::new() })
    }
}

/// A record, or why one could not be read.
pub type Item = Result<Record, coref_corpus::Error>;

/// Yields every input's items, and reports each warning as it comes.
pub struct Items {
    readers: VecDeque<Reader<'static>>,
    /// The ids of the text files so far.
    file_names: HashSet<String>,
}

impl Iterator for Items {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        loop {
            let reader = self.readers.front_mut()?;
            let item = reader.next();
            report::warnings(reader.take_warnings());
            if let Some(Ok(record)) = &item
                && record.text().is_some()
                && !record.is_json()
                && !self.file_names.insert(record.id().to_owned())
            {
                let repeated = |place| format!("{place}: an earlier file has the same id");
                report::warnings(record.location().map(repeated));
            }
            if item.is_some() {
                return item;
            }
            self.readers.pop_front();
        }
    }
}

/// Yields the good records, and reports each bad one as it comes.
pub struct Records {
    items: Items,
    has_failed: bool,
}

impl Records {
    /// Fails if any record was bad.
    pub fn finish(self) -> Result<()> {
        if self.has_failed {
            bail!(report::AlreadyReported);
        }
        Ok(())
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        self.items.find_map(|item| {
            self.has_failed |= item.is_err();
            item.map_err(report::error).ok()
        })
    }
}
