//! What `coref resolve` offers to pipelines: tracing, tables, folders of results and inline errors.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use common::Folder;
use serde_json::{Value, json};

const TEXT: &str = "Mira sold her bike.";
const RESOLVED: &str = "--to resolved --rewrite-threshold 0";

fn resolved(line: Value, options: &str) -> common::Run {
    Folder::empty().with("a.jsonl", &line.to_string()).run(&format!("resolve a.jsonl {options}"))
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coref"));
    command.current_dir(&folder.0).args(arguments.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn edits_count_the_characters_of_the_text_or_of_their_turn() {
    let place = |edit: &Value| json!([edit["start"], edit["end"], edit["text"], edit["turn"]]);
    let line = resolved(json!({"text": "🙂 Mira sold her bike."}), RESOLVED).json();
    let edit = &line["edits"][0];
    assert_eq!(place(edit), json!([12, 15, "Mira's", null]));
    assert!(["score", "probability"].iter().all(|key| edit[key].as_f64().unwrap() > 0.0));
    for key in ["turns", "messages"] {
        let turns =
            json!([{"role": "user", "content": "Voilà!"}, {"role": "assistant", "content": TEXT}]);
        let line = resolved(json!({key: turns}), RESOLVED).json();
        assert_eq!(place(&line["edits"][0]), json!([10, 13, "Mira's", 1]));
        assert_eq!(line["resolved_turns"], json!(["Voilà!", "Mira sold Mira's bike."]));
    }
}

#[test]
fn a_lines_own_edits_stay_with_a_warning() {
    let run = resolved(json!({"text": TEXT, "edits": 3}), RESOLVED);
    assert_eq!(
        json!([run.json()["edits"], run.json()["resolved"]]),
        json!([3, "Mira sold Mira's bike."])
    );
    assert!(run.stderr.contains("a.jsonl:1: a line's own `edits`"), "{run:?}");
}

#[test]
fn a_transcript_has_turns_and_comes_back_with_its_labels() {
    let text = "\u{feff}Zoë: Hi.\r\n\r\n[10:02] Bo: Mira sold her bike.\r\n";
    let folder = Folder::empty().with("a.txt", text).with("b.txt", TEXT);
    let rewritten = folder.run(&format!("resolve a.txt --transcript {RESOLVED}"));
    assert_eq!(rewritten.text(), text.replace("her", "Mira's"));
    let her = folder.run("resolve a.txt --transcript --to json").json()["clusters"][0]["mentions"]
        [1]
    .take();
    assert_eq!(json!([her["turn"], her["start"], her["text"]]), json!([1, 35, "her"]));
    let words = folder.run("resolve a.txt --transcript --to jsonlines").json();
    assert_eq!(
        json!([words["sentences"][0], words["speakers"][0]]),
        json!([["Hi", "."], ["Zoë", "Zoë"]])
    );
    folder.run("resolve b.txt --transcript").assert_fails(1, "no line starts with `Name:`");
}

#[test]
fn the_table_of_entities_has_the_largest_first() {
    let text = "The boat lost its mast. Mira Holt sold her bike. She said that she was glad.";
    let run = Folder::empty().with("=a.txt", text).run("resolve =a.txt --to entities");
    let rows: Vec<Vec<&str>> = run.text().lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows[0], ["name", "type", "aliases", "pronouns", "count", "document"]);
    assert_eq!([rows[1][0], rows[2][0]], ["Mira Holt", "the boat"]);
    assert_eq!(rows[1][2..], ["Mira Holt", "she; her", "4", "'=a.txt"]);
}

#[test]
fn bad_given_mentions_and_entities_name_their_cause() {
    for (key, value, cause) in [
        ("mentions", json!([[0, 20]]), "[0, 20] lies outside its text of 19 characters"),
        ("mentions", json!([[4, 4]]), "does not end after its start"),
        ("mentions", json!([[4, 5]]), "has no word"),
        ("mentions", json!([[-1, 4]]), "in `mentions`"),
        ("mentions", json!([[0, 4, 1]]), "[start, end]"),
        ("entities", json!(["Mira"]), "in `entities`"),
        ("entities", json!([{"name": " "}]), "entity 0 has an empty name"),
        ("entities", json!([{"name": "Mira", "gender": "x"}]), "none of male"),
    ] {
        let line = json!({"text": TEXT, key: value});
        let run = resolved(line.clone(), "--to json --given-mentions");
        run.assert_fails(1, cause);
        assert!(run.stderr.contains("a.jsonl:1"));
        if cause == "has no word" {
            assert_eq!(resolved(line, "--to json").json()[key], value);
        }
    }
}

#[test]
fn with_inline_errors_every_line_is_answered_in_its_place() {
    let folder = Folder::empty();
    let mut child =
        start(&folder, "resolve --from jsonlines --to json --errors inline --given-mentions");
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, id, is_bad) in [
        ("{", json!(null), true),
        (r#"{"id": 2, "text": 7}"#, json!(2), true),
        (r#"{"id": "c", "text": "Hi"}"#, json!("c"), false),
        (r#"{"id": 4, "text": "Hi", "mentions": [[0, 9]]}"#, json!(4), true),
    ] {
        writeln!(input, "{line}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!((&answer["id"], answer["error"].is_string()), (&id, is_bad), "{answer}");
    }
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(1), &[][..]));
    folder.run("resolve --errors inline --to html").assert_fails(2, "--errors inline needs");
}

#[test]
fn each_input_gets_a_file_in_its_relative_place() {
    let line = json!({"text": TEXT}).to_string();
    let folder = (Folder::empty().with("in/a/x.md", TEXT).with("in/b/x.md", "Hi"))
        .with("in/b/x.txt", "Bye")
        .with("y.jsonl", &format!("{line}\n{line}"));
    let read = |name: &str| fs::read_to_string(folder.path(name)).unwrap();
    assert_eq!(folder.run(&format!("resolve in {RESOLVED} --out-dir out")).text(), "");
    assert_eq!([read("out/a/x.md"), read("out/b/x.md")], ["Mira sold Mira's bike.", "Hi"]);
    folder.run("resolve y.jsonl --to resolved --out-dir out").text();
    assert_eq!(read("out/y.jsonl").lines().count(), 2);
    folder.run("resolve in --to json --out-dir json").text();
    assert!(read("json/b/x.md.json").starts_with(r#"{"id":"b/x.md""#));
    assert!(read("json/b/x.txt.json").starts_with(r#"{"id":"x.txt""#));
    folder.run("resolve ./in/a/x.md in/b --to html --out-dir pages").text();
    assert!(
        read("pages/a/x.md.html").contains("Mira") && read("pages/b/x.txt.html").contains("Bye")
    );
    for usage in ["--out-dir out", "- --out-dir out", "in --out-dir out --out x"] {
        folder.run(&format!("resolve {usage}")).assert_fails(2, "error");
    }
}

#[test]
fn a_folder_of_results_loses_nothing_to_a_bad_input_or_an_existing_file() {
    let mixed = format!("7\n{}", json!({"text": TEXT}));
    let folder = (Folder::empty().with("in/a.txt", "Hi").with("in/b.jsonl", &mixed))
        .with("in/c.txt", "Bye")
        .with("out/a.txt", "mine");
    let read = |name: &str| fs::read_to_string(folder.path(name)).unwrap();
    let resolve = "resolve in/a.txt in/b.jsonl in/c.txt --to resolved";
    folder.run(&format!("{resolve} --out-dir out")).assert_fails(1, "--force");
    assert_eq!([read("out/a.txt"), read("out/c.txt")], ["mine", "Bye"]);
    assert_eq!(read("out/b.jsonl").lines().count(), 1);
    folder.run(&format!("{resolve} --out-dir in --force")).assert_fails(1, "not written");
    assert_eq!(read("in/b.jsonl"), mixed);
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;

    for (command, signal) in [("resolve", 2), ("convert --to conll", 2), ("resolve", 15)] {
        let folder = Folder::empty();
        let files = || fs::read_dir(&folder.0).unwrap().count();
        let mut child = start(&folder, &format!("{command} --out out"));
        // Held open, as waiting would close it and let the command finish.
        let _input = child.stdin.take();
        while files() == 0 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!((child.wait().unwrap().signal(), files()), (Some(signal), 0));
    }
}
