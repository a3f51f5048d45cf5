use std::collections::BTreeMap;
use std::sync::Arc;

use coref_core::Document;
use coref_features::Passage;
use coref_model::{Lexicon, Noise, Outcome, Parameters, Tagger, Tensors};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::fit::Task;
use crate::ranker_task::excerpt;
use crate::schedule::{Purpose, shuffled};
use crate::{Config, Dataset, Length, Stage};

pub(crate) struct TaggerTask<'a> {
    pub config: &'a Config,
    pub lexicon: &'a Arc<Lexicon>,
    pub data: &'a Dataset,
    pub tagger: Tagger,
}

/// The tagger's run. It leaves out all that concerns only the ranker, so that variants can share it.
pub(crate) fn tagger_config(ranker: &Config) -> Config {
    let mut config = Config::quick();
    config.model = Tagger::settings(&ranker.model);
    config.training.length = Length::Epochs(ranker.training.tagger_epochs);
    config
}

impl TaggerTask<'_> {
    /// The share of right labels in each column that dev has.
    pub fn accuracy(&self, weights: &Tensors) -> Result<BTreeMap<String, f64>> {
        let tagger =
            Tagger::new(&Parameters::frozen(weights.clone()), &self.config.model, self.lexicon)?;
        let mut counts = BTreeMap::<String, (usize, usize)>::new();
        for document in &self.data.dev {
            for (name, found) in tagger.tag(document)? {
                if let Some(gold) = document.column(name) {
                    let (right, all) = counts.entry(name.to_owned()).or_default();
                    *right += found.iter().zip(gold).filter(|(found, gold)| found == gold).count();
                    *all += gold.len();
                }
            }
        }
        Ok(counts
            .into_iter()
            .map(|(name, (right, all))| (name, right as f64 / all.max(1) as f64))
            .collect())
    }
}

impl Task for TaggerTask<'_> {
    const STAGE: Stage = Stage::Tagger;

    fn epoch(&self) -> usize {
        self.data.train.len()
    }

    fn forward(&self, step: usize, _progress: f32, rng: &mut ChaCha8Rng) -> Result<Outcome> {
        let place = shuffled(self.config.training.seed, Purpose::Epoch, self.epoch(), step);
        let document: &Document = &self.data.train[place].document;
        let passage = Passage::new(document, excerpt(document, self.config, rng));
        Ok(Outcome {
            losses: self.tagger.losses(&passage, &mut Noise::seeded(rng.random()))?,
            adversary_accuracy: None,
        })
    }

    fn evaluate(&self, weights: &Tensors) -> Result<f64> {
        let accuracy = self.accuracy(weights)?;
        Ok(accuracy.values().sum::<f64>() / accuracy.len().max(1) as f64)
    }
}
