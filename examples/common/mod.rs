//! The command line that the experiment examples share.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use coref::train::experiments::{Experiment, Variant};
use coref::train::model::OutsideFile;
use coref::train::{Config, Event, Length};
use tempfile::TempDir;

#[derive(Parser)]
struct Args {
    /// A CoNLL-2012 or GUM folder [default: a toy corpus]
    corpus: Option<PathBuf>,

    /// baseline, pos, ner, pos-ner, wikipedia, span-dann, pair-dann or pair-dann-no-genre, each with its tuned settings
    #[arg(default_value = "baseline")]
    variant: Variant,

    /// Train the papers' own model with these vector files, instead of a cheap one
    #[arg(long, value_name = "VECTORS", num_args = 1..)]
    lee2017: Vec<PathBuf>,

    /// WikiCoref's `Annotation` folder, or another corpus to score on
    #[arg(long)]
    target: Option<PathBuf>,

    /// A Wikipedia index, for the variant `wikipedia`
    #[arg(long)]
    index: Option<PathBuf>,

    /// Word vectors for that variant's categories
    #[arg(long)]
    category_vectors: Option<PathBuf>,

    /// Keep the runs here, so that they can resume [default: a temporary folder]
    #[arg(long)]
    out: Option<PathBuf>,
}

/// The experiment and variant that the arguments name, and a folder that lasts until it is dropped.
pub fn from_arguments() -> Result<(Experiment, Variant, TempDir)> {
    let (args, scratch) = (Args::parse(), TempDir::new()?);
    let mut config = if args.lee2017.is_empty() { Config::quick() } else { Config::lee2017() };
    config.model.words.vectors.extend(args.lee2017.iter().map(OutsideFile::new));
    if args.corpus.is_none() {
        config.training.length = Length::Epochs(12);
    }
    let toy = Path::new(env!("CARGO_MANIFEST_DIR")).join("data-fixtures/corpus");
    let mut experiment = Experiment::new(
        args.corpus.unwrap_or(toy),
        args.out.unwrap_or(scratch.path().to_owned()),
        config,
    );
    (experiment.target, experiment.index, experiment.category_vectors) =
        (args.target, args.index, args.category_vectors);
    Ok((experiment, args.variant, scratch))
}

/// Prints each score on dev as it comes.
pub fn show(run: &str, event: Event<'_>) -> ControlFlow<()> {
    if let Event::Evaluated(point) = event {
        eprintln!("{run}, {:?} step {}: {:.2}", point.stage, point.step, 100.0 * point.score);
    }
    ControlFlow::Continue(())
}
