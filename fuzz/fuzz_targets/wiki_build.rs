//! Any bytes as a Wikipedia dump, as one page's wikitext, and as a linking table.

#![no_main]

use std::fs;

use coref_fuzz::check_message;
use coref_fuzz::scratch::{Scratch, fixture};
use coref_wiki::{Builder, Error, Index, Summary};

/// Each table's file, and the key of its rows.
const TABLES: [(&str, &str); 3] = [
    ("categories.json", "categories"),
    ("redirects.json", "redirects"),
    ("target_given_surface.json", "surfaceToTitle"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if text.starts_with('{') {
        let tables = Scratch::empty();
        for (name, key) in TABLES {
            let sound = || fs::read(fixture("wikipedia/tables").join(name)).unwrap();
            tables.write(name, &if text.contains(key) { bytes.to_vec() } else { sound() });
        }
        check_build(&text, |builder| builder.tables(tables.path("")));
    } else {
        check_build(&text, |builder| builder.dump_stream(bytes, "dump.xml"));
        let wikitext = text.replace('&', "&amp;").replace('<', "&lt;");
        let dump = format!(
            "<mediawiki><page><title>Page</title><revision><text>{wikitext}</text></revision></page></mediawiki>"
        );
        let is_built = check_build(&text, |builder| builder.dump_stream(dump.as_bytes(), "page"));
        assert!(is_built, "no wikitext is an error");
    }
});

/// A build leaves either an index that answers for every name, or nothing at all.
fn check_build(source: &str, build: impl FnOnce(Builder) -> Result<Summary, Error>) -> bool {
    let folder = Scratch::empty();
    let path = folder.path("wiki.index");
    if let Err(error) = build(Builder::new(&path)) {
        check_message(&error);
        assert!(error.path() != path && folder.is_empty(), "{error}");
        return false;
    }
    let index = Index::open(&path).unwrap();
    for name in source.split(['<', '>', '[', ']', '|', '"']).take(100).chain(["Page"]) {
        let Some(link) = index.link(name).unwrap() else { continue };
        for value in link.categories().iter().chain([&link.title()]) {
            assert!(!value.is_empty() && !value.contains(char::is_control), "{link:?}");
        }
        if !link.categories().is_empty() {
            assert_eq!(index.link(link.title()).unwrap(), Some(link), "a title links to itself");
        }
    }
    true
}
