//! Training and the experiments, end to end on the toy corpus.

mod corpora;
mod encoders;
mod experiments;
mod runs;
mod state;
mod stored;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use coref::train::model::{CharacterConfig, Checkpoint, TransformerConfig};
use coref::train::{Config, Dataset, Error, Length, Report, Trainer};
use coref::{Document, ModelSource, Resolver};

fn fixture(path: &str) -> PathBuf {
    // Found at run time, since the tests for a GPU are built on another machine.
    std::env::current_dir().unwrap().join("data-fixtures").join(path)
}

fn toy_data() -> Dataset {
    Dataset::from_corpus(fixture("corpus")).unwrap()
}

/// `small` with every part, at a size that trains in a moment, and with characters for its word table.
fn tiny() -> Config {
    let mut config = Config::small();
    let (model, mut characters) = (&mut config.model, CharacterConfig::default());
    (characters.widths, characters.filters) = (vec![3], 8);
    (model.words.table, model.words.characters) = (false, Some(characters));
    (model.words.projection, model.words.surface_size, model.feature_size) = (Some(16), 4, 4);
    (model.context.hidden, model.spans.max_width, model.spans.projection) = (8, 3, Some(12));
    (model.spans.head_hidden, model.spans.mention_hidden, model.pairs.hidden) =
        (vec![6], vec![12], vec![12, 6]);
    let training = &mut config.training;
    (training.length, training.warm_up, training.learning_rate) = (Length::Epochs(2), 5, 0.01);
    (training.tagger_epochs, training.tune) = (1, false);
    config
}

fn tiny_transformer(family: &str) -> TransformerConfig {
    let mut config = TransformerConfig::new(Checkpoint::Folder(fixture("encoders").join(family)));
    (config.layers, config.taps, config.tuned_layers, config.rank, config.max_tokens) =
        (3, vec![0, 2, 3], 2, 2, 64);
    config
}

fn train(trainer: Trainer, out: &Path) -> Result<Report, Error> {
    trainer.threads(2).run(out, |_| ControlFlow::Continue(()))
}

fn open(folder: &Path) -> Result<Resolver, coref::Error> {
    Resolver::builder().model(ModelSource::Folder(folder.to_owned())).build()
}

fn documents(data: &Dataset) -> Vec<Document> {
    data.train.iter().map(|example| example.document.clone()).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[track_caller]
fn assert_fails<T, E: std::fmt::Display>(result: Result<T, E>, parts: &[&str]) {
    let message = result.err().expect("it should fail").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
