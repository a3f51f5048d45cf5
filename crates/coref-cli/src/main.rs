//! The `coref` command line.

mod commands;
mod download;
mod input;
mod model;
mod output;
mod report;
mod scoring;

use std::process::ExitCode;

use clap::Parser;

// The system's allocator hands large tensors back to the kernel, and faults them in again for the next.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds which words of an English text refer to the same thing.
#[derive(Parser)]
#[command(name = "coref", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    report::exit_code(Cli::parse().command.run())
}
