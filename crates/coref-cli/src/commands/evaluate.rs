//! `coref evaluate`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use coref::train::evaluation::{Counted, Replacements, on_common_words};
use coref::{Document, Input, Resolution, Resolver};
use coref_corpus::Record;

use super::resolve::RewriteArgs;
use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::output::OutputArgs;
use crate::scoring::{ScoringArgs, SummaryArgs, percent};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled files or folders
    #[arg(value_name = "CORPUS")]
    inputs: Vec<PathBuf>,

    /// Hide the corpus's speakers from the model
    #[arg(long)]
    no_speakers: bool,

    /// Give the model each document's running text alone, to cut into words and sentences itself
    #[arg(long)]
    raw_text: bool,

    /// Score the replacements of `resolve --to resolved` instead of the clusters
    #[arg(long, conflicts_with_all = ["raw_text", "by_document", "by_genre", "bootstrap"])]
    rewriting: bool,

    /// With --rewriting, count only forms of "he" and "she"
    #[arg(long, requires = "rewriting")]
    he_and_she: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    scoring: ScoringArgs,

    #[command(flatten)]
    summary: SummaryArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    rewrite: RewriteArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut output = args.output.create()?;
    let mut reader = args.input.records(&args.inputs)?;
    let mut records: Vec<Record> = (&mut reader).collect();
    reader.finish()?;
    for record in &mut records {
        crate::report::warnings(record.read_labels()?);
    }
    let mut key =
        records.iter().cloned().map(Record::into_document).collect::<Result<Vec<_>, _>>()?;
    if key.iter().all(|document| document.clusters().is_empty()) {
        bail!("the input has no clusters to score against");
    }
    if args.no_speakers {
        key.iter_mut().for_each(Document::clear_speakers);
    }
    let resolver = args.model.resolver()?;
    let (key, response) = if args.raw_text {
        from_raw_text(&resolver, &records, &key)?
    } else {
        let found = resolve_all(&resolver, key.iter().cloned().map(Input::from))?;
        if args.rewriting {
            let counted = if args.he_and_she { Counted::HeAndShe } else { Counted::All };
            let counts = key.iter().zip(&found).map(|(key, found)| {
                Replacements::counting(key, &found.rewrite(args.rewrite.options()), counted)
            });
            writeln!(output, "{}", describe(counts.sum(), args.summary.json)?)?;
            return output.finish();
        }
        (key, found.into_iter().map(Resolution::into_document).collect())
    };
    args.summary.write(&mut output, &args.scoring.compare(&key, &response)?, None)?;
    output.finish()
}

fn resolve_all(
    resolver: &Resolver,
    inputs: impl Iterator<Item = Input>,
) -> Result<Vec<Resolution>> {
    Ok(resolver.resolve_batch(inputs).into_iter().collect::<Result<_, _>>()?)
}

fn from_raw_text(
    resolver: &Resolver,
    records: &[Record],
    key: &[Document],
) -> Result<(Vec<Document>, Vec<Document>)> {
    let running_text = |record: &Record| {
        record.running_text().with_context(|| {
            format!("document `{}` has no running text, as CoNLL-U has", record.id())
        })
    };
    let texts = records.iter().map(running_text).collect::<Result<Vec<_>>>()?;
    let found = resolve_all(
        resolver,
        texts.iter().zip(key).map(|(text, key)| Input::text(text.text()).with_id(key.id())),
    )?;
    key.iter()
        .zip(&texts)
        .zip(&found)
        .map(|((key, text), found)| Ok(on_common_words(key, text, found)?))
        .collect()
}

fn describe(counts: Replacements, as_json: bool) -> Result<String> {
    if as_json {
        return Ok(serde_json::to_string(&counts)?);
    }
    let Replacements { made, pronouns, .. } = counts;
    let line = |right: usize, precision: f64, coverage: f64| {
        let (precision, coverage) = (percent(precision), percent(coverage));
        format!(
            "{right} of {made} replacements are right ({precision}%), which covers {coverage}% of {pronouns} pronouns"
        )
    };
    let by_source = line(counts.right, counts.precision(), counts.coverage());
    let by_words =
        line(counts.right_by_words, counts.precision_by_words(), counts.coverage_by_words());
    Ok(format!("{by_source}\nBy their words, {by_words}"))
}
