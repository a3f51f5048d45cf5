//! Which documents each step reads. It follows from the seed and the step, so a run can resume anywhere.

use std::sync::{Mutex, PoisonError};

use crate::schedule::{Purpose, shuffle};
use crate::{Config, Dataset, Example};

pub(crate) struct Batches<'a> {
    config: &'a Config,
    data: &'a Dataset,
    /// The steps of the first pass. Later ones differ a little, as other documents meet in a batch.
    epoch: usize,
    current: Mutex<Pass<'a>>,
}

/// One pass over the data.
struct Pass<'a> {
    number: usize,
    first_step: usize,
    batches: Vec<Vec<&'a Example>>,
}

impl<'a> Batches<'a> {
    pub fn new(config: &'a Config, data: &'a Dataset) -> Self {
        let first = Pass::new(config, data, 0, 0);
        Self { config, data, epoch: first.batches.len(), current: first.into() }
    }

    pub fn epoch(&self) -> usize {
        self.epoch
    }

    /// Steps must be asked for in ascending order.
    pub fn get(&self, step: usize) -> Vec<&'a Example> {
        let mut pass = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        while step >= pass.first_step + pass.batches.len() {
            let first_step = pass.first_step + pass.batches.len();
            *pass = Pass::new(self.config, self.data, pass.number + 1, first_step);
        }
        pass.batches[step - pass.first_step].clone()
    }
}

impl<'a> Pass<'a> {
    fn new(config: &Config, data: &'a Dataset, number: usize, first_step: usize) -> Self {
        let (training, seed) = (&config.training, config.training.seed);
        let share = |weight: f64, of: usize| (weight * of as f64).round() as usize;
        // This pass's part of an endless series of shuffles.
        let draw = |examples: &'a [Example], count: usize, seed: u64| {
            let (start, len) = (number * count, examples.len().max(1));
            let rounds = (start / len..).take_while(move |_| !examples.is_empty());
            let series = rounds.flat_map(move |round| shuffle(seed, Purpose::Extra, len, round));
            series.skip(start % len).take(count).map(move |at| &examples[at])
        };
        let mut drawn: Vec<&Example> = data.train.iter().collect();
        let main = data.main_examples().count();
        drawn.extend(draw(&data.extra, share(training.extra_ratio, main), seed));
        for (corpus, stream) in data.corpora.iter().zip(1u64..) {
            let count = share(corpus.weight, corpus.examples.len()).max(1);
            drawn.extend(draw(&corpus.examples, count, seed ^ stream << 32));
        }

        let (mut batches, mut words) = (Vec::<Vec<&Example>>::new(), 0);
        for example in
            shuffle(seed, Purpose::Epoch, drawn.len(), number).into_iter().map(|at| drawn[at])
        {
            // A step reads one window of a document.
            let all = example.document.words().len();
            let size = all.div_ceil(all.div_ceil(config.model.decoding.window).max(1));
            match batches.last_mut().zip(training.batch_words) {
                // A batch that is under half full takes even a long document.
                Some((batch, goal)) if words + size / 2 <= goal || 2 * words < goal => {
                    batch.push(example)
                }
                _ => {
                    batches.push(vec![example]);
                    words = 0;
                }
            }
            words += size;
        }
        Self { number, first_step, batches }
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;

    use super::*;
    use crate::Corpus;

    fn documents(name: &str, count: usize) -> impl Iterator<Item = Document> {
        (0..count).map(move |at| Document::new(name, [vec!["a"; 10 + at % 7 * 10]]))
    }

    #[test]
    fn an_epoch_reads_each_corpus_by_its_weight_in_batches_of_about_one_size() {
        let mut data = Dataset::new(documents("train", 50), Vec::new());
        data.corpora = vec![
            Corpus::new("a", 3.0, documents("a", 20)),
            Corpus::new("b", 0.25, documents("b", 40)),
        ];
        let mut config = Config::small();
        config.training.batch_words = Some(200);
        let batches = Batches::new(&config, &data);
        let steps: Vec<_> = (0..batches.epoch()).map(|step| batches.get(step)).collect();
        let count = |id| steps.iter().flatten().filter(|e| e.document.id() == id).count();
        assert_eq!(["train", "a", "b"].map(count), [50, 60, 10]);
        for batch in &steps[..steps.len() - 1] {
            let words: usize = batch.iter().map(|e| e.document.words().len()).sum();
            assert!((160..=240).contains(&words), "{words}");
        }
    }

    #[test]
    fn a_resumed_run_gets_the_same_batches() {
        let mut data = Dataset::new(documents("train", 9), Vec::new());
        data.corpora = vec![Corpus::new("a", 0.4, documents("a", 11))];
        let mut config = Config::small();
        config.training.batch_words = Some(90);
        let whole = Batches::new(&config, &data);
        for step in 0..40 {
            let addresses = |batches: &Batches<'_>| {
                batches.get(step).into_iter().map(std::ptr::from_ref).collect::<Vec<_>>()
            };
            assert_eq!(addresses(&whole), addresses(&Batches::new(&config, &data)));
        }
    }
}
