//! `coref convert`, and the handling of input and output that the commands share.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data-fixtures/formats");

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

/// `coref convert`, run among the fixtures.
fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coref"));
    command.current_dir(FIXTURES).arg("convert").args(arguments.split(' '));
    command
}

fn run(command: Command, stdin: &str) -> Outcome {
    let output = assert_cmd::Command::from_std(command).write_stdin(stdin).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn convert(arguments: &str, stdin: &str) -> Outcome {
    run(command(arguments), stdin)
}

fn convert_with(arguments: &str, path: &Path) -> Outcome {
    let mut command = command(arguments);
    command.arg(path);
    run(command, "")
}

#[test]
fn a_chain_of_conversions_comes_back_to_its_start() {
    let start =
        convert("harbour.v4_gold_conll litbank.conll ontogum.conll mmax --to jsonlines", "");
    assert_eq!(start.stdout.lines().count(), 5);
    let mut text = start.stdout.clone();
    for step in ["jsonlines --to conllu", "conllu --to conll", "conll --to jsonlines"] {
        let outcome = convert(&format!("--from {step}"), &text);
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
        text = outcome.stdout;
    }
    assert_eq!(text, start.stdout);
}

#[test]
fn predicted_clusters_are_taken_unless_gold_is_asked_for() {
    let gulls = |arguments| -> Vec<String> {
        let rows = convert(arguments, "").stdout;
        let rows = rows.lines().filter(|row| row.starts_with("gulls"));
        rows.map(|row| row.rsplit('\t').next().unwrap().to_owned()).collect()
    };
    assert_eq!(gulls("harbour.jsonlines --to conll"), ["-", "(0)", "(0)"]);
    assert_eq!(gulls("harbour.jsonlines --to conll --gold"), ["(0)", "-", "(0)"]);
}

#[test]
fn raw_text_is_cut_into_words() {
    let outcome = convert("--to jsonlines", "Mira left. She waved.");
    let sentences = r#"[["Mira","left","."],["She","waved","."]]"#;
    assert_eq!(
        outcome.stdout,
        format!(
            "{{\"doc_key\":\"-\",\"text\":\"Mira left. She waved.\",\"sentences\":{sentences}}}\n"
        )
    );
    assert_eq!(outcome.stderr, "");
    let outcome = convert("--to jsonlines", "#begin document a\n#end document\n");
    assert!(
        outcome.stderr.starts_with("warning: <stdin>: read as raw text, but it looks like conll")
    );
}

#[test]
fn a_loss_is_a_warning_on_standard_error() {
    let outcome =
        convert("--from jsonlines --to conll", r#"{"id":"d","sentences":[["New York"]]}"#);
    assert_eq!(outcome.code, 0);
    assert!(outcome.stdout.contains("\tNew_York\t"));
    assert!(outcome.stderr.starts_with("warning: <stdin>:1: in `d`, a CoNLL word cannot"));
}

#[test]
fn a_bad_line_is_reported_and_the_rest_written() {
    let outcome =
        convert("--from jsonlines --to jsonlines", "{\"text\":\"a\"}\n{\n{\"text\":\"b\"}");
    assert_eq!(
        (outcome.code, outcome.stdout.lines().count(), outcome.stderr.lines().count()),
        (1, 2, 1)
    );
    assert!(outcome.stderr.starts_with("error: <stdin>:2: "));
}

#[test]
fn a_text_of_too_many_words_spares_the_next() {
    let lines = format!("{{\"text\":\"{}\"}}\n{{\"text\":\"b\"}}", ",".repeat(8_000_001));
    let outcome = convert("--from jsonlines --to jsonlines", &lines);
    assert_eq!((outcome.code, outcome.stdout.lines().count()), (1, 1));
    assert!(outcome.stderr.starts_with("error: <stdin>:1: the text has more than"));
}

#[test]
fn exit_codes() {
    for (arguments, code, message) in [
        ("litbank.conll absent.conll --to conll", 1, "error: absent.conll: "),
        ("litbank.conll --from conllu --to conll", 1, "error: litbank.conll:2: "),
        ("--from conll --to conll", 1, "error: the input holds no documents"),
        ("--from mmax --to conll", 1, "it needs a path"),
        ("mmax --split dev --to conll", 1, "error: mmax: the folder has no dev split"),
        ("litbank.conll --to conll --out absent/a.conll", 1, "its folder does not exist"),
        ("litbank.conll --to conll --out mmax --force", 1, "error: mmax: it is a folder"),
        ("litbank.conll", 2, "--to"),
        ("litbank.conll --to mmax", 2, "jsonlines, conll, conllu"),
    ] {
        let outcome = convert(arguments, "");
        assert_eq!((outcome.code, &*outcome.stdout), (code, ""), "{arguments}");
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn an_existing_file_gives_way_only_to_force_and_a_whole_result() {
    let folder = tempfile::tempdir().unwrap();
    let out = &folder.path().join("out.conll");
    fs::write(out, "old").unwrap();
    let refused = convert_with("litbank.conll --to conll --out", out);
    assert!(refused.code == 1 && refused.stderr.contains("--force"));
    let failed =
        convert_with("litbank.conll harbour.conllu --from conll --to conll --force --out", out);
    assert_eq!((failed.code, &*fs::read_to_string(out).unwrap()), (1, "old"));
    assert!(failed.stderr.ends_with("out.conll: not written\n"), "{}", failed.stderr);

    let forced = convert_with("litbank.conll --to conll --force --out", out);
    assert_eq!((forced.code, &*forced.stdout), (0, ""));
    assert_eq!(
        fs::read(out).unwrap(),
        fs::read(Path::new(FIXTURES).join("litbank.conll")).unwrap()
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_new_file_is_zipped_by_name_and_has_ordinary_permissions() {
    let folder = tempfile::tempdir().unwrap();
    let (out, plain) = (&folder.path().join("out.conllu.gz"), &folder.path().join("plain"));
    assert_eq!(convert_with("harbour.conllu --to conllu --out", out).code, 0);
    assert_eq!(fs::read(out).unwrap()[..2], [0x1f, 0x8b]);
    assert_eq!(
        convert_with("--to conllu", out).stdout,
        convert("harbour.conllu --to conllu", "").stdout
    );
    fs::write(plain, "").unwrap();
    assert_eq!(out.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let mut child = command("--to conll")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    // More than a pipe holds, in case another test's child has briefly inherited its end.
    child.stdin.take().unwrap().write_all("Rain fell. ".repeat(5000).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[cfg(unix)]
#[test]
fn a_messy_folder_gives_its_good_files_and_plain_messages() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.txt", "Hi"), ("b.html", ""), ("c.docx", ""), ("d\x1b[2J\n.txt", "\0")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    std::os::unix::fs::symlink("nowhere", folder.path().join("e.txt")).unwrap();
    let Outcome { code, stdout, stderr } = convert_with("--to brackets", folder.path());
    assert_eq!((code, &*stdout), (1, "=== a.txt\nHi\n\n"));
    let [skipped, link, name] = stderr.lines().collect::<Vec<_>>()[..] else { panic!("{stderr}") };
    assert!(skipped.contains("skipped 2 files") && link.contains("e.txt: the link"), "{stderr}");
    assert!(name.contains(r"d\u{1b}[2J\n.txt:1: "), "{stderr}");
}
