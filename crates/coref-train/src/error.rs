use std::fmt::Display;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why training could not start or go on.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    stopped: bool,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), stopped: false }
    }

    pub(crate) fn stopped() -> Self {
        Self { message: "training was stopped; run it again to resume".into(), stopped: true }
    }

    /// Whether the caller stopped the run, which left a checkpoint to resume from.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }
}

macro_rules! from_message {
    ($($source:ty),*) => {$(
        #[doc(hidden)]
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::new(error)
            }
        }
    )*};
}

from_message!(
    coref_core::Error,
    coref_corpus::Error,
    coref_metrics::Error,
    coref_model::Error,
    coref_resolve::Error
);
