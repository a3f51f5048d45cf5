//! Encoders from a Hub on loopback, as a user of `coref train` and `coref resolve` meets them.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use assert_cmd::cargo::cargo_bin_cmd;
use common::{Folder, Run, fixture};
use serde_json::{Value, json};

const FIRST: &str = "1111111111111111111111111111111111111111";
const LATER: &str = "2222222222222222222222222222222222222222";

type Files = BTreeMap<&'static str, Vec<u8>>;

#[derive(Default)]
struct Repository {
    /// The last is `main`.
    commits: Vec<(&'static str, Files)>,
    /// Whether to turn away the next request.
    is_busy: bool,
    downloads: Vec<String>,
}

impl Repository {
    fn answer(&mut self, mut stream: TcpStream) {
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let (method, path) = head[0].rsplit_once(' ').unwrap().0.split_once(' ').unwrap();
        let (revision, name) = path.split_once("/resolve/").unwrap().1.split_once('/').unwrap();
        if std::mem::take(&mut self.is_busy) {
            let head = "retry-after: 2\r\ncontent-length: 0\r\nconnection: close";
            return write!(stream, "HTTP/1.1 429 X\r\n{head}\r\n\r\n").unwrap();
        }
        let (commit, files) =
            self.commits.iter().rfind(|(commit, _)| ["main", commit].contains(&revision)).unwrap();
        let (bytes, mut etag) = (&files[name], DefaultHasher::new());
        bytes.hash(&mut etag);
        let (etag, length) = (etag.finish(), bytes.len());
        let head = format!("x-repo-commit: {commit}\r\netag: {etag}\r\ncontent-length: {length}");
        write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\nconnection: close\r\n\r\n").unwrap();
        if method == "GET" {
            self.downloads.push(name.to_owned());
            stream.write_all(bytes).unwrap();
        }
    }
}

struct Site {
    folder: Folder,
    endpoint: String,
    repository: Arc<Mutex<Repository>>,
}

impl Site {
    fn new(files: Files) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let repository = Repository { commits: vec![(FIRST, files)], ..Repository::default() };
        let repository = Arc::new(Mutex::new(repository));
        let served = repository.clone();
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| served.lock().unwrap().answer(stream.unwrap()));
        });
        let transformer =
            json!({"layers": 2, "taps": [2], "tuned_layers": 1, "rank": 2, "max_tokens": 64});
        let settings = json!({
            "model": {
                "words": {"transformer": transformer, "projection": 8},
                "context": {"hidden": 4},
                "spans": {"max_width": 2, "projection": 8, "head_hidden": [4], "mention_hidden": [4]},
                "pairs": {"hidden": [4]},
            },
            "training": {"tune": false},
        });
        let document = json!({
            "doc_key": "a",
            "sentences": [["Mira", "left", "."], ["She", "waved", "."]],
            "clusters": [[[0, 0], [3, 3]]],
        });
        let folder = (Folder::empty().with("tiny.json", &settings.to_string()))
            .with("a.jsonlines", &document.to_string())
            .with("a.txt", "Mira left. She waved.");
        Self { folder, endpoint, repository }
    }

    /// Runs with none of the user's own variables, and this home for Hugging Face.
    fn run(&self, home: &str, line: &str) -> Run {
        let mut command = cargo_bin_cmd!("coref");
        command
            .env_clear()
            .env("HF_ENDPOINT", &self.endpoint)
            .env("HF_HOME", self.folder.path(home));
        let output = command.current_dir(&self.folder.0).args(line.split(' ')).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Run { code: output.status.code(), stdout, stderr }
    }

    fn train(&self) -> Run {
        let line =
            "train a.jsonlines --dev a.jsonlines --preset base --config tiny.json --epochs 1";
        self.run("hf", &format!("{line} --encoder acme/tiny --out model"))
    }

    fn take_downloads(&self) -> Vec<String> {
        std::mem::take(&mut self.repository.lock().unwrap().downloads)
    }
}

fn encoder() -> Files {
    let read = |name| (name, fs::read(fixture(&format!("encoders/roberta/{name}"))).unwrap());
    ["config.json", "tokenizer.json", "model.safetensors"].map(read).into()
}

/// The encoder with one key of one file changed, or left out if it is null.
fn encoder_with(file: &'static str, key: &str, value: Value) -> Files {
    let mut files = encoder();
    let mut json: Value = serde_json::from_slice(&files[file]).unwrap();
    json[key] = value;
    json.as_object_mut().unwrap().retain(|name, value| name != key || !value.is_null());
    files.insert(file, format!("\u{FEFF}{json}").into());
    files
}

#[test]
fn a_model_outlives_a_change_to_its_encoder() {
    let site = Site::new(encoder());
    site.train().text();
    let path = site.folder.path("model/config.json");
    let mut config: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let transformer = config["model"]["words"]["transformer"].as_object_mut().unwrap();
    assert_eq!(transformer.remove("revision").unwrap(), FIRST);
    let resolve = |home| site.run(home, "resolve a.txt --model model").text().to_owned();
    let expected = resolve("hf");

    let changed = encoder_with("config.json", "layer_norm_eps", json!(0.5));
    site.repository.lock().unwrap().commits.push((LATER, changed));
    assert_eq!(resolve("new-machine"), expected);

    // A model that records no commit, in a cache that has followed `main`.
    fs::write(&path, config.to_string()).unwrap();
    fs::write(site.folder.path("hf/hub/models--acme--tiny/refs/main"), LATER).unwrap();
    site.take_downloads();
    assert_eq!(resolve("hf"), expected);
    assert!(site.take_downloads().is_empty());
}

#[test]
fn an_encoder_that_we_cannot_run_is_refused_before_its_weights() {
    for (file, key, value, message) in [
        ("config.json", "is_decoder", json!(true), "`is_decoder` is set"),
        ("config.json", "model_type", json!("gpt2"), "gpt2"),
        ("config.json", "model_type", Value::Null, "no `model_type`"),
        ("config.json", "num_attention_heads", json!(0), "does not divide"),
        ("config.json", "num_hidden_layers", json!(1), "allows 1"),
        ("tokenizer.json", "version", json!("2.0"), "format version \"2.0\""),
    ] {
        let site = Site::new(encoder_with(file, key, value));
        site.train().assert_fails(1, message);
        assert_eq!(site.take_downloads().last().unwrap(), file);
    }
}

#[test]
fn a_missing_setting_has_the_default_of_transformers() {
    let weights = |epsilon| {
        let site = Site::new(encoder_with("config.json", "layer_norm_eps", epsilon));
        site.train().text();
        fs::read(site.folder.path("model/weights.safetensors")).unwrap()
    };
    let by_default = weights(Value::Null);
    assert!(by_default == weights(json!(1e-12)) && by_default != weights(json!(0.5)));
}

#[test]
fn a_wait_is_announced() {
    let site = Site::new(encoder());
    site.repository.lock().unwrap().is_busy = true;
    let run = site.train();
    run.text();
    let line = "config.json: HTTP 429 Too Many Requests; trying again in 2 s";
    assert!(run.stderr.contains(line), "{run:?}");
}
