//! Generated documents through every format that is written.

use coref_corpus::{Cluster, Document, Format, Record, Span};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Strings that look like the formats' own syntax.
const TRICKY: &[&str] = &[
    "a", "Zoë", "🙂", "#", "-", "_", "(1)", "1)", "*", "a|b", "x=y", "%41", "\"", "\\", "7",
    "null", "a-b,c", "[1/2]", "p_1", "p_01", "(x);",
];
/// Strings that some format cannot hold somewhere.
const SPACED: &[&str] =
    &["", " ", "New York", "a\tb", "a\nb", " a", "a\r", "a\u{a0}b", "\u{feff}a", "#end document"];

fn documents(strings: Vec<&'static str>) -> impl Strategy<Value = Document> {
    let string = || select(strings.clone());
    let name = || string().prop_map(|name| format!("{name}."));
    let word = (string(), name(), proptest::option::of(name()), select(&["O", "B-X", "I-X"][..]));
    let cluster = (
        vec((0..99_usize, 0..5_usize), 1..5),
        proptest::option::of(name()),
        proptest::option::of(name()),
    );
    (string(), proptest::option::of(string()), vec(vec(word, 1..5), 1..4), vec(cluster, 0..5))
        .prop_map(|(id, genre, sentences, clusters)| {
            let mut document =
                Document::new(id, sentences.iter().map(|words| words.iter().map(|word| word.0)));
            let words = sentences.concat();
            document.set_genre(genre.map(str::to_owned));
            document
                .set_column("pos_tags", words.iter().map(|word| word.1.clone()).collect())
                .unwrap();
            document.set_speakers(words.iter().map(|word| word.2.as_ref())).unwrap();
            let tag = |at: usize| {
                if words[at].3 == "I-X" && (at == 0 || words[at - 1].3 == "O") {
                    "B-X"
                } else {
                    words[at].3
                }
            };
            document
                .set_column("ner_tags", (0..words.len()).map(|at| tag(at).to_owned()).collect())
                .unwrap();
            let clusters = clusters.into_iter().map(|(spans, entity_type, title)| {
                let span = |(first, more): (usize, usize)| {
                    let first = first % words.len();
                    Span::new(first, (first + more).min(words.len() - 1)).unwrap()
                };
                let cluster = Cluster::new(spans.into_iter().map(span));
                title.into_iter().fold(
                    entity_type.into_iter().fold(cluster, Cluster::with_entity_type),
                    Cluster::with_title,
                )
            });
            document.set_clusters(clusters.collect()).unwrap();
            document
        })
}

fn crosses_itself(cluster: &Cluster) -> bool {
    cluster.spans().iter().any(|span| cluster.spans().iter().any(|other| span.crosses(*other)))
}

/// The document as it is read back, and the warnings that concern it alone.
fn through(document: &Document, format: Format) -> (Document, Vec<String>) {
    let (written, mut warnings) = write(&[document.clone().into()], format);
    warnings.retain(|warning| warning.starts_with("in "));
    let (mut documents, read_warnings) = read_all(reader(&written, format));
    assert_eq!((documents.len(), read_warnings), (1, vec![]), "{written}");
    (documents.remove(0), warnings)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn nested_crossing_and_repeated_spans_survive(mut document in documents(TRICKY.into())) {
        prop_assert_eq!(through(&document, Format::JsonLines), (document.clone(), vec![]));
        let holdable = document.clusters().iter().filter(|cluster| !crosses_itself(cluster));
        document.set_clusters(holdable.cloned().collect()).unwrap();
        for format in WRITABLE {
            let (found, warnings) = through(&document, format);
            prop_assert_eq!((as_held(&found, format), warnings), (as_held(&document, format), vec![]));
        }
    }

    #[test]
    fn there_is_a_warning_exactly_when_something_changed(document in documents([TRICKY, SPACED].concat())) {
        let all_spans = |document: &Document| spans(document).concat();
        for format in WRITABLE {
            let (found, warnings) = through(&document, format);
            prop_assert_eq!(as_held(&found, format) == as_held(&document, format), warnings.is_empty(), "{}: {:?}", format, found);
            prop_assert_eq!(found.sentences(), document.sentences());
            prop_assert!(all_spans(&found).iter().all(|span| all_spans(&document).contains(span)));
        }
    }

    #[test]
    fn any_column_survives_jsonlines_and_conllu(name in select([TRICKY, &SPACED[1..]].concat()), values in vec(select([TRICKY, SPACED].concat()), 3)) {
        let mut document = Document::new("d", [vec!["a"], vec!["b", "c"]]);
        document.set_column(name, values.into_iter().map(String::from).collect()).unwrap();
        for format in [Format::JsonLines, Format::Conllu] {
            prop_assert_eq!(through(&document, format), (document.clone(), vec![]));
        }
    }

    #[test]
    fn whatever_a_damaged_file_yields_can_be_written_and_read(
        file in select(&["harbour.conllu", "harbour.jsonlines", "harbour.v4_gold_conll", "litbank.conll", "ontogum.conll"][..]),
        edits in vec((0..9999_usize, 0..6_usize, select(&["", "\t", " ", "\n", "\n\n", "(", ")", "#", "-", "é", "1"][..])), 1..4),
    ) {
        let mut text = fixture_text(file);
        for (at, removed, inserted) in edits {
            let start = text.floor_char_boundary(at % text.len());
            text.replace_range(start..text.floor_char_boundary(start + removed), inserted);
        }
        let given: Vec<Record> = reader(&text, Format::from_path(file).unwrap()).flatten().collect();
        for format in WRITABLE {
            let sentences = |record: &Record| record.document().map(|document| document.sentences().to_vec());
            let found = records(&write(&given, format).0, format);
            prop_assert_eq!(Vec::from_iter(found.iter().map(sentences)), Vec::from_iter(given.iter().map(sentences)));
        }
    }
}

#[test]
fn an_empty_document_survives_among_others() {
    let empty = |id: &str| Document::new(id, [[""; 0]]);
    let documents = [empty("a"), Document::new("b", [["x"]]), empty("c")];
    for format in WRITABLE {
        let (written, _) = write(&documents.clone().map(Record::from), format);
        assert_eq!(read_all(reader(&written, format)).0, documents, "{format}");
    }
}
