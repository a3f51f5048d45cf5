//! The folder that a run writes in, which it has to itself.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use coref_model::files;

use crate::checkpoint::RESTART;
use crate::error::{Error, Result};

pub(crate) const CHECKPOINT: &str = "checkpoint.safetensors";
pub(crate) const TAGGER_CHECKPOINT: &str = "tagger-checkpoint.safetensors";
pub(crate) const CACHE: &str = "encoder-cache";
const LOCK: &str = ".lock";

/// The system lets go of the lock however the process ends.
pub(crate) struct Claim {
    _lock: File,
}

impl Claim {
    /// Takes a folder that is new, or holds a run to resume; with `restart`, any that is not in use.
    pub fn new(out: &Path, restart: bool) -> Result<Self> {
        let failed = |error: io::Error| Error::at(out, error);
        let checkpoints = [CHECKPOINT, TAGGER_CHECKPOINT].map(|name| out.join(name));
        let is_scratch = |path: &PathBuf| {
            path.ends_with(LOCK) || path.ends_with(CACHE) || files::is_temporary(path)
        };
        let is_free = !out.exists() || entries(out).is_ok_and(|paths| paths.iter().all(is_scratch));
        if !(restart || is_free || checkpoints.iter().any(|path| path.exists())) {
            return Err(Error::new(format_args!(
                "{}: it exists, and holds no checkpoint to resume; {RESTART}",
                out.display()
            )));
        }
        let lock =
            fs::create_dir_all(out).and_then(|()| File::create(out.join(LOCK))).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Error::new(format_args!(
                    "{}: another run is training in it",
                    out.display()
                )));
            }
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
        for path in entries(out).map_err(failed)? {
            if files::is_temporary(&path) || restart && checkpoints.contains(&path) {
                fs::remove_file(&path).map_err(|error| Error::at(&path, error))?;
            }
        }
        Ok(Self { _lock: lock })
    }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}
