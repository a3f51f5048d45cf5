//! The commands, one to a file.

mod analyze;
mod convert;
mod score;
mod scorer;
mod wiki;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Convert corpus files or folders to another format
    Convert(convert::Args),
    /// Score a response against a key
    Score(score::Args),
    /// Score with the arguments and the output of the reference scorer.pl
    Scorer(scorer::Args),
    /// Show which kinds of mention a response gets wrong
    Analyze(analyze::Args),
    /// Build an index of Wikipedia, and link names with it
    #[command(subcommand)]
    Wiki(wiki::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Convert(args) => convert::run(args),
            Self::Score(args) => score::run(args),
            Self::Scorer(args) => scorer::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Wiki(command) => wiki::run(command),
        }
    }
}
