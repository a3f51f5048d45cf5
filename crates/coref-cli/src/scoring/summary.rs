//! The scores of a comparison, as tables or as one JSON object.

use std::io::{self, Write};

use anyhow::Result;
use coref_metrics::{
    Bootstrap, Comparison, Difference, Interval, Metric, PerMetric, Scores, Singletons,
};
use serde::Serialize;

use super::{Table, percent, scope};

/// What a score report holds.
#[derive(clap::Args)]
pub struct SummaryArgs {
    /// Write one JSON object, with scores as fractions
    #[arg(long)]
    pub json: bool,

    /// Add each document's scores
    #[arg(long)]
    by_document: bool,

    /// Add each genre's scores
    #[arg(long)]
    by_genre: bool,

    /// Add a confidence interval to each F1, by resampling documents
    #[arg(long)]
    bootstrap: bool,

    /// The number of samples; implies --bootstrap [default: 10000]
    #[arg(long, value_name = "N", value_parser = samples)]
    samples: Option<usize>,

    /// The share of the samples that an interval holds; implies --bootstrap [default: 0.95]
    #[arg(long, value_name = "FRACTION", value_parser = confidence)]
    confidence: Option<f64>,

    /// The seed of the samples; implies --bootstrap [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn samples(text: &str) -> Result<usize> {
    Ok(Bootstrap::new(text.parse()?, Bootstrap::default().confidence(), 0)?.samples())
}

fn confidence(text: &str) -> Result<f64> {
    Ok(Bootstrap::new(Bootstrap::default().samples(), text.parse()?, 0)?.confidence())
}

impl SummaryArgs {
    /// Writes the report. A `baseline` is another response to the same key, to test against.
    pub fn write(
        &self,
        out: &mut impl Write,
        comparison: &Comparison,
        baseline: Option<&Comparison>,
    ) -> Result<()> {
        let summary = self.summary(comparison, baseline)?;
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        } else {
            summary.write_tables(out, &scope(comparison))?;
        }
        Ok(())
    }

    fn summary<'a>(
        &self,
        comparison: &Comparison<'a>,
        baseline: Option<&Comparison>,
    ) -> Result<Summary<'a>> {
        let default = Bootstrap::default();
        let bootstrap = Bootstrap::new(
            self.samples.unwrap_or(default.samples()),
            self.confidence.unwrap_or(default.confidence()),
            self.seed.unwrap_or(default.seed()),
        )?;
        let resampled = self.bootstrap
            || self.samples.is_some()
            || self.confidence.is_some()
            || self.seed.is_some()
            || baseline.is_some();
        let counts = comparison.counts();
        let documents = (comparison.by_document())
            .map(|(document, counts)| OfDocument { id: document.id(), scores: counts.scores() });
        let genres = (comparison.by_genre().into_iter())
            .map(|(genre, counts)| OfGenre { genre, scores: counts.scores() });
        Ok(Summary {
            scores: comparison.total().scores(),
            singletons: comparison.singletons(),
            bootstrap: resampled.then_some(bootstrap),
            intervals: resampled.then(|| bootstrap.intervals(counts)).transpose()?,
            baseline: baseline.map(|other| other.total().scores()),
            differences: baseline
                .map(|other| bootstrap.differences(counts, other.counts()))
                .transpose()?,
            genres: self.by_genre.then(|| genres.collect()),
            documents: self.by_document.then(|| documents.collect()),
        })
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    scores: Scores,
    singletons: Singletons,
    #[serde(skip_serializing_if = "Option::is_none")]
    bootstrap: Option<Bootstrap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intervals: Option<PerMetric<Interval>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Scores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<PerMetric<Difference>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    genres: Option<Vec<OfGenre<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    documents: Option<Vec<OfDocument<'a>>>,
}

#[derive(Serialize)]
struct OfDocument<'a> {
    id: &'a str,
    #[serde(flatten)]
    scores: Scores,
}

#[derive(Serialize)]
struct OfGenre<'a> {
    genre: Option<&'a str>,
    #[serde(flatten)]
    scores: Scores,
}

impl Summary<'_> {
    fn write_tables(&self, out: &mut impl Write, scope: &str) -> io::Result<()> {
        if let Some(documents) = &self.documents {
            let rows = documents.iter().map(|row| (row.id, row.scores));
            writeln!(out, "{}", f1_table("F1 by document", rows))?;
        }
        if let Some(genres) = &self.genres {
            let rows = genres.iter().map(|row| (row.genre.unwrap_or("(none)"), row.scores));
            writeln!(out, "{}", f1_table("F1 by genre", rows))?;
        }
        writeln!(out, "{}", self.totals())?;
        if let (Some(baseline), Some(differences)) = (&self.baseline, &self.differences) {
            writeln!(out, "{}", self.against(baseline, differences))?;
        }
        writeln!(out, "{scope}")?;
        if let Some(bootstrap) = self.bootstrap {
            // Narrowed so that 0.57 prints as 57 and not as 56.99999999999999.
            let confidence = (100.0 * bootstrap.confidence()) as f32;
            let (samples, seed) = (bootstrap.samples(), bootstrap.seed());
            writeln!(out, "{confidence}% intervals from {samples} samples, seed {seed}")?;
        }
        Ok(())
    }

    fn totals(&self) -> Table {
        let intervals = self.intervals.as_ref();
        let range = |interval: &Interval| {
            format!("{} to {}", percent(interval.low), percent(interval.high))
        };
        let headings = ["Recall", "Precision", "F1"];
        let mut table = Table::new("", headings.into_iter().chain(intervals.map(|_| "Interval")));
        for &metric in Metric::ALL {
            let score = self.scores.get(metric);
            let figures = [score.recall, score.precision, score.f1].map(percent);
            table.row(metric, figures.into_iter().chain(intervals.map(|i| range(i.get(metric)))));
        }
        let figures = [String::new(), String::new(), percent(self.scores.conll)];
        table.row("CoNLL", figures.into_iter().chain(intervals.map(|i| range(&i.conll))));
        table
    }

    fn against(&self, baseline: &Scores, differences: &PerMetric<Difference>) -> Table {
        let figures = |ours: f64, theirs: f64, difference: &Difference| {
            let Interval { estimate, low, high, .. } = difference.interval;
            [
                percent(ours),
                percent(theirs),
                format!("{:+.2}", 100.0 * estimate),
                format!("{:+.2} to {:+.2}", 100.0 * low, 100.0 * high),
                format!("{:.4}", difference.p_value),
            ]
        };
        let mut table = Table::new("F1", ["Response", "Baseline", "Difference", "Interval", "p"]);
        for &metric in Metric::ALL {
            let (ours, theirs) = (self.scores.get(metric).f1, baseline.get(metric).f1);
            table.row(metric, figures(ours, theirs, differences.get(metric)));
        }
        table.row("CoNLL", figures(self.scores.conll, baseline.conll, &differences.conll));
        table
    }
}

fn f1_table<'a>(title: &str, rows: impl Iterator<Item = (&'a str, Scores)>) -> Table {
    let headings = Metric::ALL.iter().map(Metric::to_string).chain(["CoNLL".to_owned()]);
    let mut table = Table::new(title, headings);
    for (label, scores) in rows {
        let f1s = Metric::ALL.iter().map(|&metric| scores.get(metric).f1).chain([scores.conll]);
        table.row(label, f1s.map(percent));
    }
    table
}
