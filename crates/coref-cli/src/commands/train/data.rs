use std::path::PathBuf;

use anyhow::Result;
use coref::train::{DataFiles, Dataset, Marks};

use crate::input::InputArgs;
use crate::report;

#[derive(clap::Args)]
pub struct DataArgs {
    /// Labelled files or folders. A corpus folder with splits gives its train and dev documents
    #[arg(value_name = "CORPUS", required_unless_present = "print_config")]
    inputs: Vec<PathBuf>,

    /// The documents to choose the model on [default: the corpus's dev split, else every fifth document]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev: Vec<PathBuf>,

    /// Several such sets, in place of the corpus's dev split. Each counts equally, whatever its size
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    dev_sets: Vec<PathBuf>,

    /// Each CORPUS marks only some mentions, and nothing is learned about the rest
    #[arg(long)]
    partial: bool,

    /// More labelled documents, of which each epoch reads a sample
    #[arg(long, value_name = "FILE", num_args = 1..)]
    extra: Vec<PathBuf>,

    /// The same, for corpora that each follow other guidelines than the output should. A scheme has its corpus's name
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    other_scheme: Vec<PathBuf>,

    /// Raw text for --teacher to label
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "teacher")]
    taught: Vec<PathBuf>,

    /// How often an epoch reads a corpus, named as its folder or its file without the extension: `gum=2`
    #[arg(long, value_name = "NAME=TIMES", value_delimiter = ',', value_parser = weight)]
    weight: Vec<(String, f64)>,

    /// Whether a corpus marks all `mentions`, all `chains`, or is `partial` [default: mentions if it has many singletons, else chains]
    #[arg(long, value_name = "NAME=WHAT", value_delimiter = ',', value_parser = marks)]
    marks: Vec<(String, Marks)>,

    /// Text of the target domain, for the domain adversary
    #[arg(long, value_name = "FILE", num_args = 1..)]
    unlabelled: Vec<PathBuf>,

    /// Do not train on these genres
    #[arg(long, value_name = "GENRE", value_delimiter = ',')]
    skip_genres: Vec<String>,

    #[command(flatten)]
    input: InputArgs,
}

fn named(text: &str) -> Result<(String, &str), &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("expected a corpus's name, `=` and a value")?;
    Ok((name.to_owned(), value))
}

fn weight(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = named(text)?;
    Ok((name, value.parse().map_err(|_| "expected a number after `=`")?))
}

fn marks(text: &str) -> Result<(String, Marks), &'static str> {
    match named(text)? {
        (name, "mentions") => Ok((name, Marks::Mentions)),
        (name, "chains") => Ok((name, Marks::Chains)),
        (name, "partial") => Ok((name, Marks::Partial)),
        _ => Err("expected `mentions`, `chains` or `partial` after `=`"),
    }
}

impl DataArgs {
    pub fn has_unlabelled(&self) -> bool {
        !self.unlabelled.is_empty()
    }

    pub fn read(self) -> Result<Dataset> {
        let mut files = DataFiles::default();
        (files.train, files.extra, files.other_schemes) =
            (self.inputs, self.extra, self.other_scheme);
        (files.taught, files.unlabelled) = (self.taught, self.unlabelled);
        (files.dev, files.dev_sets) = (self.dev, self.dev_sets);
        files.weights.extend(self.weight);
        files.marks.extend(self.marks);
        (files.partial, files.skip_genres) = (self.partial, self.skip_genres);
        files.options = self.input.options();
        Ok(files.read(|warning| report::warnings([warning]))?)
    }
}
