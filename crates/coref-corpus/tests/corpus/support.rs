use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use coref_corpus::{Cluster, Document, Format, Reader, Record, Span, Writer};

pub const WRITABLE: [Format; 3] = [Format::JsonLines, Format::Conll, Format::Conllu];

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data-fixtures/formats").join(name)
}

pub fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

pub fn create(root: &Path, name: &str, contents: impl AsRef<[u8]>) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn reader(bytes: &(impl AsRef<[u8]> + ?Sized), format: Format) -> Reader<'_> {
    Reader::new(bytes.as_ref(), "in.x", format)
}

pub fn records(text: &str, format: Format) -> Vec<Record> {
    reader(text, format).map(Result::unwrap).collect()
}

pub fn record(text: &str, format: Format) -> Record {
    records(text, format).remove(0)
}

pub fn document(text: &str, format: Format) -> Document {
    record(text, format).into_document().unwrap()
}

pub fn error(bytes: &(impl AsRef<[u8]> + ?Sized), format: Format) -> String {
    reader(bytes, format).find_map(Result::err).expect("an error").to_string()
}

/// Every document, and the warnings on the way.
pub fn read_all(mut reader: Reader) -> (Vec<Document>, Vec<String>) {
    let documents = reader.documents().unwrap();
    (documents, reader.take_warnings().iter().map(ToString::to_string).collect())
}

/// The written text, and the warnings on the way.
pub fn write(records: &[Record], format: Format) -> (String, Vec<String>) {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, format).unwrap();
    let warnings = records.iter().flat_map(|record| writer.write(record).unwrap());
    let warnings = warnings.map(|warning| warning.to_string()).collect();
    writer.finish().unwrap();
    (String::from_utf8(bytes).unwrap(), warnings)
}

pub fn cluster(spans: &[(usize, usize)]) -> Cluster {
    Cluster::new(spans.iter().map(|&(first, last)| Span::new(first, last).unwrap()))
}

pub fn spans(document: &Document) -> Vec<Vec<(usize, usize)>> {
    let pairs = |cluster: &Cluster| cluster.spans().iter().map(|&span| span.into()).collect();
    document.clusters().iter().map(pairs).collect()
}

pub fn predicting(mut record: Record, clusters: &[&[(usize, usize)]]) -> Record {
    record
        .set_prediction(clusters.iter().map(|spans| cluster(spans)).collect(), BTreeMap::new())
        .unwrap();
    record
}

/// As much of the document as the format holds, with its clusters in one order.
pub fn as_held(document: &Document, format: Format) -> Document {
    let mut clusters = document.clusters().to_vec();
    if format == Format::Conll {
        clusters = clusters.iter().map(|cluster| Cluster::new(cluster.spans().to_vec())).collect();
    }
    clusters.sort();
    let mut document = document.clone();
    document.set_clusters(clusters).unwrap();
    document
}

/// CoNLL-U rows from `ID FORM MISC`, between comments and blank lines.
pub fn conllu(short: &str) -> String {
    let line = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [id, form, misc] if id != "#" => format!("{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n"),
        _ => format!("{line}\n"),
    };
    short.split('\n').map(line).collect()
}

/// Each cluster's mentions, as the running text has them.
pub fn mention_texts(record: &Record) -> Vec<Vec<String>> {
    let running = record.running_text().unwrap();
    let words = running.word_ranges();
    let text =
        |span: &Span| running.text()[words[span.first()].start..words[span.last()].end].to_owned();
    let document = record.clone().into_document().unwrap();
    document.clusters().iter().map(|cluster| cluster.spans().iter().map(text).collect()).collect()
}
