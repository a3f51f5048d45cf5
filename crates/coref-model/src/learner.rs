//! The ranker with its losses, and the heads that only training needs.

use std::collections::HashMap;
use std::sync::Arc;

use candle_core::Tensor;
use coref_core::column::POS_TAGS;
use coref_core::{Cluster, Span};
use coref_features::{Passage, Profile};
use coref_ops::{antecedent_loss, binary_cross_entropy, cross_entropy};
use serde::{Deserialize, Serialize};

use crate::adversary::Adversary;
use crate::config::ModelConfig;
use crate::encoder::context_size;
use crate::layers::{Ffnn, Input, best_classes, label_numbers};
use crate::links::{Links, NEARBY_SENTENCES};
use crate::ranker::{Candidates, Ranker};
use crate::{AdversaryConfig, Lexicon, Noise, Parameters, Result};

/// The weights of the losses beside the antecedent loss, whose weight is 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LossWeights {
    /// Whether each candidate span is a mention.
    pub mentions: f32,
    /// The antecedent loss again, as if the text began a few sentences back. In a long document a
    /// wrong antecedent need only lose to the right one; in a short text it must lose to the dummy.
    pub nearby: f32,
    /// Each word's `pos_tags`, where a document has them.
    pub pos_tags: f32,
    /// Each mention's entity type, where a document has them.
    pub entity_types: f32,
}

/// What the losses are, and their labels.
#[derive(Debug, Clone, Default)]
pub struct Objective {
    /// The weights of the extra losses.
    pub weights: LossWeights,
    /// The part-of-speech tags to predict.
    pub pos_tags: Vec<String>,
    /// The entity types to predict.
    pub entity_types: Vec<String>,
    /// The domain adversary, with the number of domains.
    pub adversary: Option<(AdversaryConfig, usize)>,
}

/// A document's answers.
#[derive(Clone, Copy)]
pub struct Gold<'a> {
    /// The clusters to learn.
    pub clusters: &'a [Cluster],
    /// More mentions, such as singletons, with their entity types.
    pub mentions: &'a [Cluster],
}

/// One passage to learn from.
pub struct Lesson<'a> {
    /// The words.
    pub passage: Passage<'a>,
    /// The answers. Without them there is only the domain loss.
    pub gold: Option<Gold<'a>>,
    /// The annotation scheme: 0 for the output's, and the others from 1.
    pub scheme: usize,
    /// The genre that the model is told.
    pub genre: Option<&'a str>,
    /// Whether the model is told the speakers.
    pub show_speakers: bool,
    /// The adversary's answer.
    pub domain: u32,
}

/// The result of a forward pass.
#[derive(Default)]
pub struct Outcome {
    /// The weighted losses, as scalars.
    pub losses: Vec<Tensor>,
    /// The share of the adversary's guesses that were right.
    pub adversary_accuracy: Option<f32>,
}

/// A ranker in training.
pub struct Learner {
    ranker: Ranker,
    objective: Objective,
    tag_head: Option<Ffnn>,
    type_head: Option<Ffnn>,
    adversary: Option<Adversary>,
}

impl Learner {
    /// Builds the ranker and the heads that the objective needs.
    pub fn new(
        parameters: &Parameters,
        config: &ModelConfig,
        lexicon: &Arc<Lexicon>,
        objective: Objective,
    ) -> Result<Self> {
        let ranker = Ranker::new(parameters, config, lexicon)?;
        let scope = parameters.scope("training");
        let head = |name: &str, weight: f32, inputs: usize, labels: &[String]| {
            let head = || Ffnn::new(scope.scope(name), config, &[inputs], &[], labels.len());
            (weight > 0.0 && !labels.is_empty()).then(head).transpose()
        };
        let adversary = objective.adversary.as_ref().map(|(adversary, domains)| {
            Adversary::new(scope.scope("adversary"), config, adversary, &ranker, *domains)
        });
        let weights = objective.weights;
        Ok(Self {
            tag_head: head(
                "pos_tags",
                weights.pos_tags,
                context_size(config),
                &objective.pos_tags,
            )?,
            type_head: head(
                "entity_types",
                weights.entity_types,
                ranker.finder.span_size(),
                &objective.entity_types,
            )?,
            adversary: adversary.transpose()?,
            ranker,
            objective,
        })
    }

    /// Runs the ranker on a lesson. `progress` goes from 0 to 1 over a run.
    pub fn losses(&self, lesson: &Lesson<'_>, progress: f32, noise: &mut Noise) -> Result<Outcome> {
        let (Ranker { encoder, finder, scorer }, passage) = (&self.ranker, &lesson.passage);
        let (mut outcome, weights) = (Outcome::default(), self.objective.weights);
        let mut add = |weight: f32, loss: Tensor| {
            loss.affine(weight.into(), 0.0).map(|loss| outcome.losses.push(loss))
        };

        let encoded = encoder.encode(passage, lesson.scheme, noise)?;
        let (candidates, spans) = finder.find(passage, &encoded, noise)?;
        let mentions = lesson.gold.map(|gold| self.mention_types(gold));
        if let Some(mentions) = &mentions {
            if weights.mentions > 0.0 {
                add(weights.mentions, mention_loss(passage, &candidates, mentions)?)?;
            }
            if let (Some(head), Some(tags)) = (&self.tag_head, passage.column(POS_TAGS)) {
                let logits = head.run(vec![Input::of(&encoded.context)], noise)?;
                add(
                    weights.pos_tags,
                    cross_entropy(&logits, &label_numbers(tags, &self.objective.pos_tags))?,
                )?;
            }
        }

        let Some(mut spans) = spans.filter(|spans| spans.profiles.len() > 1) else {
            return Ok(outcome);
        };
        if !lesson.show_speakers {
            spans.profiles.iter_mut().for_each(Profile::hide_speaker);
        }
        let pairs = scorer.choose(&spans, 0)?;
        let inputs = scorer.inputs(&spans, &pairs, lesson.genre, noise)?;
        if let Some((gold, mentions)) = lesson.gold.zip(mentions) {
            let scores = scorer.score(&spans, &pairs, &inputs, noise)?;
            let links = Links::new(&spans.profiles, &pairs, gold.clusters);
            let (coreferent, start) = (links.coreferent(), passage.range().start);
            add(1.0, antecedent_loss(&scores, &links.groups(start), &coreferent)?)?;
            if weights.nearby > 0.0 {
                let groups = links.nearby_groups(noise.below(NEARBY_SENTENCES));
                add(weights.nearby, antecedent_loss(&scores, &groups, &coreferent)?)?;
            }
            if let Some(head) = &self.type_head {
                let types: Vec<_> =
                    spans.profiles.iter().map(|p| *mentions.get(&p.span)?).collect();
                let logits = head.run(vec![Input::of(&spans.vectors)], noise)?;
                add(weights.entity_types, cross_entropy(&logits, &types)?)?;
            }
        }
        if let Some(adversary) = &self.adversary {
            let logits = adversary.guess(&inputs, &pairs, progress, noise)?;
            let guesses = best_classes(&logits)?;
            // One unit of loss for each span, like the antecedent loss, however many pairs it has.
            let weight = spans.profiles.len() as f32 / guesses.len() as f32;
            add(weight, cross_entropy(&logits, &vec![Some(lesson.domain); guesses.len()])?)?;
            let right = guesses.iter().filter(|&&guess| guess == lesson.domain).count();
            outcome.adversary_accuracy = Some(right as f32 / guesses.len() as f32);
        }
        Ok(outcome)
    }

    /// Every gold mention, with the number of its entity type if it has one.
    fn mention_types(&self, gold: Gold<'_>) -> HashMap<Span, Option<u32>> {
        let mut types = HashMap::new();
        for cluster in gold.clusters.iter().chain(gold.mentions) {
            let known = self.objective.entity_types.iter().zip(0..);
            let number = known
                .filter(|(name, _)| Some(name.as_str()) == cluster.entity_type())
                .map(|(_, n)| n)
                .next();
            types.extend(cluster.spans().iter().map(|&span| (span, number)));
        }
        types
    }
}

fn mention_loss(
    passage: &Passage<'_>,
    candidates: &Candidates,
    mentions: &HashMap<Span, Option<u32>>,
) -> Result<Tensor> {
    let mut targets = vec![false; candidates.ranges.len()];
    let offset = passage.range().start;
    for span in mentions.keys().filter(|span| span.first() >= offset) {
        let wanted = (span.first() - offset, span.last() + 1 - offset);
        if let Ok(at) =
            candidates.ranges.binary_search_by_key(&wanted, |range| (range.start, range.end))
        {
            targets[at] = true;
        }
    }
    Ok(binary_cross_entropy(&candidates.scores, &targets)?)
}
