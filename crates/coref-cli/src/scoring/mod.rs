//! What the commands that compare a response with a key share.

mod files;
mod summary;
mod table;

use coref_corpus::Document;
use coref_metrics::{Comparison, Error, Singletons};

pub use files::{Corpus, PairArgs};
pub use summary::SummaryArgs;
pub use table::{Table, percent, printable};

use crate::report;

/// How documents are scored.
#[derive(clap::Args, Default)]
pub struct ScoringArgs {
    /// Take clusters of one mention out of both the key and the response
    #[arg(long)]
    no_singletons: bool,
}

impl ScoringArgs {
    /// Scores the response against the key, and prints the warnings.
    pub fn compare<'a>(
        &self,
        key: &'a [Document],
        response: &'a [Document],
    ) -> Result<Comparison<'a>, Error> {
        let singletons = if self.no_singletons { Singletons::Dropped } else { Singletons::Kept };
        let comparison = Comparison::new(key, response, singletons)?;
        report::warnings(comparison.warnings());
        Ok(comparison)
    }
}

/// A path for a message, with its control characters escaped.
pub fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// The line that says what was scored.
pub fn scope(comparison: &Comparison) -> String {
    let documents = comparison.counts().len();
    let plural = if documents == 1 { "" } else { "s" };
    let singletons = if comparison.singletons() == Singletons::Kept { "kept" } else { "dropped" };
    format!("{documents} document{plural}, singletons {singletons}")
}
