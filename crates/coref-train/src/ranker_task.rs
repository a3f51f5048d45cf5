use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use coref_core::Document;
use coref_features::{Passage, windows};
use coref_model::{Gold, Learner, Lesson, Lexicon, Model, Noise, Outcome, Tensors};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::fit::Task;
use crate::schedule::{Purpose, shuffled};
use crate::{Config, Dataset, Example, Stage, tuning};

/// The most sentences in a fragment.
const FRAGMENT_SENTENCES: usize = 8;

pub(crate) struct RankerTask<'a> {
    pub config: &'a Config,
    pub lexicon: &'a Arc<Lexicon>,
    pub data: &'a Dataset,
    pub learner: Learner,
    pub genres: Vec<String>,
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

    fn example(&self, step: usize) -> &Example {
        let (seed, Dataset { train, extra, .. }) = (self.config.training.seed, self.data);
        let place = shuffled(seed, Purpose::Epoch, self.epoch(), step);
        train.get(place).unwrap_or_else(|| {
            let position = step / self.epoch() * (self.epoch() - train.len()) + place - train.len();
            &extra[shuffled(seed, Purpose::Extra, extra.len(), position)]
        })
    }

    fn lessons(&self, step: usize, rng: &mut ChaCha8Rng) -> Vec<Lesson<'_>> {
        let (training, Example { document, mentions, scheme }) =
            (&self.config.training, self.example(step));
        let range = excerpt(document, self.config, rng);
        let ranges = if rng.random_bool(training.fragments) {
            fragments(document, range, rng)
        } else {
            vec![range]
        };
        let schemes = &self.config.model.words.other_schemes;
        let domain = self.genres.iter().position(|genre| Some(genre.as_str()) == document.genre());
        let (hide_genre, hide_speakers) =
            (rng.random_bool(training.hide_genre), rng.random_bool(training.hide_speakers));
        let lesson = |range| Lesson {
            passage: Passage::new(document, range),
            gold: Some(Gold { clusters: document.clusters(), mentions }),
            scheme: schemes
                .iter()
                .position(|name| Some(name) == scheme.as_ref())
                .map_or(0, |at| at + 1),
            genre: document.genre().filter(|_| !hide_genre),
            show_speakers: !hide_speakers,
            domain: domain.unwrap_or(self.genres.len()) as u32,
        };
        let mut lessons: Vec<Lesson<'_>> = ranges.into_iter().map(lesson).collect();

        // Unlabelled text rides along with labelled steps, so the number of updates is the baseline's.
        let unlabelled = &self.data.unlabelled;
        let share = (unlabelled.len() as f64 / self.epoch() as f64).min(1.0);
        if let Some(document) = unlabelled.choose(rng).filter(|_| rng.random_bool(share)) {
            lessons.push(Lesson {
                passage: Passage::new(document, excerpt(document, self.config, rng)),
                gold: None,
                scheme: 0,
                genre: None,
                show_speakers: !hide_speakers,
                domain: self.genres.len() as u32 + 1,
            });
        }
        lessons
    }
}

impl Task for RankerTask<'_> {
    const STAGE: Stage = Stage::Ranker;

    fn epoch(&self) -> usize {
        let ratio = if self.data.extra.is_empty() { 0.0 } else { self.config.training.extra_ratio };
        self.data.train.len() + (ratio * self.data.train.len() as f64).round() as usize
    }

    fn forward(&self, step: usize, progress: f32, rng: &mut ChaCha8Rng) -> Result<Outcome> {
        let mut noise = Noise::seeded(rng.random());
        let (mut losses, mut accuracies) = (Vec::new(), Vec::new());
        for lesson in self.lessons(step, rng) {
            let outcome = self.learner.losses(&lesson, progress, &mut noise)?;
            losses.extend(outcome.losses);
            accuracies.extend(outcome.adversary_accuracy);
        }
        let mean = accuracies.iter().sum::<f32>() / accuracies.len() as f32;
        Ok(Outcome { losses, adversary_accuracy: (!accuracies.is_empty()).then_some(mean) })
    }

    fn evaluate(&self, weights: &Tensors) -> Result<f64> {
        Ok(tuning::score(&self.model(weights)?, &self.data.dev)?.conll)
    }

    fn starts_trained(&self) -> bool {
        self.starts_trained
    }

    fn improved(&self, weights: &Tensors) -> Result<()> {
        Ok(self.model(weights)?.save(self.out)?)
    }
}
