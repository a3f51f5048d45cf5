use std::fs;

use coref::train::Event;
use coref::train::experiments::{Experiment, Setting, Variant};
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
