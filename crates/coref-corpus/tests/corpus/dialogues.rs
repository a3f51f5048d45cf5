//! Turns and their speakers.

use coref_corpus::Format::{Conll, Conllu, JsonLines};
use coref_corpus::{Document, Turn, Writer};
use serde_json::json;

use crate::support::*;

#[test]
fn every_shape_of_turn() {
    let parts = json!([
        {"type": "text", "text": "Look."},
        {"type": "image_url", "image_url": {"url": "a.png"}},
        {"type": "input_text", "text": "See?"},
        "Yes"
    ]);
    for (given, turn) in [
        (json!({"speaker": 2, "text": "Hi", "role": "user", "name": []}), Turn::new("2", "Hi")),
        (json!({"text": "Hi"}), Turn::anonymous("Hi")),
        (json!({"role": "user", "content": "Hi"}), Turn::new("user", "Hi")),
        (json!({"role": "user", "name": "Ann", "content": "Hi"}), Turn::new("Ann", "Hi")),
        (
            json!({"role": "user", "name": null, "content": parts}),
            Turn::new("user", "Look.\nSee?\nYes"),
        ),
        (json!({"role": "assistant", "content": null}), Turn::new("assistant", "")),
        (json!({"role": "assistant", "tool_calls": []}), Turn::new("assistant", "")),
    ] {
        for key in ["turns", "messages"] {
            let line = json!({key: [given]}).to_string();
            let mut reader = reader(&line, JsonLines);
            assert_eq!(
                reader.next().unwrap().unwrap().turns().unwrap(),
                std::slice::from_ref(&turn)
            );
            assert_eq!(reader.take_warnings(), []);
        }
    }
    assert_eq!(record(r#"{"text":"Hi","messages":3}"#, JsonLines).text(), Some("Hi"));
}

#[test]
fn a_bad_turn_is_named() {
    for (turn, cause) in [
        (
            json!({"role": "user", "body": "Hi"}),
            "in turn 1 of `messages`: it has no `text` or `content`",
        ),
        (json!({"role": "user", "content": 3}), "expected a string or a list of parts"),
        (
            json!({"role": "user", "content": [{"type": "text"}]}),
            "a part of `content` has no `text`",
        ),
        (json!("Hi"), "a turn is {"),
    ] {
        let found = error(&json!({"messages": [{"text": ""}, turn]}).to_string(), JsonLines);
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
fn a_key_in_other_letter_case_is_told_once() {
    let good = r#"{"id":1,"ID":"mine","turns":[{"speaker":"A","text":"Hi"}]}"#;
    let bad = r#"{"Id":2,"turns":[{"Speaker":"A","text":"Hi"},{"Speaker":"B","text":"Hi"}]}"#;
    let text = [good, bad, bad].join("\n");
    let mut reader = reader(&text, JsonLines);
    assert_eq!((&mut reader).flatten().count(), 3);
    assert_eq!(
        Vec::from_iter(reader.take_warnings().iter().map(ToString::to_string)),
        [
            "in.x:2: the key `Id` is not read, here or on later lines; spell it `id`",
            "in.x:2: the key `Speaker` is not read, here or on later lines; spell it `speaker`"
        ]
    );
}

#[test]
fn a_name_that_is_repeated_for_each_word_has_a_limit() {
    let (fits, long) = ("x".repeat(1024), "x".repeat(1 << 20));
    let is_refusal = |message: String| message.ends_with("longer than the limit of 1024 bytes");
    let line = |name: &str| json!({"turns": [{"speaker": name, "text": "Hi"}]}).to_string();
    assert_eq!(record(&line(&fits), JsonLines).turns().unwrap()[0].speaker(), Some(&*fits));
    assert!(is_refusal(error(&line(&long), JsonLines)));
    assert!(is_refusal(error(&conllu(&format!("# speaker = {long}\n1 Hi _")), Conllu)));

    let refusal = |document: &Document, format| {
        Writer::new(Vec::new(), format)
            .unwrap()
            .write(&document.clone().into())
            .unwrap_err()
            .to_string()
    };
    let mut spoken = Document::new("d", [["Hi"]]);
    spoken.set_speakers([Some(&long)]).unwrap();
    assert!(WRITABLE.into_iter().all(|format| is_refusal(refusal(&spoken, format))));
    let named = Document::new(&long, [["Hi"]]);
    assert!(is_refusal(refusal(&named, Conll)) && is_refusal(refusal(&named, Conllu)));
    let wordy = Document::new(&fits, [vec!["a"; 300_000]]);
    assert!(refusal(&wordy, Conll).ends_with("would pass the limit of 256 MiB"));
}
