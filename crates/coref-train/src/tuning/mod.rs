//! Scores on dev, and the decoder's settings that are chosen there.

mod calibration;
mod dev;
mod entities;
mod rewriting;

use coref_model::Model;
use coref_model::config::DecodingConfig;

use self::calibration::{calibrate, log_odds};
pub(crate) use self::dev::DevCounts;
use self::dev::DevDocument;
use crate::Dataset;
use crate::error::Result;

/// Nearest to the trained value first, so that it wins a tie.
const DUMMY_SCORES: [f32; 6] = [0.0, -0.5, 0.5, -1.0, 1.0, -1.5];

pub(crate) fn score(model: &Model, data: &Dataset) -> Result<DevCounts> {
    Ok(DevCounts::new(&dev::read(model, data)?, &model.config().decoding))
}

/// The model's settings with its entity scorer fitted, the best dummy score, calibrations and a
/// rewrite threshold; and their scores.
pub(crate) fn tune(
    model: &Model,
    data: &Dataset,
    weigh_entities: bool,
) -> Result<(DecodingConfig, DevCounts)> {
    let (documents, mut settings) = (dev::read(model, data)?, model.config().decoding.clone());
    (settings.dummy_score, settings.calibration) = (0.0, [1.0, 0.0]);
    if weigh_entities || settings.entities.is_some() {
        settings.gender_agreement &= !weigh_entities;
        settings.entities = Some(entities::fit(&documents, settings.clone())?);
    }
    let totals = DUMMY_SCORES.map(|dummy_score| {
        settings.dummy_score = dummy_score;
        DevCounts::new(&documents, &settings).by_set().values().sum::<f64>()
    });
    let best =
        (1..totals.len()).fold(0, |best, at| if totals[at] > totals[best] { at } else { best });
    settings.dummy_score = DUMMY_SCORES[best];
    let links = documents.iter().flat_map(|document| judged_links(document, &settings));
    settings.calibration = calibrate(&links.collect::<Vec<_>>());
    let ([slope, intercept, support, evidence @ ..], threshold) =
        rewriting::tune(&documents, &settings)?;
    (settings.rewrite_calibration, settings.rewrite_support) = (Some([slope, intercept]), support);
    (settings.rewrite_evidence, settings.rewrite_threshold) = (Some(evidence), threshold);
    let counts = DevCounts::new(&documents, &settings);
    Ok((settings, counts))
}

/// Each link's log odds, and whether both its ends are in one gold cluster.
fn judged_links(document: &DevDocument<'_>, settings: &DecodingConfig) -> Vec<([f64; 2], bool)> {
    let chains = document.chains(settings);
    let links = chains.iter().flat_map(|chain| {
        chain.links.iter().filter_map(|link| Some((link, &chain.links[link.antecedent?])))
    });
    let judged = links.filter(|(link, _)| document.judges(link.span)).map(|(link, antecedent)| {
        let cluster = document.gold.get(&link.span);
        (
            [log_odds(link.score), 1.0],
            cluster.is_some() && cluster == document.gold.get(&antecedent.span),
        )
    });
    judged.collect()
}
