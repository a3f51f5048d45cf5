//! The metrics against published examples, and against their definitions on random documents.

use std::collections::BTreeSet;

use coref_core::{Cluster, Span};
use coref_metrics::{Counts, Metric, Scores, Singletons, Tally};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn cluster(words: impl IntoIterator<Item = usize>) -> Cluster {
    Cluster::new(words.into_iter().map(|word| Span::new(word, word).unwrap()))
}

/// `"ab cde"` is two clusters, with a letter for each mention.
fn clusters(letters: &str) -> Vec<Cluster> {
    letters.split_whitespace().map(|word| cluster(word.bytes().map(usize::from))).collect()
}

fn counts(key: &str, response: &str) -> Counts {
    Counts::new(&clusters(key), &clusters(response), Singletons::Kept)
}

#[track_caller]
fn assert_tally(tally: Tally, expected: [f64; 4]) {
    let Tally { recall, precision, .. } = tally;
    let found = [recall.numerator, recall.denominator, precision.numerator, precision.denominator];
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close, "{found:?} is not {expected:?}");
}

/// Pradhan et al. 2014 work this example for the scorer's metrics, Moosavi and Strube 2016 for LEA.
#[test]
fn the_published_example() {
    let counts = counts("abc defg", "ab cd fghi");
    assert_tally(counts.muc, [2.0, 5.0, 2.0, 5.0]);
    assert_tally(counts.bcub, [35.0 / 12.0, 7.0, 4.0, 8.0]);
    assert_tally(counts.ceafm, [4.0, 7.0, 4.0, 8.0]);
    assert_tally(counts.ceafe, [1.3, 2.0, 1.3, 3.0]);
    assert_tally(counts.coreference_links, [2.0, 9.0, 2.0, 8.0]);
    assert_tally(counts.non_coreference_links, [8.0, 12.0, 8.0, 20.0]);
    assert_tally(counts.lea, [3.0 / 3.0 + 4.0 / 6.0, 7.0, 2.0 + 4.0 / 6.0, 8.0]);
    let lea = counts.scores().lea;
    assert_eq!(format!("{:.2} {:.2}", lea.recall, lea.precision), "0.24 0.33");
}

#[test]
fn nothing_to_count_scores_zero() {
    for (key, response) in [("", ""), ("ab c", ""), ("", "ab c"), ("ab", "cd")] {
        let scores = counts(key, response).scores();
        // As text, so that −0 and NaN would show.
        assert_eq!(format!("{scores:?}"), format!("{:?}", Scores::default()));
    }
}

#[test]
fn blanc_averages_only_the_kinds_of_link_that_the_key_has() {
    assert_eq!(counts("abc", "ab c").scores().blanc.f1, 0.5);
    assert_eq!(counts("a b c", "ab c").scores().blanc.f1, 0.8);
    assert_eq!(counts("a", "a").scores().blanc.f1, 0.0);
}

#[test]
fn a_repeat_in_the_response_counts_once_in_its_first_cluster() {
    let clean = counts("abc de", "abx cde");
    for repeated in ["aabx cde", "abx acde", "abx cde a", "abxx cdex x", "abx cde abx"] {
        assert_eq!(counts("abc de", repeated), clean, "{repeated}");
    }
}

#[test]
fn singletons_are_dropped_from_both_sides() {
    let dropped = Counts::new(&clusters("ab c dd"), &clusters("a abc e bf"), Singletons::Dropped);
    assert_eq!(dropped, counts("ab", "abc"));
}

#[test]
fn documents_sum_by_counts() {
    let total: Counts = [counts("ab", "ab"), counts("abcd", "")].into_iter().sum();
    assert_eq!(total.scores().muc.recall, 0.25);
}

#[test]
fn json_has_a_key_for_each_metric() {
    let scores = counts("abc defg", "ab cd fghi").scores();
    let mut expected = serde_json::json!({ "conll": scores.conll });
    for &metric in Metric::ALL {
        let score = scores.get(metric);
        expected[metric.key()] = serde_json::json!({
            "recall": score.recall, "precision": score.precision, "f1": score.f1
        });
    }
    assert_eq!(serde_json::to_value(scores).unwrap(), expected);
}

type Set = BTreeSet<usize>;

/// Up to five clusters over twelve mentions, each of which is placed up to `places` times.
fn random_sets(rng: &mut ChaCha8Rng, places: usize) -> Vec<Set> {
    let mut sets = vec![Set::new(); rng.random_range(1..=5)];
    for mention in (0..12).flat_map(|mention| std::iter::repeat_n(mention, places)) {
        if rng.random_bool(0.7) {
            let set = rng.random_range(0..sets.len());
            sets[set].insert(mention);
        }
    }
    sets.retain(|set| !set.is_empty());
    sets
}

fn for_random_documents(key_places: usize, check: impl Fn(&[Set], &[Set], Counts)) {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let clusters = |sets: &[Set]| sets.iter().cloned().map(cluster).collect::<Vec<_>>();
    for _ in 0..300 {
        let (key, response) = (random_sets(&mut rng, key_places), random_sets(&mut rng, 1));
        let counts = Counts::new(&clusters(&key), &clusters(&response), Singletons::Kept);
        check(&key, &response, counts);
    }
}

fn common(a: &Set, b: &Set) -> f64 {
    a.intersection(b).count() as f64
}

fn size(sets: &[Set]) -> f64 {
    sets.iter().map(Set::len).sum::<usize>() as f64
}

fn brute_force(key: &[Set], response: &[Set], similarity: fn(&Set, &Set) -> f64) -> f64 {
    let Some((first, rest)) = key.split_first() else { return 0.0 };
    let aligned_with = |index: usize| {
        let mut others = response.to_vec();
        similarity(first, &others.remove(index)) + brute_force(rest, &others, similarity)
    };
    (0..response.len()).map(aligned_with).fold(brute_force(rest, response, similarity), f64::max)
}

#[test]
fn ceaf_equals_brute_force() {
    for key_places in [1, 2] {
        for_random_documents(key_places, |key, response, counts| {
            let best = brute_force(key, response, common);
            assert_tally(counts.ceafm, [best, size(key), best, size(response)]);
            let dice = |a: &Set, b: &Set| 2.0 * common(a, b) / (a.len() + b.len()) as f64;
            let best = brute_force(key, response, dice);
            assert_tally(counts.ceafe, [best, key.len() as f64, best, response.len() as f64]);
        });
    }
}

fn links(sets: &[Set], coreferent: bool) -> BTreeSet<(usize, usize)> {
    let placed = || sets.iter().enumerate().flat_map(|(i, set)| set.iter().map(move |&m| (i, m)));
    placed()
        .flat_map(|a| placed().map(move |b| (a, b)))
        .filter(|(a, b)| a != b && (a.0 == b.0) == coreferent)
        .map(|((_, a), (_, b))| (a.min(b), a.max(b)))
        .collect()
}

#[test]
fn blanc_equals_listing_every_pair() {
    for key_places in [1, 2, 4] {
        for_random_documents(key_places, |key, response, counts| {
            for (tally, coreferent) in
                [(counts.coreference_links, true), (counts.non_coreference_links, false)]
            {
                let (key, response) = (links(key, coreferent), links(response, coreferent));
                let both = key.intersection(&response).count() as f64;
                assert_tally(tally, [both, key.len() as f64, both, response.len() as f64]);
            }
        });
    }
}

#[test]
fn muc_and_bcub_equal_going_mention_by_mention() {
    for key_places in [1, 2] {
        for_random_documents(key_places, |key, response, counts| {
            let home = |mention: &usize| key.iter().rposition(|set| set.contains(mention));
            let (mut linked, mut recall, mut precision) = (0.0, 0.0, 0.0);
            for (set, mention) in response.iter().flat_map(|s| s.iter().map(move |m| (s, m))) {
                let Some(index) = home(mention) else { continue };
                linked += f64::from(set.range(..mention).any(|other| home(other) == Some(index)));
                recall += common(set, &key[index]) / key[index].len() as f64;
                precision += common(set, &key[index]) / set.len() as f64;
            }
            let needed = |sets: &[Set]| size(sets) - sets.len() as f64;
            assert_tally(counts.muc, [linked, needed(key), linked, needed(response)]);
            assert_tally(counts.bcub, [recall, size(key), precision, size(response)]);
        });
    }
}

#[test]
fn lea_equals_listing_every_link() {
    fn resolved(sets: &[Set], others: &[Set]) -> f64 {
        let found = links(others, true);
        let credit = |set: &Set| {
            let own = links(std::slice::from_ref(set), true);
            match own.len() {
                0 => f64::from(others.contains(set)),
                all => (set.len() * own.intersection(&found).count()) as f64 / all as f64,
            }
        };
        sets.iter().map(credit).sum()
    }
    for_random_documents(1, |key, response, counts| {
        let (recall, precision) = (resolved(key, response), resolved(response, key));
        assert_tally(counts.lea, [recall, size(key), precision, size(response)]);
    });
}

#[test]
fn one_component_of_100_000_mentions() {
    // Each cluster shares three mentions with one of the other side's, and one with the next.
    let chain = |shift: usize| -> Vec<Cluster> {
        (0..25_000).map(|index| cluster(4 * index + shift..4 * index + shift + 4)).collect()
    };
    let scores = Counts::new(&chain(0), &chain(1), Singletons::Kept).scores();
    assert_eq!((scores.ceafm.recall, scores.ceafe.recall), (0.75, 0.75));
}
