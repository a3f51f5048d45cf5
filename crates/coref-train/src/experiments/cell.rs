//! One row's runs, and the figures that tables take from them.

use coref_metrics::Counts;

use super::curves::Curve;
use super::run::{Finished, counts};
use super::splits::{Part, Splits};
use super::tables::{NOTHING, conll, mean};
use super::uncertainty::{Seeds, gain};
use crate::Evaluation;
use crate::error::Result;

/// One variant's runs in one setting, a seed each.
pub(super) struct Cell {
    pub name: String,
    pub runs: Vec<Finished>,
}

impl Cell {
    /// For each seed, each document's counts.
    fn counts(&self, splits: &Splits, part: Part) -> Vec<Vec<Counts>> {
        self.runs
            .iter()
            .map(|run| counts(splits.key(part), run.predictions(splits, part)))
            .collect()
    }

    /// Each seed's CoNLL F1; none if there are no documents.
    pub fn scores(&self, splits: &Splits, part: Part) -> Vec<f64> {
        self.scores_in_genre(splits, part, None)
    }

    /// The same on the documents of one genre, if one is given.
    pub fn scores_in_genre(&self, splits: &Splits, part: Part, genre: Option<&str>) -> Vec<f64> {
        let score = |counts: Vec<Counts>| {
            let each = splits.key(part).iter().zip(counts);
            let kept = each.filter(|(key, _)| genre.is_none() || key.genre() == genre);
            let kept: Vec<Counts> = kept.map(|(_, counts)| counts).collect();
            (!kept.is_empty()).then(|| conll(&kept))
        };
        self.counts(splits, part).into_iter().filter_map(score).collect()
    }

    /// The gain over another cell. It has none over itself.
    pub fn gain(&self, baseline: &Self, splits: &Splits, part: Part) -> Result<String> {
        if std::ptr::eq(self, baseline) {
            return Ok(NOTHING.to_owned());
        }
        gain(&self.counts(splits, part), &baseline.counts(splits, part), Seeds::Independent)
    }

    /// Some share of each run as a percentage, unless a run lacks it.
    pub fn percentages(&self, share: impl Fn(&Finished) -> Option<f64>) -> Vec<f64> {
        let each = self.runs.iter().map(|run| Some(100.0 * share(run)?));
        each.collect::<Option<_>>().unwrap_or_default()
    }

    pub fn milliseconds_a_step(&self) -> f64 {
        let seconds: f64 =
            self.runs.iter().flat_map(|run| &run.history).map(|point| point.seconds).sum();
        let steps: usize = self.runs.iter().filter_map(|run| Some(run.history.last()?.step)).sum();
        1000.0 * seconds / steps.max(1) as f64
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
