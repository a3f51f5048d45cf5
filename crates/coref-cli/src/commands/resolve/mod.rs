//! `coref resolve`

mod batches;
mod sink;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use coref::RewriteOptions;

use self::batches::Batches;
use self::sink::{Sink, Target};
use crate::input::{InputArgs, input};
use crate::model::{ModelArgs, probability};
use crate::output::OutputArgs;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, gzipped or not; `-` or none is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// What to write [default: text]
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<Target>,

    /// Read raw text as Markdown, as a .md file always is
    #[arg(long)]
    markdown: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    rewrite: RewriteArgs,

    #[command(flatten)]
    model: ModelArgs,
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
    /// Warns of options that suggest another `--to`.
    fn warn(&self) {
        let named = self.output.extension().and_then(|name| Target::from_str(name, true).ok());
        if self.to.is_none() && named.is_some_and(|target| target != Target::Text) {
            report::warnings(["--out gets clusters as text, whatever its name; choose with --to"]);
        }
        if self.to != Some(Target::Resolved) && self.rewrite.options() != RewriteOptions::default()
        {
            report::warnings(["the --rewrite options change only --to resolved"]);
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    args.warn();
    let mut batches = Batches::new(args.input.records(&args.inputs)?);
    let (mut output, resolver) = (args.output.create()?, args.model.resolver()?);
    let mut sink = Sink::new(&mut output, args.to.unwrap_or(Target::Text), args.rewrite.options())?;
    let (mut has_failed, mut has_written) = (false, false);
    for batch in &mut batches {
        let results =
            resolver.resolve_batch(batch.iter().map(|record| input(record, args.markdown)));
        for (record, result) in batch.into_iter().zip(results) {
            let place = record.location().map(ToString::to_string).unwrap_or_default();
            match result.map_err(anyhow::Error::from).and_then(|found| sink.write(record, &found)) {
                Ok(()) => has_written = true,
                Err(failure)
                    if report::io_kind(&failure)
                        .is_some_and(|kind| kind != std::io::ErrorKind::InvalidInput) =>
                {
                    return Err(failure);
                }
                Err(failure) => {
                    report::error(if failure.is::<coref_corpus::Error>() {
                        failure
                    } else {
                        anyhow!("{place}: {failure}")
                    });
                    has_failed = true;
                }
            }
        }
    }
    sink.finish()?;
    has_failed |= batches.finish().is_err();
    // The good documents' results are kept, but never in place of the only copy of the bad ones.
    if has_failed && (!has_written || args.output.replaces_any(&args.inputs)) {
        output.discard();
    } else {
        output.finish()?;
    }
    if has_failed {
        bail!(report::AlreadyReported);
    }
    Ok(())
}
