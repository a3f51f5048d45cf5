use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, mem};

use coref_core::limits::MAX_TEXT_BYTES;

use crate::format::stem_and_extension;
use crate::input::{Input, Stream};
use crate::{
    Document, Error, Format, Location, Record, Split, Warning, brackets, conll, conllu, folder,
    json, mmax, name,
};

/// Every document of a file or folder, with its own clusters, in sorted file order.
///
/// It stops at the first error, and raw text is one. A [`Reader`] gives the warnings too.
pub fn read_documents(path: impl AsRef<Path>) -> Result<Vec<Document>, Error> {
    Reader::open(path)?.documents()
}

/// How to open a file or folder.
///
/// ```no_run
/// use coref_corpus::{ReadOptions, Split};
///
/// let dev = ReadOptions::new().split(Split::Dev).open("conll-2012")?.documents()?;
/// # Ok::<(), coref_corpus::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) default_format: Option<Format>,
    pub(crate) split: Option<Split>,
    pub(crate) auto_conll: bool,
}

impl ReadOptions {
    /// Options that take the format from the extension, and read every split.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a file as this format whatever its name, and only this format's files in a folder.
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// The format of standard input, and of a file whose extension names none. Without it,
    /// standard input is text and such a file is an error.
    pub fn default_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { default_format: format.into(), ..self }
    }

    /// Reads one split of a folder: by GUM's `splits.md`, else by the names of its subfolders (as
    /// in CoNLL-2012), else by the names of its files (`dev.jsonlines`, `en_gum-corefud-dev.conllu`).
    pub fn split(self, split: impl Into<Option<Split>>) -> Self {
        Self { split: split.into(), ..self }
    }

    /// In a CoNLL-2012 tree, prefers `*_auto_conll` files, whose tags are automatic, to `*_gold_conll`.
    pub fn auto_conll(self, auto_conll: bool) -> Self {
        Self { auto_conll, ..self }
    }

    /// Opens a file, a folder, or standard input for `-`. Any of them may be gzipped.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Reader<'static>, Error> {
        let path = path.as_ref();
        let location = Location::new(path);
        let is_stdin = path.as_os_str() == "-";
        let mut reader = Reader::default();
        if !is_stdin && path.metadata().map_err(|error| location.io_error(error))?.is_dir() {
            let files = folder::list(path, self, &mut reader.errors, &mut reader.warnings)?;
            for ((file, format), prefix) in files.iter().zip(name::prefixes(path, &files)) {
                reader.queue.push_back(Unopened { prefix, ..Unopened::new(file, *format) });
            }
            reader.in_folder = true;
            return Ok(reader);
        }
        if let Some(split) = self.split {
            return Err(location.error(format_args!("only a folder has a {split} split")));
        }
        // In a folder, a `.json` file is more often its settings than its documents.
        let json = (stem_and_extension(path).1 == "json").then_some(Format::JsonLines);
        let format = self.format.or(Format::from_path(path)).or(json).or(self.default_format);
        if is_stdin {
            return Ok(Reader::new(io::stdin(), path, format.unwrap_or(Format::Text)));
        }
        let format = format.ok_or_else(|| location.unknown_format())?;
        reader.queue.push_back(Unopened::new(path, format));
        Ok(reader)
    }
}

/// Yields the records of a file, folder or stream, holding one document at a time.
///
/// An error is an item, and the reader goes on: with the next line or document where it can tell
/// where that starts, and otherwise with the next file.
#[derive(Default)]
pub struct Reader<'a> {
    /// What went wrong in listing the folder.
    errors: VecDeque<Error>,
    queue: VecDeque<Unopened<'a>>,
    /// What goes before the ids that the current file's name gives.
    prefix: String,
    current: Option<Parser<'a>>,
    /// The current file, until it yields anything.
    silent: Option<Location>,
    in_folder: bool,
    warnings: Vec<Warning>,
}

struct Unopened<'a> {
    file: Location,
    format: Format,
    stream: Option<Stream<'a>>,
    prefix: String,
}

impl Unopened<'_> {
    fn new(path: &Path, format: Format) -> Self {
        Self { file: Location::new(path), format, stream: None, prefix: String::new() }
    }
}

enum Parser<'a> {
    Json(json::Parser<'a>),
    Conll(conll::Parser<'a>),
    Conllu(conllu::Parser<'a>),
    Brackets(brackets::Parser<'a>),
}

impl Reader<'static> {
    /// Opens a file, a folder, or standard input for `-`, with the default [`ReadOptions`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        ReadOptions::new().open(path)
    }
}

impl<'a> Reader<'a> {
    /// Reads a stream, gzipped or not. `name` stands for its path in ids and messages.
    pub fn new(stream: impl Read + Send + 'a, name: impl AsRef<Path>, format: Format) -> Self {
        let stream: Stream<'a> = Box::new(stream);
        Self {
            queue: [Unopened { stream: Some(stream), ..Unopened::new(name.as_ref(), format) }]
                .into(),
            ..Self::default()
        }
    }

    /// The remaining documents, with their own clusters, or the first error.
    pub fn documents(&mut self) -> Result<Vec<Document>, Error> {
        self.map(|record| record?.into_document()).collect()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        mem::take(&mut self.warnings)
    }

    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        if let Some(error) = self.errors.pop_front() {
            return Err(error);
        }
        loop {
            let item = match &mut self.current {
                Some(Parser::Json(parser)) => parser.read(&mut self.warnings),
                Some(Parser::Conll(parser)) => parser.read(&mut self.warnings),
                Some(Parser::Conllu(parser)) => parser.read(&mut self.warnings),
                Some(Parser::Brackets(parser)) => parser.read(&mut self.warnings),
                None => Ok(None),
            };
            let silent = self.silent.take();
            if !matches!(item, Ok(None)) {
                return item;
            }
            self.warnings.extend(silent.map(|file| file.warning("the file holds no documents")));
            self.current = None;
            let Some(Unopened { file, format, stream, prefix }) = self.queue.pop_front() else {
                return Ok(None);
            };
            self.prefix = prefix;
            if format == Format::Mmax && stream.is_some() {
                return Err(file.error("an MMAX project is several files, so it needs a path"));
            }
            let input =
                stream.map_or_else(|| Input::open(&file), |stream| Input::new(stream, &file))?;
            self.current = Some(match format {
                Format::Text => return read_text(input, &mut self.warnings).map(Some),
                Format::Mmax => return mmax::read(input, &mut self.warnings).map(Some),
                Format::Brackets => Parser::Brackets(brackets::Parser::new(input)),
                Format::JsonLines => Parser::Json(json::Parser::new(input)),
                Format::Conll => Parser::Conll(conll::Parser::new(input)),
                Format::Conllu => Parser::Conllu(conllu::Parser::new(input)),
            });
            self.silent = Some(file);
        }
    }
}

fn read_text(input: Input, warnings: &mut Vec<Warning>) -> Result<Record, Error> {
    const CORPUS_OPENINGS: [(&str, Format); 8] = [
        ("[{\"", Format::JsonLines),
        ("=== ", Format::Brackets),
        ("{\"", Format::JsonLines),
        ("#begin document", Format::Conll),
        ("# begin document", Format::Conll),
        ("# newdoc", Format::Conllu),
        ("# sent_id", Format::Conllu),
        ("# global.", Format::Conllu),
    ];
    let file = input.file().clone();
    let text = input.text(MAX_TEXT_BYTES)?;
    if let Some(line) = text.lines().position(|line| line.contains('\0')) {
        return Err(file
            .at(line + 1)
            .error("it has a NUL byte, as UTF-16 does; save the file as UTF-8"));
    }
    let start = text.trim_start_matches('\u{feff}').trim_start();
    if let Some((_, format)) =
        CORPUS_OPENINGS.iter().find(|(opening, _)| start.starts_with(opening))
    {
        warnings.push(file.warning(format_args!(
            "read as raw text, but it looks like {format}; name the format if it is"
        )));
    }
    Ok(Record {
        id: name::from_file_name(&file),
        location: Some(file),
        text: Some(text),
        ..Record::default()
    })
}

impl Iterator for Reader<'_> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut item = self.next_record().transpose()?;
            if let Ok(record) = &item
                && folder::is_masked(record)
            {
                let action = if self.in_folder { "skipped: " } else { "" };
                let cause = format!(
                    "{action}its words are masked by underscores; GUM's get_text.py restores them"
                );
                self.warnings.push(Warning::new(record.location(), cause));
                if self.in_folder {
                    continue;
                }
            }
            if let Ok(record) = &mut item
                && record.given_name.is_none()
                && !self.prefix.is_empty()
            {
                record.rename(format!("{}{}", self.prefix, record.id));
            }
            return Some(item);
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("unopened_files", &self.queue.len()).finish_non_exhaustive()
    }
}
