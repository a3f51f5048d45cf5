use crate::{Folder, KEY, RESPONSE, assert_close};

const SCORE: &str = "score key.conll response.conll --json";

fn first_document(conll: &str) -> &str {
    conll.split_inclusive("#end document\n").next().unwrap()
}

#[test]
fn json_has_every_metric_as_a_fraction() {
    let run = Folder::new().run(SCORE);
    let scores = run.json();
    for (metric, recall, precision) in [
        ("muc", 5.0 / 6.0, 5.0 / 6.0),
        ("bcub", 8.5 / 11.0, 7.5 / 9.0),
        ("ceafm", 8.0 / 11.0, 8.0 / 9.0),
        ("ceafe", 20.0 / 35.0, 20.0 / 21.0),
        ("blanc", (7.0 / 8.0 + 12.0 / 23.0) / 2.0, (7.0 / 10.0 + 1.0) / 2.0),
        ("lea", 8.0 / 11.0, 7.0 / 9.0),
        ("mentions", 9.0 / 11.0, 1.0),
    ] {
        assert_close(&scores[metric]["recall"], recall);
        assert_close(&scores[metric]["precision"], precision);
    }
    assert_close(&scores["conll"], (5.0 / 6.0 + 85.0 / 106.0 + 5.0 / 7.0) / 3.0);
    assert_eq!((scores.as_object().unwrap().len(), run.stderr.as_str()), (9, ""));
}

#[test]
fn the_table_has_percentages() {
    let expected = "          Recall  Precision     F1
MUC        83.33      83.33  83.33
B³         77.27      83.33  80.19
CEAF-m     72.73      88.89  80.00
CEAF-e     57.14      95.24  71.43
BLANC      69.84      85.00  73.17
LEA        72.73      77.78  75.17
Mentions   81.82     100.00  90.00
CoNLL                        78.32

2 documents, singletons kept
";
    assert_eq!(Folder::new().run("score key.conll response.conll").text(), expected);
}

#[test]
fn the_output_says_whether_singletons_count() {
    let folder = Folder::new();
    assert_eq!(folder.run(SCORE).json()["singletons"], "kept");
    let dropped = folder.run(&format!("{SCORE} --no-singletons")).json();
    assert_eq!(dropped["singletons"], "dropped");
    assert_close(&dropped["mentions"]["recall"], 0.9);
    let table = folder.run("score key.conll response.conll --no-singletons");
    assert!(table.text().contains("singletons dropped"));
}

#[test]
fn by_document_and_by_genre() {
    let folder = Folder::new();
    let scores = folder.run(&format!("{SCORE} --by-document --by-genre")).json();
    assert_eq!(scores["documents"][0]["id"], "nw/bike_0");
    assert_close(&scores["documents"][0]["muc"]["f1"], 0.8);
    assert_eq!(scores["genres"][1]["genre"], "wb");
    assert_close(&scores["genres"][1]["muc"]["f1"], 1.0);

    let table = folder.run("score key.conll response.conll --by-document --by-genre");
    let rows: Vec<Vec<&str>> =
        table.text().lines().map(|line| line.split_whitespace().take(2).collect()).collect();
    assert!(rows.contains(&vec!["nw/bike_0", "80.00"]) && rows.contains(&vec!["wb", "100.00"]));
}

#[test]
fn any_two_formats_and_names_score_alike() {
    let mut folder = Folder::new();
    let expected = folder.run(SCORE).json();
    for (side, format) in [("key", "jsonlines"), ("response", "jsonlines"), ("response", "conllu")]
    {
        folder.run(&format!("convert {side}.conll --to {format} --out {side}.{format}")).text();
    }
    let windows = format!("\u{feff}{}", RESPONSE.replace('\n', "\r\n"));
    let spaced = RESPONSE.replace('\t', "   ").replace("\n\n", "\n \n\n");
    folder = folder.with("gold", KEY).with("out.txt", &windows).with("OUT.CONLL", &spaced);
    for files in [
        "key.jsonlines response.conllu",
        "key.conll response.jsonlines",
        "gold out.txt",
        "gold OUT.CONLL",
    ] {
        assert_eq!(folder.run(&format!("score {files} --json")).json(), expected, "{files}");
    }

    assert_eq!(folder.run_with("score - out.txt --json".split(' '), KEY).json(), expected);
    let lines = folder.run("convert response.conll --to jsonlines");
    let args = "score gold - --response-from jsonlines --json".split(' ');
    assert_eq!(folder.run_with(args, lines.text()).json(), expected);
}

#[test]
fn a_response_is_its_predicted_clusters_and_a_key_its_own() {
    let line = r#"{"doc_key": "a", "sentences": [["x", "y", "z"]],
        "clusters": [[[0, 0], [1, 1], [2, 2]]], "predicted_clusters": [[[0, 0], [1, 1]]]}"#;
    let folder = Folder::new().with("out.jsonl", &line.replace('\n', ""));
    let muc = &folder.run("score out.jsonl out.jsonl --json").json()["muc"];
    assert_close(&muc["recall"], 0.5);
    assert_close(&muc["precision"], 1.0);
}

#[test]
fn a_split_of_a_folder_is_scored_against_a_file() {
    let other = KEY.replace("nw/", "bc/").replace("wb/", "tc/");
    let folder = Folder::new().with("corpus/dev/a.conll", KEY).with("corpus/train/b.conll", &other);
    let run = folder.run("score corpus response.conll --split dev --json");
    assert_eq!((run.json(), run.stderr), (folder.run(SCORE).json(), String::new()));
}

#[test]
fn files_that_name_no_document_pair_in_order() {
    let nameless = |conll: &str| {
        let line = |line| if str::starts_with(line, "#begin") { "# begin document " } else { line };
        conll.lines().map(line).collect::<Vec<_>>().join("\n")
    };
    let folder = Folder::new().with("a", &nameless(KEY)).with("b", &nameless(RESPONSE));
    assert_eq!(folder.run("score a b --json").json(), folder.run(SCORE).json());
    folder.run("score key.conll b").assert_fails(1, "no document names in common");
}

#[test]
fn mismatches_are_warnings() {
    let folder = Folder::new()
        .with("short", first_document(RESPONSE))
        .with("reworded", &RESPONSE.replace("Ana", "Eve"))
        .with("repeated", &RESPONSE.replace("\t(0)\n", &format!("\t{}\n", "(0)".repeat(20))));
    for (files, muc_recall, warning) in [
        ("key.conll short", 4.0 / 6.0, r#"the response lacks document "wb/mill_0""#),
        ("short response.conll", 1.0, r#"the key lacks document "wb/mill_0""#),
        ("key.conll reworded", 5.0 / 6.0, r#"word 5 is "Ana" in the key and "Eve""#),
        ("key.conll repeated", 5.0 / 6.0, "repeated mentions, each counted once"),
    ] {
        let run = folder.run(&format!("score {files} --json"));
        assert_close(&run.json()["muc"]["recall"], muc_recall);
        assert!(run.stderr.starts_with("warning: ") && run.stderr.contains(warning), "{run:?}");
    }
}

#[test]
fn what_cannot_be_scored_is_an_error_in_every_command() {
    let folder = Folder::new()
        .with("renamed", &RESPONSE.replace("part 000", "part 001"))
        .with("twice", &first_document(RESPONSE).repeat(2))
        .with("cut", RESPONSE.trim_end_matches("#end document\n"))
        .with("prose.txt", "Mira sold her bike.\n")
        .with("raw.jsonl", r#"{"id": "nw/bike_0", "text": "Mira sold her bike."}"#)
        .with("json", r#"{"doc_key": "nw/bike_0", "sentences": []}"#)
        .with("empty", "");
    for (response, message) in [
        ("renamed", "key.conll and renamed: the key and the response have no document names"),
        ("twice", "twice:1 and twice:23: the response has two documents named \"nw/bike_0\""),
        ("cut", "cut off"),
        ("prose.txt", "prose.txt:1"),
        ("raw.jsonl", "raw text"),
        ("json", "looks like jsonlines"),
        ("empty", "empty: the response has no documents"),
        ("absent", "absent"),
    ] {
        for command in ["score", "scorer muc", "analyze"] {
            folder.run(&format!("{command} key.conll {response}")).assert_fails(1, message);
        }
    }
    folder.run_with(["score", "-", "-"], KEY).assert_fails(1, "cannot both be standard input");
}

#[test]
fn a_bootstrap_of_two_documents_spans_their_scores() {
    let folder = Folder::new();
    let scores = folder.run(&format!("{SCORE} --samples 200 --seed 3")).json();
    let settings = serde_json::json!({ "samples": 200, "confidence": 0.95, "seed": 3 });
    assert_eq!(scores["bootstrap"], settings);
    assert_close(&scores["intervals"]["muc"]["low"], 0.8);
    assert_close(&scores["intervals"]["muc"]["high"], 1.0);

    let table = folder.run("score key.conll response.conll --bootstrap");
    assert!(table.text().contains("80.00 to 100.00"), "{table:?}");
    assert!(table.text().ends_with("95% intervals from 10000 samples, seed 0\n"));
}

#[test]
fn a_baseline_is_tested_by_paired_bootstrap() {
    let folder = Folder::new().with("short", first_document(RESPONSE));
    let scores = folder.run(&format!("{SCORE} --baseline key.conll --samples 999")).json();
    assert_close(&scores["baseline"]["conll"], 1.0);
    assert_close(&scores["differences"]["muc"]["estimate"], -1.0 / 6.0);
    assert_close(&scores["differences"]["muc"]["low"], -0.2);
    assert_close(&scores["differences"]["conll"]["p_value"], 0.002);

    let table = folder.run("score key.conll response.conll --baseline short");
    assert!(table.text().contains("+10.61  +0.00 to +100.00"), "{table:?}");
    assert!(table.stderr.starts_with("warning: short: the response lacks"));
}

#[test]
fn a_bootstrap_needs_sound_settings_and_two_documents() {
    let folder = Folder::new().with("short", first_document(RESPONSE));
    folder.run(&format!("{SCORE} --confidence 95")).assert_fails(2, "such as 0.95");
    folder.run(&format!("{SCORE} --samples 0")).assert_fails(2, "from 1 to");
    folder.run("score short short --bootstrap").assert_fails(1, "at least two");
}

#[test]
fn control_characters_in_a_document_stay_text() {
    let line =
        r#"{"doc_key": "a\n\u001b[2J", "sentences": [["\u001b[2J"]], "clusters": [[[0, 0]]]}"#;
    let folder = Folder::new().with("a.jsonl", line);
    for command in [
        "score a.jsonl a.jsonl --by-document",
        "scorer muc a.jsonl a.jsonl",
        "analyze a.jsonl a.jsonl --show starts-new-head",
    ] {
        let run = folder.run(command);
        assert!(run.text().contains(r"a\n\u{1b}[2J") && !run.text().contains('\u{1b}'), "{run:?}");
    }
}
