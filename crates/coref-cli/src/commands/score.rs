//! `coref score`

use std::path::PathBuf;

use anyhow::Result;
use coref_metrics::Comparison;

use crate::output::OutputArgs;
use crate::report;
use crate::scoring::{Corpus, PairArgs, ScoringArgs, SummaryArgs, shown};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: PairArgs,

    #[command(flatten)]
    scoring: ScoringArgs,

    #[command(flatten)]
    summary: SummaryArgs,

    /// Test the response against this other one, with a paired bootstrap
    #[arg(long, value_name = "RESPONSE")]
    baseline: Option<PathBuf>,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut output = args.output.create()?;
    let (key, response) = args.files.read()?;
    let comparison = (args.scoring.compare(key.documents(), response.documents()))
        .map_err(|error| key.locate(&response, error))?;
    let other = args.baseline.map(|path| args.files.read_response(&path, &key)).transpose()?;
    let baseline = other.as_ref().map(|other| baseline(&key, other, &comparison)).transpose()?;
    args.summary.write(&mut output, &comparison, baseline.as_ref())?;
    output.finish()
}

/// Scores a second response as the first was scored. Its warnings say which file they are about.
fn baseline<'a>(key: &'a Corpus, other: &'a Corpus, first: &Comparison) -> Result<Comparison<'a>> {
    let comparison = Comparison::new(key.documents(), other.documents(), first.singletons())
        .map_err(|error| key.locate(other, error))?;
    let path = shown(other.path());
    report::warnings(comparison.warnings().iter().map(|warning| format!("{path}: {warning}")));
    Ok(comparison)
}
