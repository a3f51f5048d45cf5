use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;

use coref::corpus::read_documents;
use coref::train::{Config, Dataset, Length, Trainer};
use pyo3::exceptions::PyValueError;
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
}

/// Fine-tunes a model, and gives the report as JSON. Ctrl-C leaves a checkpoint to resume from.
#[pyfunction]
pub fn fine_tune(py: Python<'_>, options: &str) -> PyResult<String> {
    let Options { train, dev, out, model, epochs, seed, threads, force } = from_json(options)?;
    let mut config = Config::small().for_fine_tuning();
    config.training.seed = seed.unwrap_or(config.training.seed);
    if let Some(epochs) = epochs {
        config.training.length = Length::Epochs(epochs.get());
    }
    let (data, warnings) = py.detach(|| dataset(&train, &dev))?;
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

/// Without dev documents, one training document in this many is held out.
const HELD_OUT: usize = 5;

fn dataset(train: &[PathBuf], dev: &[PathBuf]) -> PyResult<(Dataset, Option<String>)> {
    let read = |paths: &[PathBuf]| {
        let files: Result<Vec<_>, _> = paths.iter().map(read_documents).collect();
        files.map(|files| files.concat()).map_err(raised)
    };
    let (mut train, mut dev) = (read(train)?, read(dev)?);
    let mut warning = None;
    if dev.is_empty() {
        if train.len() < 2 {
            return Err(PyValueError::new_err("training needs two documents or more, or `dev`"));
        }
        dev.extend((1..train.len()).rev().step_by(HELD_OUT).map(|at| train.remove(at)));
        warning = Some(format!("no `dev`: holding out {} of the documents", dev.len()));
    }
    Ok((Dataset::new(train, dev), warning))
}
