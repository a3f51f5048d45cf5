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

mod checkpoint;
mod config;
mod dataset;
mod embeddings;
mod error;
pub mod evaluation;
pub mod experiments;
mod fit;
mod labels;
mod ranker_task;
mod report;
mod schedule;
mod tagger_task;
mod trainer;
mod tuning;

pub use config::{Config, Decay, Length, Training};
pub use coref_model::config as model;
pub use coref_model::{AdversaryConfig, AdversaryInput, LossWeights};
pub use dataset::{Dataset, Example};
pub use error::Error;
pub use report::{Evaluation, Event, Report, Stage};
pub use trainer::Trainer;
