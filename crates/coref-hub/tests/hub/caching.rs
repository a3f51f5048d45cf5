use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::server::*;
use crate::*;

#[test]
#[cfg(unix)]
fn the_layout_is_that_of_huggingface_hub() {
    let setup = Setup::new(repository);
    let folder = fetch(&setup.hub, &request("weights.bin").file("sub dir/config.json")).unwrap();
    assert_eq!(folder, setup.path("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(setup.path("refs/main")).unwrap(), COMMIT);
    let link = |name| fs::read_link(folder.join(name)).unwrap();
    assert_eq!(link("weights.bin"), Path::new("../../blobs").join(sha256(&weights())));
    assert_eq!(link("sub dir/config.json"), Path::new("../../../blobs").join(CONFIG_ETAG));
    assert_eq!(fs::read(folder.join("sub dir/config.json")).unwrap(), CONFIG);

    let ordinary = setup.path("ordinary");
    put(&ordinary, b"");
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(folder.join("weights.bin")), permissions(ordinary));
}

#[test]
fn a_cached_copy_needs_no_network_and_reports_no_progress() {
    let setup = Setup::new(repository);
    let wanted = request("config.json").checked_file("weights.bin", &sha256(&weights()));
    let folder = fetch(&setup.hub, &wanted).unwrap();
    setup.server.take_log();
    for wanted in [wanted.clone(), wanted.revision(COMMIT)] {
        assert_eq!(
            setup.hub.fetch(&wanted, |_| ControlFlow::Break(())).unwrap().paths[1],
            folder.join("weights.bin")
        );
    }
    assert!(setup.server.take_log().is_empty());
}

#[test]
fn progress_rises_to_the_size() {
    let setup = Setup::new(repository);
    let mut seen = Vec::new();
    let fetched = setup.hub.fetch(&request("weights.bin"), |progress| {
        assert_eq!((progress.file, progress.total), ("weights.bin", Some(300_000)));
        seen.push(progress.bytes);
        ControlFlow::Continue(())
    });
    fetched.unwrap();
    assert!(seen.is_sorted() && seen.len() > 2);
    assert_eq!((seen[0], seen[seen.len() - 1]), (0, 300_000));
}

#[test]
fn a_damaged_copy_is_refused_offline_and_replaced_online() {
    let setup = Setup::new(repository);
    let wanted = Request::new("acme/tiny").checked_file("weights.bin", &sha256(&weights()));
    let file = fetch(&setup.hub, &wanted).unwrap().join("weights.bin");
    fs::write(&file, vec![0; weights().len()]).unwrap();
    assert_fails(&setup.hub.clone().with_offline(true), &wanted, "no good copy of weights.bin");
    fetch(&setup.hub, &wanted).unwrap();
    assert!(fs::read(file).unwrap() == weights());
}

#[test]
fn a_blob_of_another_commit_is_reused() {
    let setup = Setup::new(repository);
    put(&setup.path("blobs").join(sha256(&weights())), &weights());
    put(&setup.path("refs/main"), "2".repeat(40).as_bytes());
    assert_fetches_weights(&setup.hub);
    assert!(!setup.server.take_log().iter().any(Asked::is_get));
    assert_eq!(fs::read_to_string(setup.path("refs/main")).unwrap(), COMMIT);
}

#[test]
fn a_failed_fetch_leaves_the_branch_at_its_old_snapshot() {
    let setup = Setup::with_blob(|_| Answer::status(403));
    let old = "2".repeat(40);
    put(&setup.path("refs/main"), old.as_bytes());
    assert_fails(&setup.hub, &request("config.json").file("weights.bin"), "refused");
    assert_eq!(fs::read_to_string(setup.path("refs/main")).unwrap(), old);
}

#[test]
fn all_files_come_from_one_commit_though_the_branch_moves() {
    let asked_before = AtomicUsize::new(0);
    let setup = Setup::new(move |asked| {
        let moved =
            asked_before.fetch_add(1, Ordering::SeqCst) > 0 && asked.path.contains("/main/");
        match moved {
            true => repository(asked).with("x-repo-commit", "2".repeat(40)),
            false => repository(asked),
        }
    });
    let folder = fetch(&setup.hub, &request("config.json").file("weights.bin")).unwrap();
    assert!(folder.ends_with(COMMIT) && folder.join("weights.bin").is_file());
}

#[test]
fn a_revision_with_slashes_is_one_part_of_the_address() {
    let setup = Setup::new(repository);
    fetch(&setup.hub, &request("config.json").revision("refs/pr/1")).unwrap();
    assert_eq!(setup.server.take_log()[0].path, "/acme/tiny/resolve/refs%2Fpr%2F1/config.json");
    assert!(setup.path("refs/refs/pr/1").is_file());
}

#[test]
fn following_the_offline_advice_is_enough() {
    let setup = Setup::new(repository);
    let hub = setup.hub.clone().with_offline(true);
    assert_fails(
        &hub,
        &request("config.json"),
        "hf download acme/tiny config.json --revision main",
    );
    assert_fails(&hub, &request("config.json"), &format!("into {}", setup.cache.path().display()));

    let pinned = request("config.json").revision(COMMIT);
    let advice = fetch(&hub, &pinned).unwrap_err().to_string();
    assert!(advice.contains(&format!("/acme/tiny/resolve/{COMMIT}/config.json")), "{advice}");
    put(Path::new(advice.rsplit_once(" as ").unwrap().1), CONFIG);
    fetch(&hub, &pinned).unwrap();
    assert!(setup.server.take_log().is_empty());
}

#[test]
fn two_fetches_at_once_download_once() {
    let setup = Setup::new(repository);
    let (started, has_started) = mpsc::channel();
    let (waiting, is_waiting) = mpsc::channel();
    let (hub, wanted) = (&setup.hub, &request("weights.bin"));
    thread::scope(|scope| {
        scope.spawn(move || {
            // Holds the lock until the other is seen to wait for it.
            let mut first = Some((started, is_waiting));
            let fetched = hub.fetch(wanted, |_| {
                if let Some((started, is_waiting)) = first.take() {
                    started.send(()).unwrap();
                    is_waiting.recv().unwrap();
                }
                ControlFlow::Continue(())
            });
            fetched.unwrap();
        });
        has_started.recv().unwrap();
        let fetched = hub.fetch(wanted, |_| {
            waiting.send(()).ok();
            ControlFlow::Continue(())
        });
        assert!(fs::read(&fetched.unwrap().paths[0]).unwrap() == weights());
    });
    assert_eq!(setup.server.take_log().iter().filter(|asked| asked.path == "/blob").count(), 1);
}

#[test]
fn a_small_file_can_cancel_the_downloads_after_it() {
    let setup = Setup::new(repository);
    // The second time, the small file is in the cache.
    for _ in 0..2 {
        let wanted = request("config.json").file("weights.bin");
        let vet = |name: &str, path: &Path| {
            assert_eq!((name, &*fs::read(path).unwrap()), ("config.json", CONFIG));
            ControlFlow::Break(())
        };
        let fetched = setup.hub.fetch_vetted(&wanted, |_| ControlFlow::Continue(()), vet);
        assert!(matches!(fetched, Err(Error::Cancelled)));
    }
    assert!(setup.server.take_log().iter().all(|asked| asked.path != "/blob"));
}

fn checked_weights() -> Request {
    Request::new("acme/tiny").checked_file("weights.bin", &sha256(&weights()))
}

#[test]
fn a_verified_file_is_not_read_again() {
    let setup = Setup::new(repository);
    fetch(&setup.hub, &checked_weights()).unwrap();
    let record = fs::read_dir(setup.path(".coref-hashes")).unwrap().next().unwrap().unwrap().path();
    // Only a fetch that leaves the file unread can believe this.
    let (text, other) = (fs::read_to_string(&record).unwrap(), sha256(b"other"));
    fs::write(&record, text.replace(&sha256(&weights()), &other)).unwrap();
    let offline = setup.hub.clone().with_offline(true);
    fetch(&offline, &Request::new("acme/tiny").checked_file("weights.bin", &other)).unwrap();

    fs::write(&record, &text[..text.len() - 1]).unwrap();
    fetch(&offline, &checked_weights()).unwrap();
    assert_eq!(fs::read_to_string(&record).unwrap(), text);

    // Nor does it matter if no record can be kept.
    fs::remove_dir_all(setup.path(".coref-hashes")).unwrap();
    put(&setup.path(".coref-hashes"), b"");
    fetch(&offline, &checked_weights()).unwrap();
}

#[test]
#[cfg(unix)]
fn a_change_that_keeps_the_size_and_the_date_is_caught() {
    let setup = Setup::new(repository);
    let offline = setup.hub.clone().with_offline(true);
    for _ in 0..5 {
        let file = fetch(&setup.hub, &checked_weights()).unwrap().join("weights.bin");
        let date = fs::metadata(&file).unwrap().modified().unwrap();
        fs::write(&file, vec![0; weights().len()]).unwrap();
        fs::File::open(&file).unwrap().set_modified(date).unwrap();
        assert_fails(&offline, &checked_weights(), "no good copy");
    }
}
