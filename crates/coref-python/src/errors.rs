//! The library's errors and warnings as Python's own.

use std::error::Error;
use std::ffi::CString;
use std::fmt::Display;
use std::io;

use coref::ErrorKind;
use pyo3::exceptions::{PyOSError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// An `OSError` where a file or a model could not be read, and otherwise a `ValueError`.
pub fn raised(error: impl Error + 'static) -> PyErr {
    let causes = || std::iter::successors(Some::<&dyn Error>(&error), |&cause| cause.source());
    let io_kind = |cause: &(dyn Error + 'static)| {
        let in_corpus = || cause.downcast_ref().and_then(coref::corpus::Error::io_kind);
        cause.downcast_ref().map(io::Error::kind).or_else(in_corpus)
    };
    let mut kinds = causes().filter_map(|cause| cause.downcast_ref().map(coref::Error::kind));
    match (kinds.next(), causes().find_map(io_kind)) {
        (Some(ErrorKind::Input), _) => PyValueError::new_err(error.to_string()),
        (_, Some(kind)) => io::Error::new(kind, error.to_string()).into(),
        (Some(ErrorKind::Model), None) => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

pub fn warn(py: Python<'_>, warnings: impl IntoIterator<Item = impl Display>) -> PyResult<()> {
    for warning in warnings {
        let message = CString::new(warning.to_string().replace('\0', "\\0"))?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2)?;
    }
    Ok(())
}

/// The caller never saw the JSON, so an error gives no place in it.
pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        PyValueError::new_err(cause.to_owned())
    })
}

pub fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(raised)
}
