//! Files that an earlier release wrote still open, and damaged or newer ones are refused by name.

use std::fs;

use coref::train::experiments::{Experiment, Setting, Variant};
use coref::train::{DataFiles, Event};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use super::*;

const MODEL: &str = "original/baseline/seed-1";

/// An experiment's folder with one run, so with a model, a checkpoint and a result.
fn version_1() -> (TempDir, Config) {
    let copy = tempdir().unwrap();
    copy_folder(&fixture("stored/version-1"), copy.path());
    let config = Config::lee2017().patched(copy.path().join("training.json")).unwrap();
    (copy, config)
}

#[test]
fn every_version_of_a_model_gives_its_old_answers() {
    assert_old_answers(&fixture("stored/version-1"));
    assert_old_answers(&fixture("stored/version-2"));
}

fn assert_old_answers(version: &Path) {
    let expected: Value =
        serde_json::from_slice(&fs::read(version.join("expected.json")).unwrap()).unwrap();
    let found =
        open(&version.join("model")).unwrap().resolve(expected["text"].as_str().unwrap()).unwrap();
    let found: Vec<_> = found.clusters().iter().flat_map(|cluster| cluster.mentions()).collect();
    let expected: Vec<_> = expected["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|c| c["mentions"].as_array().unwrap())
        .collect();
    assert!(found.len() > 3 && found.len() == expected.len());
    for (found, expected) in found.into_iter().zip(expected) {
        assert_eq!(found.char_range().start as u64, expected["start"]);
        assert!((f64::from(found.score()) - expected["score"].as_f64().unwrap()).abs() < 0.01);
    }
}

#[test]
fn version_1_of_a_result_and_of_a_checkpoint_need_no_more_training() {
    let (copy, config) = version_1();
    let grid = |listener: fn(&str, Event<'_>) -> ControlFlow<()>| {
        Experiment::new(fixture("corpus"), copy.path(), config.clone())
            .grid(&[Setting::Original], &[Variant::Baseline], 1, listener)
            .unwrap()
    };
    grid(|_, event| panic!("{event:?}"));
    fs::remove_file(copy.path().join(MODEL).join("result.json")).unwrap();
    grid(|_, event| match event {
        Event::Started { step, steps, .. } if step == steps => ControlFlow::Continue(()),
        _ => panic!("{event:?}"),
    });
    open(&copy.path().join(MODEL)).unwrap();
}

#[test]
fn version_2_of_a_checkpoint_needs_no_more_training() {
    let (copy, mut files) = (tempdir().unwrap(), DataFiles::default());
    copy_folder(&fixture("stored/version-2/model"), copy.path());
    files.train.push(fixture("corpus"));
    let config = Config::lee2017().patched(fixture("stored/version-2/training.json")).unwrap();
    let trainer = Trainer::new(config, files.read(drop).unwrap());
    let finished = trainer.run(copy.path(), |event| match event {
        Event::Started { step, steps, .. } if step == steps => ControlFlow::Continue(()),
        _ => panic!("{event:?}"),
    });
    finished.unwrap();
}

#[test]
fn a_model_opens_from_its_files_bytes() {
    let folder = fixture("stored/version-1/model");
    let from = |names: &[&str]| {
        let files = names.iter().map(|&name| (name, fs::read(folder.join(name)).unwrap()));
        Resolver::builder().model(ModelSource::Files(files.collect())).build()
    };
    let names = ["config.json", "vocab.txt", "words.safetensors", "weights.safetensors"];
    let key = documents(&toy_data()).remove(0);
    let [found, expected] =
        [from(&names), open(&folder)].map(|r| r.unwrap().resolve(key.clone()).unwrap());
    assert!(found == expected && !found.clusters().is_empty());
    assert_fails(from(&names[..3]), &["weights.safetensors"]);
}

#[test]
fn any_damage_to_a_model_names_its_file() {
    for name in ["config.json", "weights.safetensors", "words.safetensors", "vocab.txt"] {
        let (copy, _) = version_1();
        let folder = copy.path().join("model");
        let (path, bytes) = (folder.join(name), fs::read(folder.join(name)).unwrap());
        let mut flipped = bytes.clone();
        flipped[bytes.len() - 2] ^= 1;
        for damaged in [&[][..], &bytes[..bytes.len() / 2], &flipped] {
            fs::write(&path, damaged).unwrap();
            assert_fails(open(&folder), &[name]);
        }
        fs::remove_file(&path).unwrap();
        assert_fails(open(&folder), &[name]);
    }
}

#[test]
fn newer_unknown_or_unfitting_settings_are_refused() {
    for (from, to, message) in [
        ("\"format_version\": 1", "\"format_version\": 99", "upgrade coref"),
        ("\"max_width\"", "\"widest\"", "widest"),
        ("\"max_width\": 3", "\"max_width\": 0", "spans.max_width"),
    ] {
        let (copy, _) = version_1();
        let paths = ["model/config.json", "training.json"].map(|name| copy.path().join(name));
        paths.iter().for_each(|path| {
            fs::write(path, fs::read_to_string(path).unwrap().replace(from, to)).unwrap()
        });
        assert_fails(open(&copy.path().join("model")), &["config.json", message]);
        assert_fails(Config::small().patched(&paths[1]), &["training.json", message]);
    }
}

#[test]
fn a_cut_checkpoint_is_an_error() {
    let (copy, config) = version_1();
    let path = copy.path().join(MODEL).join("checkpoint.safetensors");
    fs::write(&path, &fs::read(&path).unwrap()[..9000]).unwrap();
    assert_fails(
        train(Trainer::new(config, toy_data()), &copy.path().join(MODEL)),
        &["checkpoint.safetensors"],
    );
}
