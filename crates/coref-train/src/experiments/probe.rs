//! How well a fresh classifier finds the domain in a trained model's span vectors.

use candle_core::Tensor;
use coref_core::Document;
use coref_features::windows;
use coref_model::config::ModelConfig;
use coref_model::network::{Ffnn, Input, best_classes};
use coref_model::{Model, Noise, Parameters, Tensors};
use coref_ops::{AdamStep, Moments, cross_entropy};

use crate::error::{Error, Result};

/// The spans of each domain that a probe learns from, and that it is tested on.
const SPANS: usize = 1500;
const HIDDEN: usize = 64;
const STEPS: u64 = 100;

/// The share of spans whose domain is found, where chance is a half. One probe learns from every
/// other document and is tested on the rest, and a second the other way round.
///
/// There is none unless both halves of both domains have spans.
pub(super) fn accuracy(model: &Model, domains: [&[Document]; 2]) -> Result<Option<f64>> {
    let mut halves = Vec::new();
    for half in 0..2 {
        let [first, second] =
            domains.map(|documents| sample(model, documents.iter().skip(half).step_by(2)));
        let Some((first, second)) = first?.zip(second?) else { return Ok(None) };
        halves.push(Tensor::cat(&[first, second], 0).map_err(Error::new)?);
    }
    let there = tested(&halves[0], &halves[1])?;
    Ok(Some(there.midpoint(tested(&halves[1], &halves[0])?)))
}

/// `[SPANS, span_size]`, spread evenly over the documents' first windows.
fn sample<'a>(
    model: &Model,
    documents: impl Iterator<Item = &'a Document>,
) -> Result<Option<Tensor>> {
    let mut vectors = Vec::new();
    for document in documents {
        let document = model.annotate(document)?;
        if let Some(words) = windows(&document, model.config().decoding.window).into_iter().next() {
            vectors.extend(model.spans(&document, words, Vec::new())?.map(|spans| spans.vectors));
        }
    }
    let choose = || {
        let all = Tensor::cat(&vectors, 0)?;
        let count = all.dim(0)?;
        let rows = (0..SPANS).map(|at| (at * count / SPANS) as u32);
        all.index_select(&Tensor::from_iter(rows, all.device())?, 0)
    };
    (!vectors.is_empty()).then(choose).transpose().map_err(Error::new)
}

/// The accuracy on `test` of a probe that learns from `train`. Each has one domain's rows, then the other's.
fn tested(train: &Tensor, test: &Tensor) -> Result<f64> {
    // An adversary could otherwise hide the domain by making its features small.
    let standard = || {
        let (centre, spread) = (train.mean_keepdim(0)?, (train.var_keepdim(0)? + 1e-8)?.sqrt()?);
        let scale = |rows: &Tensor| rows.broadcast_sub(&centre)?.broadcast_div(&spread);
        candle_core::Result::Ok((scale(train)?, scale(test)?, train.dim(1)?))
    };
    let (train, test, size) = standard().map_err(Error::new)?;
    let parameters = Parameters::trainable(Tensors::new(), 1);
    let probe =
        Ffnn::new(parameters.scope("probe"), &ModelConfig::lee2017(), &[size], &[HIDDEN], 2)?;
    let variables = parameters.into_variables().into_values();
    let mut variables: Vec<_> =
        variables.map(|each| (Moments::new(each.elem_count()), each)).collect();
    let answers: Vec<_> = (0..2 * SPANS).map(|row| Some((row / SPANS) as u32)).collect();
    for number in 1..=STEPS {
        let logits = probe.run(vec![Input::of(&train)], &mut Noise::seeded(number))?;
        let mut learn = || {
            let gradients = cross_entropy(&logits, &answers)?.backward()?;
            let step = AdamStep { number, rate: 0.003, decay: 0.0, gradient_scale: 1.0 };
            variables.iter_mut().try_for_each(|(moments, variable)| {
                gradients.get(variable).map_or(Ok(()), |slope| step.apply(variable, slope, moments))
            })
        };
        learn().map_err(Error::new)?;
    }
    let guesses = best_classes(&probe.run(vec![Input::of(&test)], &mut Noise::off())?)?;
    let right = guesses.into_iter().zip(&answers).filter(|&(guess, answer)| Some(guess) == *answer);
    Ok(right.count() as f64 / answers.len() as f64)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_probe_finds_a_domain_however_small_its_trace_and_none_in_noise() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut rows = |trace: f32| {
            let row =
                |at| [rng.random(), 0.01 * (rng.random::<f32>() + trace * (at / SPANS) as f32)];
            let values = (0..2 * SPANS).flat_map(row).collect();
            Tensor::from_vec(values, (2 * SPANS, 2), &candle_core::Device::Cpu).unwrap()
        };
        assert!(tested(&rows(1.0), &rows(1.0)).unwrap() > 0.95);
        assert!((tested(&rows(0.0), &rows(0.0)).unwrap() - 0.5).abs() < 0.04);
    }
}
