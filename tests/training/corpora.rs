//! Batches, named corpora, schemes, teachers and tuning.

use std::fs;

use coref::train::{Corpus, DataFiles, Event, Example, Marks};
use serde_json::Value;
use tempfile::tempdir;

use super::*;

fn batched() -> Config {
    let mut config = tiny();
    (config.training.batch_words, config.training.length) = (Some(60), Length::Epochs(12));
    config
}

fn folder(path: &Path) -> ModelSource {
    ModelSource::Folder(path.to_owned())
}

fn settings(folder: &Path) -> Value {
    serde_json::from_slice::<Value>(&fs::read(folder.join("config.json")).unwrap()).unwrap()["model"].take()
}

#[test]
fn a_batched_and_augmented_run_resumes_to_the_same_weights() {
    let mut config = batched();
    (config.training.length, config.training.augment.lower_case) = (Length::Steps(9), 0.5);
    let [whole, broken] = [(); 2].map(|()| tempdir().unwrap());
    let trainer = Trainer::new(config, toy_data()).threads(2);
    train(trainer.clone(), whole.path()).unwrap();
    let stop = |event: Event<'_>| match event {
        Event::Stepped { step: 4, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    assert!(trainer.clone().run(broken.path(), stop).unwrap_err().is_stopped());
    train(trainer, broken.path()).unwrap();
    let weights = |out: &Path| fs::read(out.join("weights.safetensors")).unwrap();
    assert!(weights(whole.path()) == weights(broken.path()));
}

#[test]
fn a_student_learns_from_a_teacher_alone() {
    let [teacher, student] = [(); 2].map(|()| tempdir().unwrap());
    let taught = train(Trainer::new(batched(), toy_data()), teacher.path()).unwrap().dev.conll;
    let mut data = toy_data();
    let raw = data.train.drain(..).map(|Example { mut document, .. }| {
        document.set_clusters(Vec::new()).unwrap();
        let mut example = Example::from(document);
        example.marks = Marks::Nothing;
        example
    });
    data.corpora = vec![Corpus::new("raw", 1.0, raw)];
    let trainer = Trainer::new(batched(), data);
    assert_fails(train(trainer.clone(), student.path()), &["needs a teacher"]);
    let learned = train(trainer.teacher(folder(teacher.path())), student.path()).unwrap().dev.conll;
    assert!(taught > 0.3 && learned > 0.7 * taught, "{taught} {learned}");
}

#[test]
fn fine_tuning_adds_a_scheme_by_its_name() {
    let with_scheme = |name: &str| {
        let mut data = toy_data();
        data.train[0].scheme = Some(name.into());
        data
    };
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    train(Trainer::new(tiny(), with_scheme("novels")), first.path()).unwrap();
    train(Trainer::new(tiny(), with_scheme("mine")).init(folder(first.path())), second.path())
        .unwrap();
    assert_eq!(
        settings(second.path())["words"]["other_schemes"],
        serde_json::json!(["novels", "mine"])
    );
    open(second.path()).unwrap();
}

#[test]
fn fine_tuning_puts_more_layers_on_a_transformer() {
    let (mut config, mut encoder) = (tiny(), tiny_transformer("roberta"));
    (encoder.layers, encoder.taps, encoder.tuned_layers) = (2, vec![0, 2], 0);
    (config.model.words.transformer, config.training.length) = (Some(encoder), Length::Steps(2));
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    train(Trainer::new(config.clone(), toy_data()), first.path()).unwrap();
    config.training.add_layers = 1;
    train(Trainer::new(config, toy_data()).init(folder(first.path())), second.path()).unwrap();
    let encoder = &settings(second.path())["words"]["transformer"];
    assert_eq!(
        (&encoder["taps"], &encoder["tuned_layers"]),
        (&serde_json::json!([0, 2, 3]), &1.into())
    );
    open(second.path()).unwrap();
}

#[test]
fn tuning_counts_each_dev_set_alike_and_adds_no_discount() {
    let (mut config, mut data, out) = (batched(), toy_data(), tempdir().unwrap());
    (config.training.tune, config.training.weigh_entities) = (true, true);
    data.dev_sets.insert("seen".into(), documents(&data));
    let report = train(Trainer::new(config, data), out.path()).unwrap();
    assert_eq!(report.dev_sets.keys().collect::<Vec<_>>(), ["dev", "seen"]);
    let last = report.history.last().unwrap();
    assert_eq!(last.score, (last.scores["dev"] + last.scores["seen"]) / 2.0);
    let decoding = &settings(out.path())["decoding"];
    assert_eq!(decoding["opening_discount"], 0.0);
    assert!(decoding["entities"]["linear"].as_array().unwrap().iter().any(|weight| *weight != 0.0));
}

#[test]
fn files_become_corpora_by_their_names_and_say_what_they_mark() {
    let scratch = tempdir().unwrap();
    let file = |name: &str, line: &str| {
        let path = scratch.path().join(name);
        fs::write(&path, format!("=== a\n{line}\n\n=== b\n{line}\n")).unwrap();
        path
    };
    let mut files = DataFiles::default();
    files.train = vec![
        file("links.brackets", "[Bo|1] lost [his|1] hat, and [Al|2] laughed."),
        file("all.brackets", "[Bo|1] lost [[his|1] hat] in [a gale] on [Monday]."),
    ];
    (files.other_schemes, files.dev) =
        (vec![file("mine.brackets", "[Bo] left.")], files.train.clone());
    files.weights.insert("all".into(), 2.0);
    let data = files.read(|warning| panic!("{warning}")).unwrap();
    let corpus = &data.corpora[0];
    assert_eq!(
        (data.train[0].marks, data.extra[0].scheme.as_deref()),
        (Marks::Chains, Some("mine"))
    );
    assert_eq!(
        (&*corpus.name, corpus.weight, corpus.examples[0].marks),
        ("all", 2.0, Marks::Mentions)
    );

    files.partial = true;
    assert_eq!(files.read(drop).unwrap().train[0].marks, Marks::Partial);
    files.weights.insert("al".into(), 2.0);
    assert_fails(files.read(drop), &["no corpus is called `al`", "links, all, mine"]);
}

#[test]
fn schemes_in_files_of_one_name_stay_apart() {
    let (scratch, mut files) = (tempdir().unwrap(), DataFiles::default());
    copy_folder(&fixture("corpus"), scratch.path());
    files.train = vec![fixture("corpus")];
    files.other_schemes =
        [&fixture("corpus"), scratch.path()].map(|at| at.join("train.jsonlines")).into();
    let extra = files.read(drop).unwrap().extra;
    assert_ne!(extra[0].scheme, extra[extra.len() - 1].scheme);
}

#[test]
fn a_few_partly_marked_notes_are_enough_and_only_their_marks_are_judged() {
    let note = "=== a\n[Mira|1] sold [her|1] bike. She misses it.\n";
    for notes in [note.to_owned(), format!("{note}=== b\nRain fell.\n")] {
        let (scratch, mut files) = (tempdir().unwrap(), DataFiles::default());
        (files.train, files.partial) = (vec![scratch.path().join("mine.brackets")], true);
        fs::write(&files.train[0], notes).unwrap();
        let mut config = Config::small().for_fine_tuning();
        config.training.length = Length::Steps(1);
        let trainer = Trainer::new(config, files.read(drop).unwrap()).init(ModelSource::Small);
        assert_eq!(train(trainer, &scratch.path().join("out")).unwrap().history[0].score, 1.0);
    }
}
