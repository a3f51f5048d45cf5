//! Names by the weight of evidence, and how sure each replacement is.

use coref_render::KnownName;

use crate::*;

/// One cluster with these mentions, a sentence each. `Holt*3` is three of them.
fn story(mentions: &str) -> Given {
    let sentence = |mention: &str| {
        let (mention, times) = mention.split_once('*').unwrap_or((mention, "1"));
        let (mention, score) = mention.split_once('@').unwrap_or((mention, "1"));
        format!("Then {{1@{score} {mention}}} won. ").repeat(times.parse().unwrap())
    };
    Given::chained(&mentions.split(", ").map(sentence).collect::<String>())
}

/// Each replacement, with its probability in percent.
fn replacements(annotated: Annotated) -> String {
    let rewritten = annotated.rewrite(RewriteOptions::default());
    let edits = rewritten.edits().iter().map(|edit| {
        format!("{} {:.0}", &rewritten.text()[edit.rewritten.clone()], 100.0 * edit.probability)
    });
    edits.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_name_that_few_bear_never_beats_one_that_most_bear() {
    for (mentions, name) in [
        ("Ivo Holt, Holt*9, he, Mira Holt, President Holt*2", "Holt"),
        ("Norland*9, Upper Norland*2, it", "Norland"),
        ("Upper Norland, Norland*3", "Norland"),
        ("Mira Holt, Holt*2, she", "Mira Holt"),
        ("Mr. Holt*3, Mrs. Holt, he", "Mr. Holt"),
        ("the Miller*7, he, Ivo", "the Miller"),
        ("the firm*4, Acme, it", "Acme"),
        ("the firm, it*3, Acme@0.2", "the firm"),
        ("the thing*2, a crab, it", "the crab"),
        ("a thing, the old boat, the boat*2, it", "the boat"),
    ] {
        let entities = story(mentions).annotated().entities();
        assert_eq!(entities[0].name.as_deref(), Some(name), "{mentions}");
    }
}

#[test]
fn aliases_are_the_distinct_names_commonest_first() {
    let given = story("Mira Holt, the painter*4, Mimi*2, she, Holt*2, HOLT");
    assert_eq!(given.annotated().entities()[0].aliases, ["Holt", "Mimi", "Mira Holt"]);
    assert!(story("the painter, she").annotated().entities()[0].aliases.is_empty());
}

#[test]
fn doubt_grows_along_a_chain_until_the_name_returns() {
    for (mentions, expected) in [
        ("Mira, she@0.9*3", "Mira 90, Mira 81, Mira 73"),
        ("Mira, she@0.5, Mira@0.1, she@0.9", "Mira 50, Mira 90"),
        ("she@0.5*2, Mira@0.8", "Mira 40, Mira 80"),
        ("Mira Holt*2, Holt@0.1, she@0.9, Mira@0.1, she@0.8", "Mira Holt 90, Mira Holt 80"),
        ("Acme Tools Inc., Acme@0.1*3, it@0.9", "Acme 90"),
        ("the cat, the black cat@0.1, it@0.9", "the cat 90"),
    ] {
        assert_eq!(replacements(story(mentions).annotated()), expected, "{mentions}");
    }
}

#[test]
fn a_surname_that_two_people_share_anchors_neither() {
    let text = "{1 Ivo Holt} met us. {1 Ivo Holt} sat. Then {1@0.5 Holt} said {1@0.8 he} won.";
    assert_eq!(replacements(Given::chained(text).annotated()), "Ivo Holt 80");
    let shared = Given::chained(&format!("{text} So did {{2 Tom Holt}}."));
    assert_eq!(replacements(shared.annotated()), "Ivo Holt 40");
}

#[test]
fn a_pronoun_stays_where_the_name_is_in_doubt() {
    for mentions in [
        "Mira*3, Edda, she",
        "Mira*3, Edda, she*2, Mira",
        "Mr. Holt*3, Mr. Pike, he",
        "Miss Holt*3, Mrs. Holt, she",
        "Ivo Holt, Holt*4, Tom Holt, he",
        "Norland*4, Upper Norland, it",
        "the Bank of York*3, York, it",
        "Ivo and Tom*3, Ivo, they",
    ] {
        assert_eq!(replacements(story(mentions).annotated()), "", "{mentions}");
    }
    assert_eq!(replacements(story("Holt, he*2, they").annotated()), "Holt 100, Holt 100");
    assert_eq!(replacements(story("Holt, he*2, she").annotated()), "Holt 100, Holt 100");
}

#[test]
fn the_threshold_holds_for_the_calibrated_probability_and_never_changes_the_name() {
    let given = story("Mira*2, she@0.5, the painter@0.4, she@0.9");
    let calibrated = |threshold| {
        given.annotated().with_rewriting(threshold, [0.5, 3f32.ln(), 0.0, 0.0, 0.0, 0.0])
    };
    assert_eq!(replacements(calibrated(0.5)), "Mira 75, Mira 58");
    assert_eq!(replacements(calibrated(0.6)), "Mira 75");
    assert_eq!(calibrated(0.9).rewrite(RewriteOptions::default().threshold(0.5)).edits().len(), 2);
    assert_eq!(calibrated(0.9).entities(), given.annotated().entities());
}

#[test]
fn the_callers_own_name_is_the_name() {
    let given = Given::chained("{1 Mimi} sold {1@0.9 her} bike. {1 Edda} said {1 she} was glad.");
    let known = [Some(KnownName::new("Mira Holt", [given.clusters[0].spans()[0]]))];
    let annotated = given.annotated().with_known_names(&known);
    assert_eq!(annotated.entities()[0].name.as_deref(), Some("Mira Holt"));
    assert_eq!(replacements(annotated), "Mira Holt's 90");
}

#[test]
fn each_term_of_the_calibration_weighs_what_it_says() {
    let given = story("Mira*2, she@0.75, the painter, she@0.5");
    for (term, weight, expected) in [
        (0, 1.0, "Mira 75, Mira 38"),
        // Three mentions are no pronouns, and two of them bear the name.
        (2, 1.0, "Mira 75, Mira 75"),
        (3, 1.0, "Mira 67, Mira 67"),
        (4, 1.0, "Mira 75, Mira 50"),
        (5, -(4f32.ln()), "Mira 50, Mira 20"),
    ] {
        let weights = std::array::from_fn(|at| if at == term { weight } else { 0.0 });
        assert_eq!(
            replacements(given.annotated().with_rewriting(0.0, weights)),
            expected,
            "{term}"
        );
    }
}
