use std::path::Path;

use coref_model::config::{ModelConfig, PairCategory};
use coref_model::files;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::{AdversaryConfig, Augmentation, LossWeights};

const FORMAT_VERSION: u32 = 1;

/// A model and how to train it. Start from a preset and change its fields.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    format_version: u32,
    /// The architecture.
    pub model: ModelConfig,
    /// The training run.
    pub training: Training,
}

/// How long to train.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Length {
    /// Passes over the training documents.
    Epochs(usize),
    /// Updates.
    Steps(usize),
}

/// How the learning rate falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decay {
    /// In a straight line to zero.
    Linear,
    /// By a factor of 0.999 every 100 steps.
    Staircase,
}

/// The settings of a training run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// The same seed, data and thread count give the same weights.
    pub seed: u64,
    /// How long to train.
    pub length: Length,
    /// About how many words a step reads, of any number of documents. Without it, one document.
    #[serde(default)]
    pub batch_words: Option<usize>,
    /// The steps between evaluations, each of which writes a checkpoint. Without it, an epoch.
    pub evaluate_every: Option<usize>,
    /// AdamW's highest learning rate.
    pub learning_rate: f32,
    /// The steps over which it is reached.
    pub warm_up: usize,
    /// How it then falls.
    pub decay: Decay,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// The gradient's norm is clipped at this.
    pub clip: f32,
    /// A longer document is cut to a random run of this many sentences.
    pub max_sentences: Option<usize>,
    /// The share of documents that are read as short, separate texts.
    pub fragments: f64,
    /// The share of documents whose speakers are hidden, as in raw text.
    pub hide_speakers: f64,
    /// The share of documents whose genre is hidden, which trains the embedding of unknown genres.
    pub hide_genre: f64,
    /// How many extra documents an epoch has for each training document.
    pub extra_ratio: f64,
    /// Changes to the words of training documents.
    #[serde(default)]
    pub augment: Augmentation,
    /// In fine-tuning, how many more of the transformer's layers are put on top, with adapters.
    #[serde(default)]
    pub add_layers: usize,
    /// Whether tuning gives the model an entity scorer, in place of `decoding.gender_agreement`.
    #[serde(default)]
    pub weigh_entities: bool,
    /// Whether the last weights are kept in place of the best on dev, as a stage that another anneals needs.
    #[serde(default)]
    pub keep_last: bool,
    /// The extra losses.
    pub losses: LossWeights,
    /// Domain-adversarial training.
    pub adversary: Option<AdversaryConfig>,
    /// The epochs of the tagger, where the model reads columns. With 0, input must bring its own.
    pub tagger_epochs: usize,
    /// Whether to choose the decoder's settings and the rewrite threshold on dev afterwards.
    pub tune: bool,
}

impl Config {
    /// The model of Lee et al. 2017, trained as long as in Lestari 2018. Add its vector files.
    pub fn lee2017() -> Self {
        let training = Training {
            seed: 1,
            length: Length::Steps(200_000),
            batch_words: None,
            evaluate_every: Some(5000),
            learning_rate: 0.001,
            warm_up: 0,
            decay: Decay::Staircase,
            weight_decay: 0.0,
            clip: 5.0,
            max_sentences: Some(50),
            fragments: 0.0,
            hide_speakers: 0.0,
            hide_genre: 0.1,
            extra_ratio: 1.0,
            augment: Augmentation::default(),
            add_layers: 0,
            weigh_entities: false,
            keep_last: false,
            losses: LossWeights::default(),
            adversary: None,
            tagger_epochs: 6,
            tune: false,
        };
        Self { format_version: FORMAT_VERSION, model: ModelConfig::lee2017(), training }
    }

    /// A word table and a BiLSTM, sized for a corpus of a few hundred thousand words.
    pub fn small() -> Self {
        let mut losses = LossWeights::default();
        (losses.mentions, losses.nearby, losses.pos_tags, losses.entity_types) =
            (0.5, 0.5, 0.2, 0.2);
        let plain = Self::lee2017();
        let training = Training {
            length: Length::Epochs(16),
            evaluate_every: None,
            learning_rate: 0.002,
            warm_up: 50,
            decay: Decay::Linear,
            weight_decay: 0.01,
            clip: 1.0,
            max_sentences: None,
            fragments: 0.25,
            hide_speakers: 0.3,
            losses,
            tune: true,
            ..plain.training
        };
        Self { model: ModelConfig::small(), training, ..plain }
    }

    /// RoBERTa, with its top layers trained, under the ranker of [`small`](Self::small).
    pub fn base() -> Self {
        let mut config = Self { model: ModelConfig::base(), ..Self::small() };
        let training = &mut config.training;
        (training.length, training.learning_rate) = (Length::Epochs(10), 0.0015);
        // Fragments differ from step to step, so their frozen layers would never be found in the cache.
        training.fragments = 0.0;
        config
    }

    /// These settings for [fine-tuning](crate::Trainer::init): a short run at a lower rate.
    pub fn for_fine_tuning(mut self) -> Self {
        let training = &mut self.training;
        (training.length, training.learning_rate, training.warm_up) =
            (Length::Epochs(20), 0.0005, 10);
        // A few held-out documents would choose a worse calibration than the model has.
        (training.fragments, training.tune) = (0.0, false);
        self
    }

    /// A cheaper form of `small` with no tag losses, for comparing features.
    pub fn quick() -> Self {
        let Self { mut model, mut training, format_version } = Self::small();
        (model.words.projection, model.words.surface_size) = (Some(128), 32);
        (model.context.layers, model.context.hidden) = (1, 64);
        (model.spans.max_width, model.spans.projection) = (20, Some(64));
        (model.spans.head_hidden, model.spans.mention_hidden) = (vec![32], vec![48]);
        (model.pairs.antecedents, model.pairs.hidden) = (24, vec![64, 32]);
        model.pairs.categories.retain(|&category| category != PairCategory::Genders);
        (model.words.dropout, model.dropout) = (0.2, 0.1);
        (training.losses.nearby, training.losses.pos_tags, training.losses.entity_types) =
            (0.0, 0.0, 0.0);
        (training.length, training.learning_rate) = (Length::Epochs(8), 0.004);
        training.fragments = 0.0;
        Self { model, training, format_version }
    }

    /// This configuration with the keys of a JSON file laid over it (RFC 7396). Unknown keys are errors.
    pub fn patched(&self, file: impl AsRef<Path>) -> std::result::Result<Self, Error> {
        let path = file.as_ref();
        let in_file =
            |error: &dyn std::fmt::Display| Error::new(format_args!("{}: {error}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| in_file(&error))?;
        let patch: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|e| in_file(&e))?;
        let mut merged = serde_json::to_value(self).map_err(Error::new)?;
        // A length has one key, so a new one replaces the old instead of joining it.
        if let Some(length) = patch.pointer("/training/length") {
            merged["training"]["length"] = length.clone();
        }
        json_patch::merge(&mut merged, &patch);
        // Printed, so that an error's line and column would mislead: keep its cause alone.
        let parsed =
            files::parse_versioned::<Self>(path, merged.to_string().as_bytes(), FORMAT_VERSION);
        let config = parsed.map_err(|error| {
            Error::new(error.to_string().split(" at line ").next().unwrap_or_default())
        })?;
        config.validate().map_err(|error| in_file(&error))?;
        Ok(config)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.model.validate()?;
        let t = &self.training;
        let (Length::Epochs(length) | Length::Steps(length)) = t.length;
        let share = |value: f64| (0.0..=1.0).contains(&value);
        let weight = |value: f32| (0.0..=1000.0).contains(&value);
        let adversary = t.adversary.as_ref();
        let checks = [
            ("length", "from 1 to a billion", (1..=1_000_000_000).contains(&length)),
            ("evaluate_every", "at least 1", t.evaluate_every != Some(0)),
            (
                "batch_words",
                "from 1 to 100,000",
                t.batch_words.is_none_or(|words| (1..=100_000).contains(&words)),
            ),
            ("max_sentences", "at least 1", t.max_sentences != Some(0)),
            (
                "learning_rate",
                "above 0 and at most 1",
                t.learning_rate > 0.0 && t.learning_rate <= 1.0,
            ),
            ("weight_decay", "from 0 to 1", share(t.weight_decay.into())),
            ("clip", "above 0", t.clip > 0.0),
            ("fragments", "from 0 to 1", share(t.fragments)),
            ("hide_speakers", "from 0 to 1", share(t.hide_speakers)),
            ("hide_genre", "from 0 to 1", share(t.hide_genre)),
            (
                "augment",
                "from 0 to 1",
                [
                    t.augment.swap_names,
                    t.augment.swap_genders,
                    t.augment.pronouns,
                    t.augment.lower_case,
                    t.augment.drop_punctuation,
                ]
                .into_iter()
                .all(share),
            ),
            ("add_layers", "at most 100", t.add_layers <= 100),
            ("weigh_entities", "false unless `tune` is true", t.tune || !t.weigh_entities),
            ("extra_ratio", "from 0 to 1000", weight(t.extra_ratio as f32)),
            ("tagger_epochs", "at most 1000", t.tagger_epochs <= 1000),
            (
                "losses",
                "from 0 to 1000",
                [t.losses.mentions, t.losses.nearby, t.losses.pos_tags, t.losses.entity_types]
                    .into_iter()
                    .all(weight),
            ),
            ("adversary.lambda", "from 0 to 1000", adversary.is_none_or(|a| weight(a.lambda))),
            (
                "adversary.hidden",
                "sizes from 1 to 4096",
                adversary.is_none_or(|a| a.hidden.iter().all(|size| (1..=4096).contains(size))),
            ),
        ];
        match checks.into_iter().find(|&(_, _, holds)| !holds) {
            Some((key, rule, _)) => {
                Err(Error::new(format_args!("`training.{key}` must be {rule}")))
            }
            None => Ok(()),
        }
    }
}
