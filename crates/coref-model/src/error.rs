use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result with this crate's error.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model cannot be built, opened or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing, damaged or too new.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The configuration is not valid, or does not fit the weights or the input.
    #[error("{0}")]
    Invalid(String),
    /// A pretrained checkpoint could not be fetched.
    #[error("{0}")]
    Download(String),
    /// The Wikipedia index is missing or damaged.
    #[error(transparent)]
    Index(#[from] coref_wiki::Error),
    /// A tensor operation failed.
    #[error("{0}")]
    Tensor(#[source] Box<candle_core::Error>),
}

impl Error {
    /// An error about a file.
    pub fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn io(path: &Path, source: std::io::Error) -> Self {
        Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn wrong_hash(path: &Path) -> Self {
        Self::file(
            path,
            "this is not the file that the model was trained with: its SHA-256 differs",
        )
    }
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Tensor(Box::new(error))
    }
}
