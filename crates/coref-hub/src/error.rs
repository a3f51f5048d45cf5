use std::io;
use std::path::{Path, PathBuf};

/// Why files could not be fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name or a setting is not valid.
    #[error("{0}")]
    Invalid(String),
    /// Downloads are off, and the cache has no good copy.
    #[error("downloads are off (HF_HUB_OFFLINE) and {advice}")]
    #[non_exhaustive]
    Offline {
        /// What to fetch and where to put it.
        advice: String,
    },
    /// The server could not be reached or stopped answering, and the cache has no good copy.
    #[error("cannot download {url}: {cause}\n{advice}")]
    #[non_exhaustive]
    Network {
        /// The file's address.
        url: String,
        /// What went wrong.
        cause: String,
        /// What to fetch by other means and where to put it.
        advice: String,
    },
    /// The server has no such repository, revision or file.
    #[error("{url} was not found: check the {check}")]
    #[non_exhaustive]
    NotFound {
        /// The file's address.
        url: String,
        /// Which name is in doubt.
        check: &'static str,
    },
    /// The server refused. The Hub answers so for a repository that doesn't exist, too.
    #[error(
        "access to {url} was refused (HTTP {status}): check the model's name; \
         a private or gated model needs a valid HF_TOKEN, or `hf auth login`"
    )]
    #[non_exhaustive]
    Refused {
        /// The file's address.
        url: String,
        /// The HTTP status.
        status: u16,
    },
    /// The server's answer is not what a Hugging Face Hub gives.
    #[error("unexpected answer for {url}: {cause}")]
    #[non_exhaustive]
    Protocol {
        /// The file's address.
        url: String,
        /// What is wrong with the answer.
        cause: String,
    },
    /// The server's file is not the one expected. It was not kept.
    #[error("{url} has SHA-256 {found}, but {expected} was expected")]
    #[non_exhaustive]
    Hash {
        /// The file's address.
        url: String,
        /// The hash that the caller or the server named.
        expected: String,
        /// The file's hash.
        found: String,
    },
    /// The cache could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// A callback asked to stop.
    #[error("the download was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn protocol(url: &str, cause: impl Into<String>) -> Self {
        Self::Protocol { url: url.to_owned(), cause: cause.into() }
    }

    /// The advice is filled in by `fetch`, which knows all that is missing.
    pub(crate) fn network(url: &str, cause: impl ToString) -> Self {
        Self::Network { url: url.to_owned(), cause: cause.to_string(), advice: String::new() }
    }
}
