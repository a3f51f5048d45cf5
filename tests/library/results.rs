use coref::refine::{Aggregate, Settings};
use coref::{ErrorKind, MentionKind, RewriteOptions, Snapshot, Turn, Viewer};

use super::*;

#[test]
fn the_number_of_threads_changes_nothing() {
    let text = [STORY; 150].join(" ");
    let [one, three] = [1, 3].map(|threads| {
        Resolver::builder().threads(threads).build().unwrap().resolve(&text).unwrap()
    });
    assert_eq!(one, three);
}

#[test]
fn clusters_are_in_text_order_with_links_and_probabilities() {
    let found = resolve(STORY);
    assert!(found.clusters().is_sorted_by_key(|cluster| cluster.mentions()[0].span()));
    for cluster in found.clusters() {
        assert!(cluster.mentions().is_sorted_by_key(Mention::span));
        for (at, mention) in cluster.mentions().iter().enumerate() {
            assert!(mention.score() > 0.0 && mention.score() <= 1.0);
            assert!(mention.antecedent().map_or(at == 0, |earlier| earlier < at));
        }
    }
    let first = &found.clusters()[0];
    assert_eq!(
        (first.name(), first.representative().kind()),
        (Some("Edda Voss"), MentionKind::Name)
    );
    assert_eq!(
        (first.mentions()[1].kind(), first.mentions()[1].sentence()),
        (MentionKind::Pronoun, 1)
    );
}

#[test]
fn a_threshold_drops_the_links_below_it() {
    let mut scores: Vec<f32> = mentions(&resolve(STORY)).map(Mention::score).collect();
    scores.sort_by(f32::total_cmp);
    let threshold = scores[scores.len() / 2];
    let found = Resolver::builder().threshold(threshold).build().unwrap().resolve(STORY).unwrap();
    assert!(
        (2..scores.len()).contains(&mentions(&found).count())
            && mentions(&found).all(|mention| mention.score() >= threshold)
    );
    assert_eq!(RESOLVER.with_threshold(threshold).unwrap().resolve(STORY).unwrap(), found);
    for wrong in [-0.1, 1.1, f32::NAN] {
        assert_eq!(
            Resolver::builder().threshold(wrong).build().unwrap_err().kind(),
            ErrorKind::Settings
        );
        assert!(RESOLVER.with_threshold(wrong).is_err());
    }
}

#[test]
fn refinement_drops_mentions_only_below_its_margin() {
    let refined = |margin| {
        RESOLVER
            .with_refinement(Settings::new(Aggregate::Mean, margin, None))
            .unwrap()
            .resolve(STORY)
            .unwrap()
    };
    assert_eq!(refined(-1e6), resolve(STORY));
    let strict = refined(1e6);
    assert!(
        !strict.clusters().is_empty()
            && strict.clusters().iter().all(|cluster| cluster.mentions().len() == 2)
    );
}

#[test]
fn rewriting_follows_the_clusters_and_its_threshold() {
    let found = resolve("Mira sold her bike.");
    assert_eq!(found.rewrite(RewriteOptions::default()).text(), "Mira sold Mira's bike.");
    assert_eq!(
        found.rewrite(RewriteOptions::default().threshold(1.0)).text(),
        "Mira sold her bike."
    );
}

#[test]
fn the_viewer_keeps_text_as_text() {
    let mut viewer = Viewer::new(Vec::new(), "<u>").unwrap();
    viewer
        .add(&resolve(Input::text("Mira <marquee> sold her bike.").with_id("<blink>")), None)
        .unwrap();
    let page = String::from_utf8(viewer.finish().unwrap()).unwrap();
    assert!(
        page.contains(">her</span>")
            && ["<u>", "<marquee>", "<blink>"].iter().all(|tag| !page.contains(tag))
    );
}

#[test]
fn a_snapshot_carries_a_whole_resolution_and_a_damaged_one_is_refused() {
    let turns =
        [Turn::new("Ann", "Zoë sold her bike."), Turn::anonymous(""), Turn::anonymous(STORY)];
    for input in [Input::turns(turns), Input::text(""), Input::transcript("Bo: I lost my hat.")] {
        let found = resolve(input.with_id("note"));
        let mut json = serde_json::to_value(Snapshot::from(&found)).unwrap();
        let restore =
            |json| Resolution::try_from(serde_json::from_value::<Snapshot>(json).unwrap());
        assert_eq!(restore(json.clone()).unwrap(), found);
        json["text"] = "é".into();
        assert_eq!(restore(json).is_err(), !found.text().is_empty());
    }
}

#[test]
fn an_error_keeps_its_cause() {
    let error = RESOLVER.resolve(Input::markdown("> - ".repeat(1000)).with_id("deep")).unwrap_err();
    let cause = std::error::Error::source(&error).unwrap();
    assert!(cause.is::<coref_text::Error>());
    assert_eq!(error.to_string(), format!("document `deep`: {cause}"));
}
