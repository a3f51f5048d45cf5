use std::fs;

use coref::metrics::{Counts, Singletons};
use coref::train::Event;
use coref::train::experiments::{Experiment, Setting, Sweep, Variant};
use serde_json::Value;
use tempfile::tempdir;

use super::*;

fn experiment(out: &Path) -> Experiment {
    let mut config = tiny();
    config.training.length = Length::Steps(8);
    let mut experiment = Experiment::new(fixture("corpus"), out, config);
    experiment.target = Some(fixture("formats/harbour.jsonlines"));
    (experiment.index, experiment.category_vectors) =
        (Some(fixture("wikipedia/version-1.index")), Some(fixture("vectors.txt")));
    experiment
}

fn no_training(run: &str, _: Event<'_>) -> ControlFlow<()> {
    panic!("{run} should not be trained")
}

#[test]
fn a_stopped_grid_resumes_and_a_finished_one_only_reports() {
    let out = tempdir().unwrap();
    let experiment = experiment(out.path());
    let settings = [Setting::Original, experiment.holding_out(&["fiction", "pt"]).unwrap()];
    let stop_at_ner = |run: &str, _: Event<'_>| {
        if run.contains("/ner/") { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(experiment.grid(&settings, Variant::ALL, 1, stop_at_ner).unwrap_err().is_stopped());

    let mut adversaries = 0;
    let listener = |run: &str, event: Event<'_>| {
        assert!(!run.starts_with("original/baseline/") && !run.starts_with("original/pos/"));
        if let Event::Evaluated(point) = event {
            adversaries += usize::from(point.adversary_accuracy.is_some());
        }
        ControlFlow::Continue(())
    };
    let tables = experiment.grid(&settings, Variant::ALL, 1, listener).unwrap();
    assert_eq!(adversaries, 3 * 2);
    for variant in Variant::ALL {
        assert!(tables.matches(&format!("\n| {variant} |")).count() >= 2, "{tables}");
        assert!(fs::read_to_string(out.path().join("no-pt.svg")).unwrap().contains(variant.name()));
    }
    assert_eq!(experiment.grid(&settings, Variant::ALL, 1, no_training).unwrap(), tables);
    assert_eq!(fs::read_to_string(out.path().join("grid.md")).unwrap(), tables);
}

#[test]
fn a_later_variants_missing_file_stops_the_grid_before_it_starts() {
    let out = tempdir().unwrap();
    for (index, message) in
        [(None, "needs a Wikipedia index"), (Some("no.index".into()), "no.index")]
    {
        let mut experiment = experiment(out.path());
        experiment.index = index;
        assert_fails(
            experiment.grid(&[Setting::Original], Variant::ALL, 1, no_training),
            &[message],
        );
    }
    assert_fails(
        experiment(out.path()).grid(&["no-tc".parse().unwrap()], Variant::ALL, 1, no_training),
        &["genre `tc`"],
    );
}

#[test]
fn the_poster_has_a_row_for_each_width_and_head() {
    let out = tempdir().unwrap();
    let tables = experiment(out.path())
        .poster(Variant::Baseline, &[1, 3], |_, _| ControlFlow::Continue(()))
        .unwrap();
    for row in [
        "| min, any size |",
        "| Best on dev",
        "| 1 words, ffnn head |",
        "| 3 words, ffnn head |",
        "| 3 words, linear head |",
    ] {
        assert_eq!(tables.matches(row).count(), 1, "{row} in {tables}");
    }
    assert!(out.path().join("poster.svg").exists());
}

fn quietly(_: &str, _: Event<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn stored(out: &Path, run: &str) -> Value {
    serde_json::from_slice(&fs::read(out.join(run).join("result.json")).unwrap()).unwrap()
}

#[test]
fn a_method_that_is_turned_down_to_zero_leaves_the_baseline() {
    use Variant::*;
    let out = tempdir().unwrap();
    let mut experiment = experiment(out.path());
    // Fragments make a step run the ranker again after the adversary.
    (experiment.config.training.fragments, experiment.threads) = (0.5, 1);
    // Long enough to meet a linked name twice.
    experiment.config.training.length = Length::Steps(32);
    experiment.sweeps =
        ["training.adversary.lambda=0,1", "model.words.categories.added.scale_percent=0,100"]
            .map(|sweep| sweep.parse().unwrap())
            .into();
    let variants = [Baseline, SpanDann, PairDann, Wikipedia];
    experiment.grid(&[Setting::Original], &variants, 1, quietly).unwrap();
    // An adversary adds to the loss but to no saved weights, and categories the other way round.
    let trace = |row: &str, by_loss: bool| {
        let run = format!("original/{row}/seed-1");
        match by_loss {
            true => stored(out.path(), &run)["history"][1]["loss"].to_string().into_bytes(),
            false => fs::read(out.path().join(run).join("weights.safetensors")).unwrap(),
        }
    };
    for (row, strength, by_loss) in [
        ("span-dann+lambda", 1, false),
        ("pair-dann+lambda", 1, false),
        ("wikipedia+scale_percent", 100, true),
    ] {
        let is_baseline =
            |value| trace(&format!("{row}={value}"), by_loss) == trace("baseline", by_loss);
        assert_eq!([0, strength].map(is_baseline), [true, false], "{row}");
    }
}

#[test]
fn a_sweep_that_cannot_run_says_why_before_any_training() {
    let out = tempdir().unwrap();
    for (sweep, message) in [
        ("training.adversary.lambda=1", "no variant has the setting"),
        ("training.clip=soft", "`training.clip` cannot be soft"),
        ("training.clip=1,0", "`training.clip` must be above 0"),
        ("training.clip=1 training.clip=2", "swept twice"),
        ("training.seed=4", "cannot be swept"),
    ] {
        let mut experiment = experiment(out.path());
        experiment.sweeps = sweep.split(' ').map(|each| each.parse().unwrap()).collect();
        let grid = experiment.grid(&[Setting::Original], &[Variant::Baseline], 1, no_training);
        assert_fails(grid, &[message]);
    }
    for sweep in ["training.clip", "training.clip=", "training.clip=../x", "=1", "a=1|2"] {
        assert_fails(sweep.parse::<Sweep>(), &["is no sweep"]);
    }
}

#[test]
fn an_experiment_that_began_untuned_goes_on_so() {
    let (out, variants) = (tempdir().unwrap(), [Variant::PairDann, Variant::Wikipedia]);
    let mut experiment = experiment(out.path());
    experiment.untuned = true;
    experiment.grid(&[Setting::Original], &variants, 1, quietly).unwrap();
    fs::remove_file(out.path().join("original/wikipedia/seed-1/result.json")).unwrap();
    experiment.untuned = false;
    let variants = [Variant::PairDann, Variant::Wikipedia, Variant::SpanDann];
    experiment.grid(&[Setting::Original], &variants, 2, quietly).unwrap();
    let config =
        |row| stored(out.path(), &format!("original/{row}/seed-2"))["run"]["config"].take();
    assert_eq!(config("pair-dann")["training"]["adversary"]["separate"], false);
    assert_eq!(config("wikipedia")["model"]["words"]["categories"]["added"], Value::Null);
    assert_eq!(config("span-dann")["training"]["adversary"]["separate"], false);
}

#[test]
fn the_callers_own_adversary_leaves_the_other_variants_tuned() {
    let (out, variants) = (tempdir().unwrap(), [Variant::SpanDann, Variant::Wikipedia]);
    let mut experiment = experiment(out.path());
    experiment.config.training.adversary = Some(Default::default());
    let tables = experiment.grid(&[Setting::Original], &variants, 1, quietly).unwrap();
    assert_eq!(experiment.grid(&[Setting::Original], &variants, 1, no_training).unwrap(), tables);
}

#[test]
fn another_target_needs_no_training_and_its_singletons_cost_nothing() {
    let (out, files) = (tempdir().unwrap(), tempdir().unwrap());
    let mut experiment = experiment(out.path());
    experiment.config.training.length = Length::Epochs(8);
    experiment.grid(&[Setting::Original], &[Variant::Baseline], 1, quietly).unwrap();
    let story = "[Ivo Marsh|1] opened <a shop> in <Wick>. [He|1] showed <a violin> to [Jane Doe|2]. \
        [Doe|2] said that [she|2] liked <the map> and <the lamp>.";
    for (name, marks) in [("chains", ["", ""]), ("all", ["[", "]"])] {
        let path = files.path().join(format!("{name}.brackets"));
        fs::write(
            &path,
            format!("=== a\n{}\n", story.replace('<', marks[0]).replace('>', marks[1])),
        )
        .unwrap();
        experiment.more_targets.push(path);
    }
    let tables =
        experiment.grid(&[Setting::Original], &[Variant::Baseline], 1, no_training).unwrap();
    let row = |target| tables.split(target).nth(1).unwrap().lines().nth(4).unwrap();
    assert_eq!(row("on target 2"), row("on target 3"));
    assert!(!row("on target 2").starts_with("| baseline | 0.00"), "{tables}");
}

#[test]
fn a_run_belongs_to_its_unlabelled_text() {
    let (out, files) = (tempdir().unwrap(), tempdir().unwrap());
    let (mut experiment, path) = (experiment(out.path()), files.path().join("pages.jsonl"));
    experiment.unlabelled.push((Setting::Original, path.clone()));
    let grid = |text: &str, listener: fn(&str, Event<'_>) -> ControlFlow<()>| {
        fs::write(&path, text).unwrap();
        experiment.grid(&[Setting::Original], &[Variant::SpanDann], 1, listener)
    };
    let page = r#"{"text": "Wick is a town. It has few shops."}"#;
    grid(page, quietly).unwrap();
    grid(page, no_training).unwrap();
    assert_fails(grid(&page.replace("few", "many"), no_training), &["other documents"]);
    assert_fails(grid(&format!("{page}\n{{"), no_training), &["pages.jsonl", "2"]);
    assert_fails(grid("", no_training), &["pages.jsonl"]);
    let held_out = experiment.grid(&["no-pt".parse().unwrap()], Variant::ALL, 1, no_training);
    assert_fails(held_out, &["pages.jsonl", "not among the settings"]);
}

#[test]
fn rows_whose_taggers_differ_share_a_folder() {
    let out = tempdir().unwrap();
    let mut experiment = experiment(out.path());
    experiment.sweeps.push("model.dropout=0.2,0".parse().unwrap());
    let tables =
        experiment.grid(&[Setting::Original], &[Variant::Ner, Variant::Wikipedia], 1, quietly);
    assert!(tables.unwrap().contains("| wikipedia+dropout=0 |"));
}

#[test]
fn gold_titles_and_the_linkers_run_side_by_side() {
    let (out, gum) = (tempdir().unwrap(), tempdir().unwrap());
    let words =
        [("Roe", "NNP", "(1-person-Jane_Doe)"), ("hid", "VBD", ""), ("her", "PRP$", "(1-person)")];
    let line = |(at, (word, tag, entity)): (usize, &(&str, &str, &str))| {
        let misc = if entity.is_empty() { "_".to_owned() } else { format!("Entity={entity}") };
        format!("{}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t{misc}\n", at + 1)
    };
    let (sentence, mut splits) =
        (String::from_iter(words.iter().enumerate().map(line)), String::new());
    for split in ["train", "dev", "test"] {
        splits += &format!("## {split}\n\n  * GUM_bio_{split}\n\n");
        for layer in ["dep", "coref/ontogum/conllu"].map(|layer| gum.path().join(layer)) {
            let header =
                format!("# newdoc id = GUM_bio_{split}\n# global.Entity = GRP-etype-identity");
            fs::create_dir_all(&layer).unwrap();
            fs::write(
                layer.join(format!("GUM_bio_{split}.conllu")),
                format!("{header}\n{sentence}\n"),
            )
            .unwrap();
        }
    }
    fs::write(gum.path().join("splits.md"), splits).unwrap();
    let mut experiment = experiment(out.path());
    experiment.corpus = gum.path().to_owned();
    let variants = [Variant::Wikipedia, Variant::WikipediaGold];
    experiment.grid(&[Setting::Original], &variants, 1, quietly).unwrap();
    // The linker knows no Roe.
    let [linked, gold] = variants.map(|variant| {
        stored(out.path(), &format!("original/{variant}/seed-1"))["history"][7]["loss"]
            .as_f64()
            .unwrap()
    });
    assert_ne!(linked, gold);
}

#[test]
fn gold_titles_need_a_corpus_that_has_them() {
    let out = tempdir().unwrap();
    let grid = experiment(out.path()).grid(
        &[Setting::Original],
        &[Variant::WikipediaGold],
        1,
        no_training,
    );
    assert_fails(grid, &["needs a corpus with Wikipedia titles"]);
}

#[test]
fn the_posters_row_has_the_score_of_a_resolver_that_refines() {
    let out = tempdir().unwrap();
    let mut experiment = experiment(out.path());
    experiment.config.training.length = Length::Epochs(8);
    let tables = experiment.poster(Variant::Baseline, &[], quietly).unwrap();
    let (plain, dev) =
        (open(&out.path().join("original/baseline/seed-1")).unwrap(), toy_data().dev);
    let score = |settings| {
        let resolver = plain.with_refinement(settings).unwrap();
        let counts = dev.iter().map(|key| {
            let found = resolver.resolve(key.clone()).unwrap();
            Counts::new(key.clusters(), found.document().clusters(), Singletons::Kept)
        });
        format!("{:.2}", 100.0 * counts.sum::<Counts>().scores().conll)
    };
    let (before, after) = (score(None), score(Some(Default::default())));
    assert_ne!(before, after);
    assert!(tables.contains(&format!("| None | {before} |")), "{tables}");
    assert!(
        tables.contains(&format!("| The poster's: mean, under 7, margin -2.0 | {after} |")),
        "{tables}"
    );
}
