//! Messages on standard error, and the exit code. Bad usage exits with 2 inside clap.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;

/// A failure whose causes have been printed as they came.
#[derive(Debug)]
pub struct AlreadyReported;

impl Display for AlreadyReported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("some of the input could not be read")
    }
}

impl std::error::Error for AlreadyReported {}

pub fn warnings(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| print("warning", warning));
}

pub fn error(error: impl Display) {
    print("error", error);
}

/// Unlike `eprintln!`, this doesn't panic when standard error is closed.
fn print(label: &str, message: impl Display) {
    let _ = io::stderr().write_all(format!("{label}: {message:#}\n").as_bytes());
}

pub fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if io_kind(&failure) == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(failure) => {
            if !failure.is::<AlreadyReported>() {
                error(failure);
            }
            ExitCode::FAILURE
        }
    }
}

/// The kind of the input or output error behind a failure, if there is one.
pub fn io_kind(failure: &anyhow::Error) -> Option<io::ErrorKind> {
    failure.chain().find_map(|cause| {
        let in_corpus = || cause.downcast_ref().and_then(coref_corpus::Error::io_kind);
        cause.downcast_ref().map(io::Error::kind).or_else(in_corpus)
    })
}
