//! A run's folder loses nothing, whatever happens to the run.

use std::fs;

use coref::train::{Corpus, Event, Marks};
use tempfile::{TempDir, tempdir};

use super::*;

fn short() -> Config {
    let mut config = tiny();
    config.training.length = Length::Steps(2);
    config
}

fn trained(seed: u64) -> TempDir {
    let (mut config, out) = (short(), tempdir().unwrap());
    config.training.seed = seed;
    train(Trainer::new(config, toy_data()), out.path()).unwrap();
    out
}

fn names(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names: Vec<_> = folder.read_dir().unwrap().map(Result::unwrap).map(name).collect();
    names.sort();
    names
}

#[test]
fn damage_anywhere_in_a_checkpoint_is_refused_and_the_model_stays() {
    let out = trained(1);
    let (path, weights) =
        (out.path().join("checkpoint.safetensors"), out.path().join("weights.safetensors"));
    let (whole, model) = (fs::read(&path).unwrap(), fs::read(&weights).unwrap());
    let key = br#"\"best_step\":"#;
    let in_the_note =
        whole.windows(key.len()).position(|window| window == key).unwrap() + key.len();
    for at in (0..whole.len()).step_by(whole.len() / 7).chain([in_the_note, whole.len() - 1]) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        fs::write(&path, damaged).unwrap();
        assert_fails(
            train(Trainer::new(short(), toy_data()), out.path()),
            &["checkpoint.safetensors"],
        );
        assert!(fs::read(&weights).unwrap() == model);
    }
}

#[test]
fn a_folder_in_use_refuses_a_second_run() {
    let (out, mut refusals) = (tempdir().unwrap(), 0);
    let intrude = |event: Event<'_>| {
        if matches!(event, Event::Stepped { step: 1, .. }) {
            for restart in [false, true] {
                let second = Trainer::new(short(), toy_data()).restart(restart);
                assert_fails(train(second, out.path()), &["another run"]);
                refusals += 1;
            }
        }
        ControlFlow::Continue(())
    };
    Trainer::new(short(), toy_data()).run(out.path(), intrude).unwrap();
    assert_eq!(refusals, 2);
    open(out.path()).unwrap();
}

#[test]
fn a_run_killed_in_its_first_checkpoint_starts_again_and_clears_up() {
    let out = tempdir().unwrap();
    fs::write(out.path().join(".tmpA1b2C3"), "half a checkpoint").unwrap();
    train(Trainer::new(short(), toy_data()), out.path()).unwrap();
    assert_eq!(names(out.path()), names(trained(1).path()));
}

#[test]
fn a_save_that_is_stopped_at_either_step_leaves_a_whole_model() {
    let (old, new) = (trained(1), trained(2));
    let config: serde_json::Value =
        serde_json::from_slice(&fs::read(new.path().join("config.json")).unwrap()).unwrap();
    let hash = config["sha256"]["weights.safetensors"].as_str().unwrap();
    let waiting = old.path().join(format!(".weights.safetensors.{hash}.coref-next"));
    fs::copy(new.path().join("weights.safetensors"), &waiting).unwrap();
    open(old.path()).unwrap();
    fs::copy(new.path().join("config.json"), old.path().join("config.json")).unwrap();
    open(old.path()).unwrap();

    train(Trainer::new(short(), toy_data()), old.path()).unwrap();
    assert!(!waiting.exists());
    open(old.path()).unwrap();
}

#[test]
fn any_change_to_what_training_reads_is_other_data() {
    fn first(data: &mut Dataset) -> &mut Document {
        &mut data.train[0].document
    }
    let changes: [fn(&mut Dataset); 8] = [
        |data| {
            let words = first(data).words().len();
            first(data).set_speakers(vec![Some("Zoë"); words]).unwrap();
        },
        |data| {
            let old = first(data).clone();
            *first(data) = Document::new(old.id(), [old.words()]);
            first(data).set_clusters(old.clusters().to_vec()).unwrap();
        },
        |data| drop(first(data).remove_column("pos_tags").unwrap()),
        |data| first(data).set_genre(Some("saga".into())),
        |data| data.train[0].scheme = Some("mine".into()),
        |data| data.train[0].marks = Marks::Partial,
        |data| data.corpora.push(Corpus::new("more", 0.5, data.train.clone())),
        |data| drop(data.dev_sets.insert("more".into(), data.dev.clone())),
    ];
    let out = trained(1);
    for change in changes {
        let mut data = toy_data();
        change(&mut data);
        assert_fails(train(Trainer::new(short(), data), out.path()), &["other documents"]);
    }
}
