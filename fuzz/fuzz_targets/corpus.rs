//! Any bytes as jsonlines, CoNLL and CoNLL-U.

#![no_main]

use coref_corpus::Format;
use coref_fuzz::round_trip::{self, WRITABLE};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in WRITABLE {
        let mut records = round_trip::read(bytes, format);
        round_trip::check(&records, format);
        records.retain_mut(|record| record.read_labels().is_ok());
        round_trip::through(&records, Format::Brackets);
    }
});
