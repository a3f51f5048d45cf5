//! `coref convert`

use std::path::PathBuf;

use anyhow::{Result, bail};
use coref::records::cut_raw_text;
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
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(&["jsonlines", "conll", "conllu", "brackets"]))]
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
    let mut outcome = Ok(());
    for mut record in &mut records {
        let labelled = record.read_labels().map(report::warnings).map_err(anyhow::Error::from);
        if let Err(error) = labelled.and_then(|()| Ok(cut_raw_text(&mut record)?)) {
            report::failure(&error);
            outcome = Err(report::AlreadyReported.into());
            continue;
        }
        if args.gold {
            record.clear_prediction();
        }
        report::warnings(writer.write(&record)?);
        is_empty = false;
    }
    writer.finish()?;
    if let Err(failure) = records.finish().and(outcome) {
        // A corpus with holes must not pass for a whole one, or replace it.
        output.discard();
        return Err(failure);
    }
    if is_empty {
        bail!("the input holds no documents");
    }
    output.finish()
}
