//! `coref resolve`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use coref::Input;

use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::output::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, gzipped or not; `-` or none is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut records = args.input.records(&args.inputs)?;
    let (mut output, resolver) = (args.output.create()?, args.model.resolver()?);
    for record in &mut records {
        let input = match record.document() {
            Some(document) => Input::from(document.clone()),
            None => Input::text(record.text().unwrap_or_default()),
        };
        writeln!(output, "{}", record.to_json(&resolver.resolve(input)?)?)?;
    }
    records.finish()?;
    output.finish()
}
