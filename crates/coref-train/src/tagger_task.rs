use std::collections::BTreeMap;
use std::sync::Arc;

use candle_core::Var;
use coref_features::Passage;
use coref_model::config::Column;
use coref_model::network::label_numbers;
use coref_model::{Lexicon, Noise, Parameters, Tagger, Tensors};
use coref_ops::cross_entropy;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Result};
use crate::fit::{Gradients, Task};
use crate::learner::Outcome;
use crate::ranker_task::excerpt;
use crate::schedule::{Purpose, shuffle};
use crate::{Config, Dataset, Length, Stage};

pub(crate) struct TaggerTask<'a> {
    pub config: &'a Config,
    pub lexicon: &'a Arc<Lexicon>,
    pub data: &'a Dataset,
    pub tagger: Tagger,
    pub variables: &'a BTreeMap<String, Var>,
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
        for document in self.data.all_dev().flat_map(|(_, set)| set) {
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
        self.data.main_examples().count()
    }

    fn step(&self, step: usize, _progress: f32, rng: &mut ChaCha8Rng) -> Result<Vec<Gradients>> {
        let documents: Vec<_> =
            self.data.main_examples().map(|example| &example.document).collect();
        let order = shuffle(
            self.config.training.seed,
            Purpose::Epoch,
            documents.len(),
            step / documents.len(),
        );
        let document = documents[order[step % documents.len()]];
        let words = excerpt(document, self.config, rng);
        let passage = Passage::new(document, words.clone());
        let logits = self.tagger.logits(passage, &mut Noise::seeded(rng.random()))?;
        let loss = |(logits, Column { name, labels, .. }): (_, &Column)| {
            let tags =
                document.column(name).expect("every training document's columns were checked");
            cross_entropy(logits, &label_numbers(&tags[words.clone()], labels)).map_err(Error::new)
        };
        let losses = logits.iter().zip(&self.config.model.tagged_columns).map(loss);
        let outcome = Outcome { losses: losses.collect::<Result<_>>()?, ..Outcome::default() };
        Ok(vec![Gradients::of(outcome, self.variables)?])
    }

    fn evaluate(&self, weights: &Tensors) -> Result<BTreeMap<String, f64>> {
        self.accuracy(weights)
    }
}
