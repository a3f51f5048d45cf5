//! Calibrates the probability of a replacement, and chooses its threshold.

use coref_model::config::DecodingConfig;
use coref_resolve::{Resolution, RewriteOptions};

use super::{DevDocument, calibrate, log_odds};
use crate::error::Result;
use crate::evaluation::Judge;

/// The share of replacements that should be right, as a mean over the dev sets.
const PRECISION: f64 = 0.9;
/// Fewer say too little of that share.
const LEAST_REPLACEMENTS: usize = 40;
/// A replacement should be likelier right than wrong; and where no threshold will do, a high one.
const THRESHOLDS: std::ops::RangeInclusive<u8> = 50..=90;

/// The calibration, and the lowest threshold at which enough replacements are right.
pub(super) fn tune(
    documents: &[DevDocument<'_>],
    settings: &DecodingConfig,
) -> Result<([f32; 6], f32)> {
    let sets = documents.chunk_by(|a, b| a.set == b.set).map(|set| {
        let each = set.iter().map(|document| judged_edits(document, settings));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    });
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let calibration = calibrate(&sets.concat());
    let is_enough = |&threshold: &f32| {
        let passes = |(numbers, _): &&Judged| {
            let terms =
                numbers.iter().zip(calibration).map(|(number, weight)| number * f64::from(weight));
            terms.sum::<f64>() >= log_odds(threshold)
        };
        let made = sets.iter().map(|set| set.iter().filter(passes).collect::<Vec<_>>());
        let precisions: Vec<f64> = (made.filter(|made| made.len() >= LEAST_REPLACEMENTS))
            .map(|made| made.iter().filter(|(_, right)| *right).count() as f64 / made.len() as f64)
            .collect();
        !precisions.is_empty()
            && precisions.iter().sum::<f64>() >= PRECISION * precisions.len() as f64
    };
    let probability = |percent: u8| f32::from(percent) / 100.0;
    let threshold = THRESHOLDS.map(probability).find(is_enough);
    Ok((calibration, threshold.unwrap_or(probability(*THRESHOLDS.end()))))
}

/// The numbers that a calibration weighs, and whether the replacement is right.
type Judged = ([f64; 6], bool);

/// Every replacement that could be made.
fn judged_edits(document: &DevDocument<'_>, settings: &DecodingConfig) -> Result<Vec<Judged>> {
    let found = Resolution::from_chains(document.key.clone(), &document.chains(settings))?;
    let (rewritten, judge) =
        (found.rewrite(RewriteOptions::default().threshold(0.0)), Judge::new(document.key));
    let edits = rewritten.edits().iter().filter(|edit| document.judges(edit.mention));
    Ok(edits.map(|edit| (edit.terms.map(f64::from), judge.is_right(&rewritten, edit))).collect())
}
