//! The commands, one to a file.

mod analyze;
mod completions;
mod convert;
mod evaluate;
mod experiment;
mod resolve;
mod score;
mod scorer;
mod train;
mod wiki;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the clusters of mentions in text or corpus files
    Resolve(resolve::Args),
    /// Resolve a labelled corpus and score the result
    Evaluate(evaluate::Args),
    /// Train a model, or fine-tune one
    Train(Box<train::Args>),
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
    /// Run the experiments of the two papers
    #[command(subcommand)]
    Experiment(Box<experiment::Command>),
    /// Print a script that completes commands in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Completions(args) => completions::run(args),
            Self::Experiment(command) => experiment::run(*command),
            Self::Resolve(args) => resolve::run(args),
            Self::Evaluate(args) => evaluate::run(args),
            Self::Train(args) => train::run(*args),
            Self::Convert(args) => convert::run(args),
            Self::Score(args) => score::run(args),
            Self::Scorer(args) => scorer::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Wiki(command) => wiki::run(command),
        }
    }
}
