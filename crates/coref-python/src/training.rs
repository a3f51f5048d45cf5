use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;

use coref::train::{Config, DataFiles, Length, Trainer};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::errors::{from_json, raised, warn};
use crate::interrupt::stoppable;

#[derive(Deserialize)]
struct Options {
    train: Vec<PathBuf>,
    dev: Vec<PathBuf>,
    out: PathBuf,
    model: String,
    epochs: Option<NonZero<usize>>,
    seed: Option<u64>,
    threads: usize,
    force: bool,
    partial: bool,
}

/// Fine-tunes a model, and gives the report as JSON. Ctrl-C leaves a checkpoint to resume from.
#[pyfunction]
pub fn fine_tune(py: Python<'_>, options: &str) -> PyResult<String> {
    let Options { train, dev, out, model, epochs, seed, threads, force, partial } =
        from_json(options)?;
    let mut config = Config::small().for_fine_tuning();
    config.training.seed = seed.unwrap_or(config.training.seed);
    if let Some(epochs) = epochs {
        config.training.length = Length::Epochs(epochs.get());
    }
    let (mut files, mut warnings) = (DataFiles::default(), Vec::new());
    (files.train, files.dev, files.partial) = (train, dev, partial);
    let data = py.detach(|| files.read(|warning| warnings.push(warning))).map_err(raised)?;
    warn(py, warnings)?;
    let Ok(model) = model.parse();
    let trainer = Trainer::new(config, data).init(model).threads(threads).restart(force);
    let report = stoppable(py, move |cancellation| {
        trainer.run(out, |_| match cancellation.is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    });
    let report = report?.map_err(raised)?;
    let keys = json!({"dev": report.dev, "best_step": report.best_step, "history": report.history});
    Ok(keys.to_string())
}
