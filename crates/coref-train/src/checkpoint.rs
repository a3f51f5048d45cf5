//! One file that holds all of a run: weights, the optimiser's state, the best weights and the curve.

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor, Var};
use coref_model::{Tensors, files};
use coref_ops::Moments;
use serde::{Deserialize, Serialize};

use crate::Evaluation;
use crate::error::{Error, Result};

const FORMAT_VERSION: u32 = 1;

pub(crate) const RESTART: &str = "`--force`, or `Trainer::restart`, starts afresh";

/// The part of a checkpoint that is not tensors.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    format_version: u32,
    /// The run's settings, typed, so that a later release can compare them with its own.
    pub run: Run,
    pub step: usize,
    pub best_step: usize,
    pub history: Vec<Evaluation>,
}

/// What a checkpoint belongs to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub config: crate::Config,
    /// A hash of the documents and the starting weights.
    pub inputs: String,
}

pub(crate) struct State {
    pub progress: Progress,
    pub variables: BTreeMap<String, (Var, Moments)>,
    pub best: Tensors,
}

impl State {
    pub fn new(run: Run, variables: BTreeMap<String, Var>) -> Self {
        let with_moments = |(name, variable): (String, Var)| {
            let zeros = vec![0.0; variable.elem_count()];
            (name, (variable, Moments { first: zeros.clone(), second: zeros }))
        };
        Self {
            progress: Progress {
                format_version: FORMAT_VERSION,
                run,
                step: 0,
                best_step: 0,
                history: Vec::new(),
            },
            variables: variables.into_iter().map(with_moments).collect(),
            best: Tensors::new(),
        }
    }

    /// A copy of the weights that later updates leave alone.
    pub fn snapshot(&self) -> Result<Tensors> {
        let copy = |variable: &Var| variable.detach().copy().map_err(Error::new);
        self.variables
            .iter()
            .map(|(name, (variable, _))| Ok((name.clone(), copy(variable)?)))
            .collect()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut tensors: Tensors =
            self.best.iter().map(|(name, best)| (format!("best/{name}"), best.clone())).collect();
        for (name, (variable, Moments { first, second })) in &self.variables {
            tensors.insert(format!("current/{name}"), variable.detach());
            for (kind, values) in [("first", first), ("second", second)] {
                tensors.insert(
                    format!("{kind}/{name}"),
                    Tensor::from_slice(values, variable.shape(), &Device::Cpu)
                        .map_err(Error::new)?,
                );
            }
        }
        let note = serde_json::to_string(&self.progress).map_err(Error::new)?;
        Ok(files::write(path, &files::encode_tensors(&tensors, DType::F32, Some(note))?)?)
    }

    /// Takes up the state in a checkpoint of the same run.
    pub fn restore(&mut self, path: &Path) -> Result<()> {
        let fail = |cause: &str| Error::new(format_args!("{}: {cause}", path.display()));
        let (tensors, note) = files::decode_tensors(path, &files::read(path)?)?;
        let note = note.ok_or_else(|| fail("it is not a checkpoint"))?;
        let progress: Progress = files::parse_versioned(path, note.as_bytes(), FORMAT_VERSION)?;
        if progress.run != self.progress.run {
            let what = if progress.run.inputs == self.progress.run.inputs {
                "settings"
            } else {
                "documents or starting weights"
            };
            return Err(fail(&format!(
                "it is from a run with other {what}, so this one cannot resume it; {RESTART}"
            )));
        }
        for (name, (variable, moments)) in &mut self.variables {
            let stored = |kind: &str| {
                tensors.get(&format!("{kind}/{name}")).filter(|t| t.shape() == variable.shape())
            };
            let needed = |kind: &str| {
                stored(kind)
                    .ok_or_else(|| fail(&format!("it is damaged: `{kind}/{name}` is missing")))
            };
            let values = |kind: &str| {
                needed(kind)?.flatten_all().and_then(|flat| flat.to_vec1()).map_err(Error::new)
            };
            variable.set(needed("current")?).map_err(Error::new)?;
            *moments = Moments { first: values("first")?, second: values("second")? };
            if !progress.history.is_empty() {
                self.best.insert(name.clone(), needed("best")?.clone());
            }
        }
        self.progress = progress;
        Ok(())
    }
}
