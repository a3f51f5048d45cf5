//! `coref resolve`, `evaluate`, `train` and `experiment`, run as a user runs them.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use common::{Folder, fixture};
use serde_json::{Value, json};

const TEXT: &str = "Mira sold her bike.";

fn lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn standard_input_gives_clusters_to_read() {
    let run = Folder::empty().run_with(["resolve"], "Mira sold her bike. She misses it.\n");
    assert_eq!((run.text(), run.stderr.as_str()), ("1. Mira | her | She\n2. her bike | it\n", ""));
    assert_eq!(Folder::empty().run("resolve").text(), "(no clusters)\n");
}

#[test]
fn json_offsets_count_a_bom_and_each_carriage_return() {
    let found = Folder::empty()
        .with("A.TXT", "\u{feff}\r\nMira sold her bike.\r\n")
        .run("resolve A.TXT --to json")
        .json();
    let her = &found["clusters"][0]["mentions"][1];
    assert_eq!(
        json!([found["id"], her["text"], her["start"], her["end"], her["kind"]]),
        json!(["A.TXT", "her", 13, 16, "pronoun"])
    );
}

#[test]
fn a_bad_line_is_reported_and_the_others_are_written_in_order() {
    let good = |id: usize| json!({"id": id, "text": TEXT, "mine": [id]}).to_string();
    let input = [
        good(1),
        "{".into(),
        r#"{"sentences": [["Hi"]], "clusters": [[[0, 4]]]}"#.into(),
        good(4),
        json!({"text": ""}).to_string(),
    ];
    let folder = Folder::empty().with("in.jsonl", &input.join("\r\n"));
    let run = folder.run("resolve in.jsonl --to json");
    assert!(
        run.code == Some(1)
            && run.stderr.contains("in.jsonl:2")
            && run.stderr.contains("in.jsonl:3"),
        "{run:?}"
    );
    let kept: Vec<Value> =
        lines(&run.stdout).iter().map(|line| json!([line["id"], line["mine"]])).collect();
    assert_eq!(kept, [json!([1, [1]]), json!([4, [4]]), json!(["in.jsonl:5", null])]);
    assert_eq!(folder.run("resolve in.jsonl --to json --out out.jsonl").code, Some(1));
    assert_eq!(std::fs::read_to_string(folder.path("out.jsonl")).unwrap(), run.stdout);
}

#[test]
fn bad_files_models_and_usage_are_named() {
    let folder = Folder::empty().with("a.txt", TEXT);
    std::fs::write(folder.path("latin.txt"), b"Fine.\nZo\xeb").unwrap();
    folder.run("resolve a.txt none.txt").assert_fails(1, "none.txt");
    folder.run("resolve latin.txt").assert_fails(1, "latin.txt:2");
    folder.run("resolve a.txt --model none").assert_fails(1, "small and base");
    folder.run("resolve a.txt --model .").assert_fails(1, "config.json");
    std::fs::write(folder.path("wide.txt"), b"H\0i\0").unwrap();
    folder.run("resolve wide.txt").assert_fails(1, "UTF-16");
    std::fs::write(folder.path("README"), TEXT).unwrap();
    folder.run("resolve README").assert_fails(1, "--from");
    folder.run("resolve a.txt --out a.txt").assert_fails(1, "--force");
    folder.run("evaluate a.txt").assert_fails(1, "raw text");
    for usage in ["--threshold 2", "--threads 0", "--to pdf", "--refine-margin 1"] {
        folder.run(&format!("resolve a.txt {usage}")).assert_fails(2, "error");
    }
}

#[test]
fn a_failure_never_replaces_a_file_with_nothing_or_an_input_with_a_part() {
    let mixed = format!("{}\n{{", json!({"text": TEXT}));
    let folder = Folder::empty().with("in/mixed.jsonl", &mixed).with("bad.jsonl", "{");
    for input in ["bad.jsonl", "in/mixed.jsonl", "in"] {
        folder
            .run(&format!("resolve {input} --to json --out in/mixed.jsonl --force"))
            .assert_fails(1, "not written");
        assert_eq!(std::fs::read_to_string(folder.path("in/mixed.jsonl")).unwrap(), mixed);
    }
}

#[test]
fn text_files_stay_apart_and_a_repeated_name_is_reported() {
    let run = Folder::empty()
        .with("a/x.txt", "Hi")
        .with("b/x.txt", "Bye")
        .run("resolve a b --to resolved");
    assert!(run.text() == "Hi\nBye" && run.stderr.contains("same id"), "{run:?}");
}

#[test]
fn every_command_cuts_markdown_and_dialogues_alike() {
    let code = "Mira wrote `she = 1` and she ran.";
    let turns = json!({"turns": [{"role": "user", "text": code}]});
    let folder = Folder::empty().with("a.md", code).with("b.jsonl", &turns.to_string());
    let words = |line: &str| folder.run(&format!("{line} --to jsonl")).json()["sentences"].take();
    assert_eq!(words("convert b.jsonl"), words("resolve b.jsonl"));
    for line in ["convert a.md", "resolve a.md", "resolve b.jsonl --markdown"] {
        assert_eq!(words(line), json!([["Mira", "wrote", "and", "she", "ran", "."]]));
    }
    assert!(folder.run("resolve b.jsonl").stderr.contains("no `speaker`"));
}

#[test]
fn fine_tuning_keeps_the_architecture_and_the_calibration() {
    let folder = Folder::empty().with("a.json", r#"{"model": {"spans": {"max_width": 5}}}"#);
    folder.run("train --init small --config a.json --print-config").assert_fails(1, "`model`");
    let printed = folder.run("train --init base --print-config").json();
    assert_eq!(json!([printed["model"], printed["training"]["tune"]]), json!([null, false]));
}

#[test]
fn each_corpus_format_gets_the_same_clusters() {
    let folder = Folder::empty().with("a.txt", TEXT);
    let line = folder.run("resolve a.txt --to jsonlines").json();
    assert_eq!(line["sentences"], json!([["Mira", "sold", "her", "bike", "."]]));
    assert_eq!(
        json!([line["predicted_clusters"], line["clusters"]]),
        json!([[[[0, 0], [2, 2]]], null])
    );
    for format in ["conll", "conllu"] {
        folder.run(&format!("resolve a.txt --to {format} --out a.{format}")).text();
        assert_eq!(
            folder.run(&format!("convert a.{format} --to jsonlines")).json()["clusters"],
            line["predicted_clusters"]
        );
    }
}

#[test]
fn a_corpus_file_keeps_its_other_columns_and_comments() {
    for (name, format) in [("harbour.v4_gold_conll", "conll"), ("harbour.conllu", "conllu")] {
        let path = fixture(&format!("formats/{name}"));
        let run = Folder::empty().run_with(["resolve", &path, "--to", format], "");
        let but_last_column = |text: &str| -> Vec<String> {
            let cut = |line: &str| {
                if line.starts_with('#') {
                    line
                } else {
                    line.trim_end_matches(|c: char| !c.is_whitespace())
                }
                .to_owned()
            };
            text.lines().map(cut).collect()
        };
        assert_eq!(
            but_last_column(run.text()),
            but_last_column(&std::fs::read_to_string(&path).unwrap())
        );
    }
}

#[test]
fn rewriting_gives_back_the_form_that_it_was_given() {
    let turns = json!({"id": 7, "turns": [{"speaker": 1, "text": "Hi"}, {"text": TEXT}]});
    let folder = Folder::empty()
        .with("a.md", "Mira sold her bike.\r\n\r\n    her = 1")
        .with("b.jsonl", &turns.to_string());
    assert_eq!(
        folder.run("resolve a.md --to resolved --rewrite-threshold 0").text(),
        "Mira sold Mira's bike.\r\n\r\n    her = 1"
    );
    let line = folder.run("resolve b.jsonl --to resolved --rewrite-threshold 0").json();
    assert_eq!(
        json!([line["id"], line["resolved_turns"]]),
        json!([7, ["Hi", "Mira sold Mira's bike."]])
    );
    let her = folder.run("resolve b.jsonl --to json").json()["clusters"][0]["mentions"][1].take();
    assert_eq!(json!([her["turn"], her["start"]]), json!([1, 10]));
}

#[test]
fn each_line_is_answered_as_it_comes_and_a_closed_pipe_is_a_quiet_exit() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coref"));
    command.args(["resolve", "--from", "jsonlines", "--to", "json"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for id in 0..2 {
        writeln!(input, "{}", json!({"id": id, "text": TEXT})).unwrap();
        assert_eq!(lines(&answers.next().unwrap().unwrap())[0]["id"], id);
    }
    drop(answers);
    writeln!(input, "{}", json!({"text": TEXT})).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}

#[test]
fn evaluate_is_resolve_and_then_score() {
    let (folder, key) = (Folder::empty(), fixture("corpus/dev.jsonlines"));
    folder.run_with(["resolve", &key, "--to", "jsonlines", "--out", "out.jsonl"], "").text();
    let scores = folder.run_with(["evaluate", &key, "--json"], "").json();
    assert_eq!(scores, folder.run_with(["score", &key, "out.jsonl", "--json"], "").json());
    assert!(scores["conll"].as_f64().unwrap() > 0.5);
    let counts = folder
        .run_with(["evaluate", &key, "--json", "--rewriting", "--rewrite-threshold", "0"], "")
        .json();
    assert!(counts["right"].as_u64().unwrap() > 3 && counts["pronouns"] == 17, "{counts}");
    folder.run_with(["evaluate", &key, "--raw-text"], "").assert_fails(1, "no running text");
    assert!(
        folder
            .run_with(["evaluate", &fixture("formats/harbour.conllu"), "--raw-text", "--json"], "")
            .json()["conll"]
            .as_f64()
            .unwrap()
            > 0.0
    );
}

#[test]
fn fine_tuning_on_one_file_prints_both_scores_and_writes_a_model() {
    let folder = Folder::empty().with("new.txt", "Ivo rowed home. He was late.");
    let train = [
        "train",
        "--init",
        "small",
        &fixture("corpus/dev.jsonlines"),
        "--unlabelled",
        "new.txt",
        "--epochs",
        "1",
        "--out",
        "mine",
    ];
    let run = folder.run_with(train, "");
    assert!(
        run.text().contains("before")
            && run.stderr.contains("holding out 1")
            && run.stderr.contains("adversary"),
        "{run:?}"
    );
    assert_eq!(folder.run_with(["resolve", "--model", "mine"], TEXT).text(), "1. Mira | her\n");
    assert!(folder.run_with(train, "").stderr.contains("resuming at step 3 of 3"));
}

#[test]
fn a_printed_configuration_reads_back_and_an_unknown_key_does_not() {
    let printed =
        Folder::empty().run("train --preset quick --seed 9 --print-config").text().to_owned();
    let folder =
        Folder::empty().with("a.json", &printed).with("b.json", r#"{"training": {"sed": 1}}"#);
    assert_eq!(folder.run("train --config a.json --print-config").text(), printed);
    folder
        .run("train --config b.json --print-config")
        .assert_fails(1, "b.json: unknown field `sed`");
}

#[test]
fn completions_name_the_commands() {
    assert!(Folder::empty().run("completions bash").text().contains("--rewrite-threshold"));
}

#[test]
fn a_dialogue_stays_one_when_its_output_is_resolved_again() {
    let turns = [("Ann", "Isn't it late?"), ("Bo", TEXT)];
    let turns = turns.map(|(speaker, text)| json!({"speaker": speaker, "text": text}));
    let folder = Folder::empty().with("a.jsonl", &json!({"turns": turns}).to_string());
    folder.run("resolve a.jsonl --to jsonlines -o b.jsonl").text();
    for (target, key) in [("json", "clusters"), ("resolved", "resolved_turns")] {
        let [first, again] = ["a", "b"]
            .map(|name| folder.run(&format!("resolve {name}.jsonl --to {target}")).json());
        assert!(first[key][0] != Value::Null && first[key] == again[key], "{first} {again}");
    }
}

#[test]
fn words_that_add_anything_to_their_turns_are_read_instead() {
    for (key, value, turns) in [
        ("speakers", json!([["Ann", "Ann"]]), json!(["Rain fell"])),
        ("speakers", json!([["Ann", "Bo"]]), Value::Null),
        ("pos_tags", json!([["NN", "VBD"]]), Value::Null),
        ("sentences", json!([["Rain"], ["fell"]]), Value::Null),
        ("turns", json!([{"text": "Snow fell"}]), Value::Null),
    ] {
        let mut line = json!({"turns": [{"speaker": "Ann", "text": "Rain fell"}], "sentences": [["Rain", "fell"]]});
        line[key] = value;
        let folder = Folder::empty().with("a.jsonl", &line.to_string());
        let found = folder.run("resolve a.jsonl --to resolved").json();
        assert_eq!(
            json!([found["resolved"], found["resolved_turns"]]),
            json!(["Rain fell", turns])
        );
    }
}

#[test]
fn options_that_suggest_another_output_get_a_warning() {
    for (options, warns) in [
        ("-o b.JSON", true),
        ("-o b.json --to text", false),
        ("-o b.txt", false),
        ("--rewrite-nominals", true),
        ("--rewrite-threshold 0.1 --to resolved", false),
    ] {
        let run = Folder::empty().with("a.txt", TEXT).run(&format!("resolve a.txt {options}"));
        assert_eq!((run.code, run.stderr.contains("--to")), (Some(0), warns), "{options}");
    }
}
