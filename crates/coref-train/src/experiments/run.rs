//! One training run, and the file that holds all that tables need of it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use coref_core::column::CATEGORIES;
use coref_core::{Cluster, Document, Span};
use coref_metrics::{Counts, Singletons};
use coref_model::{Model, Sources, Tagger, files};
use coref_resolve::{ModelSource, Resolver, load, thread_pool};
use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::other_domain::Hashed;
use super::splits::{Part, Splits};
use super::sweep::Row;
use super::{Experiment, Setting, probe};
use crate::checkpoint::{Run, Stored};
use crate::error::Result;
use crate::fingerprint;
use crate::out_folder::CHECKPOINT;
use crate::tagger_task::tagger_config;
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

fn predict(resolver: &Resolver, documents: &[Document]) -> Result<Vec<Prediction>> {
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
    dev: Vec<Prediction>,
    test: Vec<Prediction>,
    outside: Vec<Prediction>,
    /// Those on further targets, by each one's hash.
    #[serde(default)]
    more: BTreeMap<String, Vec<Prediction>>,
    /// A hash of the adversary's text, where that came from other files.
    #[serde(default)]
    unlabelled: Option<String>,
    /// How often a fresh probe tells the spans of `dev` from those of other text, by its hash.
    #[serde(default)]
    pub probes: BTreeMap<String, f64>,
}

impl Finished {
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RESULT_FILE);
        let read = || files::parse_versioned(&path, &files::read(&path)?, FORMAT_VERSION);
        Ok(path.exists().then(read).transpose()?)
    }

    pub fn predictions(&self, splits: &Splits, part: Part) -> &[Prediction] {
        match part {
            Part::Dev => &self.dev,
            Part::Test => &self.test,
            Part::Outside => &self.outside,
            Part::More(at) => &self.more[&splits.more_targets[at].hash],
        }
    }
}

pub(super) fn run_name(setting: &Setting, row: &str, seed: u64) -> String {
    format!("{setting}/{row}/seed-{seed}")
}

impl Experiment {
    /// The trainer of a configuration. Runs of a setting that need the same tags share one tagger.
    pub(super) fn trainer(&self, splits: &Splits, config: &Config) -> Trainer {
        let data = splits.dataset(config.training.adversary.is_some());
        let columns: Vec<String> =
            Tagger::columns_for(&config.model).into_iter().map(|column| column.name).collect();
        let (mut kind, own) = (format!("{columns:?}"), tagger_config(config));
        // A sweep of the encoder, or categories that are given, make it another run.
        let has_categories = data.train.iter().any(|e| e.document.column(CATEGORIES).is_some());
        if has_categories || own != tagger_config(&self.config) {
            kind += &format!("{:?}", (has_categories, serde_json::to_string(&own).ok()));
        }
        let tagger = files::sha256(kind.as_bytes());
        let mut trainer =
            Trainer::new(config.clone(), data).threads(self.threads).device(self.device);
        trainer.tagger_checkpoint = Some(
            self.out
                .join(splits.setting.to_string())
                .join(format!("tagger-{}.safetensors", &tagger[..8])),
        );
        trainer.cache(self.out.join("encoder-cache"))
    }

    /// The configuration of a row's first seed, in each setting that has begun it.
    pub(super) fn stored_configs(&self, row: &str) -> Result<Vec<Config>> {
        let mut configs = Vec::new();
        for entry in std::fs::read_dir(&self.out).into_iter().flatten().flatten() {
            let Ok(setting) = entry.file_name().to_string_lossy().parse() else { continue };
            let folder = self.out.join(run_name(&setting, row, 1));
            configs.extend(match Finished::read(&folder)? {
                Some(finished) => Some(finished.run.config),
                None => {
                    Stored::read(&folder.join(CHECKPOINT))?.map(|stored| stored.progress.run.config)
                }
            });
        }
        Ok(configs)
    }

    /// The row's runs, with the seeds from 1.
    pub(super) fn cell(
        &self,
        splits: &Splits,
        row: &Row,
        seeds: u64,
        listener: Listener<'_>,
    ) -> Result<Cell> {
        let (splits, mut config) = (splits.for_row(row)?, row.config.clone());
        let runs = (1..=seeds).map(|seed| {
            config.training.seed = seed;
            self.finish(&splits, &run_name(&splits.setting, &row.name, seed), &config, listener)
        });
        Ok(Cell { name: row.name.clone(), runs: runs.collect::<Result<_>>()? })
    }

    /// Does something with a model, on the experiment's threads and device.
    pub(super) fn with_model<T: Send>(
        &self,
        source: &ModelSource,
        work: impl FnOnce(&Model) -> Result<T> + Send,
    ) -> Result<T> {
        thread_pool(self.threads, self.device)?
            .install(|| work(&load(source, &Sources::default())?))
    }

    /// Trains in the folder `name` and predicts every split, as far as that is not done already.
    fn finish(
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
        let unlabelled =
            splits.unlabelled_hash.clone().filter(|_| config.training.adversary.is_some());
        let stored = Finished::read(&folder)?
            .filter(|finished| finished.run == run && finished.unlabelled == unlabelled);
        let source = ModelSource::Folder(folder.clone());
        let resolver = || self.resolver(source.clone()).build();
        let mut is_changed = stored.is_none();
        let mut finished = match stored {
            Some(finished) => finished,
            None => {
                let report =
                    self.trainer(splits, config).run(&folder, |event| listener(name, event))?;
                let resolver = resolver()?;
                Finished {
                    format_version: FORMAT_VERSION,
                    run,
                    history: report.history,
                    tagger_accuracy: report.tagger_accuracy,
                    dev: predict(&resolver, &splits.dev)?,
                    test: predict(&resolver, &splits.test)?,
                    outside: predict(&resolver, &splits.outside)?,
                    more: BTreeMap::new(),
                    unlabelled,
                    probes: BTreeMap::new(),
                }
            }
        };
        for Hashed { hash, documents } in &splits.more_targets {
            if !finished.more.contains_key(hash) {
                finished.more.insert(hash.clone(), predict(&resolver()?, documents)?);
                is_changed = true;
            }
        }
        // A result outlives its model, which users may delete to save room.
        for Hashed { hash, documents } in splits.probed() {
            if !finished.probes.contains_key(hash)
                && !documents.is_empty()
                && folder.join("config.json").exists()
            {
                let found = self.with_model(&source, |model| {
                    probe::accuracy(model, [&splits.dev, documents])
                })?;
                finished.probes.extend(found.map(|accuracy| (hash.clone(), accuracy)));
                is_changed |= found.is_some();
            }
        }
        if is_changed {
            let bytes = serde_json::to_vec(&finished).map_err(Error::new)?;
            files::write(&folder.join(RESULT_FILE), &bytes)?;
        }
        Ok(finished)
    }
}
