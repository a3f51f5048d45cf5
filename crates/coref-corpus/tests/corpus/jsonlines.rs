use std::collections::BTreeMap;

use coref_corpus::Format::{Conll, JsonLines, Text};
use coref_corpus::{Document, Span};
use serde_json::json;

use crate::support::*;

#[test]
fn words_columns_and_predictions() {
    let mut records = records(&fixture_text("harbour.jsonlines"), JsonLines);
    let gulls = records.remove(1);
    assert_eq!(spans(gulls.document().unwrap()), [[(0, 0), (2, 2)]]);
    let response = gulls.into_response().unwrap();
    assert_eq!(spans(&response), [[(1, 1), (2, 2)]]);
    assert_eq!(response.antecedents()[&Span::new(2, 2).unwrap()], Span::new(1, 1).unwrap());
    assert_eq!(response.genre(), Some("fiction"));

    let quay = records.remove(0).into_response().unwrap();
    assert_eq!((quay.genre(), quay.speaker(4), quay.speaker(5)), (Some("nw"), Some("Tom"), None));
    assert_eq!(Vec::from_iter(quay.columns().map(|(name, _)| name)), ["pos_tags"]);
    assert_eq!(spans(&quay), [[(0, 0), (2, 2)], [(2, 3), (5, 5)]]);
}

#[test]
fn ids_of_every_kind() {
    for (line, id, json) in [
        (r#"{"text":"","id":"a"}"#, "a", r#"{"id":"a","text":"","n":1}"#),
        (r#"{"id":1.50,"text":""}"#, "1.50", r#"{"id":1.50,"text":"","n":1}"#),
        (r#"{"doc_key":7,"text":""}"#, "7", r#"{"id":7,"doc_key":7,"text":"","n":1}"#),
        (r#"{"id":3,"doc_key":"k","text":""}"#, "k", r#"{"id":3,"doc_key":"k","text":"","n":1}"#),
        ("\n{\"id\":null,\"n\":0,\"text\":\"\"}", "in.x:2", r#"{"id":"in.x:2","n":1,"text":""}"#),
    ] {
        let record = record(line, JsonLines);
        assert_eq!((record.id(), &*record.to_json(&json!({"n": 1})).unwrap()), (id, json));
    }
    assert_eq!(record("Hi", Text).to_json(&json!({})).unwrap(), r#"{"id":"in.x"}"#);
}

#[test]
fn other_keys_keep_their_order_and_spelling() {
    let keys = r#""z":1e400,"doc_key":"d","sentences":[["a","b"]],"a":{"y": 1.10, "x": "\u00e9"}"#;
    let mut record = record(&format!("{{{keys}}}"), JsonLines);
    let link = (Span::new(1, 1).unwrap(), Span::new(0, 0).unwrap());
    record.set_prediction(vec![cluster(&[(0, 0), (1, 1)])], [link].into()).unwrap();
    let added = r#""predicted_clusters":[[[0,0],[1,1]]],"predicted_antecedents":[[[1,1],[0,0]]]"#;
    let (written, _) = write(&[record], JsonLines);
    assert_eq!(written, format!("{{{keys},{added}}}\n"));

    let mut record = records(&written, JsonLines).remove(0);
    record.clear_prediction();
    assert_eq!(write(&[record], JsonLines).0, format!("{{{keys}}}\n"));
}

#[test]
fn another_systems_antecedents_pass_through_until_a_new_prediction() {
    let line = r#"{"doc_key":"d","sentences":[["a"]],"predicted_clusters":[],"predicted_antecedents":[-1]}"#;
    assert!(read_all(reader(line, JsonLines)).1[0].contains("`predicted_antecedents` is not"));
    assert_eq!(write(&records(line, JsonLines), JsonLines).0.trim_end(), line);
    let (written, _) = write(&[predicting(record(line, JsonLines), &[])], JsonLines);
    assert_eq!(written.trim_end(), line.replace("-1", ""));
}

#[test]
fn raw_text_gains_sentences() {
    let line = r#"{"id":4,"text":"Hi  there","genre":"chat","sentences":2,"categories":["news"]}"#;
    let mut raw = record(line, JsonLines);
    assert!(raw.document().is_none() && raw.running_text().is_none());
    assert!(
        raw.clone()
            .into_document()
            .unwrap_err()
            .to_string()
            .starts_with("in.x:1: this is raw text")
    );
    let words = Document::new("", [["Hi", "there"]]);
    raw.set_document(words.clone()).unwrap();
    assert!(raw.set_document(words).is_err());
    assert_eq!(
        (raw.document().unwrap().id(), raw.document().unwrap().genre()),
        ("4", Some("chat"))
    );
    assert!(raw.set_prediction(vec![cluster(&[(0, 2)])], BTreeMap::new()).is_err());

    let (written, _) = write(&[predicting(raw, &[])], JsonLines);
    let expected = r#"{"id":4,"text":"Hi  there","genre":"chat","sentences":[["Hi","there"]],"categories":["news"],"predicted_clusters":[],"predicted_antecedents":[]}"#;
    assert_eq!(written.trim_end(), expected);
    assert_eq!(record(&written, JsonLines).running_text().unwrap().word_ranges(), [0..2, 4..9]);
}

#[test]
fn a_word_wrapped_across_lines_is_found_in_its_text() {
    let mut raw = record("\u{feff}re-\r\n run, re-run", Text);
    raw.set_document(Document::new("", [["re-run", ",", "re-run"]])).unwrap();
    assert_eq!(raw.running_text().unwrap().word_ranges(), [3..12, 12..13, 14..20]);
}

#[test]
fn a_text_file_is_read_exactly() {
    for text in ["\u{feff}Zoë left.\r\n\r\nShe waved.\r", ""] {
        assert_eq!(record(text, Text).text(), Some(text));
    }
    assert!(error(b"ok\ncaf\xe9", Text).starts_with("in.x:2: the bytes are not UTF-8"));
    let mut writer = coref_corpus::Writer::new(Vec::new(), Conll).unwrap();
    assert!(writer.write(&record("Hi", Text)).unwrap_err().to_string().contains("raw text"));
}

#[test]
fn a_bad_line_is_an_error_and_the_next_is_read() {
    let words = |rest: &str| format!(r#"{{"sentences":[["a"],["b"]],{rest}}}"#).into_bytes();
    for (line, cause) in [
        (br#"{"text":"cut"#.to_vec(), "the line is not one JSON object: EOF"),
        (b"[1]".to_vec(), "expected an object"),
        (b"{\"text\":\"\xff\"}".to_vec(), "not UTF-8"),
        (br#"{"id":1}"#.to_vec(), "no `text`, `turns`, `messages` or `sentences`"),
        (br#"{"text":3}"#.to_vec(), "in `text`: invalid type"),
        (br#"{"text":"","text":""}"#.to_vec(), "the key `text` comes twice"),
        (br#"{"id":[],"text":""}"#.to_vec(), "expected a string or a number"),
        (br#"{"sentences":["a b"]}"#.to_vec(), "a list of lists of words"),
        (words(r#""clusters":[[[0,2]]]"#), "span [0, 2] lies outside its document of 2 words"),
        (words(r#""clusters":[[[1,0]]]"#), "ends before it starts"),
        (words(r#""clusters":[[[-1,0]]]"#), "[first, last] word indices"),
        (words(r#""predicted_clusters":[[[5,5]]]"#), "predicted span [5, 5] lies outside"),
        (words(r#""cluster_types":["x"]"#), "1 values for 0 clusters"),
        (
            words(r#""speakers":[["A","B"],[]]"#),
            "`speakers` has 2 values for the 1 words of sentence 1",
        ),
        (words(r#""pos_tags":[["A"]]"#), "`pos_tags` has 1 lists for 2 sentences"),
    ] {
        let bytes = [&b"{\"text\":\"\"}\n"[..], &line, b"\n{\"text\":\"\"}"].concat();
        let items: Vec<_> = reader(&bytes, JsonLines).collect();
        let [Ok(_), Err(error), Ok(_)] = &items[..] else { panic!("{cause}: {items:?}") };
        let error = error.to_string();
        assert!(error.starts_with("in.x:2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn deep_nesting_in_another_key_passes_through() {
    let line =
        format!(r#"{{"id":1,"sentences":[],"x":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(write(&records(&line, JsonLines), JsonLines).0.trim_end(), line);
}

#[test]
fn an_error_gives_the_id_as_far_as_it_can_be_read() {
    for (line, id) in [
        (r#"{"id":"a\n","text":3}"#, Some(("a\n", r#""a\n""#))),
        (r#"{"id":17,"text":"cut"#, Some(("17", "17"))),
        (r#"{"doc_key":"k"} x"#, Some(("k", r#""k""#))),
        (r#"{"text":?,"id":1}"#, None),
        (r#"{"id":[],"text":""}"#, None),
    ] {
        let error = reader(line, JsonLines).next().unwrap().unwrap_err();
        assert_eq!(error.id().zip(error.json_id()), id, "{line}");
    }
}

#[test]
fn a_new_id_is_written_in_every_format() {
    for name in [
        "harbour.jsonlines",
        "harbour.conllu",
        "ontogum.conll",
        "litbank.conll",
        "harbour.brackets",
    ] {
        let format = coref_corpus::Format::from_path(name).unwrap();
        let mut given = record(&fixture_text(name), format);
        given.set_id("new/name");
        assert_eq!(given.document().unwrap().id(), "new/name");
        assert!(given.to_json(&json!({})).unwrap().starts_with(r#"{"id":"new/name""#));
        assert_eq!(record(&write(&[given], format).0, format).id(), "new/name", "{name}");
    }
}

#[test]
fn an_array_is_read_as_its_documents() {
    let array = json!([{"id": "a", "text": "} \" {\\", "x": {"y": [1]}}, {"text": "Hi"}]);
    let pretty = serde_json::to_string_pretty(&array).unwrap();
    let a_line_each = format!("[\n{},\n{}\n]\n", array[0], array[1]);
    for text in
        [array.to_string(), format!("\u{feff}\n{}", pretty.replace('\n', "\r\n")), a_line_each]
    {
        let found = records(&text, JsonLines);
        let found_ids =
            Vec::from_iter(found.iter().map(|record| (record.id(), record.text().unwrap())));
        assert_eq!(found_ids, [("a", "} \" {\\"), ("in.x:2", "Hi")]);
        let line = found[0].to_json(&json!({})).unwrap();
        assert!(!line.contains('\n') && line.parse::<serde_json::Value>().unwrap() == array[0]);
    }
}

#[test]
fn json_in_another_layout_gets_one_error() {
    let pretty = "{\n  \"text\": \"Hi\",\n  \"x\": [\n    {}\n  ]\n}\n".repeat(3);
    for (text, good, message) in [
        (&*pretty, 0, "in.x:1: the object is spread over several lines"),
        ("[\n\"a\",\n\"b\"\n]", 0, "in.x:2: after 0 of its documents, the JSON array has neither"),
        ("[{\"text\":\"\"},\n{\"text\":", 1, "in.x:2: the file ends inside its JSON array"),
        (
            "[{\"text\":\"a},\n{\"text\":\"\"}]",
            0,
            "in.x:1: a string of the JSON array does not end",
        ),
        ("[{\"text\":?},{\"text\":\"\"}]", 1, "in.x:1: document 1 of the array is not valid"),
    ] {
        let (found, errors): (Vec<_>, Vec<_>) = reader(text, JsonLines).partition(Result::is_ok);
        assert_eq!((found.len(), errors.len()), (good, 1), "{text}");
        assert!(error(text, JsonLines).starts_with(message), "{errors:?}");
    }
}
