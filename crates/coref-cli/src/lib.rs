//! The `coref` command line. The binary and the Python package's script both start here.

mod commands;
mod download;
mod input;
mod model;
mod output;
mod report;
mod scoring;
mod temporary;

use std::ffi::OsString;

use clap::Parser;

/// Finds which words of an English text refer to the same thing.
#[derive(Parser)]
#[command(name = "coref", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs a command and gives its exit code. The first argument is the program's name.
///
/// It takes over the process: it may handle signals, and exits on bad usage or `--help`.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    report::exit_code(Cli::parse_from(arguments).command.run())
}
