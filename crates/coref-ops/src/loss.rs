//! Losses. Each is a scalar: a sum over its rows.

use candle_core::{Result, Tensor, bail};

use crate::Ranges;
use crate::cpu::math::{exp, sigmoid, softmax};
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

/// Sigmoid cross-entropy of `logits`, `[rows, 1]`.
pub fn binary_cross_entropy(logits: &Tensor, targets: &[bool]) -> Result<Tensor> {
    expect_shape("logits", logits, &[targets.len(), 1])?;
    let (mut slopes, mut loss) = (read(logits)?.to_vec(), 0.0);
    for (logit, &target) in slopes.iter_mut().zip(targets) {
        let sign = if target { -1.0 } else { 1.0 };
        let wrong = sign * *logit;
        loss += f64::from(wrong.max(0.0) + exp(-wrong.abs()).ln_1p());
        *logit = sign * sigmoid(wrong);
    }
    record_loss("binary-cross-entropy", logits, loss, slopes)
}

/// The negative log of the summed probability of each span's gold antecedents (Lee et al. 2017).
///
/// `scores` is `[pairs, 1]`, and `spans` holds each span's pairs. Every span also has a dummy
/// antecedent of score 0, which is gold where no other is.
pub fn antecedent_loss(scores: &Tensor, spans: &Ranges, gold: &[bool]) -> Result<Tensor> {
    expect_shape("pair scores", scores, &[gold.len(), 1])?;
    let values = read(scores)?;
    let (mut slopes, mut loss) = (vec![0.0; gold.len()], 0.0);
    let (mut all, mut right) = (Vec::new(), Vec::new());
    for pairs in spans.iter() {
        let Some(scores) = values.get(pairs.clone()) else { bail!("no pairs {pairs:?}") };
        let gold_pairs = || pairs.clone().filter(|&pair| gold[pair]);
        all.clear();
        all.extend(scores.iter().chain([&0.0]));
        loss += f64::from(softmax(&mut all));
        slopes[pairs.clone()].copy_from_slice(&all[..pairs.len()]);
        right.clear();
        right.extend(gold_pairs().map(|pair| values[pair]));
        if !right.is_empty() {
            loss -= f64::from(softmax(&mut right));
            for (pair, share) in gold_pairs().zip(&right) {
                slopes[pair] -= share;
            }
        }
    }
    record_loss("antecedent-loss", scores, loss, slopes)
}
