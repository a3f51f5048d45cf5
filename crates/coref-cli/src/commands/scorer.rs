//! `coref scorer`: the reference scorer's arguments and result lines, which scripts parse.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use coref_metrics::{Counts, Ratio, Score, Tally};

use crate::scoring::{PairArgs, ScoringArgs, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The metric; `all` is the five of scorer.pl, which has no LEA
    #[arg(ignore_case = true)]
    metric: Metric,

    #[command(flatten)]
    files: PairArgs,

    /// The one document to score, or `none` for the totals alone [default: each, then the totals]
    name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Metric {
    Muc,
    Bcub,
    Ceafm,
    Ceafe,
    Blanc,
    Lea,
    All,
}

const ALL: [(&str, Metric); 5] = [
    ("muc", Metric::Muc),
    ("bcub", Metric::Bcub),
    ("ceafm", Metric::Ceafm),
    ("ceafe", Metric::Ceafe),
    ("blanc", Metric::Blanc),
];

impl Metric {
    /// The metric's tally, if it has just one.
    fn tally(self, counts: &Counts) -> Option<Tally> {
        match self {
            Self::Muc => Some(counts.muc),
            Self::Bcub => Some(counts.bcub),
            Self::Ceafm => Some(counts.ceafm),
            Self::Ceafe => Some(counts.ceafe),
            Self::Lea => Some(counts.lea),
            Self::Blanc | Self::All => None,
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let (mut key, mut response) = args.files.read()?;
    let totals_alone = args.name.as_deref() == Some("none");
    if let Some(name) = args.name.filter(|_| !totals_alone) {
        let index = key.given_names().position(|given| given == name.trim());
        let id = index.map_or(name, |index| key.documents()[index].id().to_owned());
        key.select(&id)?;
        response.select(&id)?;
    }
    let comparison = (ScoringArgs::default().compare(key.documents(), response.documents()))
        .map_err(|error| key.locate(&response, error))?;

    let write_metric = |out: &mut dyn Write, metric: Metric| {
        for (name, counts) in key.given_names().zip(comparison.counts()).filter(|_| !totals_alone) {
            write_document(out, metric, name, counts)?;
        }
        write_totals(out, metric, &comparison.total())
    };
    let out = &mut io::stdout().lock();
    writeln!(out, "version: 8.01 (coref {})", env!("CARGO_PKG_VERSION"))?;
    if args.metric == Metric::All {
        for (name, metric) in ALL {
            writeln!(out, "\nMETRIC {name}:")?;
            write_metric(out, metric)?;
        }
    } else {
        write_metric(out, args.metric)?;
    }
    Ok(())
}

fn write_document(
    out: &mut dyn Write,
    metric: Metric,
    name: &str,
    counts: &Counts,
) -> io::Result<()> {
    let Tally { recall, precision, .. } = counts.mentions;
    let (found, key, response) = (recall.numerator, recall.denominator, precision.denominator);
    writeln!(out, "{}:", printable(name))?;
    writeln!(out, "Total key mentions: {key}")?;
    writeln!(out, "Total response mentions: {response}")?;
    writeln!(out, "Strictly correct identified mentions: {found}")?;
    writeln!(out, "Partially correct identified mentions: 0")?;
    writeln!(out, "No identified: {}", key - found)?;
    writeln!(out, "Invented: {}", response - found)?;
    metric.tally(counts).map_or(Ok(()), |tally| write_tally(out, "", tally))
}

fn write_totals(out: &mut dyn Write, metric: Metric, counts: &Counts) -> io::Result<()> {
    writeln!(out, "\n====== TOTALS =======")?;
    write_tally(out, "Identification of Mentions: ", counts.mentions)?;
    if let Some(tally) = metric.tally(counts) {
        return write_tally(out, "Coreference: ", tally);
    }
    writeln!(out, "\nCoreference:")?;
    write_tally(out, "Coreference links: ", counts.coreference_links)?;
    write_tally(out, "Non-coreference links: ", counts.non_coreference_links)?;
    let blanc = counts.scores().blanc;
    let out_of_one = |value: f64| format!("{} / 1", number(value));
    write_result(out, "BLANC: ", [blanc.recall, blanc.precision].map(out_of_one), blanc)
}

fn write_tally(out: &mut dyn Write, label: &str, tally: Tally) -> io::Result<()> {
    let fraction = |ratio: Ratio| format!("{} / {}", number(ratio.numerator), ratio.denominator);
    write_result(out, label, [tally.recall, tally.precision].map(fraction), tally.score())
}

fn write_result(
    out: &mut dyn Write,
    label: &str,
    [recall, precision]: [String; 2],
    score: Score,
) -> io::Result<()> {
    // The reference scorer cuts percentages off, and doesn't round them.
    let [r, p, f1] = [score.recall, score.precision, score.f1].map(|x| (x * 1e4).trunc() / 100.0);
    writeln!(out, "{label}Recall: ({recall}) {r}%\tPrecision: ({precision}) {p}%\tF1: {f1}%")?;
    writeln!(out, "{}", "-".repeat(74))
}

/// Rounded to 15 significant digits, as Perl prints a number.
fn number(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}
