use crate::server::*;
use crate::*;

#[test]
fn wrong_bytes_are_not_kept() {
    let mut flipped = weights();
    flipped[1000] ^= 1;
    let longer = [weights(), vec![0]].concat();
    for (body, message) in
        [(flipped, "has SHA-256"), (longer, "longer than"), (Vec::new(), "ended after 0")]
    {
        let setup = Setup::with_blob(move |_| {
            let mut answer = Answer::status(200);
            answer.body = body.clone();
            answer
        });
        assert_fails(&setup.hub, &request("weights.bin"), message);
        setup.assert_nothing_kept();
    }
}

#[test]
fn the_callers_hash_is_checked_and_a_large_file_fails_before_its_download() {
    for (file, downloads) in [("config.json", true), ("weights.bin", false)] {
        let setup = Setup::new(repository);
        let wanted = Request::new("acme/tiny").checked_file(file, &sha256(b"other"));
        assert!(matches!(fetch(&setup.hub, &wanted), Err(Error::Hash { .. })));
        assert_eq!(setup.server.take_log().iter().any(Asked::is_get), downloads);
        setup.assert_nothing_kept();
    }
}

#[test]
fn a_stalled_server_times_out() {
    let silent = Setup::new(|_| {
        let mut answer = Answer::default();
        answer.stall = true;
        answer
    });
    let silent_in_the_body = Setup::with_blob(|mut answer| {
        (answer.cut, answer.stall) = (Some(0), true);
        answer
    });
    for setup in [silent, silent_in_the_body] {
        let hub = setup.hub.clone().with_timeout(Duration::from_millis(200));
        assert_fails(&hub, &request("weights.bin"), "silent for 200ms");
        setup.assert_nothing_kept();
    }
}

#[test]
fn a_cancelled_download_leaves_nothing() {
    let setup = Setup::new(repository);
    let fetched = setup.hub.fetch(&request("weights.bin"), |progress| match progress.bytes {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert!(matches!(fetched, Err(Error::Cancelled)));
    setup.assert_nothing_kept();
}

#[test]
fn a_wrong_file_name_fails_before_any_download() {
    let setup = Setup::new(repository);
    assert_fails(&setup.hub, &request("weights.bin").file("typo"), "check the file's name");
    setup.assert_nothing_kept();
}

#[test]
fn each_bad_answer_has_its_message() {
    type Answering = fn(&Asked) -> Answer;
    let cases: [(Answering, &str); 9] = [
        (|_| Answer::status(401), "HF_TOKEN"),
        (|_| Answer::status(404).with("x-error-code", "RevisionNotFound"), "check the revision"),
        (|_| Answer::status(418), "hf download"),
        (|_| Answer::status(200), "is HF_ENDPOINT a Hugging Face Hub?"),
        (|_| Answer::redirect("/again"), "more than 10 times"),
        (|_| Answer::status(302), "bad or unsafe address"),
        (|asked| repository(asked).with("x-repo-commit", "../x"), "names no commit"),
        (|asked| repository(asked).with("etag", "../x"), "no usable ETag"),
        (
            |asked| match asked.is_get() {
                true => repository(asked).with("x-repo-commit", "2".repeat(40)),
                false => repository(asked),
            },
            "changed meanwhile",
        ),
    ];
    for (answer, message) in cases {
        let setup = Setup::new(answer);
        assert_fails(&setup.hub, &request("config.json"), message);
        setup.assert_nothing_kept();
    }
}

#[test]
fn a_pinned_commit_is_never_swapped_for_another() {
    let setup = Setup::new(repository);
    assert_fails(
        &setup.hub,
        &request("config.json").revision("2".repeat(40)),
        "is from commit 1111",
    );
}

#[test]
fn bad_names_and_settings_are_refused_before_any_request() {
    let setup = Setup::new(repository);
    let hub = || setup.hub.clone();
    let repositories =
        ["", "a/b/c", "../b", "a--b", "a b"].map(|name| Request::new(name).file("f"));
    let files = ["", "/f", "a/../f", "a\\f", "c:f"].map(request);
    let others = [
        request("f").revision("../r"),
        request("f").checked_file("g", "abc"),
        Request::new("acme/tiny"),
    ];
    for wanted in repositories.iter().chain(&files).chain(&others) {
        assert!(matches!(fetch(&hub(), wanted), Err(Error::Invalid(_))), "{wanted:?}");
    }
    for hub in [hub().with_endpoint("no-scheme"), hub().with_token("a\nb"), hub().with_proxy(" ")] {
        assert!(matches!(fetch(&hub, &request("f")), Err(Error::Invalid(_))), "{hub:?}");
    }
    assert!(setup.server.take_log().is_empty());
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let setup = Setup::new(repository);
    let file = setup.cache.path().join("not-a-folder");
    fs::write(&file, "").unwrap();
    assert_fails(&setup.hub.clone().with_cache(file), &request("config.json"), "not-a-folder");
}
