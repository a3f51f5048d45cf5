//! Whatever was read can be written in every format, and reads back the same.

use std::collections::BTreeMap;

use coref_corpus::{Cluster, Document, Format, Reader, Record, Span, Writer};

use crate::check_message;

pub const WRITABLE: [Format; 3] = [Format::JsonLines, Format::Conll, Format::Conllu];

/// The stream's name, from which a document with none gets its own.
pub const NAME: &str = "input";

/// The good records among these bytes. Every message must name its line and be fit to print.
pub fn read(bytes: &[u8], format: Format) -> Vec<Record> {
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
    records
}

fn check_running_text(record: &Record) {
    let Some((running, document)) = record.running_text().zip(record.document()) else { return };
    let ranges = running.word_ranges();
    assert_eq!(ranges.len(), document.words().len());
    assert!(ranges.iter().all(|range| running.text().get(range.clone()).is_some()));
    // The words of a multiword token may share its range.
    assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start || pair[0] == pair[1]));
}

/// For records of a format that is none of [`WRITABLE`].
pub fn check_conversions(records: &[Record]) {
    WRITABLE.into_iter().for_each(|format| check_conversion(records, format));
}

pub fn check(records: &[Record], own_format: Format) {
    let with_words: Vec<_> = records.iter().filter(|r| r.document().is_some()).cloned().collect();
    for format in WRITABLE {
        if format == own_format {
            check_own_format(records, format);
            check_prediction(&with_words, format);
        } else {
            check_conversion(&with_words, format);
        }
    }
}

/// The records as they read back, their text, and whether the writer warned of a loss.
pub fn through(records: &[Record], format: Format) -> (Vec<Record>, String, bool) {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, format).unwrap();
    let warnings: Vec<_> = records.iter().flat_map(|r| writer.write(r).unwrap()).collect();
    writer.finish().unwrap();
    warnings.iter().for_each(check_message);
    let text = String::from_utf8(bytes).unwrap();
    let found: Result<Vec<_>, _> = Reader::new(text.as_bytes(), NAME, format).collect();
    let found = found.unwrap_or_else(|error| panic!("{format}: {error}\n{text:?}"));
    assert_eq!(found.len(), records.len(), "{format}: {text:?}");
    (found, text, !warnings.is_empty())
}

fn check_own_format(records: &[Record], format: Format) {
    let (found, text, _) = through(records, format);
    for (found, given) in found.iter().zip(records) {
        // A lone document with no name stays so, and is called after its new place.
        let is_unnamed = found.given_name().is_none();
        let document = |record: &Record| {
            let mut document = record.document().cloned()?;
            if is_unnamed {
                document.set_id("");
            }
            Some(document)
        };
        assert_eq!(document(found), document(given), "{format}: {text:?}");
        assert_eq!(found.predicted_clusters(), given.predicted_clusters());
        assert_eq!((found.text(), found.turns()), (given.text(), given.turns()));
    }
}

/// New clusters go into the file's own lines, and leave its words alone.
fn check_prediction(records: &[Record], format: Format) {
    for stride in [1, 3, usize::MAX] {
        let mut records = records.to_vec();
        for record in &mut records {
            let words = record.document().unwrap().words().len();
            let spans = (1..words).step_by(stride).map(|word| Span::new(word, word).unwrap());
            let whole = words.checked_sub(1).map(|last| Span::new(0, last).unwrap());
            let clusters = vec![Cluster::new(whole), Cluster::new(spans)];
            let clusters = if stride == usize::MAX { Vec::new() } else { clusters };
            record.set_prediction(clusters, BTreeMap::new()).unwrap();
        }
        let (found, text, _) = through(&records, format);
        for (found, given) in found.into_iter().zip(records) {
            let [found, given] = [found, given].map(|record| response(record, format));
            assert_eq!(found.words(), given.words(), "{format}: {text:?}");
            assert_eq!(found.clusters(), given.clusters(), "{format}: {text:?}");
        }
    }
}

/// Nothing changes without a warning, and the sentences never do.
fn check_conversion(records: &[Record], format: Format) {
    let (found, text, has_warned) = through(records, format);
    for (found, given) in found.into_iter().zip(records) {
        let [found, given] = [found, given.clone()].map(|record| response(record, format));
        assert_eq!(found.sentences(), given.sentences(), "{format}: {text:?}");
        if !has_warned {
            assert_eq!(found, given, "{format}: {text:?}");
        }
    }
}

/// The clusters that get written, in one order, and without what the format needn't tell apart.
fn response(record: Record, format: Format) -> Document {
    let mut document = record.into_response().unwrap();
    let mut clusters = document.clusters().to_vec();
    clusters.sort();
    document.set_clusters(clusters).unwrap();
    let is_blank = |tag: &String| tag == "_" || (tag == "-" && format == Format::Conll);
    for name in ["pos_tags", "ner_tags"] {
        if document.column(name).is_some_and(|tags| tags.iter().all(is_blank)) {
            document.remove_column(name);
        }
    }
    document
}
