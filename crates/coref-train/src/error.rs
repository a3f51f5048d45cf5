use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why training could not start or go on. Its message is whole; `source` has the cause as a value.
#[derive(Debug, Clone)]
pub struct Error {
    message: String,
    stopped: bool,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), stopped: false, cause: None }
    }

    fn caused(message: String, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { message, stopped: false, cause: Some(Arc::new(cause)) }
    }

    /// A failure to read or write a file.
    pub(crate) fn at(path: &Path, cause: std::io::Error) -> Self {
        Self::caused(format!("{}: {cause}", path.display()), cause)
    }

    pub(crate) fn stopped() -> Self {
        Self { stopped: true, ..Self::new("training was stopped; run it again to resume") }
    }

    /// Whether the caller stopped the run, which left a checkpoint to resume from.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_deref().map(|cause| cause as _)
    }
}

macro_rules! from_cause {
    ($($source:ty),*) => {$(
        #[doc(hidden)]
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::caused(error.to_string(), error)
            }
        }
    )*};
}

from_cause!(
    coref_core::Error,
    coref_corpus::Error,
    coref_metrics::Error,
    coref_model::Error,
    coref_resolve::Error
);
