//! The downloader against servers on loopback.

mod caching;
mod failures;
mod network;
mod pinning;
mod retries;
mod server;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coref_hub::{Error, Hub, Request};
use server::{Answer, Asked, Server};
use tempfile::TempDir;

struct Setup {
    server: Server,
    cache: TempDir,
    hub: Hub,
}

impl Setup {
    fn new(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        Self::with_server(Server::start(answer))
    }

    /// The usual repository, with a change to each answer that carries the large file.
    fn with_blob(change: impl Fn(Answer) -> Answer + Send + Sync + 'static) -> Self {
        Self::new(move |asked| match &*asked.path {
            "/blob" => change(server::repository(asked)),
            _ => server::repository(asked),
        })
    }

    fn with_server(server: Server) -> Self {
        let cache = TempDir::new().unwrap();
        let hub =
            Hub::new(cache.path()).with_endpoint(&server.url).with_first_pause(Duration::ZERO);
        Self { server, cache, hub }
    }

    fn path(&self, inner: impl AsRef<Path>) -> PathBuf {
        self.cache.path().join("models--acme--tiny").join(inner)
    }

    #[track_caller]
    fn assert_nothing_kept(&self) {
        for part in ["blobs", "snapshots", "refs"] {
            let kept: Vec<_> = fs::read_dir(self.path(part)).into_iter().flatten().collect();
            assert!(kept.is_empty(), "{kept:?}");
        }
    }
}

fn request(file: &str) -> Request {
    Request::new("acme/tiny").file(file)
}

/// The folder of the first file.
fn fetch(hub: &Hub, request: &Request) -> Result<PathBuf, Error> {
    let fetched = hub.fetch(request, |_| ControlFlow::Continue(()))?;
    Ok(fetched.paths[0].parent().unwrap().to_owned())
}

fn put(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[track_caller]
fn assert_fetches_weights(hub: &Hub) {
    let folder = fetch(hub, &request("weights.bin")).unwrap();
    assert!(fs::read(folder.join("weights.bin")).unwrap() == server::weights());
}

#[track_caller]
fn assert_fails(hub: &Hub, request: &Request, message: &str) {
    let error = fetch(hub, request).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}
