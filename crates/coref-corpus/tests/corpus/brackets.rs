use coref_corpus::Format::{Brackets, Conll, Conllu, JsonLines, Text};
use coref_corpus::{Document, ReadOptions, Reader, Record, Split, Turn};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

fn body(text: &str) -> Record {
    record(&format!("=== d\n{text}"), Brackets)
}

/// The lines between the header and the blank one at the end, and the warnings.
fn written(record: Record) -> (String, Vec<String>) {
    let (text, warnings) = write(&[record], Brackets);
    (text.split_once('\n').unwrap().1.trim_end_matches('\n').to_owned(), warnings)
}

#[test]
fn text_dialogues_and_singletons() {
    let text = fixture_text("harbour.brackets");
    let given = records(&text, Brackets);
    let [note, chat] = &given[..] else { panic!("two documents") };
    let plain =
        "Mira Holt sold her café in March. It had a sign: OPEN [mostly].\n\n@home, she slept.";
    assert_eq!((note.id(), note.text(), note.turns()), ("harbour-note", Some(plain), None));
    assert_eq!(
        mention_texts(note),
        [vec!["Mira Holt", "her", "she"], vec!["her café", "It"], vec!["March"]]
    );
    let cut = coref_text::tokenize(plain).unwrap();
    assert_eq!(note.document().unwrap().sentences(), cut.document().sentences());
    assert_eq!(note.running_text().unwrap().word_ranges(), cut.word_ranges());

    let turns = [
        Turn::new("Tom", "Have you seen my oars?"),
        Turn::new("Mira", "I put them away.\nThey were wet."),
    ];
    assert_eq!((chat.text(), chat.turns()), (None, Some(&turns[..])));
    assert_eq!(
        mention_texts(chat),
        [vec!["you", "I"], vec!["my"], vec!["my oars", "them", "They"]]
    );
    assert_eq!(
        [5, 6].map(|word| chat.document().unwrap().speaker(word)),
        [Some("Tom"), Some("Mira")]
    );
    assert_eq!(
        write(&given, Brackets),
        (text.replace("[my|2]", "[my]").replace("|3", "|2") + "\n", vec![])
    );
}

#[test]
fn a_backslash_escapes_only_what_is_special() {
    for (line, text) in [
        (r"\[a\|b\] \\", r"[a|b] \"),
        (r"C:\new \@ \=== \", r"C:\new \@ \=== \"),
        (r"\=== x", "=== x"),
        (r"\== x", r"\== x"),
        (r"\\@x", r"\@x"),
        (r"[@bo\\]", r"@bo\"),
    ] {
        assert_eq!(body(line).text(), Some(text));
    }
}

#[test]
fn saved_forms_read_like_the_clean_file() {
    let text = fixture_text("harbour.brackets");
    for form in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.trim_end().to_owned(),
        format!("\n \n{}\n\t\n", text.replace("\n@", "\n\n@").replace("note\n", "note\n\n")),
        text.replace('\n', " \t\n"),
        text.replace("=== ", "===\t").replace("Tom: ", "Tom:\t"),
        text.replace("|1]", " | 01 ]").replace("[Mira", "[ Mira"),
    ] {
        assert_eq!(read_all(reader(&form, Brackets)), read_all(reader(&text, Brackets)), "{form}");
    }
}

#[test]
fn a_slip_of_the_hand_names_its_place_and_spares_the_other_documents() {
    let deep = "[".repeat(101);
    let long_name = format!("@{}: Hi", "x".repeat(1025));
    for (lines, message) in [
        ("Zoë [saw [it|1]", "4: at column 5, `[` is not closed in its document"),
        ("[Ann\n\nleft]", "4: at column 1, `[` is not closed in its paragraph"),
        ("@A: [Hi\n@B: there]", "4: at column 5, `[` is not closed in its turn"),
        ("ok\nAnn] left", "5: at column 4, `]` closes no mention"),
        ("[Ann]|1 left", "4: at column 6, `|` stands outside any mention"),
        ("[Ann|1 left [it]", "4: at column 5, `|` needs an entity's number and then `]`"),
        ("[Ann|one]", "4: at column 5, `|` needs an entity's number and then `]`, but has `one]`"),
        ("[Ann|]", "4: at column 5, `|` needs"),
        ("[Ann|1|2]", "4: at column 5, `|` needs"),
        ("a [ |1] b", "4: at column 3, the mention holds no word"),
        ("a[]b", "4: at column 2, the mention holds no word"),
        ("@Ann said hi", "4: a line that opens with `@` needs `@Speaker: `"),
        ("@[Ann|1]: Hi", "4: a speaker's name holds no mention"),
        ("Hi\n@Ann: Hi", "5: a turn starts here, but the document's first line has no"),
        (&deep, "4: at column 101, mentions nest deeper than the limit of 100"),
        (&long_name, "4: the speaker `xx"),
    ] {
        let text = format!("=== a\nHi\n=== b\n{lines}\n=== c\nHi");
        let items: Vec<_> = reader(&text, Brackets).collect();
        let [Ok(_), Err(error), Ok(_)] = &items[..] else { panic!("{lines}: {items:?}") };
        assert!(error.to_string().starts_with(&format!("in.x:{message}")), "{error}");
    }
    for (opening, message) in [
        ("Hi\nthere", "belongs to no document"),
        ("===\nHi", "is not `=== id`"),
        ("===a", "is not `=== id`"),
    ] {
        let text = format!("{opening}\n=== c\nHi");
        let items: Vec<_> = reader(&text, Brackets).collect();
        let [Err(error), Ok(_)] = &items[..] else { panic!("{opening}: {items:?}") };
        assert!(error.to_string().starts_with("in.x:1: ") && error.to_string().contains(message));
    }
}

#[test]
fn mentions_that_miss_the_words_get_one_warning_for_the_file() {
    let text = "=== a\n[Tom|1]my saw [[him]|1]\n=== b\nThe [[sun|1]flower] and [it|1]";
    let (documents, warnings) = read_all(reader(text, Brackets));
    assert_eq!(spans(&documents[0]), [[(0, 0), (2, 2)]]);
    assert_eq!(spans(&documents[1]), [[(1, 1), (3, 3)]]);
    assert_eq!(
        warnings,
        [
            "in.x:2: a mention cuts a word, so it is widened to whole words (and 1 more like it)",
            "in.x:2: the same words are marked twice, so one mark is left out"
        ]
    );
}

#[test]
fn a_folder_has_splits() {
    let root = tempfile::tempdir().unwrap();
    create(root.path(), "README.md", "About");
    create(root.path(), "train/a.BRACKETS", "=== t\n[Hi]");
    create(root.path(), "dev/a.brackets", "=== d\n[Hi]");
    let (documents, warnings) =
        read_all(ReadOptions::new().split(Split::Train).open(root.path()).unwrap());
    assert_eq!((documents.len(), documents[0].id(), warnings.len()), (1, "t", 0));
}

#[test]
fn other_formats_become_text() {
    let (text, warnings) = written(record(&fixture_text("harbour.conllu"), Conllu));
    assert!(text.starts_with("@: [Mira Holt|1] left [Stoke-on-Trent|2]. [She|1] didn't"), "{text}");
    assert!(text.ends_with("\n@Mira: [I|1] miss [it|2]."), "{text}");
    assert!(warnings.iter().any(|warning| warning.contains("the column `pos_tags`")));

    let words = Record::from(Document::new("d", [vec!["Ann", "ran", "."], vec!["She", "won"]]));
    let (text, warnings) = written(predicting(words, &[&[(0, 0), (3, 3)]]));
    assert_eq!((&*text, warnings.len()), ("[Ann|1] ran .\n[She|1] won", 0));
    let (_, warnings) = written(Document::new("d", [["New York"]]).into());
    assert!(warnings[0].contains("will be cut into others"));
}

#[test]
fn brackets_survive_the_other_formats() {
    let given = records(&fixture_text("harbour.brackets"), Brackets);
    for format in [JsonLines, Conll, Conllu] {
        for (found, given) in records(&write(&given, format).0, format).into_iter().zip(&given) {
            if format == JsonLines {
                assert_eq!((found.text(), found.turns()), (given.text(), given.turns()));
            }
            let held = |record: &Record| as_held(record.document().unwrap(), format);
            assert_eq!(held(&found), held(given), "{format}");
        }
    }
}

#[test]
fn what_brackets_cannot_hold_is_told() {
    for (clusters, expected, cause) in [
        (&[&[(0, 1)][..], &[(1, 2)]][..], "[a b] c\n\nd", "crossing mentions: left out [1, 2]"),
        (&[&[(0, 0)], &[(0, 0), (1, 1)]], "[a|1] [b|1] c\n\nd", "the same words twice"),
        (&[&[(0, 0), (2, 3)]], "[a] b c\n\nd", "across paragraphs or turns: left out [2, 3]"),
    ] {
        let (text, warnings) = written(predicting(body("a b c\n\nd"), clusters));
        assert_eq!((&*text, warnings.len()), (expected, 1));
        assert!(warnings[0].contains(cause), "{warnings:?}");
    }
    let nested = Vec::from_iter((0..101).map(|last| (0, last)));
    let (text, warnings) = written(predicting(body(&"a ".repeat(101)), &[&nested]));
    assert_eq!(body(&text).document().unwrap().clusters()[0].spans().len(), 100);
    assert!(warnings[0].contains("limit of nesting"));
}

#[test]
fn markdown_is_marked_in_its_prose() {
    let text = "Ann wrote `she` and she left.";
    let mut raw = Reader::new(text.as_bytes(), "a.md", Text).next().unwrap().unwrap();
    raw.set_document(Document::new("", [["Ann", "wrote", "and", "she", "left", "."]])).unwrap();
    assert_eq!(
        written(predicting(raw, &[&[(0, 0), (3, 3)]])).0,
        "[Ann|1] wrote `she` and [she|1] left."
    );
    let mut raw = record("See `it` it", Text);
    raw.set_document(Document::new("", [["See", "it"]])).unwrap();
    assert_eq!(written(predicting(raw, &[&[(1, 1)]])).0, "See `it` [it]");
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = &[
        "[", "]", "|", "\\", "@", "===", "=== ", ": ", ":", "\"", "1", " ", " ", "\t", "\n", "\n",
        "\n\n", "\r\n", "\r", "\u{2028}", "\0", "Zoë", "it", "🙂", ". ", "re-\nrun",
    ][..];
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

/// The text with LF line ends, and without the blank lines at its end.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = Vec::from_iter(text.split('\n'));
    while lines.len() > 1 && lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    lines.join("\n")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_id_and_speaker_come_back(
        id in awkward_text(),
        text in awkward_text(),
        turns in prop::collection::vec((prop::option::of(awkward_text()), awkward_text()), 0..4),
    ) {
        let as_json = |(speaker, text): &(Option<String>, String)| json!({"speaker": speaker, "text": text});
        let line = match turns.len() {
            0 => json!({"id": id, "text": format!("x{text}"), "clusters": []}),
            _ => json!({"id": id, "turns": Vec::from_iter(turns.iter().map(as_json)), "clusters": []}),
        };
        let mut given = record(&line.to_string(), JsonLines);
        given.read_labels().unwrap();
        let words = Vec::from_iter((0..given.document().unwrap().words().len()).map(|word| (word, word)));
        let given = predicting(given, &[&words]);

        let (file, warnings) = write(&[given.clone(), given.clone()], Brackets);
        prop_assert_eq!(warnings, [""; 0]);
        let found = records(&file, Brackets).remove(1);
        prop_assert_eq!(found.text().map(str::to_owned), given.text().map(tidy));
        let parts = |turn: &Turn| (turn.speaker().map(str::to_owned), turn.text().to_owned());
        let expected = turns.iter().map(|(speaker, text)| (speaker.clone(), tidy(text)));
        prop_assert_eq!(Vec::from_iter(found.turns().unwrap_or_default().iter().map(parts)), Vec::from_iter(expected));
        prop_assert_eq!(found.into_document().unwrap(), given.into_response().unwrap());
    }
}
