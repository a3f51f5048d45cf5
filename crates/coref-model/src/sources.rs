//! Where a pretrained checkpoint's files come from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::config::Checkpoint;
use crate::files::sha256_of_file;
use crate::{Error, Result};

/// How far a download has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The bytes that have arrived.
    pub bytes: u64,
    /// The file's size, where the server gives it.
    pub total: Option<u64>,
    /// Set once for each wait before another try, as it begins: how long it will last.
    pub pause: Option<Duration>,
    /// What went wrong, with each pause.
    pub pause_cause: Option<&'a str>,
}

/// A function that hears of downloads.
pub type DownloadListener = Arc<dyn Fn(Download<'_>) + Send + Sync>;

/// The caller's choices about the files that a model names.
#[derive(Clone, Default)]
pub struct Sources {
    /// A folder that takes the place of the checkpoint in the configuration.
    pub encoder: Option<PathBuf>,
    /// A folder that keeps the output of a transformer's frozen layers.
    pub cache: Option<PathBuf>,
    /// Called as a download's bytes arrive.
    pub on_download: Option<DownloadListener>,
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sources")
            .field("encoder", &self.encoder)
            .field("cache", &self.cache)
            .finish_non_exhaustive()
    }
}

/// Some files of a checkpoint.
pub(crate) struct Wanted<'a> {
    pub checkpoint: &'a Checkpoint,
    /// The commit, branch or tag on the Hub, if not `main`.
    pub revision: Option<&'a str>,
    /// Each name, with the hash that it must have.
    pub files: &'a [(&'a str, Option<&'a str>)],
}

/// Where the wanted files are, in their order.
pub(crate) struct Found {
    pub paths: Vec<PathBuf>,
    /// The commit on the Hub that they are from.
    pub commit: Option<String>,
}

/// Looks at a file, by its name and path, before the next is downloaded.
type Vet<'a> = &'a dyn Fn(&str, &Path) -> Result<()>;

impl Sources {
    /// The folder that holds these files of a checkpoint.
    pub fn fetch(&self, checkpoint: &Checkpoint, names: &[&str]) -> Result<PathBuf> {
        let files: Vec<_> = names.iter().map(|&name| (name, None)).collect();
        let found =
            self.find(&Wanted { checkpoint, revision: None, files: &files }, &|_, _| Ok(()))?;
        Ok(found
            .paths
            .first()
            .and_then(|path| path.parent())
            .map(Path::to_owned)
            .unwrap_or_default())
    }

    /// Fetches the files if need be, and checks those that have a hash.
    pub(crate) fn find(&self, wanted: &Wanted<'_>, vet: Vet<'_>) -> Result<Found> {
        let folder = match wanted.checkpoint {
            Checkpoint::Hub(name) => return self.download(name, wanted, vet),
            Checkpoint::Folder(folder) => folder,
        };
        let checked = |&(name, hash): &(&str, Option<&str>)| {
            let path = folder.join(name);
            match hash {
                Some(hash) if sha256_of_file(&path)? != hash => Err(Error::wrong_hash(&path)),
                _ => Ok(path),
            }
        };
        Ok(Found { paths: wanted.files.iter().map(checked).collect::<Result<_>>()?, commit: None })
    }

    #[cfg(feature = "download")]
    fn download(&self, name: &str, wanted: &Wanted<'_>, vet: Vet<'_>) -> Result<Found> {
        use std::ops::ControlFlow::{Break, Continue};

        let mut request = coref_hub::Request::new(name);
        if let Some(revision) = wanted.revision {
            request = request.revision(revision);
        }
        for &(file, hash) in wanted.files {
            request = match hash {
                Some(hash) => request.checked_file(file, hash),
                None => request.file(file),
            };
        }
        let report =
            |coref_hub::Progress { file, bytes, total, pause, .. }: coref_hub::Progress<'_>| {
                if let Some(listener) = &self.on_download {
                    let pause_cause = pause.map(|pause| pause.cause);
                    let pause = pause.map(|pause| pause.duration);
                    listener(Download { file, bytes, total, pause, pause_cause });
                }
                Continue(())
            };
        let mut refusal = None;
        let fetched = coref_hub::Hub::from_env().fetch_vetted(&request, report, |file, path| {
            refusal = vet(file, path).err();
            if refusal.is_some() { Break(()) } else { Continue(()) }
        });
        match fetched {
            Ok(fetched) => Ok(Found { paths: fetched.paths, commit: fetched.commit }),
            Err(error) => Err(refusal.unwrap_or_else(|| Error::Download(error.to_string()))),
        }
    }

    #[cfg(not(feature = "download"))]
    fn download(&self, name: &str, wanted: &Wanted<'_>, _: Vet<'_>) -> Result<Found> {
        let at = wanted.revision.map(|revision| format!(" at {revision}")).unwrap_or_default();
        Err(Error::Download(format!(
            "this build cannot fetch {name}{at}: turn on the `download` feature, or name a folder that holds it"
        )))
    }
}
