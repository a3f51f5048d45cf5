//! A model's files after their owner has changed the repository.

use crate::server::*;
use crate::*;

const LATER: &str = "2222222222222222222222222222222222222222";

/// `main` has moved on from `COMMIT`, and has another `config.json`.
fn moved(asked: &Asked) -> Answer {
    let answer = match asked.path.split_once("/main/") {
        Some((_, "config.json")) => Answer::bytes(asked, b"{ }").with("etag", "changed"),
        Some(_) => repository(asked),
        None => return repository(asked),
    };
    answer.with("x-repo-commit", LATER)
}

fn hashed() -> Request {
    let config = Request::new("acme/tiny").checked_file("config.json", &sha256(CONFIG));
    config.checked_file("weights.bin", &sha256(&weights()))
}

/// Checks the files, and gives their commit.
#[track_caller]
fn commit_of(hub: &Hub, request: &Request) -> Option<String> {
    let fetched = hub.fetch(request, |_| ControlFlow::Continue(())).unwrap();
    let contents: Vec<_> = fetched.paths.iter().map(|path| fs::read(path).unwrap()).collect();
    assert!(contents == [CONFIG.to_vec(), weights()]);
    fetched.commit
}

#[test]
fn a_commit_is_fetched_after_the_branch_has_left_it() {
    let setup = Setup::new(moved);
    assert_eq!(commit_of(&setup.hub, &hashed().revision(COMMIT)).unwrap(), COMMIT);
    assert!(!setup.path("refs/main").exists());
}

#[test]
fn a_cached_file_with_the_right_hash_is_used_wherever_it_lies() {
    let setup = Setup::new(moved);
    fetch(&setup.hub, &hashed().revision(COMMIT)).unwrap();
    fetch(&setup.hub, &request("config.json")).unwrap();
    assert_eq!(fs::read_to_string(setup.path("refs/main")).unwrap(), LATER);
    setup.server.take_log();
    for wanted in [hashed(), hashed().revision("3".repeat(40))] {
        assert_eq!(commit_of(&setup.hub, &wanted).unwrap(), COMMIT);
    }
    fs::remove_file(setup.path("snapshots").join(COMMIT).join("weights.bin")).unwrap();
    assert_eq!(commit_of(&setup.hub, &hashed()), None);
    assert!(setup.server.take_log().is_empty());

    // Only the missing file is asked for, and on `main` that one is unchanged.
    fs::remove_file(setup.path("blobs").join(sha256(&weights()))).unwrap();
    assert_eq!(commit_of(&setup.hub, &hashed()), None);
}

#[test]
fn a_mirror_that_knows_only_branches_serves_a_commit() {
    let setup = Setup::new(|asked| match asked.path.contains(COMMIT) {
        true => Answer::status(404),
        false => repository(asked),
    });
    assert_eq!(commit_of(&setup.hub, &hashed().revision(COMMIT)).unwrap(), COMMIT);
    fetch(&setup.hub.clone().with_offline(true), &request("config.json")).unwrap();
}

#[test]
fn only_a_hash_lets_the_branch_stand_in_for_a_lost_commit() {
    let setup = Setup::new(|asked| match asked.path.contains(COMMIT) {
        true => Answer::status(404).with("x-error-code", "RevisionNotFound"),
        false => moved(asked),
    });
    assert_fails(&setup.hub, &request("weights.bin").revision(COMMIT), "check the revision");
    assert_fails(&setup.hub, &hashed().revision(COMMIT), "has SHA-256");
    let unchanged = Request::new("acme/tiny").checked_file("weights.bin", &sha256(&weights()));
    assert!(fetch(&setup.hub, &unchanged.revision(COMMIT)).unwrap().ends_with(LATER));
}
