use std::path::PathBuf;

use anyhow::Result;
use coref::train::model::OutsideFile;
use coref::train::{Config, Length};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Preset {
    /// A word table and a BiLSTM
    Small,
    /// RoBERTa under the same ranker
    Base,
    /// A cheaper form of `small`, for comparing features
    Quick,
    /// Lee et al. 2017; it needs --vectors
    Lee2017,
}

/// The options of every command that trains.
#[derive(clap::Args)]
pub struct SettingsArgs {
    /// The settings to start from [default: small for `train`, quick for `experiment`]
    #[arg(long, value_enum)]
    preset: Option<Preset>,

    /// A JSON file of settings that replace the preset's. May be repeated
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,

    /// Passes over the training documents
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    epochs: Option<u32>,

    /// A file of word vectors in GloVe's text layout. May be repeated
    #[arg(long, value_name = "FILE", required_if_eq("preset", "lee2017"))]
    vectors: Vec<PathBuf>,
}

impl SettingsArgs {
    /// The preset, changed by `adjust` and then by the user's options.
    pub fn config(&self, default: Preset, adjust: impl FnOnce(Config) -> Config) -> Result<Config> {
        let mut config = adjust(match self.preset.unwrap_or(default) {
            Preset::Small => Config::small(),
            Preset::Base => Config::base(),
            Preset::Quick => Config::quick(),
            Preset::Lee2017 => Config::lee2017(),
        });
        config.model.words.vectors.extend(self.vectors.iter().map(OutsideFile::new));
        for file in &self.config {
            config = config.patched(file)?;
        }
        if let Some(epochs) = self.epochs {
            config.training.length = Length::Epochs(epochs as usize);
        }
        Ok(config)
    }
}
