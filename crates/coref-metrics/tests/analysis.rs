//! The error table and the missed mentions.

mod common;

use common::document;
use coref_core::column::POS_TAGS;
use coref_core::{Document, Span};
use coref_metrics::Form::{NewHead, Pronoun, SeenHead};
use coref_metrics::Role::{Anaphoric, StartsEntity};
use coref_metrics::Verdict::*;
use coref_metrics::{Analysis, Comparison, Mention, Singletons};
use std::slice::from_ref;

fn analyze<'a>(key: &'a Document, response: &'a Document) -> Analysis<'a> {
    Analysis::new(&Comparison::new(from_ref(key), from_ref(response), Singletons::Kept).unwrap())
}

#[test]
fn each_mention_has_a_cell_and_a_verdict() {
    let key = document(
        "a",
        "(1 The cat ) saw (2 a dog ) . (2 It ) barked at (1 the Cat of ours ) . \
         (2 The brute ) is gone , it seems , and (2 the dog ) with it",
    );
    let response = document(
        "a",
        "(1 The cat ) saw (2 a dog ) . (1 It ) barked at (3 the Cat of ours ) . \
         (2 The brute ) is gone , (4 it ) seems , and (4 the dog ) with it",
    );
    let analysis = analyze(&key, &response);
    let found: Vec<_> = analysis.decisions().iter().map(|d| (d.role, d.form, d.verdict)).collect();
    assert_eq!(
        found,
        [
            (StartsEntity, NewHead, Right),
            (StartsEntity, NewHead, Right),
            (Anaphoric, Pronoun, DifferentEntities),
            (StartsEntity, SeenHead, MissedLink),
            (Anaphoric, NewHead, Right),
            (StartsEntity, Pronoun, SpuriousMention),
            (Anaphoric, SeenHead, SpuriousAntecedent),
        ]
    );
    let accuracy = analysis.accuracy(StartsEntity, NewHead);
    assert_eq!((accuracy.numerator, accuracy.denominator), (2.0, 2.0));
    assert_eq!(analysis.accuracy(Anaphoric, Pronoun).value(), 0.0);

    let link = analysis.cell(Anaphoric, Pronoun).next().unwrap();
    assert_eq!(link.antecedent.map(Mention::text).unwrap(), "The cat");
    assert_eq!(link.key_antecedent.map(Mention::text).unwrap(), "a dog");
    assert_eq!(link.mention.before(2), ["dog", "."]);
    assert_eq!(link.mention.after(1), ["barked"]);
    assert_eq!(link.mention.before(usize::MAX).len() + link.mention.after(usize::MAX).len(), 26);
}

#[test]
fn a_recorded_link_is_judged_if_it_stays_in_its_cluster() {
    let key = document("a", "(1 Mira ) (2 Ana ) (1 she ) (3 rain )");
    let word = |index| Span::new(index, index).unwrap();
    for (antecedent, verdict) in [(0, Right), (2, DifferentEntities), (3, DifferentEntities)] {
        let mut response = document("a", "(1 Mira ) (1 Ana ) (1 she ) (3 rain )");
        response.set_antecedents([(word(2), word(antecedent))].into()).unwrap();
        let link = analyze(&key, &response).decisions()[2];
        assert_eq!(link.verdict, verdict);
        assert_eq!(link.antecedent.unwrap().text(), if antecedent == 0 { "Mira" } else { "Ana" });
    }
}

#[test]
fn tags_come_from_either_side_if_they_fit() {
    let plain = document("a", "(1 mine )");
    let tagged = |marked, tags: &[&str]| {
        let mut document = document("a", marked);
        document.set_column(POS_TAGS, tags.iter().map(|&tag| tag.into()).collect()).unwrap();
        document
    };
    let form = |key, response| analyze(key, response).decisions()[0].form;
    let (noun, longer) = (tagged("(1 mine )", &["NN"]), tagged("(1 mine ) shut", &["NN", "VBD"]));
    assert_eq!([form(&noun, &plain), form(&plain, &noun)], [NewHead; 2]);
    assert_eq!([form(&plain, &plain), form(&longer, &plain)], [Pronoun; 2]);
}

#[test]
fn missed_mentions_include_those_of_missing_documents() {
    let key = [
        document("a", "(1 the old mill ) and (1 it ) by (2 a ford )"),
        document("b", "(1 Mira ) and (1 her )"),
    ];
    let response = [document("a", "the (1 old mill ) and (1 it ) by a ford")];
    let analysis = Analysis::new(&Comparison::new(&key, &response, Singletons::Dropped).unwrap());
    let missed: Vec<_> = analysis.missed().iter().map(|mention| mention.text()).collect();
    assert_eq!(missed, ["the old mill", "Mira", "her"]);
    let widths: Vec<_> =
        analysis.missed_by_width().iter().map(|w| (w.width, w.mentions, w.missed)).collect();
    assert_eq!(widths, [(1, 3, 2), (3, 1, 1)]);
}
