//! `coref train`

mod data;
mod progress;
mod settings;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use coref::ModelSource;
use coref::train::model::Checkpoint;
use coref::train::{AdversaryConfig, Config, Trainer};

use self::data::DataArgs;
pub use self::progress::Progress;
pub use self::settings::{Preset, SettingsArgs};
use crate::model::HardwareArgs;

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

    #[command(flatten)]
    settings: SettingsArgs,

    /// Fine-tune this model: `small`, `base`, or a folder
    #[arg(long, value_name = "NAME|DIR", conflicts_with_all = ["preset", "vectors", "embeddings"])]
    init: Option<ModelSource>,

    /// The model that gives soft labels to the text of --taught
    #[arg(long, value_name = "NAME|DIR", requires = "taught")]
    teacher: Option<ModelSource>,

    /// Print every setting as JSON, and do not train
    #[arg(long)]
    print_config: bool,

    /// The random seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Make the word table from this uncased BERT checkpoint, a folder or a Hugging Face name [default: the built-in table]
    #[arg(long, value_name = "NAME|DIR")]
    embeddings: Option<Checkpoint>,

    /// The BERT or RoBERTa checkpoint of --preset base, a folder or a Hugging Face name; with --init, a folder that holds the model's own
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<Checkpoint>,

    /// Keep the encoder's frozen output and the teacher's labels here, for other runs to share [default: in --out, until the run ends]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    #[command(flatten)]
    hardware: HardwareArgs,
}

impl Args {
    fn config(&self) -> Result<Config> {
        let mut config = self.settings.config(Preset::Small, |mut config| {
            config.training.adversary = self.data.has_unlabelled().then(AdversaryConfig::default);
            if self.init.is_some() { config.for_fine_tuning() } else { config }
        })?;
        if self.init.is_some() && config.model != Config::small().model {
            bail!("--init keeps the model's architecture, so --config cannot change `model`");
        }
        if let Some(checkpoint) = self.encoder.clone().filter(|_| self.init.is_none()) {
            let transformer = config.model.words.transformer.as_mut();
            transformer
                .context("--encoder needs a model with a transformer, such as --preset base")?
                .checkpoint = checkpoint;
        }
        config.training.seed = self.seed.unwrap_or(config.training.seed);
        Ok(config)
    }
}

pub fn run(args: Args) -> Result<()> {
    let config = args.config()?;
    let Some(out) = args.out.as_ref().filter(|_| !args.print_config) else {
        let printed = match args.init {
            Some(_) => {
                serde_json::to_string_pretty(&BTreeMap::from([("training", config.training)]))
            }
            None => serde_json::to_string_pretty(&config),
        };
        return Ok(writeln!(std::io::stdout(), "{}", printed?)?);
    };
    let mut trainer = Trainer::new(config, args.data.read()?)
        .threads(args.hardware.threads())
        .device(args.hardware.device)
        .restart(args.force)
        .on_download(crate::download::progress());
    if let Some(model) = args.init {
        trainer = match args.encoder {
            Some(Checkpoint::Folder(folder)) => trainer.encoder(folder),
            Some(_) => bail!("with --init, --encoder must be a folder"),
            None => trainer,
        }
        .init(model);
    }
    if let Some(model) = args.teacher {
        trainer = trainer.teacher(model);
    }
    if let Some(checkpoint) = args.embeddings {
        trainer = trainer.embeddings(checkpoint);
    }
    if let Some(folder) = args.cache {
        trainer = trainer.cache(folder);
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
    writeln!(
        stdout,
        "CoNLL F1 on dev: {:.2}{} (step {})",
        100.0 * report.dev_sets.values().sum::<f64>() / report.dev_sets.len() as f64,
        progress::each_set(&report.dev_sets),
        report.best_step
    )?;
    Ok(writeln!(stdout, "The model is in {}", out.display())?)
}
