//! Calibrates the probability of a replacement, and chooses its threshold.

use coref_model::config::DecodingConfig;
use coref_resolve::{Resolution, RewriteOptions};

use super::{DevDocument, calibrate, log_odds};
use crate::error::Result;
use crate::evaluation::Judge;

/// The share of replacements that should be right, on every dev set.
const PRECISION: f64 = 0.9;
/// Fewer say too little of that share.
const LEAST_REPLACEMENTS: usize = 40;
/// A replacement should be likelier right than wrong; and where no threshold will do, a high one.
const THRESHOLDS: std::ops::RangeInclusive<u8> = 50..=90;

/// The calibration, and the lowest threshold at which enough replacements are right.
pub(super) fn tune(
    documents: &[DevDocument<'_>],
    settings: &DecodingConfig,
) -> Result<([f32; 2], f32)> {
    let sets = documents.chunk_by(|a, b| a.set == b.set).map(|set| {
        let each = set.iter().map(|document| judged_edits(document, settings));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    });
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let [slope, intercept] = calibrate(&sets.concat());
    let is_enough = |&threshold: &f32| {
        let passes = |edit: &&(f64, bool)| {
            f64::from(slope) * edit.0 + f64::from(intercept) >= log_odds(threshold)
        };
        let made =
            sets.iter().map(|set| set.iter().filter(passes).map(|edit| edit.1).collect::<Vec<_>>());
        let telling = made.filter(|made| made.len() >= LEAST_REPLACEMENTS);
        let precision = |made: Vec<bool>| {
            made.iter().filter(|&&right| right).count() as f64 / made.len() as f64
        };
        telling.map(precision).reduce(f64::min).is_some_and(|least| least >= PRECISION)
    };
    let probability = |percent: u8| f32::from(percent) / 100.0;
    let threshold = THRESHOLDS.map(probability).find(is_enough);
    Ok(([slope, intercept], threshold.unwrap_or(probability(*THRESHOLDS.end()))))
}

/// The log odds of every replacement that could be made, and whether it is right.
fn judged_edits(document: &DevDocument<'_>, settings: &DecodingConfig) -> Result<Vec<(f64, bool)>> {
    let found = Resolution::from_chains(document.key.clone(), &document.chains(settings))?;
    let (rewritten, judge) =
        (found.rewrite(RewriteOptions::default().threshold(0.0)), Judge::new(document.key));
    let edits = rewritten.edits().iter().filter(|edit| document.judges(edit.mention));
    Ok(edits.map(|edit| (log_odds(edit.probability), judge.is_right(&rewritten, edit))).collect())
}
