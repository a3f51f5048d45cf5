//! `coref train`

mod data;
mod progress;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use coref::ModelSource;
use coref::train::model::OutsideFile;
use coref::train::{AdversaryConfig, Config, Length, Trainer};

use self::data::DataArgs;
use self::progress::Progress;
use crate::model::ThreadArgs;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// The built-in model
    Small,
    /// A cheaper form of it, for comparing features
    Quick,
    /// Lee et al. 2017; it needs --vectors
    Lee2017,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,

    /// The model folder to write. A run that was stopped resumes in it
    #[arg(short, long, value_name = "DIR", required_unless_present = "print_config")]
    out: Option<PathBuf>,

    /// Start afresh even if --out exists
    #[arg(long)]
    force: bool,

    /// The settings to start from
    #[arg(long, value_enum, default_value = "small")]
    preset: Preset,

    /// Fine-tune this model: `small`, or a folder
    #[arg(long, value_name = "NAME|DIR", conflicts_with_all = ["preset", "vectors", "embeddings"])]
    init: Option<ModelSource>,

    /// A JSON file of settings that replace the preset's. May be repeated
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,

    /// Print every setting as JSON, and do not train
    #[arg(long)]
    print_config: bool,

    /// Passes over the training documents
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    epochs: Option<u32>,

    /// The random seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// A file of word vectors in GloVe's text layout. May be repeated
    #[arg(long, value_name = "FILE", required_if_eq("preset", "lee2017"))]
    vectors: Vec<PathBuf>,

    /// Make the word table from this uncased BERT checkpoint, a folder or a Hugging Face name [default: the built-in table]
    #[arg(long, value_name = "NAME|DIR")]
    embeddings: Option<String>,

    #[command(flatten)]
    threads: ThreadArgs,
}

impl Args {
    fn config(&self) -> Result<Config> {
        let mut config = match self.preset {
            Preset::Small => Config::small(),
            Preset::Quick => Config::quick(),
            Preset::Lee2017 => Config::lee2017(),
        };
        config.training.adversary = self.data.has_unlabelled().then(AdversaryConfig::default);
        config.model.words.vectors.extend(self.vectors.iter().map(OutsideFile::new));
        for file in &self.config {
            config = config.patched(file)?;
        }
        let training = &mut config.training;
        training.seed = self.seed.unwrap_or(training.seed);
        training.length = self.epochs.map_or(training.length, |epochs| Length::Epochs(epochs as usize));
        Ok(config)
    }
}

pub fn run(args: Args) -> Result<()> {
    let config = args.config()?;
    let Some(out) = args.out.as_ref().filter(|_| !args.print_config) else {
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&config)?)?);
    };
    let mut trainer = Trainer::new(config, args.data.read()?).threads(args.threads.count()).restart(args.force);
    if let Some(model) = args.init {
        trainer = trainer.init(model);
    }
    if let Some(checkpoint) = &args.embeddings {
        trainer = trainer.embeddings(checkpoint);
    }
    let mut progress = Progress::default();
    let report = trainer.run(out, move |event| progress.show(event))?;

    let mut stdout = std::io::stdout();
    for (column, accuracy) in &report.tagger_accuracy {
        writeln!(stdout, "tagger's accuracy on dev, {column}: {:.2}", 100.0 * accuracy)?;
    }
    if let Some(before) = report.history.first().filter(|first| first.step == 0) {
        writeln!(stdout, "CoNLL F1 on dev before: {:.2}", 100.0 * before.score)?;
    }
    writeln!(stdout, "CoNLL F1 on dev: {:.2} (step {})", 100.0 * report.dev.conll, report.best_step)?;
    Ok(writeln!(stdout, "The model is in {}", out.display())?)
}
