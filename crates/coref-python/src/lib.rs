//! `coref._native`: how does Python reach the library?
//!
//! Options and results cross as JSON, in the serde forms that the command line uses too. The
//! classes that users see are in `python/coref`, and `_native.pyi` there gives this module's types.

#![cfg(feature = "python")]

mod corpora;
mod errors;
mod interrupt;
mod resolution;
mod resolver;
mod training;

// The system's allocator hands large tensors back to the kernel, and faults them in again for the next.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::corpora::{CorpusReader, score};
    #[pymodule_export]
    use crate::resolution::{Alignment, Resolution, sentence_starts};
    #[pymodule_export]
    use crate::resolver::Resolver;
    #[pymodule_export]
    use crate::training::fine_tune;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `coref` command, and gives its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let code = py.detach(|| coref_cli::run(arguments));
        // A Rust program flushes as it exits, but this one is Python.
        let _ = std::io::stdout().flush();
        code
    }
}
