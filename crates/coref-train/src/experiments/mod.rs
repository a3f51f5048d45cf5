//! The experiments of Lestari 2018 and of the cluster-modification poster.
//!
//! Every run has its own folder under the experiment's. A finished run is never repeated, and a
//! stopped one resumes, so an experiment can be started again at any time.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use coref_train::Config;
//! use coref_train::experiments::{Experiment, Setting, Variant};
//!
//! let experiment = Experiment::new("gum", "runs", Config::quick());
//! let settings = [Setting::Original, Setting::HeldOut("fiction".into())];
//! let tables = experiment.grid(&settings, &[Variant::Baseline, Variant::Pos], 3, |_, _| ControlFlow::Continue(()))?;
//! println!("{tables}");
//! # Ok::<(), coref_train::Error>(())
//! ```

mod cell;
mod curves;
mod gold_titles;
mod grid;
mod grid_tables;
mod modification;
mod modification_tables;
mod other_domain;
mod poster;
mod probe;
mod run;
mod splits;
mod sweep;
mod tables;
mod uncertainty;
mod variant;

use std::path::PathBuf;

use coref_resolve::{Builder, Device, ModelSource, Resolver};
pub use splits::Setting;
pub use sweep::Sweep;
pub use variant::Variant;

use crate::Config;

/// The data and the model that an experiment's runs share.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Experiment {
    /// A corpus folder with train, dev and test splits, such as CoNLL-2012 or GUM.
    pub corpus: PathBuf,
    /// The folder of the runs, tables and curves.
    pub out: PathBuf,
    /// The baseline, which each variant changes.
    pub config: Config,
    /// A labelled corpus of another domain, such as WikiCoref. Its labels are only scored.
    pub target: Option<PathBuf>,
    /// More such corpora, on which the same models are scored.
    pub more_targets: Vec<PathBuf>,
    /// Files of raw text of a setting's other domain. A sample of each takes the place of the text
    /// that the adversary otherwise reads: the target's, or the held-out genre's.
    pub unlabelled: Vec<(Setting, PathBuf)>,
    /// Settings to try several values of, in a grid.
    pub sweeps: Vec<Sweep>,
    /// Whether the variants are as the thesis describes them, without the settings that were
    /// chosen for this ranker. They are too if `out` has such a run already.
    pub untuned: bool,
    /// The Wikipedia index of [`Variant::Wikipedia`].
    pub index: Option<PathBuf>,
    /// That variant's vectors of category words. Without it, the baseline's first vector file.
    pub category_vectors: Option<PathBuf>,
    /// The model whose clusters the poster's table modifies. Without it, the baseline.
    pub refined_model: Option<ModelSource>,
    /// The seeds of each of the poster's rows.
    pub poster_seeds: u64,
    /// The number of threads; 0 is one for each core.
    pub threads: usize,
    /// Where the networks run.
    pub device: Device,
}

impl Experiment {
    /// An experiment on `config`, made like the papers' model where it is not: a pair sees the
    /// genre, and no rule of agreement holds.
    pub fn new(corpus: impl Into<PathBuf>, out: impl Into<PathBuf>, mut config: Config) -> Self {
        config.model.pairs.genres.get_or_insert_default();
        let decoding = &mut config.model.decoding;
        (decoding.gender_agreement, decoding.speaker_agreement) = (false, false);
        let (corpus, out) = (corpus.into(), out.into());
        Self {
            corpus,
            out,
            config,
            target: None,
            more_targets: Vec::new(),
            unlabelled: Vec::new(),
            sweeps: Vec::new(),
            untuned: false,
            poster_seeds: 1,
            index: None,
            category_vectors: None,
            refined_model: None,
            threads: 0,
            device: Device::Cpu,
        }
    }

    fn resolver(&self, model: ModelSource) -> Builder {
        Resolver::builder().model(model).threads(self.threads).device(self.device)
    }
}
