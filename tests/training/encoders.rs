//! Pretrained encoders, on the tiny checkpoints of `scripts/reference_encoders.py`.

use std::fs;

use coref_model::{Model, Sources, Transformer};
use coref_ops::Precision;
use serde_json::Value;
use tempfile::tempdir;

use super::*;

#[test]
fn every_layer_matches_the_reference_implementation() {
    for family in ["bert", "roberta"] {
        let expected: Value = serde_json::from_slice(
            &fs::read(fixture("encoders").join(family).join("expected.json")).unwrap(),
        )
        .unwrap();
        let ids: Vec<u32> = serde_json::from_value(expected["ids"].clone()).unwrap();
        let layers: Vec<Vec<f32>> = serde_json::from_value(expected["layers"].clone()).unwrap();
        let mut config = tiny_transformer(family);
        config.tuned_layers = 0;
        let transformer =
            Transformer::open(&mut config, &Sources::default(), Precision::Exact).unwrap();
        let found = transformer.layer_outputs(&[&ids], &[0, 1, 2, 3]).unwrap();
        assert_eq!(found.len(), layers.len());
        for (found, expected) in found.iter().zip(layers) {
            let found: Vec<f32> = found.flatten_all().unwrap().to_vec1().unwrap();
            assert!(
                found.len() == expected.len()
                    && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4),
                "{family}"
            );
        }
    }
}

fn with_encoder(transformer: TransformerConfig) -> Trainer {
    let mut config = tiny();
    (config.model.words.transformer, config.training.length) =
        (Some(transformer), Length::Steps(6));
    Trainer::new(config, toy_data())
}

#[test]
fn a_shared_cache_changes_no_weight_and_a_runs_own_is_removed() {
    let [cache, own, cold, warm] = [(); 4].map(|()| tempdir().unwrap());
    let trainer = || with_encoder(tiny_transformer("bert"));
    train(trainer(), own.path()).unwrap();
    assert!(!own.path().join("encoder-cache").exists());
    let weights = |out: &Path| fs::read(out.join("weights.safetensors")).unwrap();
    for out in [&cold, &warm] {
        train(trainer().cache(cache.path()), out.path()).unwrap();
        assert!(weights(out.path()) == weights(own.path()));
    }
    cache
        .path()
        .read_dir()
        .unwrap()
        .for_each(|entry| fs::write(entry.unwrap().path(), "cut").unwrap());
    assert_fails(train(trainer().cache(cache.path()).restart(true), warm.path()), &["damaged"]);
}

/// This encoder is too narrow to be rounded, so the merging alone is left to differ.
#[test]
fn int8_merges_the_adapters_and_is_off_unless_it_is_set() {
    let out = tempdir().unwrap();
    train(with_encoder(tiny_transformer("roberta")), out.path()).unwrap();
    let scores = || {
        let model = Model::open(out.path(), &Sources::default()).unwrap();
        let documents = &documents(&toy_data())[..3];
        let (spans, texts) = model.spans_together(&documents.iter().collect::<Vec<_>>()).unwrap();
        let last = model.spans(&documents[2], 0..documents[2].words().len(), Vec::new()).unwrap();
        let together = spans.unwrap().mention_scores().unwrap();
        assert_eq!(together[texts[2].clone()], last.unwrap().mention_scores().unwrap());
        (model.config().int8, together)
    };
    let path = out.path().join("config.json");
    let config = fs::read_to_string(&path).unwrap();
    let [absent, set] = ["", "\"int8\": true,"].map(|setting| {
        fs::write(&path, config.replace("\"int8\": false,", setting)).unwrap();
        scores()
    });
    assert_eq!((absent.0, set.0, absent.1.len()), (false, true, set.1.len()));
    assert!(absent.1.iter().zip(&set.1).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn a_model_takes_a_copy_of_its_encoder_but_no_other() {
    let [copy, out] = [(); 2].map(|()| tempdir().unwrap());
    train(with_encoder(tiny_transformer("roberta")), out.path()).unwrap();
    copy_folder(&fixture("encoders/roberta"), copy.path());
    let build = |encoder: &Path| {
        Resolver::builder()
            .model(ModelSource::Folder(out.path().to_owned()))
            .encoder(encoder)
            .build()
    };
    let long = "Mira 🙂 </s> met Tom and she waved ".repeat(40);
    assert_eq!(
        build(copy.path()).unwrap().resolve(&long).unwrap(),
        open(out.path()).unwrap().resolve(&long).unwrap()
    );
    assert_fails(build(&fixture("encoders/bert")), &["config.json", "SHA-256"]);
    fs::remove_file(copy.path().join("model.safetensors")).unwrap();
    assert_fails(build(copy.path()), &["model.safetensors"]);
}

#[test]
fn an_encoder_that_does_not_fit_is_refused() {
    for (from, to, message) in [
        ("\"roberta\"", "\"gpt2\"", "not a BERT or RoBERTa"),
        ("\"gelu\"", "\"relu\"", "not a BERT or RoBERTa"),
        ("\"num_hidden_layers\": 3", "\"num_hidden_layers\": 2", "allows 2"),
        ("\"hidden_size\": 8", "\"hidden_size\": 4", "does not fit"),
    ] {
        let (copy, mut config) = (tempdir().unwrap(), tiny_transformer("roberta"));
        copy_folder(&fixture("encoders/roberta"), copy.path());
        let path = copy.path().join("config.json");
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
        config.checkpoint = Checkpoint::Folder(copy.path().to_owned());
        assert_fails(
            Transformer::open(&mut config, &Sources::default(), Precision::Fast),
            &[message],
        );
    }
}
