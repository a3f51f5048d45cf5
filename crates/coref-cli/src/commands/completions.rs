//! `coref completions`

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write a script for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // Straight to a closed pipe, `generate` would panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "coref", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
