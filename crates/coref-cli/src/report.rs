//! Messages on standard error, and the exit code. Bad usage exits with 2, by way of clap.

use std::fmt::{self, Display};
use std::io::{self, Write};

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

/// Prints a failure with its causes. Many an error's message has its cause's in it already.
pub fn failure(failure: &anyhow::Error) {
    let mut message = failure.to_string();
    for cause in failure.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    error(message);
}

pub fn bad_usage(cause: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{cause}\n")).exit()
}

/// Unlike `eprintln!`, this doesn't panic when standard error is closed.
fn print(label: &str, message: impl Display) {
    let _ = io::stderr().write_all(format!("{label}: {message}\n").as_bytes());
}

pub fn exit_code(outcome: anyhow::Result<()>) -> u8 {
    match outcome {
        Ok(()) => 0,
        Err(failure) if io_kind(&failure) == Some(io::ErrorKind::BrokenPipe) => 0,
        Err(failure) => {
            if !failure.is::<AlreadyReported>() {
                self::failure(&failure);
            }
            1
        }
    }
}

/// The kind of the input or output error behind a failure, if there is one.
fn io_kind(failure: &anyhow::Error) -> Option<io::ErrorKind> {
    failure.chain().find_map(|cause| {
        let in_corpus = || cause.downcast_ref().and_then(coref_corpus::Error::io_kind);
        cause.downcast_ref().map(io::Error::kind).or_else(in_corpus)
    })
}
