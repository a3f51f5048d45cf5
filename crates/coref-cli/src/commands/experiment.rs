//! `coref experiment`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use coref::ModelSource;
use coref::train::Event;
use coref::train::experiments::{Experiment, Setting, Variant};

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

        /// The variants; gains are over the first [default: all]
        #[arg(long, value_delimiter = ',', value_name = "VARIANT", value_parser = variant())]
        variants: Vec<Variant>,

        /// The seeds of each run in `original`; a held-out genre has one
        #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100))]
        seeds: u64,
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

    /// A labelled corpus of another domain to score on, such as WikiCoref
    #[arg(long, value_name = "CORPUS")]
    target: Option<PathBuf>,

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
    PossibleValuesParser::new(Variant::ALL.iter().map(|variant| variant.name()))
        .try_map(|name| name.parse::<Variant>())
}

impl SharedArgs {
    fn experiment(self) -> Result<Experiment> {
        let mut experiment = Experiment::new(
            self.corpus,
            self.out,
            self.settings.config(Preset::Quick, |config| config)?,
        );
        (experiment.target, experiment.index, experiment.category_vectors) =
            (self.target, self.index, self.category_vectors);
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
        Command::Grid { shared, settings, variants, seeds } => {
            let variants = if variants.is_empty() { Variant::ALL } else { &variants };
            shared.experiment()?.grid(&settings, variants, seeds, listener)?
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
