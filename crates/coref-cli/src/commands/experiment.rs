//! `coref experiment`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use coref::ModelSource;
use coref::train::Event;
use coref::train::experiments::{Experiment, Setting, Sweep, Variant};

use super::train::{Preset, Progress, SettingsArgs};
use crate::model::HardwareArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// The thesis's tables: each variant, in and out of its training domain
    Grid {
        #[command(flatten)]
        shared: SharedArgs,

        /// `original`, and `no-GENRE` for each genre to hold out
        #[arg(long, value_delimiter = ',', default_value = "original", value_name = "SETTING")]
        settings: Vec<Setting>,

        /// The variants; gains are over the first [default: all but wikipedia-gold]
        #[arg(long, value_delimiter = ',', value_name = "VARIANT", value_parser = variant())]
        variants: Vec<Variant>,

        /// A setting to try several values of, such as training.adversary.lambda=0.1,1. Repeat it for every combination
        #[arg(long = "sweep", value_name = "KEY=VALUE,...")]
        sweeps: Vec<Sweep>,
    },
    /// The poster's tables: cluster modification, span width and head attention
    Poster {
        #[command(flatten)]
        shared: SharedArgs,

        /// The variant to train
        #[arg(long, default_value = "baseline", value_parser = variant())]
        variant: Variant,

        /// The widest spans to try
        #[arg(long, value_delimiter = ',', default_value = "5,10,20,30", value_name = "N")]
        widths: Vec<usize>,

        /// Train nothing, and only tune cluster modification for this model
        #[arg(long, value_name = "NAME|DIR", conflicts_with_all = ["variant", "widths", "preset"])]
        model: Option<ModelSource>,
    },
}

#[derive(clap::Args)]
pub struct SharedArgs {
    /// A corpus folder with train, dev and test splits, such as CoNLL-2012 or GUM
    corpus: PathBuf,

    /// The folder for the runs, tables and curves. An experiment that was stopped resumes in it
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// A labelled corpus of another domain to score on, such as WikiCoref. Repeat it for more
    #[arg(long, value_name = "CORPUS")]
    target: Vec<PathBuf>,

    /// Raw text of a setting's other domain for the adversary, such as original=wiki.jsonl [default: the text that is scored]
    #[arg(long, value_name = "SETTING=FILE", value_parser = unlabelled)]
    unlabelled: Vec<(Setting, PathBuf)>,

    /// The seeds of each row
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100))]
    seeds: u64,

    /// Train the variants as the thesis describes them, without the settings chosen for this ranker
    #[arg(long)]
    untuned: bool,

    /// The Wikipedia index of the variant `wikipedia`
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,

    /// Word vectors for that variant's categories [default: the first of --vectors]
    #[arg(long, value_name = "FILE")]
    category_vectors: Option<PathBuf>,

    #[command(flatten)]
    settings: SettingsArgs,

    #[command(flatten)]
    hardware: HardwareArgs,
}

fn variant() -> impl TypedValueParser<Value = Variant> {
    PossibleValuesParser::new(Variant::named().map(Variant::name))
        .try_map(|name| name.parse::<Variant>())
}

fn unlabelled(text: &str) -> Result<(Setting, PathBuf)> {
    let (setting, path) = text.split_once('=').context("write a setting, `=` and a file")?;
    Ok((setting.parse()?, path.into()))
}

impl SharedArgs {
    fn experiment(self) -> Result<Experiment> {
        let mut experiment = Experiment::new(
            self.corpus,
            self.out,
            self.settings.config(Preset::Quick, |config| config)?,
        );
        let mut targets = self.target.into_iter();
        (experiment.target, experiment.more_targets) = (targets.next(), targets.collect());
        (experiment.index, experiment.category_vectors) = (self.index, self.category_vectors);
        (experiment.unlabelled, experiment.untuned) = (self.unlabelled, self.untuned);
        experiment.poster_seeds = self.seeds;
        experiment.threads = self.hardware.threads();
        experiment.device = self.hardware.device;
        Ok(experiment)
    }
}

pub fn run(command: Command) -> Result<()> {
    let mut progress = Progress::default();
    let listener = move |run: &str, event: Event<'_>| {
        if let Event::Started { .. } = event {
            progress.line(run);
        }
        progress.show(event)
    };
    let tables = match command {
        Command::Grid { shared, settings, variants, sweeps } => {
            let variants = if variants.is_empty() { Variant::ALL } else { &variants };
            let (seeds, mut experiment) = (shared.seeds, shared.experiment()?);
            experiment.sweeps = sweeps;
            experiment.grid(&settings, variants, seeds, listener)?
        }
        Command::Poster { shared, variant, widths, model } => {
            let mut experiment = shared.experiment()?;
            let widths = if model.is_some() { &[][..] } else { &widths };
            experiment.refined_model = model;
            experiment.poster(variant, widths, listener)?
        }
    };
    Ok(std::io::stdout().write_all(tables.as_bytes())?)
}
