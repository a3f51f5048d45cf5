//! The domain classifier of domain-adversarial training (Ganin and Lempitsky 2015).

use candle_core::Tensor;
use coref_model::config::{ModelConfig, PairCategory};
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

/// What the domain adversary tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Domains {
    /// Each genre, and the unlabelled text, as in Lestari 2018. An epoch reads that text about once.
    Genres,
    /// Labelled from unlabelled text, as in Ganin and Lempitsky 2015. Each step reads as much of both.
    Target,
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
    /// Its classes.
    pub domains: Domains,
    /// Whether its own gradient is clipped, and its dropout drawn, apart from the ranker's. Only
    /// then does the ranker feel nothing but λ.
    pub separate: bool,
    /// Whether a pair's features of speakers are kept from it. They give away a domain that names none.
    pub without_speakers: bool,
}

impl Default for AdversaryConfig {
    fn default() -> Self {
        Self {
            input: AdversaryInput::Pair,
            hidden: vec![150, 150],
            lambda: 0.1,
            scheduled: true,
            domains: Domains::Genres,
            separate: false,
            without_speakers: false,
        }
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
    /// Whether it reads each of the pair inputs.
    reads: Vec<bool>,
}

fn chosen<T>(inputs: Vec<T>, reads: &[bool]) -> Vec<T> {
    inputs.into_iter().zip(reads).filter_map(|(input, is_read)| is_read.then_some(input)).collect()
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
        let reads_pairs = config.input != AdversaryInput::Span;
        // The inputs end with the categories, and then the genre.
        let categories = model.pairs.categories.iter().map(|category| {
            use PairCategory::{PronounsAndSpeaker, SameSpeaker};
            reads_pairs
                && !(config.without_speakers
                    && matches!(category, SameSpeaker | PronounsAndSpeaker))
        });
        let genre = model.pairs.genres.iter().map(|_| config.input == AdversaryInput::Pair);
        let classes: Vec<bool> = categories.chain(genre).collect();
        let others = (0..all.len() - classes.len()).map(|at| reads_pairs || at == 0);
        let reads: Vec<bool> = others.chain(classes).collect();
        let sizes = chosen(all.to_vec(), &reads);
        let network = Ffnn::new(scope, model, &sizes, &config.hidden, domains)?;
        Ok(Self { config: config.clone(), network, reads })
    }

    /// Whether a text's pairs can be skipped. Their dropout moves the masks of one that is not separate.
    pub fn needs_no_pairs(&self) -> bool {
        self.config.input == AdversaryInput::Span && self.config.separate
    }

    /// Adds the loss of guessing the domain, which `domains` gives for each span.
    pub fn learn(
        &self,
        inputs: &PairInputs,
        pairs: &Pairs,
        domains: &[u32],
        progress: f32,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if self.config.input == AdversaryInput::Span {
            return self.learn_spans(&inputs.vectors, domains, progress, noise, outcome);
        }
        let reverse = |tensor: &Tensor| self.reverse(tensor, progress);
        let classes =
            inputs.classes.iter().map(|(table, classes)| Ok((reverse(table)?, classes.clone())));
        let reversed = PairInputs {
            vectors: reverse(&inputs.vectors)?,
            numbers: inputs.numbers.iter().map(reverse).collect::<Result<_>>()?,
            classes: classes.collect::<Result<_>>()?,
        };
        let read = chosen(reversed.for_network(pairs), &self.reads);
        let answers: Vec<_> = pairs.iter().map(|(span, _)| Some(domains[span])).collect();
        self.guess(read, &answers, domains.len(), noise, outcome)
    }

    /// The same for an adversary that reads spans.
    pub fn learn_spans(
        &self,
        vectors: &Tensor,
        domains: &[u32],
        progress: f32,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let answers: Vec<_> = domains.iter().copied().map(Some).collect();
        let read = vec![Input::of(&self.reverse(vectors, progress)?)];
        self.guess(read, &answers, domains.len(), noise, outcome)
    }

    fn reverse(&self, tensor: &Tensor, progress: f32) -> Result<Tensor> {
        Ok(reverse_gradient(tensor, self.config.lambda_at(progress))?)
    }

    fn guess(
        &self,
        inputs: Vec<Input<'_>>,
        answers: &[Option<u32>],
        spans: usize,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let mut own = self.config.separate.then(|| noise.aside());
        let logits = self.network.run(inputs, own.as_mut().unwrap_or(noise))?; // [answers, domains]
        let guesses = best_classes(&logits)?.into_iter().map(Some);
        let right = guesses.zip(answers).filter(|(guess, answer)| guess == *answer).count();
        outcome.adversary_accuracy.push(right as f32 / answers.len() as f32);
        // One unit of loss for each span, like the antecedent loss, however many pairs it has.
        outcome.add(spans as f32 / answers.len() as f32, cross_entropy(&logits, answers)?)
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
