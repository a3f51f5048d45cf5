//! Remembers a cached file's hash, so that it is read again only once it has changed.
//!
//! As in git's index, a change shows in the file's metadata. On Unix that includes the time of the
//! last change of any kind, which a program cannot set back.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::Error;
use crate::cache::{self, Cache};
use crate::hash::{Sha256, is_sha256};

/// Longer than a tick of the clock that usual file systems stamp files with.
const TICK: Duration = Duration::from_millis(20);

/// Whether the file exists and has this hash, if one is named.
pub(crate) fn is_good(cache: &Cache, path: &Path, sha256: Option<&str>) -> Result<bool, Error> {
    match sha256 {
        Some(sha256) if path.is_file() => Ok(hash(cache, path).map_err(Error::io(path))? == sha256),
        _ => Ok(path.is_file()),
    }
}

fn hash(cache: &Cache, path: &Path) -> io::Result<String> {
    let (record, stamp) = (record_of(cache, path)?, Stamp::of(path)?);
    let recorded = fs::read_to_string(&record).unwrap_or_default();
    if let Some(hash) = recorded.strip_prefix(&stamp.text).filter(|hash| is_sha256(hash)) {
        return Ok(hash.to_owned());
    }
    // Failing to keep a record, as in a cache that is read-only, costs only time.
    let draft = draft_after(&record, stamp.changed);
    let hash = Sha256::of_file(path)?;
    if let Some(mut draft) = draft
        && draft.write_all(format!("{}{hash}", stamp.text).as_bytes()).is_ok()
    {
        cache::rename(draft, &record).ok();
    }
    Ok(hash)
}

/// A blob and the links to it share one record.
fn record_of(cache: &Cache, path: &Path) -> io::Result<PathBuf> {
    let mut name = Sha256::new();
    name.update(path.canonicalize()?.as_os_str().as_encoded_bytes());
    Ok(cache.record(&name.finish()))
}

/// An empty record, once the file system's own clock has passed `changed`. Until then, a further
/// change could leave the stamp as it is.
fn draft_after(record: &Path, changed: SystemTime) -> Option<NamedTempFile<File>> {
    let mut draft = cache::temporary(record, |name| File::create_new(name)).ok()?;
    let is_later =
        |file: &File| file.metadata().and_then(|m| m.modified()).is_ok_and(|now| now > changed);
    if !is_later(draft.as_file()) {
        thread::sleep(TICK);
        draft.write_all(b" ").and_then(|()| draft.rewind()).ok()?;
    }
    is_later(draft.as_file()).then_some(draft)
}

/// What differs once a file has been written to or replaced.
struct Stamp {
    text: String,
    changed: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        let (size, modified) = (metadata.len(), metadata.modified()?);
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            let since = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (metadata.ino(), SystemTime::UNIX_EPOCH + since)
        };
        #[cfg(not(unix))]
        let (identity, changed) = (metadata.created().ok(), modified);
        let [modified_at, changed_at] = [modified, changed]
            .map(|time| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos());
        Ok(Self { text: format!("{size} {modified_at} {changed_at} {identity:?} "), changed })
    }
}
