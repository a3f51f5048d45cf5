//! Any bytes as jsonlines, CoNLL and CoNLL-U.

#![no_main]

use coref_corpus::{Reader, Record};
use coref_fuzz::round_trip::{NAME, WRITABLE};
use coref_fuzz::{check_message, round_trip};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in WRITABLE {
        let mut reader = Reader::new(bytes, NAME, format);
        let mut records = Vec::new();
        for item in &mut reader {
            match item {
                Ok(record) => records.push(record),
                Err(error) => {
                    check_message(&error);
                    assert!(error.location().is_some_and(|at| at.line().is_some()), "{error}");
                }
            }
        }
        reader.take_warnings().iter().for_each(check_message);
        records.iter().for_each(check_running_text);
        round_trip::check(&records, format);
    }
});

fn check_running_text(record: &Record) {
    let Some(running) = record.running_text() else { return };
    let ranges = running.word_ranges();
    assert_eq!(ranges.len(), record.document().unwrap().words().len());
    assert!(ranges.iter().all(|range| running.text().get(range.clone()).is_some()));
    // The words of a multiword token may share its range.
    assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start || pair[0] == pair[1]));
}
