//! The shipped weights keep the scores that the docs give.

use std::path::PathBuf;

use coref::corpus::{ReadOptions, Split};
use coref::metrics::{Counts, Singletons};
use coref::train::evaluation::on_common_words;
use coref::{Document, ModelSource};

use super::*;

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("COREF_DATA").expect("COREF_DATA names the folder of real data"))
        .join(path)
}

fn conll(pairs: impl Iterator<Item = (Document, Document)>) -> f64 {
    100.0
        * pairs
            .map(|(key, found)| Counts::new(key.clusters(), found.clusters(), Singletons::Kept))
            .sum::<Counts>()
            .scores()
            .conll
}

fn score(resolver: &Resolver, key: Vec<Document>) -> f64 {
    let found =
        resolver.resolve_batch(key.clone()).into_iter().map(|found| found.unwrap().into_document());
    conll(key.into_iter().zip(found))
}

fn ontogum_test() -> coref::corpus::Reader<'static> {
    ReadOptions::new().split(Split::Test).open(data("gum")).unwrap()
}

#[test]
#[ignore = "needs COREF_DATA"]
fn small_on_ontogum() {
    let found = score(&RESOLVER, ontogum_test().documents().unwrap());
    assert!(found >= 58.0, "{found}");
}

#[test]
#[ignore = "needs COREF_DATA, and downloads RoBERTa"]
fn base_beats_small() {
    let key: Vec<Document> = ontogum_test().documents().unwrap().into_iter().step_by(6).collect();
    let base = score(&Resolver::builder().model(ModelSource::Base).build().unwrap(), key.clone());
    let small = score(&RESOLVER, key);
    assert!(base > small + 1.0, "{base} {small}");
}

#[test]
#[ignore = "needs COREF_DATA"]
fn raw_text_costs_little() {
    let mut key = ontogum_test().documents().unwrap();
    key.iter_mut().for_each(Document::clear_speakers);
    let texts = ontogum_test().map(|record| record.unwrap().running_text().unwrap());
    let raw = conll(
        key.iter()
            .zip(texts)
            .map(|(key, text)| on_common_words(key, &text, &resolve(text.text())).unwrap()),
    );
    let given = score(&RESOLVER, key);
    assert!(given - raw <= 1.5, "{given} {raw}");
}
