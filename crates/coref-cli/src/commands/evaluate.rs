//! `coref evaluate`

use std::path::PathBuf;

use anyhow::{Result, bail};
use coref::{Document, Resolution};

use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::output::OutputArgs;
use crate::scoring::{ScoringArgs, SummaryArgs};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled files or folders
    #[arg(value_name = "CORPUS")]
    inputs: Vec<PathBuf>,

    /// Hide the corpus's speakers from the model
    #[arg(long)]
    no_speakers: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    scoring: ScoringArgs,

    #[command(flatten)]
    summary: SummaryArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut output = args.output.create()?;
    let mut records = args.input.records(&args.inputs)?;
    let mut key: Vec<Document> = (&mut records).map(|record| record.into_document()).collect::<Result<_, _>>()?;
    records.finish()?;
    if key.iter().all(|document| document.clusters().is_empty()) {
        bail!("the input has no clusters to score against");
    }
    if args.no_speakers {
        key.iter_mut().for_each(Document::clear_speakers);
    }
    let results = args.model.resolver()?.resolve_batch(key.iter().cloned());
    let response = results.into_iter().map(|result| result.map(Resolution::into_document));
    let response = response.collect::<Result<Vec<_>, _>>()?;
    args.summary.write(&mut output, &args.scoring.compare(&key, &response)?, None)?;
    output.finish()
}
