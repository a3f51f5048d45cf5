//! `coref score`, `coref scorer` and `coref analyze`, run as a user runs them.

mod analyze;
mod real_data;
mod score;
mod scorer;

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

const KEY: &str = include_str!("../../../../data-fixtures/scoring/key.conll");
const RESPONSE: &str = include_str!("../../../../data-fixtures/scoring/response.conll");

/// A scratch folder that starts with `key.conll` and `response.conll`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap()).with("key.conll", KEY).with("response.conll", RESPONSE)
    }

    fn with(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn run(&self, line: &str) -> Run {
        self.run_with(line.split(' '), "")
    }

    fn run_with<'a>(&self, args: impl IntoIterator<Item = &'a str>, stdin: &str) -> Run {
        let mut command = cargo_bin_cmd!("coref");
        let output = command.current_dir(&self.0).args(args).write_stdin(stdin).output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn text(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:?}");
        &self.stdout
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, code: i32, message: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{self:?}");
        assert!(self.stderr.contains(message), "{self:?}");
    }
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected}");
}
