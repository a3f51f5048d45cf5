//! Losses. Each is a scalar: a sum over its rows.

use candle_core::{Result, Tensor, bail};

use crate::Ranges;
use crate::cpu::math::{Fused, softmax};
use crate::graph::{read, record};
use crate::weights::{expect_shape, width};

/// Below this a gradient is zero, so that later products do not go subnormal, which is slow.
const NEGLIGIBLE: f32 = 1e-12;

fn record_loss(name: &'static str, input: &Tensor, loss: f64, slopes: Vec<f32>) -> Result<Tensor> {
    record(name, vec![input.clone()], vec![loss as f32], (), move |_, gradient| {
        let scaled = |slope: &f32| if slope.abs() < NEGLIGIBLE { 0.0 } else { slope * gradient[0] };
        Ok(vec![slopes.iter().map(scaled).collect()])
    })
}

/// Softmax cross-entropy of `logits`, `[rows, classes]`. A row with no target adds nothing.
pub fn cross_entropy(logits: &Tensor, targets: &[Option<u32>]) -> Result<Tensor> {
    let classes = width(logits)?;
    expect_shape("logits", logits, &[targets.len(), classes])?;
    let (mut slopes, mut loss) = (read(logits)?.to_vec(), 0.0);
    for (row, target) in slopes.chunks_exact_mut(classes).zip(targets) {
        match target.map(|target| target as usize) {
            None => row.fill(0.0),
            Some(target) if target < classes => {
                loss -= f64::from(row[target]);
                loss += f64::from(softmax(row));
                row[target] -= 1.0;
            }
            Some(target) => bail!("no class {target} among {classes}"),
        }
    }
    record_loss("cross-entropy", logits, loss, slopes)
}

/// Sigmoid cross-entropy of `logits`, `[rows, 1]`, against probabilities. A row with none adds nothing.
pub fn binary_cross_entropy(logits: &Tensor, targets: &[Option<f32>]) -> Result<Tensor> {
    expect_shape("logits", logits, &[targets.len(), 1])?;
    let (mut slopes, mut loss) = (read(logits)?.to_vec(), 0.0);
    for (logit, target) in slopes.iter_mut().zip(targets) {
        let Some(target) = target else {
            *logit = 0.0;
            continue;
        };
        let odds = Fused::NEVER.exp(-logit.abs());
        loss += f64::from(logit.max(0.0) - target * *logit + odds.ln_1p());
        let [yes, no] = if *logit > 0.0 { [1.0, odds] } else { [odds, 1.0] };
        *logit = ((1.0 - target) * yes - target * no) / (1.0 + odds);
    }
    record_loss("binary-cross-entropy", logits, loss, slopes)
}

/// What is known of a span and an earlier one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    /// Nothing, so the pair is left out.
    Unknown,
    /// They do not corefer.
    Wrong,
    /// The earlier span's entity may be the later one's.
    Right {
        /// Any number that the entity's spans share.
        entity: u32,
        /// How likely that is: 1 for a hard label.
        share: f32,
    },
}

/// The negative log of the summed probability of each span's gold antecedents (Lee et al. 2017),
/// or its expectation where several entities each have a share.
///
/// `scores` is `[pairs, 1]`, and `spans` holds each span's pairs. Every span also has a dummy
/// antecedent of score 0, which has the share that no entity among its pairs has.
pub fn antecedent_loss(scores: &Tensor, spans: &Ranges, answers: &[Answer]) -> Result<Tensor> {
    expect_shape("pair scores", scores, &[answers.len(), 1])?;
    let values = read(scores)?;
    let (mut slopes, mut loss) = (vec![0.0; answers.len()], 0.0);
    let (mut weights, mut done) = (Vec::new(), Vec::new());
    for pairs in spans.iter() {
        let Some(own) = answers.get(pairs.clone()) else { bail!("no pairs {pairs:?}") };
        // Adds `factor` times the log of the summed exponentials of some pairs' scores.
        let mut add = |factor: f32, dummy: Option<f32>, is_in: &dyn Fn(Answer) -> bool| {
            let chosen = || pairs.clone().filter(|&pair| is_in(answers[pair]));
            weights.clear();
            weights.extend(chosen().map(|pair| values[pair]).chain(dummy));
            loss += f64::from(factor * softmax(&mut weights));
            chosen().zip(&weights).for_each(|(pair, weight)| slopes[pair] += factor * weight);
        };
        add(1.0, Some(0.0), &|answer| answer != Answer::Unknown);
        done.clear();
        for &answer in own {
            if let Answer::Right { entity, share } = answer
                && !done.contains(&entity)
            {
                done.push(entity);
                add(-share, None, &|other| other == answer);
            }
        }
    }
    record_loss("antecedent-loss", scores, loss, slopes)
}
