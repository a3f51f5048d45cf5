//! The ranker with its losses, and the heads that only training needs.

use std::collections::HashMap;
use std::sync::Arc;

use candle_core::Tensor;
use coref_core::column::POS_TAGS;
use coref_core::{Cluster, Span};
use coref_features::{Passage, Profile};
use coref_ops::{Ranges, antecedent_loss, binary_cross_entropy, cross_entropy, squared_error};
use serde::{Deserialize, Serialize};

use crate::adversary::Adversary;
use crate::config::ModelConfig;
use crate::encoder::{Encoded, context_size};
use crate::layers::{Ffnn, Input, best_classes, label_numbers};
use crate::links::{Links, NEARBY_SENTENCES};
use crate::parameters::Scope;
use crate::ranker::{Member, Ranker};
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
    /// The weight of the loss on a teacher's vectors, and their size.
    pub teacher: Option<(f32, usize)>,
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
    /// The answers. Without them there are only the losses of the teacher and the adversary.
    pub gold: Option<Gold<'a>>,
    /// A [`Teacher`](crate::Teacher)'s vector of each word.
    pub taught: Option<Tensor>,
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
    /// One for each member.
    heads: Vec<Heads>,
}

struct Heads {
    tags: Option<Ffnn>,
    types: Option<Ffnn>,
    pupil: Option<Ffnn>,
    adversary: Option<Adversary>,
}

impl Outcome {
    fn add(&mut self, weight: f32, loss: Tensor) -> Result<()> {
        self.losses.push(loss.affine(weight.into(), 0.0)?);
        Ok(())
    }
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
        let (Objective { weights, pos_tags, entity_types, .. }, context) =
            (&objective, context_size(config));
        let heads = |(scope, member): (Scope<'_>, &Member)| {
            let head = |name: &str, inputs: usize, (weight, outputs): (f32, usize)| {
                let head = || Ffnn::new(scope.scope(name), config, &[inputs], &[], outputs);
                (weight > 0.0 && outputs > 0).then(head).transpose()
            };
            let adversary = objective.adversary.as_ref().map(|(adversary, domains)| {
                let inputs = member.scorer.input_sizes();
                Adversary::new(scope.scope("adversary"), config, adversary, inputs, *domains)
            });
            let span = member.finder.span_size();
            Ok(Heads {
                tags: head("pos_tags", context, (weights.pos_tags, pos_tags.len()))?,
                types: head("entity_types", span, (weights.entity_types, entity_types.len()))?,
                pupil: head("pupil", context, objective.teacher.unwrap_or_default())?,
                adversary: adversary.transpose()?,
            })
        };
        let scope = parameters.scope("training");
        let heads = scope.members(config.members).zip(&ranker.members).map(heads);
        Ok(Self { heads: heads.collect::<Result<_>>()?, ranker, objective })
    }

    /// Runs the ranker on a lesson. `progress` goes from 0 to 1 over a run.
    ///
    /// Each member has its own losses, so that members do not lean on one another.
    pub fn losses(&self, lesson: &Lesson<'_>, progress: f32, noise: &mut Noise) -> Result<Outcome> {
        let (ranker, passage, mut outcome) = (&self.ranker, &lesson.passage, Outcome::default());
        let encoded = ranker.encoder.encode(passage, lesson.scheme, noise)?;
        self.word_losses(lesson, &encoded, &mut outcome, noise)?;
        if lesson.gold.is_none() && self.objective.adversary.is_none() {
            return Ok(outcome);
        }

        let (candidates, spans) = ranker.find(passage, &encoded, noise)?;
        let (weights, mentions) =
            (self.objective.weights, lesson.gold.map(|gold| self.mention_types(gold)));
        if let Some(mentions) = mentions.as_ref().filter(|_| weights.mentions > 0.0) {
            let targets = mention_targets(passage, &candidates.ranges, mentions);
            for scored in &candidates.scored {
                outcome
                    .add(weights.mentions, binary_cross_entropy(&scored.candidates, &targets)?)?;
            }
        }

        let Some(mut spans) = spans.filter(|spans| spans.profiles.len() > 1) else {
            return Ok(outcome);
        };
        if !lesson.show_speakers {
            spans.profiles.iter_mut().for_each(Profile::hide_speaker);
        }
        let pairs = ranker.choose(&spans, 0)?;
        let links = lesson.gold.map(|gold| Links::new(&spans.profiles, &pairs, gold.clusters));
        for ((Member { scorer, .. }, own), heads) in
            ranker.members.iter().zip(&spans.members).zip(&self.heads)
        {
            let inputs = scorer.inputs(&spans, own, &pairs, lesson.genre, noise)?;
            if let Some((links, mentions)) = links.as_ref().zip(mentions.as_ref()) {
                let scores = scorer.score(&spans, own, &pairs, &inputs, noise)?;
                let (coreferent, start) = (links.coreferent(), passage.range().start);
                outcome.add(1.0, antecedent_loss(&scores, &links.groups(start), &coreferent)?)?;
                if weights.nearby > 0.0 {
                    let groups = links.nearby_groups(noise.below(NEARBY_SENTENCES));
                    outcome.add(weights.nearby, antecedent_loss(&scores, &groups, &coreferent)?)?;
                }
                if let Some(head) = &heads.types {
                    let types: Vec<_> =
                        spans.profiles.iter().map(|p| *mentions.get(&p.span)?).collect();
                    let logits = head.run(vec![Input::of(&own.vectors)], noise)?;
                    outcome.add(weights.entity_types, cross_entropy(&logits, &types)?)?;
                }
            }
            if let Some(adversary) = &heads.adversary {
                let logits = adversary.guess(&inputs, &pairs, progress, noise)?;
                let guesses = best_classes(&logits)?;
                // One unit of loss for each span, like the antecedent loss, however many pairs it has.
                let weight = spans.profiles.len() as f32 / guesses.len() as f32;
                let targets = vec![Some(lesson.domain); guesses.len()];
                outcome.add(weight, cross_entropy(&logits, &targets)?)?;
                let right = guesses.iter().filter(|&&guess| guess == lesson.domain).count();
                *outcome.adversary_accuracy.get_or_insert(0.0) +=
                    right as f32 / (guesses.len() * self.heads.len()) as f32;
            }
        }
        Ok(outcome)
    }

    /// The losses on each word's tag, and on the teacher's vector of it.
    fn word_losses(
        &self,
        lesson: &Lesson<'_>,
        encoded: &[Encoded],
        outcome: &mut Outcome,
        noise: &mut Noise,
    ) -> Result<()> {
        let Objective { weights, pos_tags, teacher, .. } = &self.objective;
        let tags = lesson.gold.and(lesson.passage.column(POS_TAGS));
        for (heads, Encoded { context, .. }) in self.heads.iter().zip(encoded) {
            if let Some((head, tags)) = heads.tags.as_ref().zip(tags) {
                let logits = head.run(vec![Input::of(context)], noise)?;
                outcome.add(
                    weights.pos_tags,
                    cross_entropy(&logits, &label_numbers(tags, pos_tags))?,
                )?;
            }
            if let (Some(head), Some(taught), Some((weight, size))) =
                (&heads.pupil, &lesson.taught, teacher)
            {
                let guessed = head.run(vec![Input::of(context)], noise)?;
                outcome.add(weight / *size as f32, squared_error(&guessed, taught)?)?;
            }
        }
        Ok(())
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

/// Whether each candidate is a mention.
fn mention_targets(
    passage: &Passage<'_>,
    candidates: &Ranges,
    mentions: &HashMap<Span, Option<u32>>,
) -> Vec<bool> {
    let mut targets = vec![false; candidates.len()];
    let offset = passage.range().start;
    for span in mentions.keys().filter(|span| span.first() >= offset) {
        let wanted = (span.first() - offset, span.last() + 1 - offset);
        if let Ok(at) = candidates.binary_search_by_key(&wanted, |range| (range.start, range.end)) {
            targets[at] = true;
        }
    }
    targets
}
