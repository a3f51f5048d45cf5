//! One file that holds all of a run: weights, the optimiser's state, the best weights and the curve.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Tensor, Var};
use coref_model::{Tensors, files};
use coref_ops::Moments;
use serde::{Deserialize, Serialize};

use crate::Evaluation;
use crate::error::{Error, Result};

const FORMAT_VERSION: u32 = 2;

pub(crate) const RESTART: &str = "`--force` starts afresh";

/// What stands in a file's header, in place of its checksum, while it is hashed.
const UNSEALED: &str = "----------------------------------------------------------------";

/// The part of a checkpoint that is not tensors.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    format_version: u32,
    /// The hash of the whole file. Version 1 has none.
    sha256: Option<String>,
    #[serde(default)]
    began_in_version_1: bool,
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

/// A checkpoint that was read, and found whole.
pub(crate) struct Stored {
    path: PathBuf,
    tensors: Tensors,
    pub progress: Progress,
}

impl Stored {
    /// The checkpoint at this path, if there is one.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let fail = |cause: &str| Error::new(format_args!("{}: {cause}; {RESTART}", path.display()));
        let mut bytes = files::read(path)?;
        let (tensors, note) = files::decode_tensors(path, &bytes)?;
        let note = note.ok_or_else(|| fail("it is not a checkpoint"))?;
        let progress: Progress = files::parse_versioned(path, note.as_bytes(), FORMAT_VERSION)?;
        let is_whole = match &progress.sha256 {
            Some(checksum) => {
                replace_first(&mut bytes, checksum, UNSEALED) && files::sha256(&bytes) == *checksum
            }
            None => progress.format_version == 1,
        };
        if !is_whole {
            return Err(fail("the checkpoint is damaged: its checksum does not match"));
        }
        Ok(Some(Self { path: path.to_owned(), tensors, progress }))
    }

    /// Whether its run began under version 1, and so has that version's fingerprint.
    pub fn is_first_run(&self) -> bool {
        self.progress.format_version == 1 || self.progress.began_in_version_1
    }
}

/// Whether `from` was found, and is as long as `to`.
fn replace_first(bytes: &mut [u8], from: &str, to: &str) -> bool {
    let found = bytes.windows(to.len()).position(|window| window == from.as_bytes());
    found.map(|at| bytes[at..at + to.len()].copy_from_slice(to.as_bytes())).is_some()
}

impl State {
    pub fn new(run: Run, variables: &BTreeMap<String, Var>) -> Self {
        let with_moments = |(name, variable): (&String, &Var)| {
            (name.clone(), (variable.clone(), Moments::new(variable.elem_count())))
        };
        Self {
            progress: Progress {
                format_version: FORMAT_VERSION,
                sha256: Some(UNSEALED.into()),
                began_in_version_1: false,
                run,
                step: 0,
                best_step: 0,
                history: Vec::new(),
            },
            variables: variables.iter().map(with_moments).collect(),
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
        let mut bytes = files::encode_tensors(&tensors, DType::F32, Some(note))?;
        let checksum = files::sha256(&bytes);
        replace_first(&mut bytes, UNSEALED, &checksum);
        Ok(files::write(path, &bytes)?)
    }

    /// Takes up the state in a checkpoint of the same run. `old_inputs` is the run's fingerprint in version 1.
    pub fn restore(&mut self, stored: Stored, old_inputs: &str) -> Result<()> {
        let is_old = stored.is_first_run();
        let Stored { path, tensors, progress } = stored;
        let fail = |cause: &str| Error::new(format_args!("{}: {cause}", path.display()));
        let (ours, theirs) = (&self.progress.run, &progress.run);
        let inputs = if is_old { old_inputs } else { &ours.inputs };
        let difference = match inputs == theirs.inputs {
            false => Some("documents or starting weights"),
            true => (ours.config != theirs.config).then_some("settings"),
        };
        if let Some(what) = difference {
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
        let sha256 = self.progress.sha256.take();
        self.progress = Progress {
            format_version: FORMAT_VERSION,
            sha256,
            began_in_version_1: is_old,
            ..progress
        };
        Ok(())
    }
}
