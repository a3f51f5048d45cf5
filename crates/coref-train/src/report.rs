use std::collections::BTreeMap;

use coref_metrics::Scores;
use serde::{Deserialize, Serialize};

/// Which network is being trained.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The tagger, which comes first where the model reads columns.
    Tagger,
    /// The span ranker.
    Ranker,
}

/// One point of a learning curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Which network.
    pub stage: Stage,
    /// The updates so far. It is 0 for a model that is about to be fine-tuned.
    pub step: usize,
    /// The mean loss of a step since the last evaluation.
    pub loss: f64,
    /// On dev, as a fraction: the ranker's CoNLL F1, or the tagger's accuracy.
    pub score: f64,
    /// What that is the mean of: the score on each dev set, or on each of the tagger's columns.
    #[serde(default)]
    pub scores: BTreeMap<String, f64>,
    /// The share of the domain adversary's guesses that were right since the last evaluation.
    pub adversary_accuracy: Option<f64>,
    /// The seconds that those steps took.
    pub seconds: f64,
}

/// News from a run.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage begins, or goes on from a checkpoint.
    #[non_exhaustive]
    Started {
        /// Which network.
        stage: Stage,
        /// The updates already made.
        step: usize,
        /// The updates in all.
        steps: usize,
    },
    /// One update was made.
    #[non_exhaustive]
    Stepped {
        /// The updates so far.
        step: usize,
    },
    /// The network was scored on dev, and a checkpoint was written.
    Evaluated(&'a Evaluation),
}

/// What a finished run found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// The ranker's learning curve.
    pub history: Vec<Evaluation>,
    /// The step whose weights were kept.
    pub best_step: usize,
    /// The kept model's scores on all dev documents together.
    pub dev: Scores,
    /// Its CoNLL F1 on each dev set.
    pub dev_sets: BTreeMap<String, f64>,
    /// The tagger's share of right labels on dev, for each column.
    pub tagger_accuracy: BTreeMap<String, f64>,
}
