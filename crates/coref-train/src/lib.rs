//! Training, checkpoints and evaluation. Reached through `coref`, as `coref::train`.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use coref_train::{Config, Dataset, Event, Trainer};
//!
//! let data = Dataset::from_corpus("gum")?;
//! let report = Trainer::new(Config::small(), data).run("my-model", |event| {
//!     if let Event::Evaluated(evaluation) = event {
//!         println!("step {}: {:.3}", evaluation.step, evaluation.score);
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! println!("CoNLL F1 on dev: {:.3}", report.dev.conll);
//! # Ok::<(), coref_train::Error>(())
//! ```

mod augment;
mod batches;
mod checkpoint;
mod config;
mod data_files;
mod dataset;
mod embeddings;
mod error;
pub mod evaluation;
pub mod experiments;
mod fingerprint;
mod fit;
mod labels;
mod learner;
mod out_folder;
mod ranker_task;
mod report;
mod resume;
mod schedule;
mod tagger_task;
mod targets;
mod teacher;
mod trainer;
mod tuning;

pub use augment::Augmentation;
pub use config::{Config, Decay, Length, Training};
pub use coref_model::config as model;
pub use data_files::DataFiles;
pub use dataset::{Corpus, Dataset, Example, Marks};
pub use error::Error;
pub use learner::{AdversaryConfig, AdversaryInput, Domains, LossWeights};
pub use report::{Evaluation, Event, Report, Stage};
pub use trainer::Trainer;
