//! Agreement with the reference scorer 8.01, whose results are in each folder's `expected.tsv`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::{Folder, assert_close};

fn data(path: &str) -> PathBuf {
    let root = env::var_os("COREF_DATA").expect("COREF_DATA names the folder of real data");
    std::path::absolute(root).unwrap().join(path)
}

fn score(key: &Path, response: &Path) -> Value {
    let args = ["score", key.to_str().unwrap(), response.to_str().unwrap(), "--json"];
    Folder::new().run_with(args, "").json()
}

/// Checks every row, and gives their number.
fn check_expected(folder: &Path) -> usize {
    let expected = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let mut scored = HashMap::new();
    for row in &rows {
        let [key, response, metric, recall, precision, f1] = row[..] else { panic!("{row:?}") };
        let scores = (scored.entry((key, response)))
            .or_insert_with(|| score(&folder.join(key), &folder.join(response)));
        for (measure, expected) in [("recall", recall), ("precision", precision), ("f1", f1)] {
            // The reference scorer cuts BLANC's F1 off after four decimals.
            let tolerance = if (metric, measure) == ("blanc", "f1") { 1e-4 } else { 1e-5 };
            let found = scores[metric][measure].as_f64().unwrap();
            let error = (found - expected.parse::<f64>().unwrap()).abs();
            assert!(error <= tolerance, "{measure} is {found} for {row:?}");
        }
    }
    rows.len()
}

#[test]
#[ignore = "needs COREF_DATA"]
fn the_reference_scorers_own_cases() {
    assert_eq!(check_expected(&data("scorer-cases")), 36 * 5);
}

#[test]
#[ignore = "needs COREF_DATA"]
fn two_systems_on_wikicoref() {
    assert_eq!(check_expected(&data("WikiCoref/Evaluation")), 2 * 5);
}

#[test]
#[ignore = "needs COREF_DATA"]
fn wikicorefs_mmax_scores_100_against_its_key() {
    let key = data("WikiCoref/Evaluation/key-OntoNotesScheme");
    let scores = score(&key, &data("WikiCoref/Annotation"));
    for metric in coref_metrics::Metric::ALL {
        assert_close(&scores[metric.key()]["f1"], 1.0);
    }
}
