//! One training run, and the file that holds all that tables need of it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use coref_core::{Cluster, Document, Span};
use coref_metrics::{Counts, Singletons};
use coref_model::{Tagger, files};
use coref_resolve::{ModelSource, Resolver};
use serde::{Deserialize, Serialize};

use super::Experiment;
use super::splits::Splits;
use crate::checkpoint::Run;
use crate::error::Result;
use crate::fingerprint;
use crate::{Config, Dataset, Error, Evaluation, Event, Trainer};

const FORMAT_VERSION: u32 = 1;
const RESULT_FILE: &str = "result.json";

/// Hears of each run's events, with the run's name.
pub(super) type Listener<'a> = &'a mut (dyn FnMut(&str, Event<'_>) -> ControlFlow<()> + Send);

/// What a model said of one document.
#[derive(Serialize, Deserialize)]
pub(super) struct Prediction {
    clusters: Vec<Vec<Span>>,
    antecedents: Vec<(Span, Span)>,
}

impl Prediction {
    fn clusters(&self) -> Vec<Cluster> {
        self.clusters.iter().map(|spans| Cluster::new(spans.iter().copied())).collect()
    }

    /// The key's words with these clusters and links.
    pub fn response(&self, key: &Document) -> Result<Document> {
        let mut response = key.clone();
        response.set_clusters(self.clusters())?;
        response.set_antecedents(self.antecedents.iter().copied().collect())?;
        Ok(response)
    }
}

pub(super) fn predict(resolver: &Resolver, documents: &[Document]) -> Result<Vec<Prediction>> {
    let prediction = |found: &Document| Prediction {
        clusters: found.clusters().iter().map(|cluster| cluster.spans().to_vec()).collect(),
        antecedents: found
            .antecedents()
            .iter()
            .map(|(&anaphor, &antecedent)| (anaphor, antecedent))
            .collect(),
    };
    resolver
        .resolve_batch(documents.iter().cloned())
        .into_iter()
        .map(|found| Ok(prediction(found?.document())))
        .collect()
}

/// Each document's counts, with singletons kept as the reference scorer keeps them.
pub(super) fn counts(key: &[Document], predictions: &[Prediction]) -> Vec<Counts> {
    key.iter()
        .zip(predictions)
        .map(|(key, found)| Counts::new(key.clusters(), &found.clusters(), Singletons::Kept))
        .collect()
}

/// A finished run.
#[derive(Serialize, Deserialize)]
pub(super) struct Finished {
    format_version: u32,
    /// The settings as given, and a hash of all the documents.
    run: Run,
    pub history: Vec<Evaluation>,
    pub tagger_accuracy: BTreeMap<String, f64>,
    pub dev: Vec<Prediction>,
    pub test: Vec<Prediction>,
    pub outside: Vec<Prediction>,
}

impl Experiment {
    /// The trainer of a configuration. Runs of a setting that need the same tags share one tagger.
    pub(super) fn trainer(&self, splits: &Splits, config: &Config) -> Trainer {
        let data = splits.dataset(config.training.adversary.is_some());
        let columns: Vec<String> =
            Tagger::columns_for(&config.model).into_iter().map(|column| column.name).collect();
        let tagger = files::sha256(format!("{columns:?}").as_bytes());
        let mut trainer =
            Trainer::new(config.clone(), data).threads(self.threads).device(self.device);
        trainer.tagger_checkpoint = Some(
            self.out
                .join(splits.setting.to_string())
                .join(format!("tagger-{}.safetensors", &tagger[..8])),
        );
        trainer.cache(self.out.join("encoder-cache"))
    }

    /// Trains in the folder `name` and predicts every split, unless that is done already.
    pub(super) fn finish(
        &self,
        splits: &Splits,
        name: &str,
        config: &Config,
        listener: Listener<'_>,
    ) -> Result<Finished> {
        let folder = self.out.join(name);
        let scored =
            splits.dev.iter().chain(&splits.test).chain(&splits.outside).cloned().collect();
        let run = Run {
            config: config.clone(),
            inputs: fingerprint::words_and_clusters(
                &Dataset::new(splits.train.clone(), scored),
                None,
            )?,
        };
        let path = folder.join(RESULT_FILE);
        if path.exists() {
            let finished: Finished =
                files::parse_versioned(&path, &files::read(&path)?, FORMAT_VERSION)?;
            if finished.run == run {
                return Ok(finished);
            }
        }
        let report = self.trainer(splits, config).run(&folder, |event| listener(name, event))?;
        let resolver = self.resolver(ModelSource::Folder(folder)).build()?;
        let finished = Finished {
            format_version: FORMAT_VERSION,
            run,
            history: report.history,
            tagger_accuracy: report.tagger_accuracy,
            dev: predict(&resolver, &splits.dev)?,
            test: predict(&resolver, &splits.test)?,
            outside: predict(&resolver, &splits.outside)?,
        };
        files::write(&path, &serde_json::to_vec(&finished).map_err(Error::new)?)?;
        Ok(finished)
    }
}
