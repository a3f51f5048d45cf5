//! Clusters by character offsets.

use coref_corpus::Format::{Brackets, JsonLines};
use serde_json::{Value, json};

use crate::support::*;

const TEXT: &str = "🙂 Zoë left. She waved.";

fn labelled(mentions: Value) -> String {
    json!({"id": 7, "text": TEXT, "clusters": [{"mentions": mentions, "name": "Zoë"}]}).to_string()
}

#[test]
fn a_line_is_raw_text_until_its_labels_are_asked_for() {
    let line = labelled(json!([{"start": 2, "end": 5, "text": "Zoë"}, {"start": 12, "end": 15}]));
    let mut given = record(&line, JsonLines);
    assert_eq!((given.document(), given.text()), (None, Some(TEXT)));
    assert_eq!(mention_texts(&given), [["Zoë", "She"]]);
    assert_eq!(write(&[given.clone()], Brackets).0, "=== 7\n🙂 [Zoë|1] left. [She|1] waved.\n\n");
    assert_eq!(write(&[given.clone()], JsonLines).0.trim_end(), line);

    assert_eq!(given.read_labels().unwrap(), []);
    let words = document(&write(&[given], JsonLines).0, JsonLines);
    assert_eq!((words.id(), spans(&words)), ("7", vec![vec![(1, 1), (4, 4)]]));
}

#[test]
fn offsets_count_within_a_turn_however_far_in() {
    let long = "é ".repeat(100) + "Bo";
    let mentions =
        json!([{"start": 200, "end": 202, "turn": 0}, {"start": 0, "end": 1, "turn": 1}]);
    let turns = json!([{"role": "user", "content": long}, {"speaker": "Bo", "text": "I see"}]);
    let given = record(
        &json!({"messages": turns, "clusters": [{"mentions": mentions}]}).to_string(),
        JsonLines,
    );
    assert_eq!(mention_texts(&given), [["Bo", "I"]]);
    assert_eq!(given.into_document().unwrap().speaker(101), Some("Bo"));
}

#[test]
fn a_lines_own_words_are_kept() {
    let line = r#"{"text":"New York. It","sentences":[["New York",".","It"]],"clusters":[{"mentions":[{"start":0,"end":8},{"start":10,"end":12}]}]}"#;
    assert_eq!(spans(&document(line, JsonLines)), [[(0, 0), (2, 2)]]);
    assert!(error(&line.replace("\"text\"", "\"x\""), JsonLines).contains("no `text` or `turns`"));
}

#[test]
fn no_clusters_is_a_label_and_another_shape_is_not() {
    assert_eq!(
        document(r#"{"text":"Hi there","clusters":[]}"#, JsonLines).words(),
        ["Hi", "there"]
    );
    for clusters in ["null", "3", "[3]", r#"[{"topic":1}]"#] {
        let mut raw = record(&format!(r#"{{"text":"Hi","clusters":{clusters}}}"#), JsonLines);
        assert!(raw.read_labels().unwrap().is_empty() && raw.document().is_none());
    }
}

#[test]
fn offsets_that_miss_are_told() {
    let mut cut = record(&labelled(json!([{"start": 2, "end": 4}])), JsonLines);
    assert!(cut.read_labels().unwrap()[0].to_string().ends_with("widened to whole words"));
    assert_eq!(mention_texts(&cut), [["Zoë"]]);

    for (mention, cause) in [
        (json!({"start": 2, "end": 23}), "lies outside its text of 22 characters"),
        (json!({"start": 2, "end": u64::MAX}), "lies outside"),
        (json!({"start": 5, "end": 2}), "ends before it starts"),
        (json!({"start": 1, "end": 2}), "holds no word"),
        (json!({"start": 3, "end": 6, "text": "Zoë"}), "is `oë `, but its `text` is `Zoë`"),
        (json!({"start": 2, "end": 5, "turn": 0}), "has a `turn`"),
        (json!({"start": 2}), "missing field `end`"),
    ] {
        let error = record(&labelled(json!([mention])), JsonLines).into_document().unwrap_err();
        let message = error.to_string();
        assert!(
            message.starts_with("in.x:1: in `clusters`: ") && message.contains(cause),
            "{message}"
        );
        assert_eq!(error.id(), Some("7"));
    }
    for (turn, cause) in [(json!(null), "needs its `turn`"), (json!(1), "outside the 1 turns")] {
        let clusters = json!([{"mentions": [{"start": 0, "end": 2, "turn": turn}]}]);
        let line = json!({"turns": [{"text": "Hi"}], "clusters": clusters}).to_string();
        assert!(record(&line, JsonLines).into_document().unwrap_err().to_string().contains(cause));
    }
}
