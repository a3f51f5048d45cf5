use serde_json::json;

use crate::Folder;

const ANALYZE: &str = "analyze key.conll response.conll";

#[test]
fn the_error_table_and_the_missed_mentions() {
    let expected = "               New head    Right  Seen head  Right  Pronoun   Right
Starts entity         3  100.00%          0      -        0       -
Anaphoric             0        -          1  0.00%        5  80.00%

Width  Key mentions  Missed   Share
1                 8       1  12.50%
2                 2       1  50.00%
3                 1       0   0.00%
All              11       2  18.18%

2 documents, singletons kept
";
    let folder = Folder::new();
    assert_eq!(folder.run(ANALYZE).text(), expected);

    let tables = folder.run(&format!("{ANALYZE} --json --no-singletons")).json();
    let pronouns = json!({ "role": "anaphoric", "form": "pronoun", "count": 5, "right": 4 });
    assert_eq!(tables["cells"][5], pronouns);
    assert_eq!(tables["widths"][1], json!({ "width": 2, "mentions": 1, "missed": 0 }));
    assert_eq!(tables["singletons"], "dropped");
}

#[test]
fn every_cell_lists_what_it_counts() {
    let folder = Folder::new();
    for cell in folder.run(&format!("{ANALYZE} --json")).json()["cells"].as_array().unwrap() {
        let name = format!("{}-{}", cell["role"].as_str().unwrap(), cell["form"].as_str().unwrap());
        let name = name.replace("_entity", "").replace('_', "-");
        let listing = folder.run(&format!("{ANALYZE} --json --show {name}"));
        assert_eq!(cell["count"], listing.text().lines().count(), "{name}");
    }
}

#[test]
fn wrong_links_and_missed_mentions_are_shown_in_context() {
    let folder = Folder::new();
    let wrong = format!("{ANALYZE} --show anaphoric-pronoun --wrong --context 2");
    let expected = "nw/bike_0 [7, 7]: the key has them as different entities
  mention    Ana . [She] rides it
  linked to  Mira sold [her] bike to
  key has    bike to [Ana] . She

";
    assert_eq!(folder.run(&wrong).text(), expected);
    let link = folder.run(&format!("{wrong} --json")).json();
    assert_eq!(link["verdict"], "different_entities");
    let her = json!({ "span": [2, 2], "text": "her", "before": "Mira sold", "after": "bike to" });
    assert_eq!(link["antecedent"], her);

    let missed = folder.run(&format!("{ANALYZE} --show missed --context 1"));
    assert!(missed.text().ends_with("wb/mill_0 [5, 6]: missed\n  mention    by [a ford] .\n\n"));
}

#[test]
fn predicted_antecedents_are_the_links_judged() {
    let mut line = json!({
        "doc_key": "a",
        "sentences": [["Mira", "Ana", "she"]],
        "clusters": [[[0, 0], [2, 2]]],
        "predicted_clusters": [[[0, 0], [1, 1], [2, 2]]],
    });
    let verdict = |line: &serde_json::Value| {
        let folder = Folder::new().with("a.jsonl", &line.to_string());
        folder.run("analyze a.jsonl a.jsonl --json --show anaphoric-pronoun").json()["verdict"]
            .take()
    };
    assert_eq!(verdict(&line), "spurious_antecedent");
    line["predicted_antecedents"] = json!([[[1, 1], [0, 0]], [[2, 2], [0, 0]]]);
    assert_eq!(verdict(&line), "right");
}

#[test]
fn deeply_nested_mentions_are_all_counted() {
    const DEPTH: usize = 25_000;
    let nested = Vec::from_iter((0..DEPTH).map(|first| [first, DEPTH - 1]));
    let line = json!({"sentences": [vec!["cat"; DEPTH]], "clusters": [nested]});
    let folder = Folder::empty().with("a.jsonl", &line.to_string());
    let tables = folder.run("analyze a.jsonl a.jsonl --json").json();
    assert_eq!(tables["cells"][4]["right"], DEPTH - 1);
}

#[test]
fn a_files_name_is_escaped_in_messages() {
    let folder = Folder::new().with("a\x1b.conll", "");
    let run = folder.run("analyze key.conll a\x1b.conll");
    run.assert_fails(1, r"error: a\u{1b}.conll: ");
    assert!(!run.stderr.contains('\x1b'));
}
