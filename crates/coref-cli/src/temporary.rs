//! Files that are still being written. None outlasts a failure, Ctrl-C or `kill`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// Each is deleted as it is dropped from here.
static UNFINISHED: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<TempPath>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden file, which is deleted unless it is given its name.
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn create_in(folder: &Path) -> io::Result<(File, Self)> {
        let mut unfinished = unfinished();
        #[cfg(unix)]
        clear_up_on_signals()?;
        // `create_new` gives the permissions of any new file, where tempfile's own are private.
        let file = tempfile::Builder::new()
            .prefix(".coref-")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, path) = file.into_parts();
        let temporary = Self(path.to_path_buf());
        unfinished.push(path);
        Ok((file, temporary))
    }

    pub fn rename(self, to: &Path, may_replace: bool) -> io::Result<()> {
        let mut unfinished = unfinished();
        let path = unfinished.extract_if(.., |path| **path == *self.0).next();
        let path = path.ok_or(io::ErrorKind::NotFound)?;
        Ok(if may_replace { path.persist(to) } else { path.persist_noclobber(to) }?)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        unfinished().retain(|path| **path != *self.0);
    }
}

/// The process still dies of the signal, which is how a shell knows to stop its loop too.
#[cfg(unix)]
fn clear_up_on_signals() -> io::Result<()> {
    use std::sync::atomic::{AtomicBool, Ordering};

    use signal_hook::consts::{SIGINT, SIGTERM};

    static IS_LISTENING: AtomicBool = AtomicBool::new(false);
    if !IS_LISTENING.swap(true, Ordering::Relaxed) {
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        std::thread::Builder::new().spawn(move || {
            for signal in &mut signals {
                // The lock is held to the end, so that no other file is begun.
                let mut unfinished = unfinished();
                unfinished.clear();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
    }
    Ok(())
}
