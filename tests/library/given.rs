//! The caller's own mentions and entities.

use coref::{Entity, Gender, GivenMention, KnownEntity, RewriteOptions, Turn};

use super::*;

fn cluster_of<'a>(found: &'a Resolution, text: &str) -> &'a Entity {
    let has = |cluster: &&Entity| cluster.mentions().iter().any(|mention| mention.text() == text);
    found.clusters().iter().find(has).unwrap_or_else(|| panic!("{text}: {:?}", texts(found)))
}

#[test]
fn every_given_mention_comes_back_exactly_once_and_exactly_so() {
    let text = "🙂 Zoë sold her Fordson in Leeds. It rained. ###";
    let given = [2..5, 15..19, 19..22, 15..22, 25..32, 26..35, 2..5, 6..10, 44..47];
    let found = resolve(Input::text(text).with_mentions(given.clone().map(GivenMention::chars)));
    for range in given {
        let same: Vec<_> = mentions(&found).filter(|m| m.char_range() == range).collect();
        let expected: String = text.chars().take(range.end).skip(range.start).collect();
        assert_eq!(same.iter().map(|mention| mention.text()).collect::<Vec<_>>(), [expected]);
    }
    assert_eq!(cluster_of(&found, "Zoë"), cluster_of(&found, "her"));
    assert_eq!(cluster_of(&found, "Ford"), cluster_of(&found, "son"));
}

#[test]
fn in_a_dialogue_a_mention_counts_inside_its_turn() {
    let turns = [Turn::new("A", "Zoë?"), Turn::new("B", "Rain fell on Leeds.")];
    let with = |mention| RESOLVER.resolve(Input::turns(turns.clone()).with_mentions([mention]));
    for mention in [GivenMention::chars(13..18), GivenMention::bytes(13..18)] {
        let found = with(mention.in_turn(1)).unwrap();
        let leeds = cluster_of(&found, "Leeds").representative();
        assert_eq!((leeds.turn(), leeds.char_range()), (Some(1), 13..18));
    }
    for (mention, cause) in [
        (GivenMention::chars(0..3), "has no turn"),
        (GivenMention::chars(0..3).in_turn(2), "outside the 2 turns"),
        (GivenMention::chars(0..5).in_turn(0), "outside its text of 4 characters"),
        (GivenMention::bytes(0..3).in_turn(0), "cuts a character"),
    ] {
        assert!(with(mention).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn known_entities_stay_together_and_apart_under_the_callers_names() {
    let entities = [
        KnownEntity::new("Edwina Voss")
            .with_aliases(["Teddy", "Skipper"])
            .with_gender(Gender::Female),
        KnownEntity::new("Owen Voss").with_aliases(["Voss"]),
        KnownEntity::new("Nobody Here"),
    ];
    let text = "Teddy sold her boat. Voss was sorry. Skipper was not.";
    let found = resolve(Input::text(text).with_entities(entities));
    let names = ["Teddy", "Skipper", "Voss"].map(|text| cluster_of(&found, text).name().unwrap());
    assert_eq!(names, ["Edwina Voss", "Edwina Voss", "Owen Voss"]);
    let rewritten = found.rewrite(RewriteOptions::default().threshold(0.0));
    assert_eq!(rewritten.text(), text.replace("her", "Edwina Voss's"));
}

#[test]
fn singletons_add_the_entities_that_are_mentioned_once() {
    let text = "Mira sold her bike in Leeds.";
    assert!(resolve(text).clusters().iter().all(|cluster| cluster.mentions().len() > 1));
    let found = RESOLVER.with_singletons(true).resolve(text).unwrap();
    assert_eq!(cluster_of(&found, "Leeds").mentions().len(), 1);
    assert_eq!(cluster_of(&found, "Mira"), cluster_of(&found, "her"));
}

#[test]
fn the_given_parts_of_a_coordination_do_not_stand_for_it() {
    for (text, parts, whole) in [
        (
            "Nokia and Sony signed a deal. They will share the costs.",
            [0..5, 10..14],
            "Nokia and Sony",
        ),
        (
            "Ruth and Simon painted the shed. They finished by noon.",
            [0..4, 9..14],
            "Ruth and Simon",
        ),
    ] {
        let found = resolve(Input::text(text).with_mentions(parts.map(GivenMention::chars)));
        assert_eq!(cluster_of(&found, "They").mentions()[0].text(), whole);
    }
}
