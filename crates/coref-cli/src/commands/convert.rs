//! `coref convert`

use std::path::PathBuf;

use anyhow::{Result, bail};
use coref_corpus::{Format, Writer};

use crate::input::{InputArgs, one_of};
use crate::output::OutputArgs;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, gzipped or not; `-` or none is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(&["jsonlines", "conll", "conllu"]))]
    to: Format,

    /// Take the input's own clusters even where it has predicted ones
    #[arg(long)]
    gold: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut records = args.input.records(&args.inputs)?;
    let mut output = args.output.create()?;
    let mut writer = Writer::new(&mut output, args.to)?;
    let mut is_empty = true;
    for mut record in &mut records {
        if args.gold {
            record.clear_prediction();
        }
        report::warnings(writer.write(&record)?);
        is_empty = false;
    }
    writer.finish()?;
    // Before the file takes its name, so that a corpus with holes never replaces a whole one.
    records.finish()?;
    if is_empty {
        bail!("the input holds no documents");
    }
    output.finish()
}
