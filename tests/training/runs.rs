use std::fs;

use coref::train::Domains;
use coref::train::model::{CategoryConfig, Column, OutsideFile};
use coref::train::{AdversaryConfig, Event};
use tempfile::tempdir;

use super::*;

#[test]
fn both_rankers_overfit_two_documents() {
    let mut lee = Config::lee2017();
    (lee.model.context.hidden, lee.model.spans.max_width) = (16, 3);
    (lee.model.spans.mention_hidden, lee.model.pairs.hidden) = (vec![24, 24], vec![24, 24]);
    // With no loss on mentions, a span that is pruned early may never return.
    lee.model.spans.keep_ratio = 2.0;
    lee.model.words.characters = tiny().model.words.characters;
    lee.model.words.vectors.push(OutsideFile::new(fixture("vectors.txt")));
    for mut config in [tiny(), lee] {
        (
            config.model.dropout,
            config.model.words.dropout,
            config.model.context.recurrent_dropout,
        ) = (0.0, 0.0, 0.0);
        let training = &mut config.training;
        (training.length, training.evaluate_every) = (Length::Steps(300), Some(100));
        (training.learning_rate, training.fragments) = (0.01, 0.0);
        let two: Vec<Document> = documents(&toy_data()).into_iter().step_by(8).collect();
        let out = tempdir().unwrap();
        train(Trainer::new(config, Dataset::new(two.clone(), two.clone())), out.path()).unwrap();
        for key in two {
            assert_eq!(
                open(out.path()).unwrap().resolve(key.clone()).unwrap().document().clusters(),
                key.clusters()
            );
        }
    }
}

#[test]
fn a_stopped_run_resumes_to_the_weights_of_an_unbroken_one() {
    let mut config = tiny();
    config.model.words.columns.push(Column::penn_tags());
    config.training.adversary = Some(AdversaryConfig::default());
    let trainer = |seed| {
        let mut config = config.clone();
        config.training.seed = seed;
        Trainer::new(config, toy_data()).threads(2)
    };
    let [whole, broken, other] = [(); 3].map(|()| tempdir().unwrap());
    train(trainer(1), whole.path()).unwrap();
    train(trainer(2), other.path()).unwrap();

    let (mut steps, mut stops) = (0, 0);
    let mut stop_now_and_then = |event: Event<'_>| {
        steps += usize::from(matches!(event, Event::Stepped { .. }));
        if matches!(event, Event::Stepped { .. }) && steps % 11 == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    while let Err(error) = trainer(1).run(broken.path(), &mut stop_now_and_then) {
        assert!(error.is_stopped(), "{error}");
        stops += 1;
    }
    assert_eq!((steps, stops), (3 * 16, 4));
    let weights = |out: &Path| fs::read(out.join("weights.safetensors")).unwrap();
    assert!(weights(whole.path()) == weights(broken.path()));
    assert!(weights(whole.path()) != weights(other.path()));
    assert_fails(train(trainer(2), whole.path()), &["checkpoint.safetensors", "other settings"]);
}

#[test]
fn a_folder_of_other_files_is_refused_unless_restarting() {
    let out = tempdir().unwrap();
    fs::write(out.path().join("notes.txt"), "mine").unwrap();
    assert_fails(train(Trainer::new(tiny(), toy_data()), out.path()), &["no checkpoint"]);
    train(Trainer::new(tiny(), toy_data()).restart(true), out.path()).unwrap();
    assert_eq!(fs::read_to_string(out.path().join("notes.txt")).unwrap(), "mine");
}

#[test]
fn what_is_missing_is_an_error_before_anything_is_written() {
    type Change = fn(&mut Config);
    let cases: [(Change, &str); 6] = [
        (
            |c| c.training.adversary.insert(Default::default()).domains = Domains::Target,
            "needs unlabelled text",
        ),
        (|c| c.model.words.vectors.push(OutsideFile::new("no-vectors.txt")), "no-vectors.txt"),
        (|c| c.model.words.columns.push(Column::new("animacy")), "no column `animacy`"),
        (
            |c| {
                c.model.words.categories =
                    Some(CategoryConfig::new("no.index", fixture("vectors.txt")))
            },
            "no.index",
        ),
        (
            |c| {
                c.model.words.categories =
                    Some(CategoryConfig::new(fixture("vectors.txt"), fixture("vectors.txt")))
            },
            "index",
        ),
        (|c| c.training.learning_rate = 0.0, "training.learning_rate"),
    ];
    for (change, message) in cases {
        let (mut config, scratch) = (tiny(), tempdir().unwrap());
        change(&mut config);
        assert_fails(
            train(Trainer::new(config, toy_data()), &scratch.path().join("out")),
            &[message],
        );
        assert!(!scratch.path().join("out").exists());
    }
}

/// The scores of a document's mentions, which change with anything that the model reads.
fn scores(resolver: &Resolver, document: &Document) -> Vec<f32> {
    let found = resolver.resolve(document.clone()).unwrap();
    found
        .clusters()
        .iter()
        .flat_map(|cluster| cluster.mentions())
        .map(|mention| mention.score())
        .collect()
}

#[test]
fn columns_are_read_where_given_and_tagged_or_linked_where_not() {
    let mut data = toy_data();
    for document in data.train.iter_mut().map(|example| &mut example.document).chain(&mut data.dev)
    {
        let lengths = document
            .words()
            .iter()
            .map(|word| if word.len() > 3 { "long" } else { "short" }.to_owned());
        document.set_column("length", lengths.collect::<Vec<_>>()).unwrap();
    }
    let (mut config, out) = (tiny(), tempdir().unwrap());
    config.model.words.columns = vec![Column::penn_tags(), Column::new("length")];
    config.model.pairs.entity_types = Some(Column::new("ner_tags"));
    config.model.words.categories =
        Some(CategoryConfig::new(fixture("wikipedia/version-1.index"), fixture("vectors.txt")));
    (config.training.length, config.training.tagger_epochs) = (Length::Epochs(8), 12);
    let report = train(Trainer::new(config, data.clone()), out.path()).unwrap();
    assert_eq!(
        report.tagger_accuracy.keys().collect::<Vec<_>>(),
        ["length", "ner_tags", "pos_tags"]
    );
    assert!(
        report.tagger_accuracy.values().all(|&accuracy| accuracy > 0.6),
        "{:?}",
        report.tagger_accuracy
    );

    let resolver = open(out.path()).unwrap();
    let has_jane =
        |document: &Document| document.words().windows(2).any(|pair| pair == ["Jane", "Doe"]);
    let document = documents(&data).into_iter().find(has_jane).unwrap();
    for (column, label) in
        [("pos_tags", "NN"), ("length", "long"), ("ner_tags", "B-GPE"), ("categories", "")]
    {
        let mut changed = document.clone();
        changed.set_column(column, vec![label.to_owned(); document.words().len()]).unwrap();
        assert_ne!(scores(&resolver, &changed), scores(&resolver, &document), "{column}");
    }
    assert!(!resolver.resolve(document.words().join(" ")).unwrap().clusters().is_empty());
}

#[test]
fn keep_last_keeps_weights_that_are_no_better() {
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    train(Trainer::new(tiny(), toy_data()), first.path()).unwrap();
    let mut config = tiny();
    (config.training.length, config.training.learning_rate) = (Length::Steps(3), 0.9);
    (config.training.warm_up, config.training.keep_last) = (0, true);
    let trainer =
        Trainer::new(config, toy_data()).init(ModelSource::Folder(first.path().to_owned()));
    let report = train(trainer, second.path()).unwrap();
    assert!(report.best_step == 3 && report.dev.conll <= report.history[0].score, "{report:?}");
}

#[test]
fn fine_tuning_scores_the_model_first_and_never_ends_worse() {
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    let before = train(Trainer::new(tiny(), toy_data()), first.path()).unwrap().dev.conll;
    let trainer =
        Trainer::new(tiny(), toy_data()).init(ModelSource::Folder(first.path().to_owned()));
    let report = train(trainer, second.path()).unwrap();
    assert_eq!(report.history[0].step, 0);
    assert!(
        (report.history[0].score - before).abs() < 0.03 && report.dev.conll > before,
        "{before} {report:?}"
    );
}
