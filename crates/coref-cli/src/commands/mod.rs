//! The commands, one to a file.

mod convert;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Convert corpus files or folders to another format
    Convert(convert::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Convert(args) => convert::run(args),
        }
    }
}
