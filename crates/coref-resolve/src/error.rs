use std::fmt::{self, Display};
use std::sync::Arc;

/// Why a resolver could not be built, or a document could not be resolved.
///
/// Its message is whole, and [`source`](std::error::Error::source) gives the error behind it.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// What an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model is missing, damaged or too new, or failed to run.
    Model,
    /// A setting is out of range.
    Settings,
    /// The document is too large, or not valid.
    Input,
    /// The caller cancelled the call.
    Cancelled,
    /// A result could not be written.
    Output,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), source: None }
    }

    pub(crate) fn caused_by(
        kind: ErrorKind,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self { kind, message: cause.to_string(), source: Some(Arc::new(cause)) }
    }

    /// A fault of the document.
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// A fault of the document that a lower layer found.
    pub(crate) fn refused(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::caused_by(ErrorKind::Input, cause)
    }

    /// The same error, with where it happened before its message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// The same error in other words.
    #[cfg(feature = "corpus")]
    pub(crate) fn saying(self, message: impl Display) -> Self {
        Self { message: message.to_string(), ..self }
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

// An error never changes, so a panic cannot leave one half made.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

#[doc(hidden)]
impl From<coref_model::Error> for Error {
    fn from(error: coref_model::Error) -> Self {
        Self::caused_by(ErrorKind::Model, error)
    }
}
