//! From a dump or tables to an index: gather facts, sort them, keep each surface's best title.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::fact::{self, Fact, Kind};
use crate::index::Writer;
use crate::sorter::Sorter;
use crate::{Error, dump, input, tables};

/// What the sorter holds before it spills. It is most of a build's memory.
const SORT_BYTES: usize = 128 << 20;

/// Progress is reported about this often.
const REPORT_BYTES: u64 = 1 << 20;

/// Makes an index file, in memory that hardly grows with the input.
///
/// The file appears, in place of any old one, only once it is whole. Its folder also holds the
/// scratch data, which takes up to about four times the index's size.
pub struct Builder<'a> {
    out: PathBuf,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
}

/// How far a build has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What the build is doing.
    pub stage: Stage,
    /// The bytes of this stage that are done.
    pub done: u64,
    /// The bytes of this stage in all, unless the input is a stream.
    pub total: Option<u64>,
}

/// The parts of a build, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the dump or tables.
    Reading,
    /// Merging the scratch data into the index.
    Writing,
}

/// What a new index holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Titles with category words.
    pub titles: u64,
    /// Titles that redirect.
    pub redirects: u64,
    /// Surfaces with a title.
    pub surfaces: u64,
}

impl<'a> Builder<'a> {
    /// A builder of the index file `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), on_progress: Box::new(|_| {}) }
    }

    /// Calls `report` after about every megabyte.
    pub fn on_progress(mut self, mut report: impl FnMut(Progress) + 'a) -> Self {
        let mut last = None;
        self.on_progress = Box::new(move |progress: Progress| {
            let step = Some((progress.stage, progress.done / REPORT_BYTES));
            if std::mem::replace(&mut last, step) != step || Some(progress.done) == progress.total {
                report(progress);
            }
        });
        self
    }

    /// Builds from an English Wikipedia pages-articles dump: plain, bzip2 (multistream too) or gzip.
    pub fn dump(self, path: impl AsRef<Path>) -> Result<Summary, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| Error::new(path, error))?;
        self.read_dump(file, path, size(path))
    }

    /// As [`dump`](Self::dump), from a stream that errors will call `name`.
    pub fn dump_stream(self, stream: impl Read, name: impl AsRef<Path>) -> Result<Summary, Error> {
        self.read_dump(stream, name.as_ref(), None)
    }

    /// Builds from a folder with `categories.json`, `redirects.json` and
    /// `target_given_surface.json`. Each may end in `.gz`.
    pub fn tables(mut self, folder: impl AsRef<Path>) -> Result<Summary, Error> {
        let files = tables::find(folder.as_ref())?;
        let total = files.iter().map(|(_, path)| size(path)).sum();
        let mut facts = Facts::new(&self.out)?;
        let mut done = 0;
        for (kind, path) in &files {
            let file = File::open(path).map_err(|error| Error::new(path, error))?;
            tables::read(self.watch(file, path, &mut done, total)?, path, *kind, &mut facts)?;
        }
        // The tables' maker has already dropped the pairs that it did not want.
        self.write(facts, f64::NEG_INFINITY)
    }

    fn read_dump(
        mut self,
        stream: impl Read,
        name: &Path,
        total: Option<u64>,
    ) -> Result<Summary, Error> {
        let mut facts = Facts::new(&self.out)?;
        dump::read(self.watch(stream, name, &mut 0, total)?, name, &mut facts)?;
        self.write(facts, dump::LEAST_WEIGHT)
    }

    /// The stream's text, with progress reported as it is read.
    fn watch<'b>(
        &'b mut self,
        stream: impl Read + 'b,
        name: &Path,
        done: &'b mut u64,
        total: Option<u64>,
    ) -> Result<Box<dyn Read + 'b>, Error> {
        let on_read = move |count| {
            *done += count as u64;
            (self.on_progress)(Progress { stage: Stage::Reading, done: *done, total });
        };
        let text = input::decompress(stream, on_read);
        Ok(Box::new(text.map_err(|error| Error::new(name, input::describe(&error)))?))
    }

    fn write(mut self, facts: Facts, least_weight: f64) -> Result<Summary, Error> {
        let write = || -> io::Result<Summary> {
            let writer = Writer::new(folder_of(&self.out))?;
            let mut chooser =
                Chooser { writer, least_weight, best: None, summary: Summary::default() };
            facts.sorter.merge(
                |line, weight| chooser.add(line, weight),
                |done, total| {
                    (self.on_progress)(Progress { stage: Stage::Writing, done, total: Some(total) })
                },
            )?;
            chooser.write_best()?;
            chooser.writer.finish(&self.out)?;
            Ok(chooser.summary)
        };
        write().map_err(|error| Error::new(&self.out, error))
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("out", &self.out).finish_non_exhaustive()
    }
}

fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|found| found.is_file()).map(|file| file.len())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The rows of the three tables, in any order.
pub(crate) struct Facts {
    out: PathBuf,
    sorter: Sorter,
    line: String,
}

impl Facts {
    /// Fails now, not after hours of reading, if the index could not be written.
    fn new(out: &Path) -> Result<Self, Error> {
        if out.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::new(out, "it is not a file, so an index cannot take its place"));
        }
        let sorter = Sorter::new(folder_of(out), SORT_BYTES).map_err(|error| {
            Error::new(out, format_args!("cannot write in its folder: {}", error.kind()))
        })?;
        Ok(Self { out: out.to_owned(), sorter, line: String::new() })
    }

    pub fn categories(&mut self, title: &str, words: &[String]) -> Result<(), Error> {
        self.add(Kind::Categories, title, title, words, 0.0)
    }

    pub fn redirect(&mut self, title: &str, target: &str) -> Result<(), Error> {
        self.add(Kind::Redirect, title, title, &[target], 0.0)
    }

    pub fn surface(&mut self, surface: &str, title: &str, weight: f64) -> Result<(), Error> {
        self.add(Kind::Surface, surface, title, &[""; 0], weight)
    }

    fn add(
        &mut self,
        kind: Kind,
        name: &str,
        title: &str,
        values: &[impl AsRef<str>],
        weight: f64,
    ) -> Result<(), Error> {
        let Some(line) = fact::encode(&mut self.line, kind, name, title, values) else {
            return Ok(());
        };
        self.sorter.add(line, weight).map_err(|error| Error::new(&self.out, error))
    }
}

/// Passes sorted facts to the index, but of a surface's titles only the first of the heaviest.
struct Chooser {
    writer: Writer,
    least_weight: f64,
    best: Option<(String, f64)>,
    summary: Summary,
}

impl Chooser {
    fn add(&mut self, line: &str, weight: f64) -> io::Result<()> {
        let fact =
            Fact::parse(line).ok_or_else(|| io::Error::other("the scratch data is damaged"))?;
        if self.best.as_ref().is_some_and(|(best, _)| best.split('\t').next() != Some(fact.key)) {
            self.write_best()?;
        }
        match fact.kind {
            Kind::Categories => self.summary.titles += 1,
            Kind::Redirect => self.summary.redirects += 1,
            Kind::Surface => {
                let is_heaviest = self.best.as_ref().is_none_or(|(_, best)| weight > *best);
                if weight >= self.least_weight && is_heaviest {
                    self.best = Some((line.to_owned(), weight));
                }
                return Ok(());
            }
        }
        self.writer.add(line)
    }

    fn write_best(&mut self) -> io::Result<()> {
        let Some((line, _)) = self.best.take() else { return Ok(()) };
        self.summary.surfaces += 1;
        self.writer.add(&line)
    }
}
