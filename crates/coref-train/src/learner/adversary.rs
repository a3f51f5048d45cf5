//! The domain classifier of domain-adversarial training (Ganin and Lempitsky 2015).

use candle_core::Tensor;
use coref_model::config::ModelConfig;
use coref_model::network::{Ffnn, Input, PairInputs, Ranker, Scope, best_classes};
use coref_model::{Noise, Pairs, Result};
use coref_ops::{cross_entropy, reverse_gradient};
use serde::{Deserialize, Serialize};

use super::Outcome;

/// What the domain adversary reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdversaryInput {
    /// Each kept span's vector g.
    Span,
    /// Each pair's [g_i, g_j, g_i ∘ g_j, φ]. Where φ has the genre, that is the adversary's answer.
    Pair,
    /// The same without the genre.
    PairWithoutGenre,
}

/// A classifier that guesses a document's domain, and whose gradient the ranker gets reversed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AdversaryConfig {
    /// What it reads.
    pub input: AdversaryInput,
    /// Its hidden layers.
    pub hidden: Vec<usize>,
    /// The factor λ of the reversed gradient.
    pub lambda: f32,
    /// Whether λ is scaled by 2 / (1 + e^(−10p)) − 1 over the run's progress p.
    pub scheduled: bool,
}

impl Default for AdversaryConfig {
    fn default() -> Self {
        Self { input: AdversaryInput::Pair, hidden: vec![150, 150], lambda: 0.1, scheduled: true }
    }
}

impl AdversaryConfig {
    fn lambda_at(&self, progress: f32) -> f32 {
        self.lambda
            * if self.scheduled { 2.0 / (1.0 + (-10.0 * progress).exp()) - 1.0 } else { 1.0 }
    }
}

pub(super) struct Adversary {
    config: AdversaryConfig,
    network: Ffnn,
    /// How many of the pair inputs it reads.
    inputs: usize,
}

impl Adversary {
    pub fn new(
        scope: Scope<'_>,
        model: &ModelConfig,
        config: &AdversaryConfig,
        ranker: &Ranker,
        domains: usize,
    ) -> Result<Self> {
        let all = ranker.scorer.input_sizes();
        let inputs = match config.input {
            AdversaryInput::Span => 1,
            AdversaryInput::Pair => all.len(),
            AdversaryInput::PairWithoutGenre => {
                all.len() - usize::from(model.pairs.genres.is_some())
            }
        };
        let network = Ffnn::new(scope, model, &all[..inputs], &config.hidden, domains)?;
        Ok(Self { config: config.clone(), network, inputs })
    }

    /// Adds the loss of guessing each span's domain.
    pub fn learn(
        &self,
        inputs: &PairInputs,
        pairs: &Pairs,
        domains: &[u32],
        progress: f32,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let logits = self.guess(inputs, pairs, progress, noise)?;
        let answers: Vec<_> = match self.config.input {
            AdversaryInput::Span => domains.iter().copied().map(Some).collect(),
            _ => pairs.iter().map(|(span, _)| Some(domains[span])).collect(),
        };
        let guesses = best_classes(&logits)?.into_iter().map(Some);
        let right = guesses.zip(&answers).filter(|(guess, answer)| guess == *answer).count();
        outcome.adversary_accuracy.push(right as f32 / answers.len() as f32);
        // One unit of loss for each span, like the antecedent loss, however many pairs it has.
        let weight = domains.len() as f32 / answers.len() as f32;
        outcome.add(weight, cross_entropy(&logits, &answers)?)
    }

    /// `[spans, domains]` or `[pairs, domains]`.
    fn guess(
        &self,
        inputs: &PairInputs,
        pairs: &Pairs,
        progress: f32,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let reverse =
            |tensor: &Tensor| Ok(reverse_gradient(tensor, self.config.lambda_at(progress))?);
        let vectors = reverse(&inputs.vectors)?;
        if self.config.input == AdversaryInput::Span {
            return self.network.run(vec![Input::of(&vectors)], noise);
        }
        let classes =
            inputs.classes.iter().map(|(table, classes)| Ok((reverse(table)?, classes.clone())));
        let reversed = PairInputs {
            vectors,
            numbers: inputs.numbers.iter().map(reverse).collect::<Result<_>>()?,
            classes: classes.collect::<Result<_>>()?,
        };
        self.network.run(reversed.for_network(pairs).into_iter().take(self.inputs).collect(), noise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schedule_rises_from_zero_to_lambda() {
        let scheduled = AdversaryConfig { lambda: 2.0, ..Default::default() };
        let found =
            [0.0, 0.1, 1.0].map(|progress| (scheduled.lambda_at(progress) * 1000.0).round());
        assert_eq!(found, [0.0, 924.0, 2000.0]);
        assert_eq!(AdversaryConfig { scheduled: false, ..scheduled }.lambda_at(0.0), 2.0);
    }
}
