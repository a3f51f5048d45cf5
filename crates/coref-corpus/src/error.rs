//! Errors and warnings, and the places that they name.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

/// A file or folder, and perhaps a line. It displays as `path:line`, with control characters escaped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    path: Arc<Path>,
    line: Option<usize>,
}

impl Location {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.into(), line: None }
    }

    /// The path as it was given; `-` for standard input.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(crate) fn at(&self, line: usize) -> Self {
        Self { path: self.path.clone(), line: Some(line) }
    }

    pub(crate) fn error(&self, cause: impl fmt::Display) -> Error {
        Error { location: Some(self.clone()), ..Error::new(cause) }
    }

    pub(crate) fn io_error(&self, error: io::Error) -> Error {
        Error { location: Some(self.clone()), ..Error::io(error) }
    }

    pub(crate) fn unknown_format(&self) -> Error {
        let cause = "its extension is none of .txt, .md, .jsonl, .jsonlines, .conll, .conllu, .brackets and .mmax, so its format must be named";
        Error { kind: Kind::UnknownFormat, ..self.error(cause) }
    }

    pub(crate) fn warning(&self, cause: impl fmt::Display) -> Warning {
        Warning { location: Some(self.clone()), cause: cause.to_string() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.as_os_str() == "-" {
            f.write_str("<stdin>")?;
        } else {
            // A file's name must not be able to break the line or drive a terminal.
            for c in self.path.to_string_lossy().chars() {
                if c.is_control() { write!(f, "{}", c.escape_default())? } else { f.write_char(c)? }
            }
        }
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Why something could not be read or written. It displays as `path:line: cause`.
#[derive(Debug, Clone)]
pub struct Error {
    location: Option<Location>,
    cause: String,
    kind: Kind,
    id: Option<Box<LineId>>,
}

/// What names a line of JSON.
#[derive(Debug, Clone)]
pub(crate) struct LineId {
    pub name: String,
    pub json: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Io(io::ErrorKind),
    UnknownFormat,
    Other,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { location: None, cause: cause.to_string(), kind: Kind::Other, id: None }
    }

    pub(crate) fn io(error: io::Error) -> Self {
        Self { kind: Kind::Io(error.kind()), ..Self::new(error) }
    }

    /// Where the fault lies. A failure to write has no location.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The `id`, or else the `doc_key`, of the JSON line at fault, if it could be read that far.
    pub fn id(&self) -> Option<&str> {
        self.id.as_ref().map(|id| id.name.as_str())
    }

    /// [`id`](Self::id) as the line spells it in JSON, so that a number can be given back as one.
    pub fn json_id(&self) -> Option<&str> {
        self.id.as_ref().map(|id| id.json.as_str())
    }

    pub(crate) fn with_id(self, id: Option<LineId>) -> Self {
        Self { id: id.map(Box::new), ..self }
    }

    /// The kind of the failure, if it was one of input or output, such as a closed pipe.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        if let Kind::Io(kind) = self.kind { Some(kind) } else { None }
    }

    /// Whether a file's extension names no format, so that [`format`](crate::ReadOptions::format) must.
    pub fn is_unknown_format(&self) -> bool {
        self.kind == Kind::UnknownFormat
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, self.location(), &self.cause)
    }
}

impl std::error::Error for Error {}

/// Something that was left out or changed. It displays as `path:line: cause`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    location: Option<Location>,
    cause: String,
}

impl Warning {
    pub(crate) fn new(location: Option<&Location>, cause: String) -> Self {
        Self { location: location.cloned(), cause }
    }

    /// The input that it concerns, unless that was made in memory.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, self.location(), &self.cause)
    }
}

fn display(f: &mut fmt::Formatter<'_>, location: Option<&Location>, cause: &str) -> fmt::Result {
    match location {
        Some(location) => write!(f, "{location}: {cause}"),
        None => f.write_str(cause),
    }
}

/// A piece of the input, made short and printable for a message.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 80;
    let mut quoted = String::from("`");
    for c in text.chars().take(SHOWN) {
        if c.is_control() { quoted.extend(c.escape_default()) } else { quoted.push(c) }
    }
    quoted + if text.chars().nth(SHOWN).is_some() { "…`" } else { "`" }
}

/// Counts one kind of flaw, so that a document gives one warning however many it has.
#[derive(Default)]
pub(crate) struct Tally {
    first_line: usize,
    count: usize,
}

impl Tally {
    pub fn add(&mut self, line: usize) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    pub fn warning(&self, file: &Location, cause: &str) -> Option<Warning> {
        let cause = format_args!("{cause}{}", and_more(self.count));
        (self.count > 0).then(|| file.at(self.first_line).warning(cause))
    }
}

/// The end of a message that shows the first of `count` cases.
pub(crate) fn and_more(count: usize) -> String {
    if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() }
}
