//! `coref resolve`

mod batches;
mod mirror;
mod outcomes;
mod target;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use coref::records::{InputOptions, ResultWriter};
use coref::{ErrorKind, RewriteOptions};
use coref_corpus::Format;

use self::batches::Batches;
use self::mirror::Mirror;
use self::outcomes::Outcome;
use self::target::To;
use crate::input::InputArgs;
use crate::model::{ModelArgs, probability};
use crate::output::{Output, OutputArgs};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, gzipped or not; `-` or none is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// What to write [default: text]
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<To>,

    /// Read raw text as Markdown, as a .md file always is
    #[arg(long)]
    markdown: bool,

    /// Read raw text as a dialogue, in lines of `Name: words`
    #[arg(long)]
    transcript: bool,

    /// Take each JSON line's own `mentions` and `entities` as given
    #[arg(long)]
    given_mentions: bool,

    /// Where a bad document is reported
    #[arg(long, value_enum, default_value = "stderr", value_name = "WHERE")]
    errors: Errors,

    /// Write a file for each input under this folder, in the input's relative place
    #[arg(long, value_name = "DIR", conflicts_with = "out", requires = "inputs")]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    rewrite: RewriteArgs,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Errors {
    /// As a message on standard error
    Stderr,
    /// As a line of {"id", "error"} in place of its result
    Inline,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rewriting")]
pub struct RewriteArgs {
    /// Replace a mention only if its name is this likely to be right [default: the model's own]
    #[arg(long, value_name = "P", value_parser = probability)]
    rewrite_threshold: Option<f32>,

    /// Replace phrases such as "the painter" as well as pronouns
    #[arg(long)]
    rewrite_nominals: bool,
}

impl RewriteArgs {
    pub fn options(&self) -> RewriteOptions {
        let options = RewriteOptions::default().nominals(self.rewrite_nominals);
        self.rewrite_threshold.map_or(options, |threshold| options.threshold(threshold))
    }
}

impl Args {
    fn to(&self) -> To {
        self.to.unwrap_or(To::Text)
    }

    fn input_options(&self) -> InputOptions {
        let mut options = InputOptions::default();
        options.markdown = self.markdown;
        options.transcript = self.transcript;
        options.given_mentions = self.given_mentions;
        options
    }

    /// Refuses options that cannot work together, and warns of those that suggest another `--to`.
    fn check(&self) {
        let has_lines = matches!(self.to(), To::Json | To::Jsonlines | To::Resolved);
        if self.errors == Errors::Inline && !has_lines {
            report::bad_usage("--errors inline needs --to json, jsonlines or resolved");
        }
        if self.out_dir.is_some() && self.inputs.iter().any(|input| input.as_os_str() == "-") {
            report::bad_usage("--out-dir needs files or folders, and not standard input");
        }
        let named = self.output.extension().and_then(|name| To::from_str(name, true).ok());
        if self.to.is_none() && named.is_some_and(|to| to != To::Text) {
            report::warnings(["--out gets clusters as text, whatever its name; choose with --to"]);
        }
        if self.to() != To::Resolved && self.rewrite.options() != RewriteOptions::default() {
            report::warnings(["the --rewrite options change only --to resolved"]);
        }
    }

    /// Fills one output, and tells whether every document was good.
    fn write(&self, mut output: Output, outcomes: impl Iterator<Item = Outcome>) -> Result<bool> {
        let mut writer =
            ResultWriter::new(&mut output, self.to().target(), self.rewrite.options())?;
        let (mut has_failed, mut has_written) = (false, false);
        for Outcome { json_id, result, .. } in outcomes {
            let failure = match result.map(|(record, found)| writer.write(record, &found)) {
                Ok(Ok(warnings)) => {
                    report::warnings(warnings);
                    has_written = true;
                    continue;
                }
                Ok(Err(error)) if error.kind() == ErrorKind::Output => bail!(error),
                Ok(Err(error)) => error.to_string(),
                Err(failure) => failure,
            };
            has_failed = true;
            match self.errors {
                Errors::Stderr => report::error(failure),
                Errors::Inline => {
                    writer.write_error(json_id.as_deref(), failure)?;
                    has_written = true;
                }
            }
        }
        writer.finish()?;
        // The good documents' results are kept, but never in place of the only copy of the bad ones.
        if has_failed && (!has_written || output.replaces_any(&self.inputs)) {
            output.discard();
        } else {
            output.finish()?;
        }
        Ok(!has_failed)
    }

    /// Fills an output for each input file. One that cannot be made costs only its own results.
    fn write_each(&self, mirror: &Mirror, outcomes: impl Iterator<Item = Outcome>) -> Result<bool> {
        let (mut outcomes, mut is_whole) = (outcomes.peekable(), true);
        while let Some(first) = outcomes.next() {
            let file = first.file.clone();
            if let (Err(failure), false) = (&first.result, file.is_file()) {
                report::error(failure);
                is_whole = false;
                continue;
            }
            let output = self.create_for(mirror, &file);
            let rest = std::iter::from_fn(|| outcomes.next_if(|outcome| outcome.file == file));
            is_whole &= match output {
                Ok(output) => self.write(output, [first].into_iter().chain(rest))?,
                Err(failure) => {
                    report::failure(&failure);
                    rest.for_each(drop);
                    false
                }
            };
        }
        Ok(is_whole)
    }

    fn create_for(&self, mirror: &Mirror, file: &Path) -> Result<Output> {
        let format = self.input.format().or(Format::from_path(file));
        let is_raw = matches!(format, None | Some(Format::Text | Format::JsonLines));
        let path = mirror.path(file, self.to(), self.to() == To::Resolved && is_raw)?;
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).context(folder.display().to_string())?;
        }
        self.output.create_at(&path)
    }
}

enum Destination {
    One(Output),
    Each(Mirror),
}

pub fn run(args: Args) -> Result<()> {
    args.check();
    let batches = Batches::new(args.input.items(&args.inputs)?);
    let destination = match &args.out_dir {
        Some(folder) if folder.is_file() => {
            bail!("{}: it is a file, and --out-dir needs a folder", folder.display())
        }
        Some(folder) => Destination::Each(Mirror::new(&args.inputs, folder)?),
        None => Destination::One(args.output.create()?),
    };
    let (resolver, options) = (args.model.resolver()?, args.input_options());
    let outcomes = batches.flat_map(|batch| outcomes::resolve(&resolver, options, batch));
    let is_whole = match destination {
        Destination::One(output) => args.write(output, outcomes)?,
        Destination::Each(mirror) => args.write_each(&mirror, outcomes)?,
    };
    if !is_whole {
        bail!(report::AlreadyReported);
    }
    Ok(())
}
