//! Connections that drop, and servers that are busy.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::server::*;
use crate::*;

/// Each pause of a fetch of the weights, with its cause, and how the fetch ended.
fn pauses(hub: &Hub) -> (Vec<(Duration, String)>, Result<(), Error>) {
    let mut pauses = Vec::new();
    let fetched = hub.fetch(&request("weights.bin"), |progress| {
        pauses.extend(progress.pause.map(|pause| (pause.duration, pause.cause.to_owned())));
        ControlFlow::Continue(())
    });
    (pauses, fetched.map(|fetched| assert!(fs::read(&fetched.paths[0]).unwrap() == weights())))
}

fn last_range(setup: &Setup) -> Option<String> {
    setup.server.take_log().pop()?.header("range").map(str::to_owned)
}

#[test]
fn a_download_outlasts_reconnections_that_fail() {
    let count = AtomicUsize::new(0);
    let setup = Setup::with_blob(move |mut answer| match count.fetch_add(1, Ordering::SeqCst) {
        0 => {
            answer.cut = Some(270_000);
            answer
        }
        1 | 2 => Answer::default(),
        3 => Answer::status(502),
        _ => answer,
    });
    let (pauses, outcome) = pauses(&setup.hub.clone().with_first_pause(Duration::from_millis(1)));
    outcome.unwrap();
    assert_eq!(pauses.iter().map(|pause| pause.0.as_millis()).collect::<Vec<_>>(), [1, 2, 4, 8]);
    assert_eq!(last_range(&setup).unwrap(), "bytes=270000-");
}

#[test]
fn the_next_fetch_resumes_one_that_gave_up() {
    let (is_first, is_back) = (AtomicBool::new(true), Arc::new(AtomicBool::new(false)));
    let setup = Setup::with_blob({
        let is_back = is_back.clone();
        move |mut answer| {
            answer.cut = is_first.swap(false, Ordering::SeqCst).then_some(270_000);
            let is_up = answer.cut.is_some() || is_back.load(Ordering::SeqCst);
            if is_up { answer } else { Answer::default() }
        }
    });
    assert_fails(&setup.hub, &request("weights.bin"), "6 tries");
    is_back.store(true, Ordering::SeqCst);
    assert_fetches_weights(&setup.hub);
    assert_eq!(last_range(&setup).unwrap(), "bytes=270000-");
}

#[test]
fn what_a_killed_download_left_is_used_only_if_it_is_right() {
    for (bytes, range) in [
        (weights()[..1000].to_vec(), Some("bytes=1000-")),
        (weights(), None),
        (b"damaged".to_vec(), None),
        ([weights(), vec![0]].concat(), None),
    ] {
        let setup = Setup::new(repository);
        let leftover = |id| setup.path(format!("blobs/{}.{id}.incomplete", sha256(&weights())));
        put(&leftover("long"), &bytes);
        put(&leftover("empty"), b"");
        assert_fetches_weights(&setup.hub);
        assert_eq!(last_range(&setup).as_deref(), range);
        assert_eq!(fs::read_dir(setup.path("blobs")).unwrap().count(), 1);
    }
}

#[test]
fn a_wait_that_the_server_asks_for_is_kept_and_reported() {
    let (first, second) = (OnceLock::new(), Duration::from_secs(1));
    let setup = Setup::new(move |asked| match first.set(Instant::now()) {
        Err(now) if now >= *first.get().unwrap() + second => repository(asked),
        _ => Answer::status(429).with("retry-after", 1),
    });
    let (pauses, outcome) = pauses(&setup.hub);
    outcome.unwrap();
    assert_eq!(pauses, [(second, "HTTP 429 Too Many Requests".to_owned())]);
}

#[test]
fn only_failures_that_may_soon_pass_are_waited_out() {
    type Answering = fn(&Asked) -> Answer;
    let cases: [(Answering, usize, &str); 4] = [
        (|_| Answer::status(503), 5, "503"),
        (|_| Answer::default(), 5, "6 tries"),
        (|_| Answer::status(429).with("retry-after", 86_400), 0, "a wait of 86400 s"),
        (|_| Answer::status(404), 0, "not found"),
    ];
    for (answer, count, message) in cases {
        let setup = Setup::new(answer);
        let (pauses, outcome) = pauses(&setup.hub);
        let error = outcome.unwrap_err().to_string();
        assert!(pauses.len() == count && error.contains(message), "{pauses:?}: {error}");
    }
}
