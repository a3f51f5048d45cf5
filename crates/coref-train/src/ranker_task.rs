use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::slice::Chunks;
use std::sync::Arc;

use candle_core::Var;
use coref_core::Document;
use coref_features::windows;
use coref_model::{Lexicon, Model, Noise, Tensors};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::augment::Augmenter;
use crate::batches::Batches;
use crate::error::Result;
use crate::fit::{Gradients, Task};
use crate::labels::DomainNumbers;
use crate::learner::{Learner, Lesson, Outcome, Text};
use crate::targets::Targets;
use crate::teacher::Teacher;
use crate::{Config, Dataset, Example, Marks, Stage, tuning};

/// The most sentences in a fragment.
const FRAGMENT_SENTENCES: usize = 8;

pub(crate) struct RankerTask<'a> {
    pub config: &'a Config,
    pub lexicon: &'a Arc<Lexicon>,
    pub data: &'a Dataset,
    pub batches: Batches<'a>,
    pub augmenter: Augmenter,
    pub teacher: Option<Teacher>,
    pub learner: Learner,
    pub variables: &'a BTreeMap<String, Var>,
    pub domains: DomainNumbers,
    /// The finished tagger's weights, which every saved model includes.
    pub tagger: Tensors,
    pub out: &'a Path,
    pub starts_trained: bool,
}

/// The words that one step reads of a document: a random window, or a random run of sentences in it.
pub(crate) fn excerpt(document: &Document, config: &Config, rng: &mut ChaCha8Rng) -> Range<usize> {
    let window =
        windows(document, config.model.decoding.window).choose(rng).cloned().unwrap_or(0..0);
    let cuts = sentence_cuts(document, &window);
    let count = config.training.max_sentences.unwrap_or(usize::MAX).min(cuts.len() - 1);
    let first = rng.random_range(0..cuts.len() - count);
    cuts[first]..cuts[first + count]
}

/// Both ends of the range, and the sentence starts between them.
fn sentence_cuts(document: &Document, range: &Range<usize>) -> Vec<usize> {
    let starts = document.sentences().iter().map(|sentence| sentence.start);
    let inside = starts.filter(|&start| range.start < start && start < range.end);
    [range.start].into_iter().chain(inside).chain([range.end]).collect()
}

fn fragments(document: &Document, range: Range<usize>, rng: &mut ChaCha8Rng) -> Vec<Range<usize>> {
    let cuts = sentence_cuts(document, &range);
    let (mut first, mut fragments) = (0, Vec::new());
    while first + 1 < cuts.len() {
        let end = (first + rng.random_range(2..=FRAGMENT_SENTENCES)).min(cuts.len() - 1);
        fragments.push(cuts[first]..cuts[end]);
        first = end;
    }
    fragments
}

impl RankerTask<'_> {
    pub fn model(&self, weights: &Tensors) -> Result<Model> {
        let all =
            weights.iter().chain(&self.tagger).map(|(name, tensor)| (name.clone(), tensor.clone()));
        Ok(Model::new(self.config.model.clone(), self.lexicon.clone(), all.collect())?)
    }

    fn lesson<'a>(
        &'a self,
        example: &'a Example,
        targets: Targets,
        rng: &mut ChaCha8Rng,
    ) -> Result<Lesson<'a>> {
        let (training, Example { document, scheme, .. }) = (&self.config.training, example);
        let (document, targets) = self.augmenter.apply(document, targets, rng)?;
        let range = excerpt(&document, self.config, rng);
        let is_fragmented = rng.random_bool(training.fragments);
        let passages = if is_fragmented { fragments(&document, range, rng) } else { vec![range] };
        let mut schemes = self.config.model.words.other_schemes.iter();
        let domain = self.domains.labelled(&document);
        Ok(Lesson {
            document,
            passages,
            targets: Some(targets),
            scheme: schemes.position(|name| Some(name) == scheme.as_ref()).map_or(0, |at| at + 1),
            show_genre: !rng.random_bool(training.hide_genre),
            show_speakers: !rng.random_bool(training.hide_speakers),
            domain,
        })
    }

    fn lessons(&self, step: usize, rng: &mut ChaCha8Rng) -> Result<Vec<Lesson<'_>>> {
        let examples = self.batches.get(step);
        let targets = examples.par_iter().map(|example| match &self.teacher {
            Some(teacher) if example.marks == Marks::Nothing => teacher.targets(&example.document),
            _ => Ok(Targets::hard(example)),
        });
        let targets: Vec<_> = targets.collect();
        let lessons = examples
            .into_iter()
            .zip(targets)
            .map(|(example, targets)| self.lesson(example, targets?, rng));
        let mut lessons = lessons.collect::<Result<Vec<_>>>()?;

        // Unlabelled text rides along with labelled steps, so the number of updates is the baseline's.
        let (show_speakers, domain) = (lessons[0].show_speakers, self.domains.unlabelled());
        let words = lessons.iter().flat_map(Lesson::texts).map(|(_, words)| words.len()).sum();
        lessons.extend(self.unlabelled(words, rng).into_iter().map(|(document, words)| Lesson {
            document: Cow::Borrowed(document),
            passages: vec![words],
            targets: None,
            scheme: 0,
            show_genre: false,
            show_speakers,
            domain,
        }));
        Ok(lessons)
    }

    /// The unlabelled passages of a step that has this many labelled words.
    fn unlabelled(&self, mut words: usize, rng: &mut ChaCha8Rng) -> Vec<(&Document, Range<usize>)> {
        let (unlabelled, mut passages) = (&self.data.unlabelled, Vec::new());
        if let DomainNumbers::Genres(_) = self.domains {
            let share = (unlabelled.len() as f64 / self.epoch() as f64).min(1.0);
            let document = unlabelled.choose(rng).filter(|_| rng.random_bool(share));
            return Vec::from_iter(document.map(|one| (one, excerpt(one, self.config, rng))));
        }
        while let Some(document) = unlabelled.choose(rng).filter(|_| words > 0) {
            let range = excerpt(document, self.config, rng);
            let cuts = sentence_cuts(document, &range);
            let end = cuts.into_iter().find(|&cut| cut >= range.start + words).unwrap_or(range.end);
            words = words.saturating_sub(end - range.start);
            passages.push((document, range.start..end));
        }
        passages
    }
}

/// The texts in a group for each thread, with about as many words in each.
fn shards(mut texts: Vec<Text<'_>>) -> Vec<Vec<Text<'_>>> {
    texts.sort_by_key(|(_, words)| Reverse(words.len()));
    let mut shards = vec![(0, Vec::new()); rayon::current_num_threads().min(texts.len())];
    for text in texts {
        if let Some((words, shard)) = shards.iter_mut().min_by_key(|(words, _)| *words) {
            *words += text.1.len();
            shard.push(text);
        }
    }
    shards.into_iter().map(|(_, shard)| shard).collect()
}

impl Task for RankerTask<'_> {
    const STAGE: Stage = Stage::Ranker;

    fn epoch(&self) -> usize {
        self.batches.epoch()
    }

    fn step(&self, step: usize, progress: f32, rng: &mut ChaCha8Rng) -> Result<Vec<Gradients>> {
        let seed: u64 = rng.random();
        let lessons = self.lessons(step, rng)?;
        let texts: Vec<_> = lessons.iter().flat_map(Lesson::texts).collect();
        // Each pack of texts goes through the network at once.
        let learn = |packs: Chunks<'_, Text<'_>>, seed: u64| {
            let (mut noise, mut outcome) = (Noise::seeded(seed), Outcome::default());
            for pack in packs {
                self.learner.learn(pack, progress, &mut noise, &mut outcome)?;
            }
            Gradients::of(outcome, self.variables)
        };
        if self.config.training.batch_words.is_none() {
            return Ok(vec![learn(texts.chunks(1), seed)?]);
        }
        let shards = shards(texts).into_par_iter().enumerate();
        shards.map(|(at, shard)| learn(shard.chunks(shard.len()), seed ^ at as u64)).collect()
    }

    fn evaluate(&self, weights: &Tensors) -> Result<BTreeMap<String, f64>> {
        Ok(tuning::score(&self.model(weights)?, self.data)?.by_set())
    }

    fn starts_trained(&self) -> bool {
        self.starts_trained
    }

    fn improved(&self, weights: &Tensors) -> Result<()> {
        Ok(self.model(weights)?.save(self.out)?)
    }
}
