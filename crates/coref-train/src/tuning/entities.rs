//! Fits the entity scorer to the clusters that the decoder itself builds, mistakes included.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use candle_core::{Device, Tensor, Var};
use coref_entities::{EVIDENCE, Scorer};
use coref_features::anchor_index;
use coref_model::config::DecodingConfig;
use coref_ops::{Activation, AdamStep, Answer, Dropout, Layer, Moments, Term, Weights};
use coref_ops::{antecedent_loss, ffnn, sum_terms};
use coref_resolve::decode::Linker;
use rand::Rng;

use super::DevDocument;
use crate::error::{Error, Result};
use crate::schedule::{Purpose, generator};

/// Each round learns from the clusters that the last one's scorer builds.
const ROUNDS: usize = 2;
const UNITS: usize = 16;
const STEPS: u64 = 300;
const LEARNING_RATE: f32 = 0.03;
/// The weight of the squared weights against the summed loss. It is what keeps a dev set from being
/// learned by heart, and a small one from moving the prior.
const PULL: f64 = 2.0;
/// The loss weighs a merge of two people like any wrong link, but it spoils all that follows. As a
/// prior this would be learned away, so it is added afterwards.
const WARINESS: f32 = 4.0;

/// Every offer that the decoder had, span by span.
#[derive(Default)]
struct Choices {
    /// `[offers, EVIDENCE]`.
    evidence: Vec<f32>,
    /// The part of each offer's score that is not learned.
    fixed: Vec<f32>,
    answers: Vec<Answer>,
    spans: Vec<Range<usize>>,
}

pub(super) fn fit(documents: &[DevDocument<'_>], mut settings: DecodingConfig) -> Result<Scorer> {
    let mut scorer = Scorer::default();
    for _ in 0..ROUNDS {
        settings.entities = Some(scorer.clone());
        let mut choices = Choices::default();
        documents.iter().for_each(|document| choices.add(document, &settings));
        if !choices.answers.is_empty() {
            scorer = choices.learn().map_err(Error::new)?;
        }
    }
    scorer.wariness = WARINESS;
    Ok(scorer)
}

impl Choices {
    /// An offer is right if most of its cluster's mentions are of the span's entity in the key.
    fn add(&mut self, document: &DevDocument<'_>, settings: &DecodingConfig) {
        let words = document.key.words();
        // Of nested mentions with one head, the longest comes last.
        let by_head: HashMap<usize, usize> = BTreeMap::from_iter(document.gold.clone())
            .into_iter()
            .map(|(span, entity)| (span.first() + anchor_index(&words[span.range()]), entity))
            .collect();
        let mut linker = Linker::new(settings, 0.0, &[]);
        // For each cluster, how many of its mentions each entity has.
        let mut members = HashMap::<usize, BTreeMap<usize, usize>>::new();
        for span in &document.spans {
            let (profile, offers) = (&span.mention.profile, linker.offers(span));
            let (own, start) = (document.gold.get(&profile.span).copied(), self.answers.len());
            for offer in offers.iter().filter(|_| document.judges(profile.span)) {
                let evidence = offer.evidence.as_ref().expect("the settings have a scorer");
                let counts = members.get(&offer.root).into_iter().flatten();
                self.evidence.extend(evidence.values());
                self.fixed.push(offer.support + evidence.prior());
                self.answers.push(match counts.max_by_key(|&(_, count)| count) {
                    Some((&entity, _)) if Some(entity) == own => {
                        Answer::Right { entity: 0, share: 1.0 }
                    }
                    None if document.is_partial => Answer::Unknown,
                    _ => Answer::Wrong,
                });
            }
            self.spans.extend(Some(start..self.answers.len()).filter(|own| !own.is_empty()));
            linker.link(span, &offers);
            // A mention with the wrong edges still stands for its entity.
            let likely = by_head.get(&profile.anchor).filter(|_| span.mention.score > 0.0);
            if let Some(entity) = own.or(likely.copied()) {
                *members
                    .entry(linker.root(profile.ordinal))
                    .or_default()
                    .entry(entity)
                    .or_default() += 1;
            }
        }
    }

    fn learn(self) -> candle_core::Result<Scorer> {
        let (count, spans) = (self.answers.len(), self.spans.into());
        let evidence = Tensor::from_vec(self.evidence, (count, EVIDENCE), &Device::Cpu)?;
        let fixed = Tensor::from_vec(self.fixed, (count, 1), &Device::Cpu)?;
        let mut rng = generator(0, Purpose::Step, 0);
        let mut variable = |rows: usize, columns: usize| {
            let values = (0..rows * columns).map(|_| rng.random_range(-0.2f32..0.2)).collect();
            Var::from_vec(values, (rows, columns), &Device::Cpu)
        };
        let variables = [variable(EVIDENCE, 1)?, variable(EVIDENCE, UNITS)?, variable(UNITS, 1)?];
        let mut moments = variables.each_ref().map(|variable| Moments::new(variable.elem_count()));
        let [linear, units, outputs] =
            variables.each_ref().map(|v| Weights::new(v.as_tensor().clone()));
        let output = [Layer { weights: outputs, bias: Tensor::new(&[[0f32]], &Device::Cpu)? }];
        for number in 1..=STEPS {
            let hidden = ffnn(
                vec![Term::dense(&evidence, &units)],
                &output,
                Activation::Relu,
                Dropout::NONE,
            )?;
            let scores = sum_terms(vec![
                Term::rows(&fixed),
                Term::rows(&hidden),
                Term::dense(&evidence, &linear),
            ])?;
            let mut loss = antecedent_loss(&scores, &spans, &self.answers)?;
            for variable in &variables {
                loss = (loss + variable.sqr()?.sum_all()? * PULL)?;
            }
            let (gradients, left) = (loss.backward()?, 1.0 - (number - 1) as f32 / STEPS as f32);
            let step =
                AdamStep { number, rate: LEARNING_RATE * left, decay: 0.0, gradient_scale: 1.0 };
            for (variable, moments) in variables.iter().zip(&mut moments) {
                gradients
                    .get(variable)
                    .map(|gradient| step.apply(variable, gradient, moments))
                    .transpose()?;
            }
        }
        // Three decimals are plenty, and keep `config.json` readable.
        let [linear, units, outputs] =
            variables.map(|variable| ((variable.t()? * 1e3)?.round()? / 1e3)?.to_vec2::<f32>());
        let mut scorer = Scorer::default();
        (scorer.linear, scorer.units, scorer.outputs) =
            (linear?.concat(), units?, outputs?.concat());
        Ok(scorer)
    }
}
