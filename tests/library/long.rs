use super::*;

#[test]
fn a_name_that_returns_20_000_words_later_joins_its_cluster() {
    let filler = |n: usize| {
        format!("On day {n}, rain fell over some fields, and a farmer from hut {n} mended a gate. ")
    };
    let middle: String = (0..1100).map(filler).collect();
    let found = resolve(format!(
        "Edda Voss runs the ferry. She is sixty. {middle}Then Edda Voss came home, and she slept."
    ));
    assert!(found.document().words().len() > 20_000);
    assert_eq!(texts(&found)[0], ["Edda Voss", "She", "Edda Voss", "she"]);
}

#[test]
fn text_with_no_space_or_no_sentence_end_is_resolved() {
    for (unit, times) in [("a", 1 << 20), ("and so on ", 1000), ("(", 1 << 20)] {
        let text = unit.repeat(times);
        assert_eq!(resolve(&text).word_ranges().last().unwrap().end, text.trim_end().len());
    }
}
