//! Scores on dev, and the decoder's settings that are chosen there.

use coref_core::Document;
use coref_metrics::{Counts, Scores, Singletons};
use coref_model::Model;
use coref_model::config::DecodingConfig;
use coref_resolve::decode::{Chain, Options, clusters, decode_each};
use coref_resolve::{Cancellation, Resolution, RewriteOptions};
use rayon::prelude::*;

use crate::error::Result;
use crate::evaluation::{Replacements, cluster_numbers};

/// The share of replacements that should be right.
const REWRITE_PRECISION: f64 = 0.85;
/// Fewer say too little of that share.
const LEAST_REPLACEMENTS: usize = 40;

/// In short texts F1 barely moves up to this, and a link with a low score serves better than none.
const OPENING_DISCOUNT: f32 = 1.5;

/// Nearest to the trained value first, so that it wins a tie.
const DUMMY_SCORES: [f32; 6] = [0.0, -0.5, 0.5, -1.0, 1.0, -1.5];

/// For each of the settings, each document's chains.
fn predict<const N: usize>(
    model: &Model,
    settings: &[DecodingConfig; N],
    documents: &[Document],
) -> Result<[Vec<Vec<Chain>>; N]> {
    let decode =
        |document| decode_each(model, settings, document, Options::default(), &Cancellation::new());
    let mut found = documents.par_iter().map(decode).collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(std::array::from_fn(|at| {
        found.iter_mut().map(|each| std::mem::take(&mut each[at])).collect()
    }))
}

/// Models output no singletons, so those of a key are left out.
fn score_predictions(documents: &[Document], predictions: &[Vec<Chain>]) -> Scores {
    let count = |(key, chains): (&Document, &Vec<Chain>)| {
        Counts::new(key.clusters(), &clusters(chains), Singletons::Dropped)
    };
    documents.iter().zip(predictions).map(count).sum::<Counts>().scores()
}

pub(crate) fn score(model: &Model, documents: &[Document]) -> Result<Scores> {
    let [predictions] = predict(model, &[model.config().decoding.clone()], documents)?;
    Ok(score_predictions(documents, &predictions))
}

/// The model's settings with the best dummy score, a calibration and a rewrite threshold, and their scores.
pub(crate) fn tune(model: &Model, documents: &[Document]) -> Result<(DecodingConfig, Scores)> {
    let choices = DUMMY_SCORES.map(|dummy_score| {
        let mut settings = model.config().decoding.clone();
        (settings.dummy_score, settings.calibration) = (dummy_score, [1.0, 0.0]);
        settings.opening_discount = OPENING_DISCOUNT;
        settings
    });
    let all = predict(model, &choices, documents)?;
    let scores = all.each_ref().map(|predictions| score_predictions(documents, predictions));
    let better =
        |best: usize, at: usize| if scores[at].conll > scores[best].conll { at } else { best };
    let best = (1..choices.len()).fold(0, better);
    let (mut settings, predictions) = (choices[best].clone(), &all[best]);
    let links =
        documents.iter().zip(predictions).flat_map(|(key, chains)| judged_links(key, chains));
    settings.calibration = calibrate(&links.collect::<Vec<_>>());
    let [calibrated] = predict(model, &[settings.clone()], documents)?;
    settings.rewrite_threshold = rewrite_threshold(documents, &calibrated)?;
    Ok((settings, scores[best]))
}

/// The lowest threshold at which enough replacements are right, or a high one if none will do.
fn rewrite_threshold(documents: &[Document], predictions: &[Vec<Chain>]) -> Result<f32> {
    let resolutions = documents
        .iter()
        .zip(predictions)
        .map(|(key, chains)| Resolution::from_chains(key.clone(), chains));
    let resolutions = resolutions.collect::<std::result::Result<Vec<_>, _>>()?;
    let is_enough = |&threshold: &f32| {
        let options = RewriteOptions::default().threshold(threshold);
        let counts = documents
            .iter()
            .zip(&resolutions)
            .map(|(key, found)| Replacements::new(key, found, options));
        let total: Replacements = counts.sum();
        total.made >= LEAST_REPLACEMENTS && total.precision() >= REWRITE_PRECISION
    };
    Ok((0..45u8).map(|step| f32::from(step) / 50.0).find(is_enough).unwrap_or(0.9))
}

/// Each link's log odds, and whether both its ends are in one gold cluster.
fn judged_links(key: &Document, chains: &[Chain]) -> Vec<(f64, bool)> {
    let gold = cluster_numbers(key);
    let links = chains.iter().flat_map(|chain| {
        chain.links.iter().filter_map(|link| Some((link, &chain.links[link.antecedent?])))
    });
    let judged = links.map(|(link, antecedent)| {
        let (score, cluster) =
            (f64::from(link.score).clamp(1e-7, 1.0 - 1e-7), gold.get(&link.span));
        ((score / (1.0 - score)).ln(), cluster.is_some() && cluster == gold.get(&antecedent.span))
    });
    judged.collect()
}

/// Platt scaling by Newton's method, pulled towards no change so that a few links cannot run it off.
fn calibrate(links: &[(f64, bool)]) -> [f32; 2] {
    use nalgebra::{Matrix2, Vector2};
    const PULL: f64 = 5.0;
    let (unchanged, mut fitted) = (Vector2::new(1.0, 0.0), Vector2::zeros());
    for _ in 0..30 {
        let (mut gradient, mut hessian) = (PULL * (fitted - unchanged), PULL * Matrix2::identity());
        for &(log_odds, right) in links {
            let input = Vector2::new(log_odds, 1.0);
            let probability: f64 = 1.0 / (1.0 + (-input.dot(&fitted)).exp());
            gradient += (probability - f64::from(right)) * input;
            hessian += probability * (1.0 - probability) * input * input.transpose();
        }
        fitted -= hessian.try_inverse().unwrap_or_default() * gradient;
    }
    [fitted.x.clamp(0.01, 100.0) as f32, fitted.y.clamp(-100.0, 100.0) as f32]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calibration_finds_the_true_curve_and_leaves_no_evidence_alone() {
        let mut links = Vec::new();
        for log_odds in (-4..8).map(f64::from) {
            let right = (1000.0 / (1.0 + (-(0.5 * log_odds - 1.0)).exp())).round() as usize;
            links.extend((0..1000).map(|at| (log_odds, at < right)));
        }
        let [slope, intercept] = calibrate(&links);
        assert!(
            (slope - 0.5).abs() < 0.01 && (intercept + 1.0).abs() < 0.02,
            "{slope} {intercept}"
        );
        assert_eq!(calibrate(&[]), [1.0, 0.0]);
    }
}
