use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use coref::Document;
use coref::corpus::{ReadOptions, Record, Split};
use coref::train::{Dataset, Example};

use crate::input::{InputArgs, cut_raw_text};
use crate::report;

/// Without dev documents, one training document in this many is held out.
const HELD_OUT: usize = 5;

#[derive(clap::Args)]
pub struct DataArgs {
    /// Labelled files or folders. A corpus folder with splits gives its train and dev documents
    #[arg(value_name = "CORPUS", required_unless_present = "print_config")]
    inputs: Vec<PathBuf>,

    /// The documents to choose the model on [default: the corpus's dev split, else every fifth document]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev: Vec<PathBuf>,

    /// More labelled documents, of which each epoch reads a sample
    #[arg(long, value_name = "FILE", num_args = 1..)]
    extra: Vec<PathBuf>,

    /// The same, for corpora that each follow other guidelines than the output should
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    other_scheme: Vec<PathBuf>,

    /// Text of the target domain, for the domain adversary
    #[arg(long, value_name = "FILE", num_args = 1..)]
    unlabelled: Vec<PathBuf>,

    /// Do not train on these genres
    #[arg(long, value_name = "GENRE", value_delimiter = ',')]
    skip_genres: Vec<String>,

    #[command(flatten)]
    input: InputArgs,
}

fn has_splits(path: &Path) -> bool {
    let opens = |split| ReadOptions::new().split(split).open(path).is_ok();
    path.is_dir() && opens(Split::Train) && opens(Split::Dev)
}

impl DataArgs {
    pub fn has_unlabelled(&self) -> bool {
        !self.unlabelled.is_empty()
    }

    pub fn read(&self) -> Result<Dataset> {
        let mut data = Dataset::default();
        for path in &self.inputs {
            data.train.extend(self.examples(path, Split::Train)?);
        }
        let corpora = self.inputs.iter().filter(|path| self.dev.is_empty() && has_splits(path));
        for path in corpora.chain(&self.dev) {
            data.dev.extend(
                self.examples(path, Split::Dev)?.into_iter().map(|example| example.document),
            );
        }
        for path in &self.extra {
            data.extra.extend(self.examples(path, Split::Train)?);
        }
        for (path, number) in self.other_scheme.iter().zip(1..) {
            for mut example in self.examples(path, Split::Train)? {
                example.scheme = Some(format!("other {number}"));
                data.extra.push(example);
            }
        }
        for path in &self.unlabelled {
            data.unlabelled.extend(self.documents(path, |mut record| {
                cut_raw_text(&mut record)?;
                Ok(record.into_document()?)
            })?);
        }

        for genre in &self.skip_genres {
            let before = data.train.len();
            data.train.retain(|example| example.document.genre() != Some(genre));
            data.extra.retain(|example| example.document.genre() != Some(genre));
            if data.train.len() == before {
                bail!("no training document has the genre `{genre}`");
            }
        }
        if data.dev.is_empty() {
            if data.train.len() < 2 {
                bail!("training needs two documents or more, or --dev, to choose the model on");
            }
            for at in (1..data.train.len()).rev().step_by(HELD_OUT) {
                data.dev.push(data.train.remove(at).document);
            }
            let (held, kept) = (data.dev.len(), data.train.len());
            report::warnings([format!(
                "no --dev: holding out {held} and training on {kept} of the documents"
            )]);
        }
        Ok(data)
    }

    /// One split of a folder that has splits, and otherwise all that the path holds.
    fn examples(&self, path: &Path, split: Split) -> Result<Vec<Example>> {
        if has_splits(path) {
            return Ok(Example::read_split(path, split)?);
        }
        Ok(self
            .documents(path, |record| Ok(record.into_document()?))?
            .into_iter()
            .map(Example::from)
            .collect())
    }

    fn documents(
        &self,
        path: &Path,
        take: impl Fn(Record) -> Result<Document>,
    ) -> Result<Vec<Document>> {
        let mut records = self.input.records(&[path.to_owned()])?;
        let documents = (&mut records).map(take).collect::<Result<_>>()?;
        records.finish()?;
        Ok(documents)
    }
}
