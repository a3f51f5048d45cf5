//! The page in a real browser. `browser.js` acts as the reader, and leaves its verdict in the page.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use coref_render::HtmlWriter;

use crate::*;

#[test]
#[ignore = "needs Chromium, on PATH as `chromium` or named by CHROMIUM"]
fn the_page_works_in_chromium() {
    let key = Given::new("{1 Mira} rang {2 {1 her} aunt}. {2 She} was <b>out</b>. {1 Mira} left.");
    let first =
        Given::new("{1 Mira} rang {2 {1@0.5 her} aunt}. {1 She} was <b>out</b>. Mira left.");
    let long = Given::new(&"{1 Tom} lost {1 his} hat.\n".repeat(2000));
    let mut writer = HtmlWriter::new(Vec::new(), "Test").unwrap();
    writer.write_with_key(&first.annotated(), &key.clusters).unwrap();
    writer.write(&long.annotated()).unwrap();
    let page = String::from_utf8(writer.finish().unwrap()).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let reader = format!("<script>{}</script></body>", include_str!("browser.js"));
    fs::write(&file, page.replace("</body>", &reader)).unwrap();
    for size in ["1200,800", "500,800"] {
        assert_passes(&file, size);
    }
}

fn assert_passes(file: &Path, window_size: &str) {
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(file).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--dump-dom"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("--window-size={window_size}"))
        .arg(file)
        .output()
        .expect("Chromium did not start");
    let dom = String::from_utf8_lossy(&output.stdout);
    let verdict = dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(verdict.map(|(title, _)| title), Some("passed"), "at {window_size}: {errors}");
}
