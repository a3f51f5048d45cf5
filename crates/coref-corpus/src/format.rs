//! The names of formats and splits.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::Error;
use crate::error::quote;

/// A file format. It parses from, and displays as, the name that the command line uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `text`: one document of raw text. It is only read.
    Text,
    /// `jsonlines`: a JSON object on each line, with `text` or with `sentences`.
    JsonLines,
    /// `conll`: CoNLL-2012, and the dialects of WikiCoref, OntoGUM and LitBank.
    Conll,
    /// `conllu`: CoNLL-U with CorefUD's `Entity` attribute.
    Conllu,
    /// `mmax`: an MMAX2 project, as WikiCoref lays it out. It is only read.
    Mmax,
    /// `brackets`: plain text with its mentions marked, as in `[I|1] lost [[my|1] keys]`.
    Brackets,
}

impl Format {
    /// The format that a file's extension names, in any letter case and before any `.gz`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match stem_and_extension(path.as_ref()).1.as_str() {
            "txt" | "md" | "markdown" => Some(Self::Text),
            "jsonl" | "jsonlines" | "ndjson" => Some(Self::JsonLines),
            "conllu" => Some(Self::Conllu),
            "mmax" => Some(Self::Mmax),
            "brackets" => Some(Self::Brackets),
            extension => {
                (extension == "conll" || extension.ends_with("_conll")).then_some(Self::Conll)
            }
        }
    }
}

/// A file's name without its extension, and the extension in lower case. `.gz` is passed over.
pub(crate) fn stem_and_extension(path: &Path) -> (String, String) {
    let zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let name = if zipped { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    let stem = name.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    (stem, name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase())
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::JsonLines => "jsonlines",
            Self::Conll => "conll",
            Self::Conllu => "conllu",
            Self::Mmax => "mmax",
            Self::Brackets => "brackets",
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "text" | "txt" => Ok(Self::Text),
            "jsonlines" | "jsonl" => Ok(Self::JsonLines),
            "conll" => Ok(Self::Conll),
            "conllu" => Ok(Self::Conllu),
            "mmax" => Ok(Self::Mmax),
            "brackets" => Ok(Self::Brackets),
            _ => Err(Error::new(format_args!(
                "{} is not a format; they are text, jsonlines, conll, conllu, brackets and mmax",
                quote(name)
            ))),
        }
    }
}

/// A standard part of a corpus. It parses from, and displays as, `train`, `dev` or `test`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Split {
    /// The documents to train on.
    Train,
    /// The documents to tune on, which CoNLL-2012 calls `development`.
    Dev,
    /// The documents to report on.
    Test,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Train => "train",
            Self::Dev => "dev",
            Self::Test => "test",
        })
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "train" => Ok(Self::Train),
            "dev" | "development" => Ok(Self::Dev),
            "test" => Ok(Self::Test),
            _ => Err(Error::new(format_args!(
                "{} is not a split; they are train, dev and test",
                quote(name)
            ))),
        }
    }
}
