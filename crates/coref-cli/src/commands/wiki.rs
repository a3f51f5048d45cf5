//! `coref wiki`

use std::fs;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use coref_wiki::{Builder, Index, Link, Progress, Stage, Summary};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use serde::Serialize;

/// How often progress goes to a log, where a bar cannot be drawn.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// A Wikipedia title has at most 255 bytes.
const MAX_NAME_BYTES: usize = 64 << 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build an index from an English Wikipedia dump
    Build {
        /// A pages-articles dump: plain, bzip2 or gzip; `-` or none is standard input
        dump: Option<PathBuf>,

        #[command(flatten)]
        target: Target,
    },
    /// Build an index from the tables of the Berkeley Entity system
    Import {
        /// Holds categories.json, redirects.json and target_given_surface.json, gzipped or not
        folder: PathBuf,

        #[command(flatten)]
        target: Target,
    },
    /// Print each name's title and category words, as a line of JSON
    Lookup {
        /// An index from `build` or `import`
        index: PathBuf,

        /// The names to link [default: the lines of standard input]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// The index file to write; its folder also holds the scratch data
    #[arg(short, long, value_name = "INDEX")]
    out: PathBuf,

    /// Replace the --out file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Build { dump, target } => match dump.filter(|dump| dump.as_os_str() != "-") {
            Some(dump) if is_same_file(&dump, &target.out) => {
                bail!("{}: the index would replace its own dump", dump.display())
            }
            Some(dump) => target.write(|builder| builder.dump(dump)),
            None => target.write(|builder| builder.dump_stream(io::stdin(), "standard input")),
        },
        Command::Import { folder, target } => target.write(|builder| builder.tables(folder)),
        Command::Lookup { index, names } => {
            let index = Index::open(index)?;
            if names.is_empty() {
                look_up_lines(&index)
            } else {
                names.iter().try_for_each(|name| look_up(&index, name))
            }
        }
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

impl Target {
    fn write(
        &self,
        build: impl FnOnce(Builder) -> Result<Summary, coref_wiki::Error>,
    ) -> Result<()> {
        let out = self.out.display();
        if self.out.as_os_str() == "-" {
            bail!("an index is a file, and cannot go to standard output");
        } else if self.out.is_file() && !self.force {
            bail!("{out}: the file exists; pass --force to replace it");
        }
        let mut meter = Meter::new()?;
        let outcome = build(Builder::new(&self.out).on_progress(|progress| meter.show(progress)));
        meter.bar.finish_and_clear();
        let Summary { titles, redirects, surfaces, .. } = outcome?;
        note(&format!(
            "{out}: {titles} titles with categories, {redirects} redirects, {surfaces} surfaces"
        ));
        Ok(())
    }
}

fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A bar on a terminal, and otherwise a line now and then.
struct Meter {
    bar: ProgressBar,
    stage: Option<Stage>,
    last_logged: Instant,
}

impl Meter {
    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {bytes}, {bytes_per_sec}")?;
        Ok(Self {
            bar: ProgressBar::no_length().with_style(style),
            stage: None,
            last_logged: Instant::now(),
        })
    }

    fn show(&mut self, Progress { stage, done, total, .. }: Progress) {
        let doing = if stage == Stage::Reading { "reading" } else { "writing" };
        if self.stage.replace(stage) != Some(stage) {
            self.bar.reset();
            self.bar.set_message(doing);
            let style = ProgressStyle::with_template(
                "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left",
            );
            if let (Some(total), Ok(style)) = (total, style) {
                self.bar.set_length(total);
                self.bar.set_style(style);
            }
        }
        self.bar.set_position(done);
        if self.bar.is_hidden() && self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            let of_total =
                total.map(|total| format!(" of {}", HumanBytes(total))).unwrap_or_default();
            note(&format!("{doing}: {}{of_total}", HumanBytes(done)));
        }
    }
}

#[derive(Serialize)]
struct Found<'a> {
    name: &'a str,
    title: Option<&'a str>,
    categories: &'a [&'a str],
}

fn look_up(index: &Index, name: &str) -> Result<()> {
    let link = index.link(name)?;
    let categories = link.as_ref().map(Link::categories).unwrap_or_default();
    let found = Found { name, title: link.as_ref().map(Link::title), categories };
    writeln!(io::stdout(), "{}", serde_json::to_string(&found)?).context("standard output")
}

fn look_up_lines(index: &Index) -> Result<()> {
    let mut input = io::stdin().lock();
    for number in 1.. {
        let mut line = String::new();
        let read = input.by_ref().take(MAX_NAME_BYTES as u64).read_line(&mut line);
        match read.with_context(|| format!("standard input:{number}"))? {
            0 => break,
            MAX_NAME_BYTES => {
                bail!("standard input:{number}: a name must be shorter than {MAX_NAME_BYTES} bytes")
            }
            _ => {
                look_up(index, line.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']))?
            }
        }
    }
    Ok(())
}
