//! `coref wiki`, as a user runs it.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data-fixtures/wikipedia");

/// A folder that holds `dump.xml`.
fn workplace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(Path::new(FIXTURES).join("dump.xml"), folder.path().join("dump.xml")).unwrap();
    folder
}

fn wiki(folder: &TempDir, args: &[&str], input: impl Into<Vec<u8>>) -> Assert {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coref"));
    command.current_dir(folder).arg("wiki").args(args).write_stdin(input).assert()
}

fn fails_with(outcome: Assert, message: &str) {
    let outcome = outcome.code(1).stdout("");
    let stderr = String::from_utf8_lossy(&outcome.get_output().stderr);
    assert!(stderr.contains(message), "{stderr}");
}

const ANSWERS: &str = r#"{"name":"J. Doe","title":"Jane Doe","categories":["novelist","person"]}
{"name":"No \"one\"","title":null,"categories":[]}
"#;

#[test]
fn a_built_index_links_arguments_or_lines() {
    let folder = workplace();
    wiki(&folder, &["build", "dump.xml", "--out", "index"], "")
        .success()
        .stdout("")
        .stderr("index: 3 titles with categories, 4 redirects, 10 surfaces\n");
    wiki(&folder, &["lookup", "index", "J. Doe", "No \"one\""], "").success().stdout(ANSWERS);
    wiki(&folder, &["lookup", "index"], "\u{FEFF}J. Doe\r\nNo \"one\"").success().stdout(ANSWERS);
    fails_with(wiki(&folder, &["lookup", "index"], b"\xFF"), "standard input:1");
    fails_with(wiki(&folder, &["lookup", "index"], "a".repeat(70_000)), "must be shorter");
}

#[test]
fn tables_import() {
    let folder = workplace();
    wiki(&folder, &["import", &format!("{FIXTURES}/tables"), "--out", "index"], "").success();
    wiki(&folder, &["lookup", "index", "Doe"], "")
        .stdout("{\"name\":\"Doe\",\"title\":\"John Doe\",\"categories\":[\"painter\"]}\n");
}

#[test]
fn a_piped_dump_builds_only_if_it_is_whole() {
    let folder = workplace();
    let dump = fs::read(folder.path().join("dump.xml")).unwrap();
    fails_with(wiki(&folder, &["build", "-", "--out", "index"], &dump[..900]), "cut short");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    wiki(&folder, &["build", "--out", "index"], dump).success();
    wiki(&folder, &["lookup", "index", "J. Doe", "No \"one\""], "").stdout(ANSWERS);
}

#[test]
fn only_force_replaces_a_file_and_never_the_dump() {
    let folder = workplace();
    fs::write(folder.path().join("index"), "mine").unwrap();
    fails_with(wiki(&folder, &["build", "dump.xml", "--out", "index"], ""), "pass --force");
    assert_eq!(fs::read(folder.path().join("index")).unwrap(), b"mine");
    fails_with(
        wiki(&folder, &["build", "dump.xml", "--out", "./dump.xml", "--force"], ""),
        "its own dump",
    );
    wiki(&folder, &["build", "dump.xml", "--out", "index", "--force"], "").success();
    wiki(&folder, &["lookup", "index", "J. Doe", "No \"one\""], "").stdout(ANSWERS);
}

#[test]
fn the_wrong_file_is_named() {
    let folder = workplace();
    fails_with(wiki(&folder, &["build", "gone.xml", "--out", "index"], ""), "gone.xml: ");
    fails_with(wiki(&folder, &["import", ".", "--out", "index"], ""), "no categories.json");
    fails_with(
        wiki(&folder, &["lookup", "dump.xml", "Doe"], ""),
        "dump.xml: it is not a Wikipedia index",
    );
    wiki(&folder, &["build", "dump.xml"], "").code(2);
}
