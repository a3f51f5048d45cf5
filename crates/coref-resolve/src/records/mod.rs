//! From the records of a file to results in any output format, as `coref resolve` goes.
//!
//! ```no_run
//! # use coref_corpus::Reader;
//! # use coref_resolve::{Resolver, records};
//! use records::{InputOptions, ResultWriter, Target};
//!
//! let resolver = Resolver::new()?;
//! let mut writer = ResultWriter::new(std::io::stdout(), Target::Json, Default::default())?;
//! for record in Reader::open("notes")? {
//!     let record = record?;
//!     let found = resolver.resolve(InputOptions::default().input(&record)?)?;
//!     writer.write(record, &found)?;
//! }
//! writer.finish()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod input;
mod json;
mod tables;
mod writer;

pub use input::{InputOptions, cut_raw_text};
pub use json::{read_line, write_line};
pub use writer::{ResultWriter, Target};
