//! The ranker with its losses, and the heads that only training needs.

mod adversary;
mod links;
mod mentions;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use candle_core::Tensor;
use coref_core::column::POS_TAGS;
use coref_core::{Document, Span};
use coref_features::{PRONOUN_CLASSES, Passage, Profile};
use coref_model::config::ModelConfig;
use coref_model::network::{Ffnn, Found, Input, Ranker, Reading, context_size, label_numbers};
use coref_model::{Lexicon, Noise, Parameters, Result, Spans};
use coref_ops::{antecedent_loss, binary_cross_entropy, cross_entropy};
use serde::{Deserialize, Serialize};

use self::adversary::Adversary;
pub use self::adversary::{AdversaryConfig, AdversaryInput, Domains};
use self::links::{Links, NEARBY_SENTENCES};
use crate::Marks;
use crate::targets::{Target, Targets};

/// The prefix of the adversary's weights.
pub(crate) const ADVERSARY: &str = "training.adversary";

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
    /// Each mention's entity type, where a document has them, and its entity's pronoun where the
    /// model predicts that.
    pub entity_types: f32,
}

/// What the losses are, and their labels.
#[derive(Debug, Clone, Default)]
pub(crate) struct Objective {
    pub weights: LossWeights,
    pub pos_tags: Vec<String>,
    pub entity_types: Vec<String>,
    /// The domain adversary, with the number of domains.
    pub adversary: Option<(AdversaryConfig, usize)>,
}

/// A document as one step shows it, in one or more passages.
pub(crate) struct Lesson<'a> {
    pub document: Cow<'a, Document>,
    pub passages: Vec<Range<usize>>,
    /// Without them there is only the domain loss.
    pub targets: Option<Targets>,
    /// The annotation scheme: 0 for the output's, and the others from 1.
    pub scheme: usize,
    pub show_genre: bool,
    pub show_speakers: bool,
    /// The adversary's answer.
    pub domain: u32,
}

/// One passage of a lesson.
pub(crate) type Text<'a> = (&'a Lesson<'a>, Range<usize>);

impl Lesson<'_> {
    pub fn texts(&self) -> impl Iterator<Item = Text<'_>> {
        self.passages.iter().map(move |words| (self, words.clone()))
    }

    fn target(&self, span: Span) -> Option<&Target> {
        self.targets.as_ref()?.mentions.get(&span)
    }

    fn reading(&self, words: Range<usize>) -> Reading<'_> {
        // The few spans of partial labels are all that can teach, so none may be pruned.
        let partial = self.targets.iter().filter(|targets| targets.marks == Marks::Partial);
        Reading {
            passage: Passage::new(&self.document, words),
            scheme: self.scheme,
            required: partial.flat_map(|targets| targets.mentions.keys().copied()).collect(),
        }
    }
}

/// The result of a forward pass.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The weighted losses, as scalars.
    pub losses: Vec<Tensor>,
    /// For each pass, the share of the adversary's guesses that were right.
    pub adversary_accuracy: Vec<f32>,
}

impl Outcome {
    fn add(&mut self, weight: f32, loss: Tensor) -> Result<()> {
        self.losses.push(loss.affine(weight.into(), 0.0)?);
        Ok(())
    }
}

/// A ranker in training.
pub(crate) struct Learner {
    ranker: Ranker,
    objective: Objective,
    tag_head: Option<Ffnn>,
    /// For a model that has none of its own.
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
            Adversary::new(parameters.scope(ADVERSARY), config, adversary, &ranker, *domains)
        });
        let weights = objective.weights;
        let types =
            if ranker.heads.entity_types.is_some() { &[] } else { &objective.entity_types[..] };
        Ok(Self {
            tag_head: head(
                "pos_tags",
                weights.pos_tags,
                context_size(config),
                &objective.pos_tags,
            )?,
            type_head: head("entity_types", weights.entity_types, ranker.span_size(), types)?,
            adversary: adversary.transpose()?,
            ranker,
            objective,
        })
    }

    /// Runs the ranker on some texts at once, and adds their losses to `outcome`. `progress` goes
    /// from 0 to 1 over a run.
    pub fn learn(
        &self,
        texts: &[Text<'_>],
        progress: f32,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let readings: Vec<_> =
            texts.iter().map(|(lesson, words)| lesson.reading(words.clone())).collect();
        let found = self.ranker.find(&readings, noise)?;
        let is_labelled = texts.iter().any(|(lesson, _)| lesson.targets.is_some());
        if is_labelled {
            self.learn_words(texts, &found, noise, outcome)?;
        }

        let Found { spans: Some(mut spans), texts: parts, .. } = found else { return Ok(()) };
        // The text of each span.
        let mut owners = Vec::new();
        for (text, part) in texts.iter().zip(&parts) {
            owners.resize(part.end, text);
            if !text.0.show_speakers {
                spans.profiles_mut()[part.clone()].iter_mut().for_each(Profile::hide_speaker);
            }
        }
        let domains: Vec<u32> = owners.iter().map(|(lesson, _)| lesson.domain).collect();
        if let Some(adversary) =
            self.adversary.as_ref().filter(|a| !is_labelled && a.needs_no_pairs())
        {
            return adversary.learn_spans(&spans.vectors, &domains, progress, noise, outcome);
        }
        let scorer = &self.ranker.scorer;
        let pairs = scorer.choose(&spans, &parts, 0)?;
        if pairs.is_empty() {
            return Ok(());
        }
        let genre =
            |span: usize| owners[span].0.document.genre().filter(|_| owners[span].0.show_genre);
        let inputs = scorer.inputs(&spans, &pairs, genre, noise)?;
        if is_labelled {
            let scores = scorer.score(&spans, &pairs, &inputs, noise)?; // [pairs, 1]
            let links = Links::new(spans.profiles(), &pairs, texts, &parts);
            let (answers, nearby) = (links.answers(), self.objective.weights.nearby);
            outcome.add(1.0, antecedent_loss(&scores, &links.groups(), &answers)?)?;
            if nearby > 0.0 {
                let groups = links.nearby_groups(noise.below(NEARBY_SENTENCES));
                outcome.add(nearby, antecedent_loss(&scores, &groups, &answers)?)?;
            }
            self.learn_heads(texts, &parts, &spans, noise, outcome)?;
        }
        if let Some(adversary) = &self.adversary {
            adversary.learn(&inputs, &pairs, &domains, progress, noise, outcome)?;
        }
        Ok(())
    }

    /// The losses on candidate spans and on tags.
    fn learn_words(
        &self,
        texts: &[Text<'_>],
        found: &Found,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let weights = self.objective.weights;
        if weights.mentions > 0.0 {
            let each = texts.iter().zip(&found.candidates);
            let targets: Vec<_> =
                each.flat_map(|(text, ranges)| mentions::targets(text, ranges)).collect();
            outcome.add(weights.mentions, binary_cross_entropy(&found.scores, &targets)?)?;
        }
        let tags = |(lesson, words): &Text<'_>| {
            let column = lesson.document.column(POS_TAGS).filter(|_| lesson.targets.is_some())?;
            Some(label_numbers(&column[words.clone()], &self.objective.pos_tags))
        };
        let tags: Vec<_> = texts.iter().map(tags).collect();
        if let Some(head) = self.tag_head.as_ref().filter(|_| tags.iter().any(Option::is_some)) {
            let logits = head.run(vec![Input::of(&found.context)], noise)?; // [words, tags]
            let each = tags.into_iter().zip(texts);
            let tags =
                each.flat_map(|(tags, (_, words))| tags.unwrap_or_else(|| vec![None; words.len()]));
            outcome.add(weights.pos_tags, cross_entropy(&logits, &tags.collect::<Vec<_>>())?)?;
        }
        Ok(())
    }

    /// The losses on each kept span's entity type and pronoun.
    fn learn_heads(
        &self,
        texts: &[Text<'_>],
        parts: &[Range<usize>],
        spans: &Spans,
        noise: &mut Noise,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let (mut types, mut pronouns) = (Vec::new(), Vec::new());
        for ((lesson, _), part) in texts.iter().zip(parts) {
            let taken = lesson.targets.as_ref().map(|targets| targets.pronouns(&lesson.document));
            for profile in &spans.profiles()[part.clone()] {
                let target = lesson.target(profile.span);
                let name = target.and_then(|target| target.entity_type.as_ref());
                types.push(number(&self.objective.entity_types, name));
                let class = target.and_then(|target| taken.as_ref()?.get(&target.entity?));
                pronouns.push(number(&PRONOUN_CLASSES, class));
            }
        }
        let (heads, weight) = (&self.ranker.heads, self.objective.weights.entity_types);
        let type_head = heads.entity_types.as_ref().or(self.type_head.as_ref());
        for (head, targets) in [(type_head, types), (heads.pronouns.as_ref(), pronouns)] {
            if let Some(head) = head.filter(|_| weight > 0.0) {
                let logits = head.run(vec![Input::of(&spans.vectors)], noise)?; // [spans, classes]
                outcome.add(weight, cross_entropy(&logits, &targets)?)?;
            }
        }
        Ok(())
    }
}

fn number<T: PartialEq>(labels: &[T], label: Option<&T>) -> Option<u32> {
    labels.iter().position(|known| Some(known) == label).map(|at| at as u32)
}
