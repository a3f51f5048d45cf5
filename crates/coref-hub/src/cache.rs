//! One repository's part of the cache:
//!
//! ```text
//! models--OWNER--NAME/blobs/ETAG                 a file's bytes
//! models--OWNER--NAME/snapshots/COMMIT/FILE      a relative link to its blob
//! models--OWNER--NAME/refs/BRANCH                the commit, with no line end
//! models--OWNER--NAME/.coref-hashes/NAME         a file's stamp and hash; ours alone
//! .locks/models--OWNER--NAME/ETAG.lock           held while a blob is written
//! ```

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::Error;
use crate::hash::is_commit;

const INCOMPLETE: &str = ".incomplete";

pub(crate) struct Cache {
    pub root: PathBuf,
    /// The name of the repository's folder.
    pub folder: String,
}

impl Cache {
    pub fn new(root: &Path, repository: &str) -> Self {
        Self { root: root.to_owned(), folder: format!("models--{}", repository.replace('/', "--")) }
    }

    fn path(&self, part: &str, name: &str) -> PathBuf {
        self.root.join(&self.folder).join(part).join(name)
    }

    pub fn blob(&self, etag: &str) -> PathBuf {
        self.path("blobs", etag)
    }

    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.path("snapshots", commit)
    }

    pub fn record(&self, name: &str) -> PathBuf {
        self.path(".coref-hashes", name)
    }

    /// Every commit that has a snapshot, in a fixed order.
    pub fn commits(&self) -> Vec<String> {
        let entries = fs::read_dir(self.snapshot("")).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut commits: Vec<_> = names.filter(|name| is_commit(name)).collect();
        commits.sort_unstable();
        commits
    }

    /// The commit that this revision named when it was last fetched.
    pub fn commit(&self, revision: &str) -> Option<String> {
        if is_commit(revision) {
            return Some(revision.to_owned());
        }
        let text = fs::read_to_string(self.path("refs", revision)).ok()?;
        is_commit(text.trim()).then(|| text.trim().to_owned())
    }

    pub fn set_commit(&self, revision: &str, commit: &str) -> Result<(), Error> {
        if self.commit(revision).as_deref() == Some(commit) {
            return Ok(());
        }
        let path = self.path("refs", revision);
        let mut file = temporary(&path, |name| File::create_new(name))?;
        file.write_all(commit.as_bytes()).map_err(Error::io(&path))?;
        rename(file, &path)
    }

    /// Puts a blob into a snapshot: by a link where the file system has them, else by a copy.
    pub fn link(&self, etag: &str, commit: &str, file: &str) -> Result<(), Error> {
        let (blob, path) = (self.blob(etag), self.snapshot(commit).join(file));
        let target = format!("{}blobs/{etag}", "../".repeat(file.split('/').count() + 1));
        let link = temporary(&path, |name| {
            symlink(&target, name)
                .or_else(|_| fs::hard_link(&blob, name))
                .or_else(|_| fs::copy(&blob, name).map(drop))
        })?;
        rename(link, &path)
    }

    /// Waits for the blob's lock, which lasts until it is dropped or its process dies.
    /// It is `None` on a file system that has no locks.
    pub fn lock(
        &self,
        etag: &str,
        mut while_waiting: impl FnMut() -> Result<(), Error>,
    ) -> Result<Option<File>, Error> {
        let folder = self.root.join(".locks").join(&self.folder);
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let path = folder.join(format!("{etag}.lock"));
        let file = File::options().create(true).append(true).read(true).open(&path);
        // In a shared cache the lock may be another user's, and reading is enough to lock it.
        let file = file.or_else(|error| File::open(&path).or(Err(error)));
        let file = file.map_err(Error::io(&path))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(TryLockError::WouldBlock) => while_waiting()?,
                // Unique names keep writers apart there.
                Err(TryLockError::Error(_)) => return Ok(None),
            }
            thread::sleep(Duration::from_millis(100));
        }
    }

    /// Unfinished downloads of a blob.
    pub fn incomplete(&self, etag: &str) -> impl Iterator<Item = PathBuf> {
        let prefix = format!("{etag}.");
        let entries = fs::read_dir(self.blob("")).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(move |path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(&prefix) && name.ends_with(INCOMPLETE)
        })
    }
}

/// Makes `PATH.RANDOM.incomplete`, which is removed unless it is renamed. `make` decides its
/// permissions, since a temporary file's usual ones would shut other users out of a shared cache.
pub(crate) fn temporary<F>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> Result<NamedTempFile<F>, Error> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    let made = tempfile::Builder::new().prefix(&prefix).suffix(INCOMPLETE).make_in(folder, make);
    made.map_err(Error::io(path))
}

pub(crate) fn rename<F>(file: NamedTempFile<F>, path: &Path) -> Result<(), Error> {
    file.persist(path).map(drop).map_err(|failed| Error::io(path)(failed.error))
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(not(unix))]
fn symlink(_target: &str, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
