use std::fmt::Display;

/// Why a resolver could not be built, or a document could not be resolved.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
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
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn in_document(self, name: impl Display) -> Self {
        Self::new(self.kind, format_args!("document {name}: {}", self.message))
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

#[doc(hidden)]
impl From<coref_model::Error> for Error {
    fn from(error: coref_model::Error) -> Self {
        Self::new(ErrorKind::Model, error)
    }
}
