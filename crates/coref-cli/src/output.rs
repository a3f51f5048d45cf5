//! Where results go: standard output, or a file that appears only once it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::report;
use crate::scoring::printable;
use crate::temporary::Temporary;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file, gzipped if it ends in .gz [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Replace an output file that exists
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    pub fn create(&self) -> Result<Output> {
        let Some(path) = self.out.as_deref().filter(|path| path.as_os_str() != "-") else {
            return Ok(Output {
                sink: Sink::Standard(io::stdout()),
                name: "standard output".into(),
                rename: None,
            });
        };
        self.create_at(path)
    }

    /// An output in this file, in place of `--out`.
    pub fn create_at(&self, path: &Path) -> Result<Output> {
        let name = printable(&path.to_string_lossy());
        let (file, rename) = self.open(path).context(name.clone())?;
        let sink = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
        {
            Sink::Gzip(Box::new(GzEncoder::new(file, Compression::default())))
        } else {
            Sink::File(BufWriter::new(file))
        };
        Ok(Output { sink, name, rename })
    }

    pub fn extension(&self) -> Option<&str> {
        self.out.as_ref()?.extension()?.to_str()
    }

    fn open(&self, path: &Path) -> Result<(File, Option<Rename>)> {
        let existing = path.metadata().ok();
        match &existing {
            Some(found) if found.is_dir() => bail!("it is a folder, and --out needs a file"),
            // A pipe or a device holds nothing to lose, and a rename would replace it.
            Some(found) if !found.is_file() => {
                return Ok((File::options().write(true).open(path)?, None));
            }
            Some(_) if !self.force => bail!("the file exists; pass --force to replace it"),
            _ => {}
        }
        let to = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder =
            to.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;
        let (file, from) = Temporary::create_in(folder)?;
        if let Some(found) = existing {
            file.set_permissions(found.permissions())?;
        }
        Ok((file, Some(Rename { from, to, force: self.force })))
    }
}

/// A command's results. Dropped before [`Output::finish`], it leaves no file.
pub struct Output {
    sink: Sink,
    name: String,
    rename: Option<Rename>,
}

enum Sink {
    /// It flushes at each line's end, so that a reader down the pipe never waits on a buffer.
    Standard(io::Stdout),
    File(BufWriter<File>),
    Gzip(Box<GzEncoder<File>>),
}

struct Rename {
    from: Temporary,
    to: PathBuf,
    force: bool,
}

impl Output {
    /// Flushes, and gives the file its name.
    pub fn finish(self) -> Result<()> {
        let finish = || -> io::Result<()> {
            let file = match self.sink {
                Sink::Standard(mut stdout) => return stdout.flush(),
                Sink::File(buffered) => buffered.into_inner()?,
                Sink::Gzip(encoder) => encoder.finish()?,
            };
            let Some(Rename { from, to, force }) = self.rename else { return Ok(()) };
            file.sync_all()?;
            from.rename(&to, force)
        };
        finish().context(self.name)
    }

    /// Whether it would replace one of these files, or a file in one of these folders.
    pub fn replaces_any(&self, paths: &[PathBuf]) -> bool {
        let Some(Rename { to, .. }) = self.rename.as_ref().filter(|rename| rename.to.exists())
        else {
            return false;
        };
        paths.iter().filter_map(|path| path.canonicalize().ok()).any(|path| to.starts_with(path))
    }

    /// Leaves no file, and says so.
    pub fn discard(self) {
        if self.rename.is_some() {
            report::error(format_args!("{}: not written", self.name));
        }
    }

    fn with_sink<T>(
        &mut self,
        action: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let outcome = match &mut self.sink {
            Sink::Standard(stdout) => action(stdout),
            Sink::File(buffered) => action(buffered),
            Sink::Gzip(encoder) => action(encoder),
        };
        outcome.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.name)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_sink(|sink| sink.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_sink(|sink| sink.flush())
    }
}
