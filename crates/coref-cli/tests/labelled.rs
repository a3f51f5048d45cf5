//! Resolving, correcting and scoring, with brackets and with our own JSON.

mod common;

use common::Folder;
use serde_json::json;

const TEXT: &str = "Mira Holt sold her bike [sic] | cheap.\n\n@noon she left.";

#[test]
fn resolved_brackets_hold_the_text_and_what_was_found() {
    let turns =
        json!([{"role": "user", "content": "I lost my keys."}, {"role": "a: b", "content": "Oh."}]);
    let lines =
        format!("{}\n{}\n", json!({"id": "a\nb", "text": TEXT}), json!({"id": 2, "turns": turns}));
    let folder = Folder::empty().with("in.jsonl", &lines);
    folder.run("resolve in.jsonl --to brackets --out found.brackets").text();
    folder.run("resolve in.jsonl --to json --out found.json").text();

    let run = folder.run("convert found.brackets --to jsonlines");
    let first: serde_json::Value = run.text().lines().next().unwrap().parse().unwrap();
    assert_eq!((&first["doc_key"], &first["text"]), (&json!("a\nb"), &json!(TEXT)));
    let brackets = std::fs::read_to_string(folder.path("found.brackets")).unwrap();
    assert_eq!(folder.run("convert found.json --to brackets").text(), brackets);
    for line in [
        "score found.brackets found.json",
        "score found.json found.brackets",
        "evaluate found.json",
        "evaluate found.brackets",
    ] {
        assert_eq!(folder.run(&format!("{line} --json")).json()["conll"], 1.0, "{line}");
    }
    for name in ["found.json", "found.brackets"] {
        assert!(
            folder.run(&format!("evaluate {name} --raw-text --json")).json()["conll"].as_f64()
                > Some(0.0)
        );
    }
}

#[test]
fn resolving_our_json_again_ignores_its_clusters() {
    let folder = Folder::empty().with("in.jsonl", &json!({"id": 1, "text": TEXT}).to_string());
    let mut found = folder.run("resolve in.jsonl --to json").json();
    let expected = found.clone();
    found["clusters"] = json!([{"mentions": [{"start": 900, "end": 901}]}]);
    let folder = folder.with("edited.jsonl", &found.to_string());
    assert_eq!(folder.run("resolve edited.jsonl --to json").json(), expected);
    folder.run("convert edited.jsonl --to conll").assert_fails(1, "edited.jsonl:1: in `clusters`");
}

#[test]
fn a_slip_in_brackets_leaves_no_file() {
    let folder = Folder::empty().with("a.brackets", "=== a\nFine.\n\n=== b\n[Mira|1 left.");
    folder
        .run("convert a.brackets --to conll --out b.conll")
        .assert_fails(1, "a.brackets:5: at column 6");
    assert!(!folder.path("b.conll").exists());
}
