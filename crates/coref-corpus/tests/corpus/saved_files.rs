//! Files as people save, zip, truncate and overfill them.

use std::io::{self, Read};

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};
use coref_corpus::{Format, Reader};

use crate::support::*;

fn samples() -> impl Iterator<Item = (String, Format)> {
    [
        "harbour.conllu",
        "harbour.jsonlines",
        "harbour.v4_gold_conll",
        "litbank.conll",
        "ontogum.conll",
        "wikicoref.conll",
    ]
    .into_iter()
    .map(|name| (fixture_text(name), Format::from_path(name).unwrap()))
}

#[test]
fn saved_forms_read_like_the_clean_file() {
    for (text, format) in samples() {
        let (first, second) = text.as_bytes().split_at(text.len() / 2);
        let forms = [
            ("BOM", format!("\u{feff}{text}").into_bytes()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("no last line end", text.trim_end().into()),
            ("blank lines", format!("\n\n{}\n\n", text.replace("\n\n", "\n\n \n\t\n")).into()),
            ("spaces for tabs", text.replace('\t', "   ").into()),
            ("trailing spaces", text.replace('\n', "  \n").into()),
            ("trailing tabs", text.replace('\n', "\t\n").into()),
            ("trimmed lines", text.replace("\t\n", "\n").into()),
            ("gzip", gzip(&text)),
            ("joined gzip", [gzip(first), gzip(second)].concat()),
        ];
        for (name, bytes) in forms {
            assert_eq!(
                read_all(reader(&bytes, format)),
                read_all(reader(&text, format)),
                "{name}: {text}"
            );
            let predicted =
                predicting(reader(&bytes, format).next().unwrap().unwrap(), &[&[(1, 2)]]);
            let read_back = record(&write(std::slice::from_ref(&predicted), format).0, format);
            assert_eq!(
                read_back.into_response().unwrap(),
                predicted.into_response().unwrap(),
                "{name}"
            );
        }
    }
}

#[test]
fn unreadable_forms_name_their_cause() {
    for (text, format) in samples() {
        let utf16: Vec<u8> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(error(&utf16, format).starts_with("in.x:1: the bytes are not UTF-8"));
        assert_eq!(reader(&utf16, format).count(), 1);
        assert!(error(&text.replace('\n', "\r"), format).contains("carriage return"));
        let zipped = gzip(&text);
        assert!(error(&zipped[..zipped.len() - 20], format).ends_with("the gzip data is cut off"));
    }
}

#[test]
fn a_cut_never_yields_part_of_a_sentence() {
    for (text, format) in samples() {
        let (whole, _) = read_all(reader(&text, format));
        for end in 0..text.len() {
            let Ok(documents) = reader(&text.as_bytes()[..end], format).documents() else {
                continue;
            };
            for (cut, whole) in documents.iter().zip(&whole) {
                // Nothing in CoNLL-U tells a cut between sentences from a shorter document.
                let fits = whole.sentences().starts_with(cut.sentences());
                assert!(
                    if format == Format::Conllu { fits } else { cut == whole },
                    "{end} of {text}"
                );
            }
        }
    }
}

#[test]
fn endless_input_is_refused() {
    for (format, limit) in
        [(Format::Text, "32 MiB"), (Format::JsonLines, "256 MiB"), (Format::Conll, "256 MiB")]
    {
        let items: Vec<_> = Reader::new(io::repeat(b'a'), "endless", format).collect();
        let [Err(error)] = &items[..] else { panic!("one error") };
        assert!(error.to_string().ends_with(limit), "{error}");
    }
}

#[test]
fn limits_count_unzipped_bytes() {
    let member = gzip(vec![b'a'; 1 << 20]);
    let zipped = member.repeat((MAX_TEXT_BYTES >> 20) + 1);
    assert_eq!(
        error(&zipped, Format::Text),
        "in.x: the document is larger than the limit of 32 MiB"
    );
}

#[test]
fn too_many_words_are_refused() {
    let line = format!(r#"{{"sentences":[[{}0]]}}"#, "0,".repeat(MAX_WORDS));
    assert!(error(&line, Format::JsonLines).ends_with("limit of 8000000 words"));
}

#[test]
fn a_record_comes_before_the_end_is_read() {
    struct Unread;
    impl Read for Unread {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("read to the end")
        }
    }
    for (text, format) in samples() {
        assert!(
            Reader::new(text.repeat(2).as_bytes().chain(Unread), "-", format)
                .next()
                .unwrap()
                .is_ok()
        );
    }
}
