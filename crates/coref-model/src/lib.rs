//! The span ranker, its encoders and its model folder. Reached through `coref`; not a stable interface.
//!
//! There is one span ranker. A [`ModelConfig`](config::ModelConfig) makes it the model of Lee et
//! al. 2017, one of the variants of Lestari 2018, or a shipped model. Shapes in comments use
//! `words`, `candidates`, `spans` (the kept ones), `slots` (a word of a span) and `pairs`.
//!
//! ```
//! use coref_model::config::ModelConfig;
//!
//! let mut config = ModelConfig::lee2017();
//! config.spans.max_width = 0;
//! assert!(config.validate().unwrap_err().to_string().contains("spans.max_width"));
//! ```

pub mod config;
mod encoder;
mod error;
pub mod files;
mod folder;
mod layers;
mod lexicon;
mod model;
mod noise;
mod parameters;
mod ranker;
mod sources;
mod tagger;
mod transformer;
mod word_table;

pub use error::{Error, Result};
pub use folder::FORMAT_VERSION;
pub use lexicon::Lexicon;
pub use model::Model;
pub use noise::Noise;
pub use parameters::{Parameters, Tensors};
pub use ranker::{Pairs, Spans};
pub use sources::{Download, DownloadListener, Sources};
pub use tagger::Tagger;
pub use transformer::Transformer;
pub use word_table::WordTable;

/// The network's parts, which training runs step by step.
pub mod network {
    pub use crate::encoder::{Reading, add_scheme, context_size};
    pub use crate::layers::{Ffnn, Input, best_classes, label_numbers};
    pub use crate::parameters::Scope;
    pub use crate::ranker::{Found, Heads, PairInputs, PairScorer, Ranker};
}
