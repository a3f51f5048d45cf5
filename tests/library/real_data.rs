//! The shipped weights keep the scores that the docs give.

use std::collections::HashMap;
use std::path::PathBuf;

use coref::corpus::{Format, ReadOptions, Split};
use coref::metrics::{Counts, Singletons};
use coref::train::evaluation::{Counted, Replacements, on_common_words};
use coref::{Document, MentionKind, ModelSource, RewriteOptions};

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

/// OntoGUM test, WikiCoref, the real text of `labelled/test`, and LitBank test.
fn test_sets() -> [Vec<Document>; 4] {
    let read = |options: ReadOptions, path| options.open(data(path)).unwrap().documents().unwrap();
    let passages =
        ReadOptions::new().split(Split::Test).open(data("labelled")).unwrap().map(Result::unwrap);
    let real = passages
        .filter(|record| !record.location().unwrap().path().to_string_lossy().contains("written-"));
    [
        ontogum_test().documents().unwrap(),
        read(ReadOptions::new().format(Format::Conll), "WikiCoref/Evaluation/key-OntoNotesScheme"),
        real.map(|record| record.into_document().unwrap()).collect(),
        read(ReadOptions::new(), "litbank/coref/conll").split_off(90),
    ]
}

/// Of the names of up to three words that the key has too, how many belong to another entity
/// than most of their cluster's; and how many there are.
fn strays(key: &Document, found: &Resolution) -> (usize, usize) {
    let entities = key.clusters().iter().enumerate();
    let entity_of: HashMap<_, _> =
        entities.flat_map(|(at, c)| c.spans().iter().map(move |&span| (span, at))).collect();
    let is_short_name = |mention: &&Mention| {
        mention.kind() == MentionKind::Name
            && mention.span().width() <= 3
            && mention.text().starts_with(char::is_uppercase)
    };
    let counts = found.clusters().iter().map(|cluster| {
        let names = cluster.mentions().iter().filter(is_short_name);
        let names: Vec<_> = names.filter_map(|mention| entity_of.get(&mention.span())).collect();
        let most =
            names.iter().map(|entity| names.iter().filter(|other| *other == entity).count()).max();
        (names.len() - most.unwrap_or(0), names.len())
    });
    counts.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
}

/// As percentages: CoNLL F1 without singletons, right replacements, covered pronouns and stray names.
fn figures(resolver: &Resolver, keys: &[Document], counted: Counted) -> [f64; 4] {
    let found: Vec<_> =
        resolver.resolve_batch(keys.to_vec()).into_iter().map(Result::unwrap).collect();
    let pairs = || keys.iter().zip(&found);
    let counts = pairs().map(|(key, found)| {
        Counts::new(key.clusters(), found.document().clusters(), Singletons::Dropped)
    });
    let replaced = pairs().map(|(key, found)| {
        Replacements::counting(key, &found.rewrite(RewriteOptions::default()), counted)
    });
    let replaced: Replacements = replaced.sum();
    let (stray, names): (Vec<_>, Vec<_>) = pairs().map(|(key, found)| strays(key, found)).unzip();
    let share = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    [
        100.0 * counts.sum::<Counts>().scores().conll,
        share(replaced.right_by_words, replaced.made),
        share(replaced.covered_by_words, replaced.pronouns),
        share(stray.iter().sum(), names.iter().sum()),
    ]
}

fn assert_figures(resolver: &Resolver, expected: [[f64; 4]; 4]) {
    let counted = [Counted::All, Counted::All, Counted::All, Counted::HeAndShe];
    let found: Vec<_> = test_sets()
        .iter()
        .zip(counted)
        .map(|(keys, counted)| figures(resolver, keys, counted))
        .collect();
    println!("{found:.1?}");
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(found, expected)| (found - expected).abs() <= 0.5));
}

#[test]
#[ignore = "needs COREF_DATA"]
fn small_has_its_figures() {
    assert_figures(
        &RESOLVER,
        [
            [66.1, 87.6, 44.8, 4.7],
            [61.5, 92.4, 66.9, 1.9],
            [76.0, 91.7, 63.8, 1.6],
            [58.0, 87.2, 48.9, 6.9],
        ],
    );
}

#[test]
#[ignore = "needs COREF_DATA, and downloads RoBERTa"]
fn base_has_its_figures() {
    assert_figures(
        &Resolver::builder().model(ModelSource::Base).build().unwrap(),
        [
            [70.8, 88.1, 58.8, 5.1],
            [64.0, 93.4, 79.8, 1.4],
            [83.3, 96.0, 78.3, 1.0],
            [59.8, 95.5, 68.5, 7.1],
        ],
    );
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
