//! Reads and writes coreference corpora: CoNLL-2012 and its dialects, CorefUD's CoNLL-U,
//! e2e-coref's jsonlines, plain text with brackets, and WikiCoref's MMAX.
//!
//! [`read_documents`] loads a file or folder whole. A [`Reader`] yields one [`Record`] at a time,
//! and a [`Writer`] writes records in any format. A record remembers its source, so in its own
//! format it goes back out with every column, comment and key that it came with.
//!
//! ```
//! use coref_corpus::{Format, Reader, Writer};
//!
//! let line = r#"{"doc_key": "note_0", "sentences": [["Mira", "hurt", "herself"]], "clusters": [[[0, 0], [2, 2]]]}"#;
//! let mut conllu = Vec::new();
//! let mut writer = Writer::new(&mut conllu, Format::Conllu)?;
//! for record in Reader::new(line.as_bytes(), "note.jsonl", Format::JsonLines) {
//!     for warning in writer.write(&record?)? {
//!         eprintln!("warning: {warning}");
//!     }
//! }
//! writer.finish()?;
//!
//! assert!(String::from_utf8(conllu)?.contains("3\therself\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1--1)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod brackets;
mod conll;
mod conllu;
mod error;
mod folder;
mod format;
mod input;
mod json;
mod labelled_text;
mod losses;
mod mmax;
mod name;
mod parentheses;
mod reader;
mod record;
mod repeats;
mod running_text;
mod writer;

pub use coref_core::{Cluster, Document, Span, Turn};
pub use error::{Error, Location, Warning};
pub use format::{Format, Split};
pub use reader::{ReadOptions, Reader, read_documents};
pub use record::Record;
pub use running_text::RunningText;
pub use writer::Writer;
