//! Where a pretrained checkpoint's files come from.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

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

impl Sources {
    /// The folder that holds these files of a checkpoint. Those with a hash have been checked.
    pub fn fetch(
        &self,
        checkpoint: &Checkpoint,
        files: &[(&str, Option<&str>)],
    ) -> Result<PathBuf> {
        let folder = match checkpoint {
            Checkpoint::Hub(name) => return self.download(name, files),
            Checkpoint::Folder(folder) => folder,
        };
        for (path, hash) in
            files.iter().filter_map(|&(name, hash)| Some((folder.join(name), hash?)))
        {
            if sha256_of_file(&path)? != hash {
                return Err(Error::wrong_hash(&path));
            }
        }
        Ok(folder.clone())
    }

    #[cfg(feature = "download")]
    fn download(&self, name: &str, files: &[(&str, Option<&str>)]) -> Result<PathBuf> {
        let request =
            files.iter().fold(coref_hub::Request::new(name), |request, &(file, hash)| match hash {
                Some(hash) => request.checked_file(file, hash),
                None => request.file(file),
            });
        let fetched = coref_hub::Hub::from_env().fetch(&request, |progress| {
            if let Some(listener) = &self.on_download {
                listener(Download {
                    file: progress.file,
                    bytes: progress.bytes,
                    total: progress.total,
                });
            }
            std::ops::ControlFlow::Continue(())
        });
        fetched.map_err(|error| Error::Download(error.to_string()))
    }

    #[cfg(not(feature = "download"))]
    fn download(&self, name: &str, _: &[(&str, Option<&str>)]) -> Result<PathBuf> {
        Err(Error::Download(format!(
            "this build cannot fetch {name}: turn on the `download` feature, or name a folder that holds it"
        )))
    }
}
