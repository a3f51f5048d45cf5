//! Real dumps, and linking against GUM's titles. `--nocapture` shows the figures.

use std::path::PathBuf;

use coref_core::column::POS_TAGS;
use coref_corpus::{Document, ReadOptions, Span, Split};
use coref_wiki::Index;

use crate::{Site, linked};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("COREF_DATA").expect("COREF_DATA is not set")).join(path)
}

#[test]
#[ignore = "needs COREF_DATA"]
fn real_dumps_build() {
    let site = Site::new();
    let build = |name| site.builder().dump(data("wikipedia/dumps").join(name));
    build("enwiki-206-pages.xml.bz2").unwrap();
    let single_stream = site.bytes();
    build("enwiki-206-pages-multistream.xml.bz2").unwrap();
    assert!(site.bytes() == single_stream);

    let index = Index::open(site.path()).unwrap();
    let lincoln = index.link("Abraham Lincoln").unwrap().unwrap();
    assert!(
        ["president", "lawyer", "person"].iter().all(|word| lincoln.categories().contains(word))
    );
    assert!(!lincoln.categories().contains(&"birth"));
    assert_eq!(linked(&index, "AynRand"), linked(&index, "Ayn Rand"));
    drop(index);

    assert!(build("enwiki-27-pages.xml.bz2").unwrap().titles > 10);
    let old = build("enwiki-2009-schema.xml").unwrap();
    assert_eq!((old.titles, old.redirects), (2, 2));
}

#[test]
#[ignore = "needs COREF_DATA"]
fn a_real_dump_cut_short_leaves_no_index() {
    let site = Site::new();
    let error = site.builder().dump(data("wikipedia/dumps/enwiki-cut-short.xml.bz2")).unwrap_err();
    assert!(error.to_string().contains("cut short") && site.is_empty(), "{error}");
}

/// The mention's text less "the" and "'s", if it starts and ends with a proper noun and holds
/// nothing else but "of" and hyphens.
fn name(document: &Document, span: Span) -> Option<String> {
    let (words, tags) = (document.words(), document.column(POS_TAGS).unwrap());
    let first = span.first() + usize::from(words[span.first()].eq_ignore_ascii_case("the"));
    let last = span.last().checked_sub(usize::from(tags[span.last()] == "POS"))?;
    let is_proper = |word: usize| tags[word].starts_with("NNP");
    let is_inner = |word: usize| is_proper(word) || matches!(&*words[word], "of" | "-");
    let is_name =
        first <= last && is_proper(first) && is_proper(last) && (first..last).all(is_inner);
    is_name.then(|| words[first..=last].join(" "))
}

#[derive(Debug, Default)]
struct Counts {
    names: u32,
    /// Names with a gold title.
    titled: u32,
    /// Names whose gold title has categories in the index.
    covered: u32,
    linked: u32,
    right: u32,
    right_and_covered: u32,
}

fn count(index: &Index, split: Split) -> Counts {
    let mut counts = Counts::default();
    let mut reader = ReadOptions::new().split(split).open(data("gum/dep")).unwrap();
    for document in reader.documents().unwrap() {
        for cluster in document.clusters() {
            let gold = cluster.title();
            let own = gold.and_then(|title| index.link(title).unwrap());
            let is_covered =
                own.is_some_and(|own| Some(own.title()) == gold && !own.categories().is_empty());
            for name in cluster.spans().iter().filter_map(|&span| name(&document, span)) {
                let found = index.link(&name).unwrap().map(|link| link.title());
                let is_right = found.is_some() && found == gold;
                counts.names += 1;
                counts.titled += u32::from(gold.is_some());
                counts.covered += u32::from(is_covered);
                counts.linked += u32::from(found.is_some());
                counts.right += u32::from(is_right);
                counts.right_and_covered += u32::from(is_right && is_covered);
            }
        }
    }
    counts
}

#[test]
#[ignore = "needs COREF_DATA"]
fn names_link_to_gums_titles() {
    let site = Site::new();
    println!("{:?}", site.builder().tables(data("wikipedia/tables")).unwrap());
    let index = Index::open(site.path()).unwrap();
    for split in [Split::Dev, Split::Test] {
        let counts = count(&index, split);
        let share = |part, whole| 100.0 * f64::from(part) / f64::from(whole);
        let (precision, recall) =
            (share(counts.right, counts.linked), share(counts.right, counts.titled));
        let covered_recall = share(counts.right_and_covered, counts.covered);
        println!("{split:?}: {counts:?}");
        println!(
            "  precision {precision:.1}, recall {recall:.1}, where covered {covered_recall:.1}"
        );
        assert!(precision > 53.0 && recall > 37.0 && covered_recall > 58.0);
    }
}
