use coref_core::limits::MAX_COLUMNS;
use coref_corpus::Format::{Conllu, Text};
use coref_corpus::{Document, Reader, Record};

use crate::support::*;

#[test]
fn words_speakers_tags_and_entities() {
    let (documents, warnings) = read_all(Reader::open(fixture("harbour.conllu")).unwrap());
    let [news, chat] = &documents[..] else { panic!("two documents") };
    assert_eq!(warnings, [""; 0]);
    assert_eq!((news.id(), news.genre()), ("harbour_news", Some("news")));
    assert_eq!(news.words()[5..16].join(" "), "She did n't sell her café , nor Tom his .");
    assert_eq!((news.speaker(15), news.speaker(16)), (None, Some("Mira")));
    assert_eq!(news.column("pos_tags").unwrap()[9], "PRP$");
    assert_eq!(
        news.clusters()[0],
        cluster(&[(0, 1), (5, 5), (9, 9), (16, 16)]).with_entity_type("person")
    );
    assert_eq!(news.clusters()[1].title(), Some("Stoke-on-Trent (city)"));
    // The first document's `# global.Entity` holds for the second.
    assert_eq!(chat.clusters(), [cluster(&[(0, 0), (2, 2)]).with_entity_type("object")]);
}

#[test]
fn declarations_of_fields() {
    for (declaration, opening, closing) in [
        ("eid-etype-head-other", "e5-place-2-infstat:new,identity:New_York", "e5"),
        ("entity-GRP-identity", "place-5-New_York", "5"),
        ("entity-GRP-identity", "place-5-New_York", "place-5-New_York"),
    ] {
        let text = conllu(&format!(
            "# global.Entity = {declaration}\n1 New Entity=({opening}\n2 York Entity={closing})"
        ));
        let expected = cluster(&[(0, 1)]).with_entity_type("place").with_title("New York");
        assert_eq!(document(&text, Conllu).clusters(), [expected]);
    }
}

#[test]
fn mentions_that_are_no_run_of_words_are_told() {
    let text = conllu(
        "1 a Entity=(e1[1/2]-x)\n2 b Entity=(e1)\n3 c Entity=(e1[2/2]-x\n4 d Entity=e1[2/2])\n\
         4.1 _ Entity=(e2(e1)\n5 e _\n5.1 _ Entity=e2)",
    );
    let (documents, warnings) = read_all(reader(&text, Conllu));
    assert_eq!(spans(&documents[0]), [[(1, 1)], [(4, 4)]]);
    assert_eq!(
        warnings,
        [
            "in.x:1: left out a discontinuous mention",
            "in.x:5: left out a mention of empty nodes alone"
        ]
    );
}

#[test]
fn running_text_follows_the_comments() {
    let running = record(&fixture_text("harbour.conllu"), Conllu).running_text().unwrap();
    assert_eq!(
        running.text(),
        "Mira Holt left Stoke-on-Trent. She didn't sell her café, nor Tom his.\n\nI miss it."
    );
    let words = running.word_ranges().iter().map(|range| &running.text()[range.clone()]);
    assert_eq!(Vec::from_iter(words), document(&fixture_text("harbour.conllu"), Conllu).words());
}

#[test]
fn running_text_falls_back_on_space_after() {
    let text = conllu(
        "# text = Go  on\n1 Go _\n2 on SpaceAfter=No\n\n1 ; _\n2-3 won't SpaceAfter=No\n2 will _\n3 not _\n4 ! _",
    );
    let running = record(&text, Conllu).running_text().unwrap();
    assert_eq!(running.text(), "Go  on; won't!");
    assert_eq!(running.word_ranges(), [0..2, 4..6, 6..7, 8..13, 8..13, 13..14]);
}

#[test]
fn raw_text_keeps_its_spacing_and_paragraphs() {
    let text = "Mira didn't go.\n\nShe slept.";
    let mut raw = record(text, Text);
    raw.set_document(Document::new(
        "",
        [vec!["Mira", "did", "n't", "go", "."], vec!["She", "slept", "."]],
    ))
    .unwrap();
    let (written, _) = write(&[raw], Conllu);
    assert_eq!(record(&written, Conllu).running_text().unwrap().text(), text);
}

#[test]
fn faults_name_their_line() {
    for (text, message) in [
        (conllu("1 a _\n2 b Entity=(e1"), "in.x:2: a mention of `e1` opens here but never closes"),
        (conllu("1 a Entity=e1)"), "in.x:1: a mention of `e1` closes here but never opened"),
        (conllu("1 a Entity=e1"), "in.x:1: `Entity` is `e1`, not brackets"),
        (conllu("1-2 ab Entity=(e1)\n1 a _\n2 b _"), "in.x:1: `Entity` is on a multiword token"),
        (conllu("1 a _\n3 b _"), "in.x:2: the row's ID is `3`, where word 2"),
        (conllu("1 a _\n1 b _"), "in.x:2: the row's ID is `1`, where word 2"),
        (conllu("1 a _\n2\tb\t_"), "in.x:2: the row has 3 columns, but CoNLL-U has 10"),
        (conllu("# global.Entity = etype\n1 a _"), "in.x:1: `# global.Entity` is `etype`"),
        (conllu("# text = a b\n1 a _"), "in.x:2: the file is cut off"),
        (conllu("1 a _\n\n# sent_id = 2"), "in.x:3: the file is cut off"),
        ("1\ta\t_\t_\t_\t_\t2\t_\t_\t_\n".into(), "in.x:1: the file is cut off"),
    ] {
        let found = error(&text, Conllu);
        assert!(found.starts_with(message), "{found}");
    }
}

#[test]
fn a_prediction_changes_the_entities_alone() {
    let text = fixture_text("harbour.conllu");
    assert_eq!(write(&records(&text, Conllu), Conllu), (text.clone(), vec![]));

    let predict = |record| predicting(record, &[&[(0, 1), (2, 2)]]);
    let (written, warnings) =
        write(&Vec::from_iter(records(&text, Conllu).into_iter().map(predict)), Conllu);
    let rest = |text: &str| -> Vec<String> {
        let is_kept = |item: &&str| {
            !item.starts_with("Entity=") && !item.starts_with("Bridge=") && *item != "_"
        };
        text.lines().map(|line| line.split(['\t', '|']).filter(is_kept).collect()).collect()
    };
    assert_eq!(rest(&written), rest(&text));
    assert!(!written.contains("Bridge") && warnings[0].contains("`Bridge`"));
    for record in records(&written, Conllu) {
        assert_eq!(record.document().unwrap().clusters(), [cluster(&[(0, 1), (2, 2)])]);
    }
}

#[test]
fn a_plain_treebank_gains_a_declaration_and_ids_that_span_the_file() {
    let text = conllu("# newdoc id = a\n1 x SpaceAfter=No\n\n# newdoc id = b\n1 y _\n");
    let predict = |record| predicting(record, &[&[(0, 0)]]);
    let (written, _) =
        write(&Vec::from_iter(records(&text, Conllu).into_iter().map(predict)), Conllu);
    let expected = "# newdoc id = a\n# global.Entity = eid-etype-head-other\n1 x Entity=(e1--1)|SpaceAfter=No\n\n\
                    # newdoc id = b\n1 y Entity=(e2--1)\n";
    assert_eq!(written, conllu(expected));
}

#[test]
fn joined_files_keep_their_documents_and_fields_apart() {
    let files = [
        ("a.conllu", conllu("# global.Entity = entity-GRP\n1 x Entity=(place-1)")),
        ("b.conllu", conllu("# newdoc\n1 y Entity=(e1-person-1)")),
        ("c.conllu", conllu("1 z _")),
    ];
    let given: Vec<Record> = files
        .iter()
        .flat_map(|(name, text)| Reader::new(text.as_bytes(), name, Conllu))
        .map(Result::unwrap)
        .collect();
    let (documents, _) = read_all(reader(&write(&given, Conllu).0, Conllu));
    assert_eq!(Vec::from_iter(&documents), Vec::from_iter(given.iter().flat_map(Record::document)));
    assert_eq!(write(&given[2..], Conllu).0, conllu("1 z _\n"));
}

#[test]
fn a_word_may_hold_a_space_but_not_a_tab() {
    let (written, warnings) = write(&[Document::new("d", [["New York", "a\tb"]]).into()], Conllu);
    assert_eq!(document(&written, Conllu).words(), ["New York", "a_b"]);
    assert!(warnings.len() == 1 && warnings[0].ends_with("wrote `a\\tb` as `a_b`"));
}

#[test]
fn columns_have_a_limit() {
    let mut given = Document::new("d", [["a"]]);
    for name in 0..=MAX_COLUMNS {
        given.set_column(format!("c{name}"), vec!["x".into()]).unwrap();
    }
    let (written, warnings) = write(&[given.into()], Conllu);
    assert_eq!((document(&written, Conllu).columns().count(), warnings.len()), (MAX_COLUMNS, 1));
    assert!(
        error(&written.replace("columns =", "columns = more"), Conllu).contains("the limit of")
    );
}

#[test]
fn an_overlong_declaration_is_refused() {
    let row = "1\tHi\t_\t_\t_\t_\t_\t_\t_\t_";
    let text = |fields| format!("# global.Entity = eid{}\n{row}\n\n", "-other".repeat(fields));
    assert_eq!(document(&text(100), Conllu).words(), ["Hi"]);
    assert!(error(&text(200), Conllu).contains("1024 bytes"));
}
