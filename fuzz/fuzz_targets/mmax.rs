//! An MMAX project with any bytes for its words, or for its markables.
//!
//! The project file stays as it is, since it names the files to open.

#![no_main]

use std::fs;

use coref_corpus::{Format, Reader};
use coref_fuzz::scratch::{Scratch, fixture};
use coref_fuzz::{check_message, round_trip};

const WORDS: &str = "Basedata/Ferry Log_words.xml";
const LEVELS: [&str; 2] =
    ["Markables/Ferry Log_sentence_level.xml", "Markables/Ferry Log_coref_level.xml"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sound = |name: &str| fs::read(fixture("formats/mmax/Ferry_Log").join(name)).unwrap();
    let is_words = bytes.windows(5).any(|window| window == b"<word");
    let folder = Scratch::empty();
    folder.write(WORDS, &if is_words { bytes.to_vec() } else { sound(WORDS) });
    for level in LEVELS {
        folder.write(level, &if is_words { sound(level) } else { bytes.to_vec() });
    }
    let project = folder.write("Ferry Log.mmax", &sound("Ferry Log.mmax"));

    let mut reader = Reader::open(project).unwrap();
    match reader.next().unwrap() {
        Ok(record) => round_trip::check(&[record], Format::Mmax),
        Err(error) => {
            check_message(&error);
            assert!(error.location().is_some(), "{error}");
        }
    }
    reader.take_warnings().iter().for_each(check_message);
});
