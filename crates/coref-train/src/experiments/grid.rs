//! The thesis's tables: variants by settings.

use std::ops::ControlFlow;

use coref_core::Document;
use coref_metrics::Counts;
use coref_model::files;

use super::curves::{self, Curve};
use super::run::{Finished, Prediction, counts};
use super::splits::{Corpus, Splits};
use super::tables::{NOTHING, conll, errors, gain, mean, spread, table};
use super::{Experiment, Setting, Variant};
use crate::error::Result;
use crate::{Error, Evaluation, Event};

/// One variant's runs in one setting, a seed each.
pub(super) struct Cell {
    pub name: String,
    pub runs: Vec<Finished>,
}

type Part = fn(&Finished) -> &[Prediction];

impl Cell {
    /// Each seed's CoNLL F1 on the documents that pass the test; none if no document does.
    pub fn scores(
        &self,
        key: &[Document],
        part: Part,
        keep: impl Fn(&Document) -> bool,
    ) -> Vec<f64> {
        let score = |run: &Finished| {
            let kept: Vec<Counts> = key
                .iter()
                .zip(counts(key, part(run)))
                .filter_map(|(key, counts)| keep(key).then_some(counts))
                .collect();
            (!kept.is_empty()).then(|| conll(&kept))
        };
        self.runs.iter().filter_map(score).collect()
    }

    /// Each document's counts, summed over the seeds.
    pub fn pooled(&self, key: &[Document], part: Part) -> Vec<Counts> {
        let seeds: Vec<Vec<Counts>> = self.runs.iter().map(|run| counts(key, part(run))).collect();
        (0..key.len()).map(|document| seeds.iter().map(|counts| counts[document]).sum()).collect()
    }

    /// The mean over the seeds of some figure of the last evaluation.
    fn at_end(&self, figure: impl Fn(&Evaluation) -> Option<f64>) -> Option<f64> {
        let figures: Option<Vec<f64>> =
            self.runs.iter().map(|run| figure(run.history.last()?)).collect();
        figures.map(|figures| mean(&figures))
    }

    fn milliseconds_a_step(&self) -> f64 {
        let seconds: f64 =
            self.runs.iter().flat_map(|run| &run.history).map(|point| point.seconds).sum();
        1000.0 * seconds
            / self.runs.len() as f64
            / self.at_end(|last| Some(last.step as f64)).unwrap_or(1.0)
    }

    pub fn curve(&self) -> Curve {
        let point = |(at, first): (usize, &Evaluation)| {
            let scores: Vec<f64> = self
                .runs
                .iter()
                .filter_map(|run| run.history.get(at))
                .map(|point| 100.0 * point.score)
                .collect();
            (first.step as f64, mean(&scores))
        };
        (self.name.clone(), self.runs[0].history.iter().enumerate().map(point).collect())
    }
}

pub(super) fn run_name(setting: &Setting, variant: &str, seed: u64) -> String {
    format!("{setting}/{variant}/seed-{seed}")
}

impl Experiment {
    /// Runs each variant in each setting, and returns the tables as Markdown.
    ///
    /// `original` has `seeds` seeds, and a held-out genre has one. Gains are over the first variant.
    /// It writes the tables to `grid.md` and each setting's learning curves beside it. Every
    /// variant's files and columns are checked before any training starts.
    pub fn grid(
        &self,
        settings: &[Setting],
        variants: &[Variant],
        seeds: u64,
        mut listener: impl FnMut(&str, Event<'_>) -> ControlFlow<()> + Send,
    ) -> std::result::Result<String, Error> {
        if settings.is_empty() || variants.is_empty() || seeds == 0 {
            return Err(Error::new("a grid needs a setting, a variant and a seed"));
        }
        let corpus = Corpus::read(self)?;
        let all_splits =
            settings.iter().map(|setting| corpus.splits(setting)).collect::<Result<Vec<_>>>()?;
        for splits in &all_splits {
            variants
                .iter()
                .try_for_each(|variant| self.trainer(splits, &variant.config(self, 1)?).check())?;
        }

        let mut results = Vec::new();
        for splits in &all_splits {
            let mut cells = Vec::new();
            for variant in variants {
                let seeds = 1..=if splits.setting == Setting::Original { seeds } else { 1 };
                let runs = seeds.map(|seed| {
                    self.finish(
                        splits,
                        &run_name(&splits.setting, variant.name(), seed),
                        &variant.config(self, seed)?,
                        &mut listener,
                    )
                });
                cells.push(Cell { name: variant.to_string(), runs: runs.collect::<Result<_>>()? });
            }
            let title = splits.setting.to_string();
            curves::write(
                &self.out.join(format!("{title}.svg")),
                &title,
                &cells.iter().map(Cell::curve).collect::<Vec<_>>(),
            )?;
            results.push(cells);
        }

        let original = settings
            .iter()
            .position(|setting| *setting == Setting::Original)
            .map(|at| &results[at][..]);
        let mut report = String::new();
        for (splits, cells) in all_splits.iter().zip(&results) {
            report += &match &splits.setting {
                Setting::Original => original_tables(splits, cells)?,
                Setting::HeldOut(genre) => held_out_table(splits, genre, cells, original)?,
            };
        }
        files::write(&self.out.join("grid.md"), report.as_bytes())?;
        Ok(report)
    }
}

fn drop_between(inside: &[f64], outside: &[f64]) -> String {
    if inside.is_empty() || outside.is_empty() {
        NOTHING.to_owned()
    } else {
        format!("{:.2}", mean(inside) - mean(outside))
    }
}

/// The gain over the first cell, which has none itself.
pub(super) fn gain_of(cells: &[Cell], at: usize, key: &[Document], part: Part) -> Result<String> {
    if at == 0 {
        Ok(NOTHING.to_owned())
    } else {
        gain(&cells[at].pooled(key, part), &cells[0].pooled(key, part))
    }
}

fn original_tables(splits: &Splits, cells: &[Cell]) -> Result<String> {
    let dev = |cell: &Cell| cell.scores(&splits.dev, |run| &run.dev, |_| true);
    let row = |(at, cell): (usize, &Cell)| {
        let test = cell.scores(&splits.test, |run| &run.test, |_| true);
        let target = cell.scores(&splits.outside, |run| &run.outside, |_| true);
        Ok(vec![
            cell.name.clone(),
            spread(&dev(cell)),
            spread(&test),
            spread(&target),
            gain_of(cells, at, &splits.outside, |run| &run.outside)?,
            drop_between(&test, &target),
            cell.at_end(|last| last.adversary_accuracy)
                .map_or(NOTHING.to_owned(), |share| format!("{:.1}%", 100.0 * share)),
            format!("{:.0}", cell.milliseconds_a_step()),
        ])
    };
    let headings = [
        "Variant",
        "Dev",
        "Test",
        "Target",
        "Gain on target",
        "Drop",
        "Adversary right",
        "ms a step",
    ];
    let mut report = table(
        "CoNLL F1, original",
        &headings,
        cells.iter().enumerate().map(row).collect::<Result<Vec<_>>>()?,
    );

    let tagged = cells.iter().flat_map(|cell| {
        cell.runs[0].tagger_accuracy.iter().map(|accuracy| (&cell.name, accuracy))
    });
    let rows: Vec<_> = tagged
        .map(|(name, (column, share))| {
            vec![
                name.clone(),
                format!("{column:?}").replace('|', "\\|"),
                format!("{:.2}%", 100.0 * share),
            ]
        })
        .collect();
    if !rows.is_empty() {
        report += &table("The tagger on dev", &["Variant", "Column", "Words right"], rows);
    }

    let (place, key, part): (_, _, Part) = match splits.outside.is_empty() {
        true => ("test", &splits.test, |run| &run.test),
        false => ("the target", &splits.outside, |run| &run.outside),
    };
    let best = cells[1..].iter().max_by(|a, b| mean(&dev(a)).total_cmp(&mean(&dev(b))));
    for (cell, why) in
        [(&cells[0], "")].into_iter().chain(best.map(|cell| (cell, ", the best addition on dev")))
    {
        report += &errors(
            format_args!("Errors on {place}: {}{why}", cell.name),
            key,
            part(&cell.runs[0]),
        )?;
    }
    Ok(report)
}

fn held_out_table(
    splits: &Splits,
    genre: &str,
    cells: &[Cell],
    original: Option<&[Cell]>,
) -> Result<String> {
    let on_genre = |cell: &Cell| {
        cell.scores(&splits.test, |run| &run.test, |document| document.genre() == Some(genre))
    };
    let row = |(at, cell): (usize, &Cell)| {
        let (unseen, seen) =
            (on_genre(cell), original.map(|cells| on_genre(&cells[at])).unwrap_or_default());
        Ok(vec![
            cell.name.clone(),
            spread(&cell.scores(&splits.dev, |run| &run.dev, |_| true)),
            spread(&cell.scores(&splits.outside, |run| &run.outside, |_| true)),
            gain_of(cells, at, &splits.outside, |run| &run.outside)?,
            spread(&seen),
            spread(&unseen),
            drop_between(&seen, &unseen),
        ])
    };
    let headings =
        ["Variant", "Dev", "Dev2", "Gain on dev2", "Genre's test, seen", "Unseen", "Drop"];
    Ok(table(
        format_args!("CoNLL F1, {}", splits.setting),
        &headings,
        cells.iter().enumerate().map(row).collect::<Result<Vec<_>>>()?,
    ))
}
