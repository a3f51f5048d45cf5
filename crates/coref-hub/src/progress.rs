//! What the caller hears during a fetch.

use std::ops::ControlFlow;
use std::time::Duration;

pub(crate) type Listener<'a> = dyn FnMut(Progress<'_>) -> ControlFlow<()> + 'a;

/// How far a download has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The file's path in its repository.
    pub file: &'a str,
    /// The bytes that have arrived. It falls back to 0 if the download has to start again.
    pub bytes: u64,
    /// The file's size, where the server gives it.
    pub total: Option<u64>,
    /// Set once for each wait before another try, as it begins.
    pub pause: Option<Pause<'a>>,
}

/// A wait before another try.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pause<'a> {
    /// How long it will last.
    pub duration: Duration,
    /// What went wrong.
    pub cause: &'a str,
}
