//! Pairing a response's documents with a key's.

mod common;

use common::document;
use coref_core::Document;
use coref_metrics::{Comparison, Counts, Error, Side, Singletons, Warning};

const LINKED: &str = "(1 Mira ) said (1 she ) won";

fn linked(ids: &str) -> Vec<Document> {
    ids.split_whitespace().map(|id| document(id, LINKED)).collect()
}

fn compare(key: &[Document], response: &[Document]) -> (Counts, Vec<String>) {
    let comparison = Comparison::new(key, response, Singletons::Kept).unwrap();
    (comparison.total(), comparison.warnings().iter().map(Warning::to_string).collect())
}

#[test]
fn documents_pair_by_name_in_any_order() {
    let other = document("b", "(1 Rain ) fell and (1 it ) (2 froze )");
    let key = [document("a", LINKED), other.clone()];
    let (total, warnings) = compare(&key, &[other, document("a", LINKED)]);
    assert_eq!((total.scores().conll, warnings.len()), (1.0, 0));
}

#[test]
fn a_missing_document_is_empty_and_an_extra_one_ignored() {
    let (total, warnings) = compare(&linked("a b"), &linked("a c"));
    assert_eq!((total.scores().muc.recall, total.scores().muc.precision), (0.5, 1.0));
    assert_eq!(
        warnings,
        [
            r#"the response lacks document "b", which is scored as empty"#,
            r#"the key lacks document "c", which is ignored"#
        ]
    );
}

#[test]
fn what_cannot_be_paired_is_an_error() {
    let error = |key, response| {
        Comparison::new(&linked(key), &linked(response), Singletons::Kept).unwrap_err()
    };
    assert_eq!(error("", "a"), Error::NoDocuments(Side::Key));
    assert_eq!(error("a", ""), Error::NoDocuments(Side::Response));
    assert!(matches!(error("a b", "c"), Error::NoCommonNames { .. }));
    assert_eq!(error("a b a", "a").to_string(), r#"the key has two documents named "a""#);
    assert_eq!(error("a", "a c c").to_string(), r#"the response has two documents named "c""#);
}

#[test]
fn different_words_are_scored_by_position() {
    for (response, difference) in [
        ("(1 Ana ) said (1 she ) won", r#"word 0 is "Mira" in the key and "Ana" in"#),
        ("(1 Mira ) said (1 she )", r#"word 3 is "won" in the key and the end in"#),
        ("(1 Mira ) said (1 she ) won it", r#"word 4 is the end in the key and "it" in"#),
    ] {
        let (total, warnings) = compare(&linked("a"), &[document("a", response)]);
        assert_eq!(total.scores().conll, 1.0);
        assert!(matches!(&warnings[..], [only] if only.contains(difference)), "{warnings:?}");
    }
    let (_, warnings) = compare(&[document("a", "`` (1 Hi ) ''")], &[document("a", "“ (1 Hi ) ”")]);
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn any_number_of_repeats_count_once_with_one_warning() {
    let key = [document("a", &"(1 x ) ".repeat(40))];
    let (total, warnings) = compare(&key, &[document("a", &"(1 (1 (2 x ) ) ) ".repeat(40))]);
    assert_eq!(total.scores().conll, 1.0);
    let expected = "document \"a\" of the response has repeated mentions, each counted once: \
                    words [0, 0], [1, 1], [2, 2] and 37 more";
    assert_eq!(warnings, [expected]);
}

#[test]
fn repeats_in_the_key_are_reported() {
    let (total, warnings) =
        compare(&[document("a", "(1 (1 Mira ) ) said (1 she ) won")], &linked("a"));
    assert_eq!(total.scores().conll, 1.0);
    assert!(matches!(&warnings[..], [only] if only.contains("of the key has repeated")));

    let (total, warnings) =
        compare(&[document("a", "(1 Mira ) said (1 (2 she ) ) (2 won )")], &linked("a"));
    assert_eq!(total.bcub.recall.denominator, 4.0);
    assert!(matches!(&warnings[..], [only] if only.contains("more than one cluster")));
}

#[test]
fn a_document_without_clusters_changes_nothing() {
    let both = [document("a", LINKED), document("b", "Rain fell")];
    assert_eq!(compare(&both, &both), compare(&both[..1], &both[..1]));
    let (total, warnings) = compare(&both[1..], &both[1..]);
    assert_eq!(total.scores().conll, 0.0);
    assert_eq!(warnings, ["key", "response"].map(|s| format!("the {s} has no mentions to score")));
}

#[test]
fn genres_sum_their_documents() {
    let (mut key, mut response) = (linked("a b c d"), linked("a c d"));
    key[0].set_genre(Some("news".into()));
    key[1].set_genre(Some("news".into()));
    response[0].set_genre(Some("vlog".into()));
    response[1].set_genre(Some("bio".into()));
    let comparison = Comparison::new(&key, &response, Singletons::Kept).unwrap();
    let recall = |counts: Counts| counts.muc.recall.value();

    let genres: Vec<_> = comparison.by_genre().into_iter().map(|(g, c)| (g, recall(c))).collect();
    assert_eq!(genres, [(None, 1.0), (Some("bio"), 1.0), (Some("news"), 0.5)]);
    let documents: Vec<_> = comparison.by_document().map(|(d, c)| (d.id(), recall(c))).collect();
    assert_eq!(documents, [("a", 1.0), ("b", 0.0), ("c", 1.0), ("d", 1.0)]);
}
