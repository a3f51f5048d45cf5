use coref_corpus::Format::Conll;
use coref_corpus::{Document, Reader, Record, read_documents};

use crate::support::*;

fn framed(rows: &str) -> String {
    format!("#begin document (d); part 000\n{rows}\n#end document\n")
}

#[test]
fn the_shared_tasks_columns() {
    let records = records(&fixture_text("harbour.v4_gold_conll"), Conll);
    assert_eq!(records[1].id(), "bc/quay/00/quay_0001_1");
    assert_eq!(records[1].given_name(), Some("(bc/quay/00/quay_0001); part 001"));
    assert_eq!(records[1].location().unwrap().line(), Some(15));
    let document = records[0].document().unwrap();
    assert_eq!(document.genre(), Some("bc"));
    assert_eq!(document.words().join(" "), "Mira Holt sold her café . That one in Leeds");
    assert_eq!(document.sentences(), [0..6, 6..10]);
    assert_eq!((document.speaker(5), document.speaker(6)), (Some("Tom_Reed"), None));
    assert_eq!(document.column("pos_tags").unwrap()[..4], ["NNP", "NNP", "VBD", "PRP$"]);
    assert_eq!(
        document.column("ner_tags").unwrap().join(" "),
        "B-PERSON I-PERSON O O O O O O O B-GPE"
    );
    assert_eq!(spans(document), [[(0, 1), (3, 3)], [(3, 4), (6, 7)]]);
}

#[test]
fn dialects() {
    for (file, ids, sentences) in [
        ("litbank.conll", &["12_the_boat_brat_0"][..], 3),
        ("ontogum.conll", &["ontogum"], 1),
        ("wikicoref.conll", &["Ferry Log", "Holt, Mira (sailor)"], 3),
    ] {
        let (documents, warnings) = read_all(Reader::open(fixture(file)).unwrap());
        assert_eq!(documents.iter().map(Document::id).collect::<Vec<_>>(), ids);
        assert_eq!(warnings, [""; 0]);
        for document in &documents {
            assert_eq!(document.words().join(" "), "Mira sold her boat . Rain fell . It sank .");
            assert_eq!(spans(document), [[(0, 0), (2, 2)], [(2, 3), (8, 8)]], "{file}");
            assert_eq!(document.sentences().len(), sentences);
            assert!(document.columns().next().is_none() && !document.has_speakers());
        }
    }
}

#[test]
fn narrow_layouts_find_their_words() {
    for rows in [
        "#\t(1)\nb\t-",
        "0 # (1)\n1 b _",
        "d 0 # (1)\nd 1 b -",
        "1 # SYM (1)\n2 b NN -",
        "d\t0\t0\t#\t(1)\nd\t0\t1\tb\t",
        "1 # # SYM _ _ _ _ _ _ _ _ (1)\n2 b b NN _ _ _ _ _ _ _ _ _",
    ] {
        let document = document(&framed(rows), Conll);
        assert_eq!(document.words(), ["#", "b"], "{rows}");
        assert_eq!(spans(&document), [[(0, 0)]]);
    }
}

#[test]
fn faults_name_their_line() {
    for (text, message) in [
        (framed("0 a -\n1 b (4\n2 c -"), "in.x:3: a mention of `4` opens here but never closes"),
        (framed("0 a (1\n1 b 4)"), "in.x:3: a mention of `4` closes here but never opened"),
        (
            framed("0 a -\n1 b c -\n2 d (1)"),
            "in.x:3: the row has 4 columns, but the one on line 2 has 3",
        ),
        (framed("0 a (1)\n1 -\n2 d -"), "in.x:3: the row has 2 columns"),
        (framed("0 a (1)\n\n1 -"), "in.x:4: the row has 2 columns"),
        (framed("0 a -\n1 b 12"), "in.x:3: the last column, `12`, is neither"),
        (framed("0 a (x)"), "in.x:2: the last column, `(x)`, is neither"),
        (
            "#begin document a\n0 a -\n".into(),
            "in.x:2: the file is cut off: the document begun on line 1",
        ),
        ("#begin document a\n#begin document b\n".into(), "in.x:2: a document begins here, but"),
        ("#end document\n".into(), "in.x:1: `#end document` has no"),
        ("0 a -\n".into(), "in.x:1: expected CoNLL's `#begin document`, but found `0 a -`"),
    ] {
        let found = error(&text, Conll);
        assert!(found.starts_with(message), "{found}");
    }
    assert!(error(&fixture_text("harbour.conllu"), Conll).ends_with("looks like CoNLL-U"));
    assert!(error(&fixture_text("harbour.jsonlines"), Conll).ends_with("looks like jsonlines"));
}

#[test]
fn a_bad_document_spares_the_next() {
    let text = framed("0 a (1") + &framed("0 b (1)");
    assert_eq!(reader(&text, Conll).map(|item| item.is_ok()).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_broken_named_entity_costs_only_its_column() {
    let text = fixture_text("harbour.v4_gold_conll").replace("(GPE)", "(GPE*");
    let (documents, warnings) = read_all(reader(&text, Conll));
    assert!(documents[0].column("ner_tags").is_none() && documents[0].clusters().len() == 2);
    assert!(warnings[0].starts_with("in.x:12: a named entity opens here but never closes"));
}

#[test]
fn mentions_that_share_a_word_are_read_as_the_reference_scorer_reads_them() {
    let (documents, warnings) = read_all(reader(&framed("0 a (1\n1 b 1)|(1\n2 c 1)"), Conll));
    assert_eq!(spans(&documents[0]), [[(0, 2), (1, 1)]]);
    assert!(warnings[0].starts_with("in.x:3: a mention closes and another"));
}

#[test]
fn a_prediction_changes_the_last_column_alone() {
    for file in ["harbour.v4_gold_conll", "litbank.conll", "ontogum.conll", "wikicoref.conll"] {
        let text = format!("# a comment\n{}\n# the end\n", fixture_text(file));
        assert_eq!(write(&records(&text, Conll), Conll), (text.clone(), vec![]));

        let predict = |record| predicting(record, &[&[(0, 1), (1, 1)]]);
        let (written, _) =
            write(&Vec::from_iter(records(&text, Conll).into_iter().map(predict)), Conll);
        let front = |line: &str| {
            line.trim_end_matches(|c: char| !c.is_whitespace() && !line.starts_with('#')).to_owned()
        };
        assert_eq!(
            Vec::from_iter(written.lines().map(front)),
            Vec::from_iter(text.lines().map(front))
        );
        assert_eq!(spans(&document(&written, Conll)), [[(0, 1), (1, 1)]]);

        let (emptied, _) = write(&[predicting(record(&text, Conll), &[])], Conll);
        assert_eq!(document(&emptied, Conll).words(), document(&text, Conll).words());
        assert!(document(&emptied, Conll).clusters().is_empty());
    }
}

#[test]
fn unnamed_documents_gain_names_only_in_company() {
    let text = fixture_text("ontogum.conll");
    let from = |name: &str| Reader::new(text.as_bytes(), name, Conll).next().unwrap().unwrap();
    assert_eq!(write(&[from("a.conll")], Conll).0, text);
    let (written, _) = write(&[from("a.conll"), from("b.conll.gz")], Conll);
    assert_eq!(Vec::from_iter(records(&written, Conll).iter().map(Record::id)), ["a", "b"]);
    assert_eq!(
        Vec::from_iter(records(&text.repeat(2), Conll).iter().map(Record::id)),
        ["in", "in:14"]
    );
}

#[test]
fn written_files_are_plain_conll_2012() {
    let documents = read_documents(fixture("harbour.v4_gold_conll")).unwrap();
    let (written, _) = write(&[documents[0].clone().into()], Conll);
    let lines: Vec<&str> = written.lines().collect();
    assert_eq!(lines[0], "#begin document (bc/quay/00/quay_0001); part 000");
    assert_eq!(
        lines[1],
        "bc/quay/00/quay_0001\t0\t0\tMira\tNNP\t-\t-\t-\t-\tTom_Reed\t(PERSON*\t(0"
    );
    assert_eq!(lines[12..], ["", "#end document"]);
}

#[test]
fn an_id_or_genre_that_the_name_cannot_carry_follows_the_end() {
    let mut given = Document::new("Ferry Log", [["Hi"]]);
    given.set_genre(Some("fiction".into()));
    let (written, _) = write(&[given.clone().into()], Conll);
    assert!(written.starts_with("#begin document (Ferry_Log); part 000\n"));
    assert!(written.ends_with("#end document {\"id\":\"Ferry Log\",\"genre\":\"fiction\"}\n"));
    assert_eq!(document(&written, Conll), given);
}

#[test]
fn what_does_not_fit_is_told() {
    let mut given = Document::new("d_0", [["New York", "", "grew", "fast"]]);
    given.set_speakers([Some("Mr Reed"); 4]).unwrap();
    given.set_column("categories", vec!["city".into(); 4]).unwrap();
    given.set_column("ner_tags", ["GPE", "O", "O", "O"].map(String::from).into()).unwrap();
    given.set_clusters(vec![cluster(&[(0, 2), (1, 3), (2, 3)]).with_entity_type("place")]).unwrap();
    let (written, warnings) = write(&[given.clone().into()], Conll);
    assert_eq!(
        warnings,
        [
            "in `d_0`, brackets cannot hold crossing mentions of one cluster: left out [1, 3], which crosses [0, 2] (and 1 more like it)",
            "in `d_0`, CoNLL's named entities must be plain BIO tags: wrote `GPE` as `B-GPE`",
            "in `d_0`, a CoNLL word cannot be empty or hold a space: wrote `New York` as `New_York` (and 1 more like it)",
            "in `d_0`, a CoNLL speaker cannot be empty or hold a space: wrote `Mr Reed` as `Mr_Reed` (and 3 more like it)",
            "CoNLL has no place for clusters' entity types and titles: left them out",
            "CoNLL has no place for the column `categories`: left it out",
        ]
    );
    assert_eq!(document(&written, Conll).words(), ["New_York", "_", "grew", "fast"]);
    assert_eq!(write(&[given.clone().into(), given.into()], Conll).1.len(), 6 + 4);
}

#[test]
fn a_blank_last_cell_counts_where_no_row_has_a_mention() {
    let row = |blanks: usize| format!("d\t0\t0\tHi\t{}", "_\t".repeat(blanks));
    for (first, second) in [(7, 7), (7, 8), (8, 7), (8, 9)] {
        let text = framed(&format!("{}\n\n{}\n", row(first), row(second)));
        assert_eq!(records(&text, Conll)[0].document().unwrap().words(), ["Hi", "Hi"]);
    }
}
