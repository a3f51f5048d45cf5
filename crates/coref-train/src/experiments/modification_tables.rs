//! The poster's tables of cluster modification.

use coref_metrics::Counts;
use coref_refine::{Aggregate, Settings};

use super::modification::{Decoded, Evidence, JudgedPair, Modified};
use super::tables::{NOTHING, conll, mean, spread, table};
use super::uncertainty::{Seeds, gain};
use crate::error::Result;

/// A margin means nothing across models, so each is the one that changes this share of the checked chains on dev.
const PERCENTAGES: [usize; 6] = [1, 2, 5, 10, 20, 40];
const SIZES: [Option<usize>; 4] = [Some(5), Some(7), Some(10), None];

/// One model's chains.
pub(super) struct Subject<'a> {
    pub dev: Decoded<'a>,
    pub test: Decoded<'a>,
}

/// A way to modify chains, with its settings for each model.
struct Trial {
    evidence: Evidence,
    settings: Vec<Option<Settings>>,
}

impl Trial {
    /// `margins` are each model's on dev, ascending.
    fn at_percentage(
        margins: &[Vec<f32>],
        evidence: Evidence,
        shape: Settings,
        percentage: usize,
    ) -> Self {
        let tuned = |margins: &Vec<f32>| {
            let margin = margins.get((margins.len() * percentage).div_ceil(100)).or(margins.last());
            margin.map(|&margin| Settings::new(shape.aggregate, margin, shape.max_size))
        };
        Self { evidence, settings: margins.iter().map(tuned).collect() }
    }

    fn run<'a>(&self, sets: impl Iterator<Item = &'a Decoded<'a>>) -> Result<Vec<Modified>> {
        sets.zip(&self.settings)
            .map(|(set, &settings)| set.modify(self.evidence, settings))
            .collect()
    }

    fn on_dev(&self, subjects: &[Subject<'_>]) -> Result<Vec<f64>> {
        Ok(scores(&self.run(subjects.iter().map(|subject| &subject.dev))?))
    }
}

fn scores(runs: &[Modified]) -> Vec<f64> {
    runs.iter().map(|run| conll(&run.counts)).collect()
}

fn describe(settings: Settings) -> String {
    let function = if settings.aggregate == Aggregate::Min { "min" } else { "mean" };
    (settings.max_size)
        .map_or(format!("{function}, any size"), |size| format!("{function}, under {size}"))
}

/// Every function, size and margin on dev: the rows of mean scores, and the best.
fn sweep(subjects: &[Subject<'_>], evidence: Evidence) -> Result<(Vec<Vec<String>>, Trial)> {
    let (mut rows, mut best) =
        (Vec::new(), (f64::NEG_INFINITY, Trial { evidence, settings: Vec::new() }));
    for aggregate in [Aggregate::Mean, Aggregate::Min] {
        for shape in SIZES.map(|size| Settings::new(aggregate, 0.0, size)) {
            let margins = subjects.iter().map(|subject| subject.dev.margins(evidence, shape));
            let (margins, mut row) = (margins.collect::<Result<Vec<_>>>()?, vec![describe(shape)]);
            for percentage in PERCENTAGES {
                let trial = Trial::at_percentage(&margins, evidence, shape, percentage);
                let found = mean(&trial.on_dev(subjects)?);
                best = if found > best.0 { (found, trial) } else { best };
                row.push(format!("{found:.2}"));
            }
            rows.push(row);
        }
    }
    Ok((rows, best.1))
}

pub(super) fn tables(subjects: &[Subject<'_>]) -> Result<String> {
    let (rows, best) = sweep(subjects, Evidence::PairScores)?;
    let shares = PERCENTAGES.map(|percentage| format!("Changing {percentage}%"));
    let headings: Vec<&str> =
        ["Function and size"].into_iter().chain(shares.iter().map(String::as_str)).collect();
    let on_dev = table("Cluster modification on dev", &headings, rows);

    let fixed = |evidence, settings| Trial { evidence, settings: vec![settings; subjects.len()] };
    let trials = [
        ("None", fixed(Evidence::PairScores, None)),
        ("Best on dev", best),
        ("The poster's", fixed(Evidence::PairScores, Some(Settings::default()))),
        ("With no pruned pair, the poster's", fixed(Evidence::Unpruned, Some(Settings::default()))),
        ("With no pruned pair, best on dev", sweep(subjects, Evidence::Unpruned)?.1),
        ("With mention scores, best on dev", sweep(subjects, Evidence::WholeScores)?.1),
    ];
    Ok(on_dev + &on_test(subjects, &trials)? + &pair_scores(subjects)?)
}

/// Gains are over the first trial.
fn on_test(subjects: &[Subject<'_>], trials: &[(&str, Trial)]) -> Result<String> {
    let run = |trial: &Trial| trial.run(subjects.iter().map(|subject| &subject.test));
    let counts = |runs: &[Modified]| -> Vec<Vec<Counts>> {
        runs.iter().map(|run| run.counts.clone()).collect()
    };
    let (unmodified, mut rows) = (counts(&run(&trials[0].1)?), Vec::new());
    for (label, trial) in trials {
        let (runs, settings) = (run(trial)?, Vec::from_iter(trial.settings.iter().flatten()));
        let mut row =
            vec![label.to_string(), spread(&trial.on_dev(subjects)?), spread(&scores(&runs))];
        if let Some(&&first) = settings.first() {
            let margins: Vec<f64> = settings.iter().map(|each| each.margin.into()).collect();
            row[0] += &format!(": {}, margin {:.1}", describe(first), mean(&margins));
            let total =
                |drops: fn(&Modified) -> usize| runs.iter().map(drops).sum::<usize>().to_string();
            row.push(gain(&counts(&runs), &unmodified, Seeds::Paired)?);
            row.extend([total(|run| run.right_drops), total(|run| run.wrong_drops)]);
        }
        row.resize(6, NOTHING.to_owned());
        rows.push(row);
    }
    let headings = ["Modification", "Dev", "Test", "Gain on test", "Right drops", "Wrong drops"];
    Ok(table("Cluster modification on test", &headings, rows))
}

/// What the poster's settings read, and where their margin falls on the models' scale.
fn pair_scores(subjects: &[Subject<'_>]) -> Result<String> {
    let (poster, mut margins) = (Settings::default(), Vec::new());
    let pairs: Vec<_> = subjects.iter().flat_map(|subject| subject.dev.pairs(poster)).collect();
    let row = |(label, is_pruned): (&str, bool)| {
        let sides = [true, false].map(|corefers| {
            let is_kind =
                |pair: &&JudgedPair| (pair.is_pruned, pair.corefers) == (is_pruned, corefers);
            let scores: Vec<f64> =
                pairs.iter().filter(is_kind).map(|pair| pair.score.into()).collect();
            vec![scores.len().to_string(), spread(&scores)]
        });
        [vec![label.to_owned()], sides.concat()].concat()
    };
    let headings = ["Pairs", "Of one entity", "Their s_a", "Others", "Their s_a"];
    let title = "Pairs in the dev chains that the poster's settings check";
    for subject in subjects {
        margins.extend(subject.dev.margins(Evidence::PairScores, poster)?);
    }
    let changed = margins.iter().filter(|&&margin| margin < poster.margin).count();
    Ok(table(title, &headings, [("Scored in linking", false), ("Pruned", true)].map(row))
        + &format!("The poster's margin changes {changed} of those {} chains.\n\n", margins.len()))
}
