use crate::Folder;

const RULE: &str = "--------------------------------------------------------------------------";

/// What the command prints after its version line.
fn results(line: &str) -> String {
    let run = Folder::new().run(line);
    let (version, results) = run.text().split_once('\n').unwrap();
    assert!(version.starts_with("version: 8.01 "));
    results.to_owned()
}

#[test]
fn totals_have_fifteen_digits_and_percentages_cut_off() {
    let expected = format!(
        "
====== TOTALS =======
Identification of Mentions: Recall: (9 / 11) 81.81%\tPrecision: (9 / 9) 100%\tF1: 90%
{RULE}
Coreference: Recall: (2.85714285714286 / 5) 57.14%\tPrecision: (2.85714285714286 / 3) 95.23%\tF1: 71.42%
{RULE}
"
    );
    assert_eq!(results("scorer ceafe key.conll response.conll none"), expected);
    assert_eq!(results("scorer CEAFE key.conll response.conll none"), expected);
}

#[test]
fn blanc_has_both_kinds_of_link() {
    let expected = format!(
        "
Coreference:
Coreference links: Recall: (7 / 8) 87.5%\tPrecision: (7 / 10) 70%\tF1: 77.77%
{RULE}
Non-coreference links: Recall: (12 / 23) 52.17%\tPrecision: (12 / 12) 100%\tF1: 68.57%
{RULE}
BLANC: Recall: (0.698369565217391 / 1) 69.83%\tPrecision: (0.85 / 1) 85%\tF1: 73.17%
{RULE}
"
    );
    let found = results("scorer blanc key.conll response.conll none");
    assert!(found.ends_with(&expected), "{found}");
}

#[test]
fn all_is_the_five_metrics_in_turn() {
    let of = |metric| results(&format!("scorer {metric} key.conll response.conll none"));
    let each =
        ["muc", "bcub", "ceafm", "ceafe", "blanc"].map(|m| format!("\nMETRIC {m}:\n{}", of(m)));
    assert_eq!(of("all"), each.concat());
    assert!(of("lea").contains("Coreference: Recall: (8 / 11) 72.72%"));
}

#[test]
fn with_no_name_each_document_precedes_the_totals() {
    let first = "(nw/bike); part 000:
Total key mentions: 8
Total response mentions: 7
Strictly correct identified mentions: 7
Partially correct identified mentions: 0
No identified: 1
Invented: 0
Recall: (4 / 5) 80%\tPrecision: (4 / 5) 80%\tF1: 80%
";
    let found = results("scorer muc key.conll response.conll");
    assert!(found.starts_with(first) && found.contains("(wb/mill); part 000:\n"), "{found}");
    assert!(found.ends_with(&results("scorer muc key.conll response.conll none")));
}

#[test]
fn a_name_picks_one_document() {
    let folder = Folder::new();
    let run = |name| folder.run_with(["scorer", "muc", "key.conll", "response.conll", name], "");
    for name in ["(wb/mill); part 000", "wb/mill_0"] {
        let run = run(name);
        assert!(run.text().contains("Coreference: Recall: (1 / 1) 100%"), "{run:?}");
        assert_eq!(run.stderr, "");
    }
    run("mill").assert_fails(1, "key.conll: no document is named \"mill\"");
}

#[test]
fn an_unknown_metric_is_bad_usage() {
    Folder::new().run("scorer rouge key.conll response.conll").assert_fails(2, "ceafe");
}
