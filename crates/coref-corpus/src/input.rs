//! Bytes into lines or text, unzipped and within the size limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use coref_core::limits::{MAX_LINE_BYTES, MAX_RECORD_BYTES, MAX_WORDS};
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Location};

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

const NOT_UTF8: &str = "the bytes are not UTF-8; save the file as UTF-8";

/// One file or stream.
pub(crate) struct Input<'a> {
    bytes: Box<dyn BufRead + Send + 'a>,
    file: Location,
    lines_read: usize,
    failed: bool,
}

impl<'a> Input<'a> {
    pub fn open(file: &Location) -> Result<Self, Error> {
        Self::new(Box::new(File::open(file.path()).map_err(|error| file.io_error(error))?), file)
    }

    pub fn new(mut stream: Stream<'a>, file: &Location) -> Result<Self, Error> {
        const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
        let mut start = Vec::new();
        (&mut stream).take(2).read_to_end(&mut start).map_err(|error| file.io_error(error))?;
        let zipped = start == GZIP_MAGIC;
        let bytes = BufReader::with_capacity(64 << 10, Cursor::new(start).chain(stream));
        let bytes: Box<dyn BufRead + Send> = if zipped {
            Box::new(BufReader::new(MultiGzDecoder::new(bytes)))
        } else {
            Box::new(bytes)
        };
        Ok(Self { bytes, file: file.clone(), lines_read: 0, failed: false })
    }

    pub fn file(&self) -> &Location {
        &self.file
    }

    /// The place of the line last read.
    pub fn here(&self) -> Location {
        self.file.at(self.lines_read)
    }

    /// Gives the file up, after a fault that leaves no safe place to go on from.
    pub fn fail(&mut self, error: Error) -> Error {
        self.failed = true;
        error
    }

    /// The next line, without its ending or a BOM. A BOM can open any line of joined files.
    pub fn line(&mut self) -> Result<Option<String>, Error> {
        if self.failed {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read = (&mut self.bytes).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        if let Ok(0) = read {
            return Ok(None);
        }
        self.lines_read += 1;
        if let Err(error) = read {
            return Err(self.fail(read_error(&self.here(), error)));
        }
        if bytes.len() > MAX_LINE_BYTES {
            return Err(self.fail(too_large(&self.here(), "line", MAX_LINE_BYTES)));
        }
        // UTF-16 would otherwise give an error for every line.
        if self.lines_read == 1 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(self.fail(self.here().error(NOT_UTF8)));
        }
        let mut line = String::from_utf8(bytes).map_err(|_| self.here().error(NOT_UTF8))?;
        line.truncate(line.trim_end_matches(['\n', '\r']).len());
        line.drain(..line.len() - line.trim_start_matches('\u{feff}').len());
        if line.contains('\r') {
            let cause =
                "a carriage return lies inside the line; save the file with LF or CRLF line ends";
            return Err(self.here().error(cause));
        }
        Ok(Some(line))
    }

    /// All of the input, exactly as given.
    pub fn text(self, limit: usize) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let read = self.bytes.take(limit as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|error| read_error(&self.file, error))?;
        if bytes.len() > limit {
            return Err(too_large(&self.file, "document", limit));
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            self.file.at(1 + valid.iter().filter(|&&byte| byte == b'\n').count()).error(NOT_UTF8)
        })
    }
}

fn read_error(location: &Location, error: io::Error) -> Error {
    location.io_error(match error.kind() {
        kind @ io::ErrorKind::UnexpectedEof => io::Error::new(kind, "the gzip data is cut off"),
        _ => error,
    })
}

pub(crate) fn too_large(location: &Location, what: &str, limit: usize) -> Error {
    location.error(format_args!("the {what} is larger than the limit of {} MiB", limit >> 20))
}

pub(crate) fn check_word_count(location: &Location, words: usize) -> Result<(), Error> {
    if words > MAX_WORDS {
        return Err(location
            .error(format_args!("the document has more than the limit of {MAX_WORDS} words")));
    }
    Ok(())
}

/// The consecutive lines of one document, kept so that they can be written back.
#[derive(Debug, Clone)]
pub(crate) struct Passage {
    start: Location,
    text: String,
    rows: usize,
}

impl Passage {
    pub fn new(start: Location) -> Self {
        Self { start, text: String::new(), rows: 0 }
    }

    pub fn start(&self) -> &Location {
        &self.start
    }

    pub fn push(&mut self, line: &str) -> Result<(), Error> {
        self.text.push_str(line);
        self.text.push('\n');
        self.rows += usize::from(!line.starts_with('#') && !line.trim_ascii().is_empty());
        self.check_size()
    }

    pub fn append(&mut self, next: &Self) -> Result<(), Error> {
        self.text.push_str(&next.text);
        self.rows += next.rows;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Error> {
        if self.text.len() > MAX_RECORD_BYTES {
            return Err(too_large(&self.start, "document", MAX_RECORD_BYTES));
        }
        check_word_count(&self.start, self.rows)
    }

    /// Whether any line is neither blank nor a comment.
    pub fn has_rows(&self) -> bool {
        self.rows > 0
    }

    /// Each line, after its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.start.line().unwrap_or(1)..).zip(self.text.split_terminator('\n'))
    }
}
