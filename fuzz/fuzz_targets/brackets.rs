//! Any bytes as brackets, and any text as what is written in them.

#![no_main]

use coref_corpus::{Format, Reader, Record, Turn};
use coref_fuzz::check_message;
use coref_fuzz::round_trip::{NAME, check_conversions, read, through};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let records = read(bytes, Format::Brackets);
    check_conversions(&records);
    check_round_trip(&records);

    let mut reader = Reader::new(bytes, NAME, Format::Text);
    match reader.next() {
        Some(Ok(raw)) => {
            let (found, text, _) = through(std::slice::from_ref(&raw), Format::Brackets);
            assert_eq!(visible(found[0].text()), visible(raw.text()), "{text:?}");
            assert!(found[0].document().unwrap().clusters().is_empty(), "{text:?}");
        }
        Some(Err(error)) => check_message(&error),
        None => unreachable!("a text file is one document"),
    }
});

fn check_round_trip(records: &[Record]) {
    let (found, text, has_warned) = through(records, Format::Brackets);
    for (found, given) in found.iter().zip(records) {
        assert_eq!(found.id(), given.id(), "{text:?}");
        assert_eq!(visible(found.text()), visible(given.text()), "{text:?}");
        let said = |record: &Record| {
            let part =
                |turn: &Turn| (turn.speaker().map(str::to_owned), visible(Some(turn.text())));
            Vec::from_iter(record.turns().unwrap_or_default().iter().map(part))
        };
        assert_eq!(said(found), said(given), "{text:?}");
        // Widening can make mentions cross.
        if !has_warned && found.text() == given.text() {
            assert_eq!(found.document(), given.document(), "{text:?}");
        }
    }
}

/// The text but for what the format does not keep: the kind of line end, BOMs, and space at its ends.
fn visible(text: Option<&str>) -> Option<String> {
    Some(text?.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "").trim().to_owned())
}
