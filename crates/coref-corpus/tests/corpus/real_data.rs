//! The published corpora, in the folder that `COREF_DATA` names.

use std::path::{Path, PathBuf};

use coref_corpus::{Document, Format, ReadOptions, Reader, Record, Split, read_documents};

use crate::support::*;

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("COREF_DATA").expect("COREF_DATA must name the data folder"))
        .join(path)
}

fn words(documents: &[Document]) -> usize {
    documents.iter().map(|document| document.words().len()).sum()
}

fn sorted_spans(document: &Document) -> Vec<Vec<(usize, usize)>> {
    spans(&as_held(document, Format::Conll))
}

#[test]
#[ignore = "needs COREF_DATA"]
fn wikicorefs_mmax_has_the_clusters_of_its_key() {
    let (documents, warnings) = read_all(Reader::open(data("WikiCoref")).unwrap());
    let clusters: Vec<_> = documents.iter().flat_map(spans).collect();
    assert_eq!(
        (documents.len(), words(&documents), clusters.concat().len(), clusters.len()),
        (30, 59_857, 6_991, 1_482)
    );
    assert_eq!(warnings, [""; 0]);

    let key = ReadOptions::new()
        .format(Format::Conll)
        .open(data("WikiCoref/Evaluation/key-OntoNotesScheme"));
    let (key, _) = read_all(key.unwrap());
    for document in &documents {
        let keyed = key.iter().find(|keyed| keyed.id() == document.id()).unwrap();
        assert_eq!(sorted_spans(document), sorted_spans(keyed), "{}", document.id());
    }
}

#[test]
#[ignore = "needs COREF_DATA"]
fn ontogums_splits_agree_in_both_formats() {
    for (split, size) in
        [(Split::Train, (177, 177_410)), (Split::Dev, (30, 28_119)), (Split::Test, (30, 28_397))]
    {
        let read = |format| {
            read_all(ReadOptions::new().split(split).format(format).open(data("gum")).unwrap()).0
        };
        let (conllu, conll) = (read(Format::Conllu), read(Format::Conll));
        assert_eq!((conllu.len(), words(&conllu)), size);
        let summary = |document: &Document| (document.id().to_owned(), sorted_spans(document));
        assert!(conllu.iter().map(summary).eq(conll.iter().map(summary)), "{split}");
    }
}

#[test]
#[ignore = "needs COREF_DATA"]
fn gums_running_text_holds_its_words_and_its_sentences() {
    for record in
        ReadOptions::new().split(Split::Dev).open(data("gum")).unwrap().map(Result::unwrap)
    {
        let (running, document) = (record.running_text().unwrap(), record.document().unwrap());
        let ranges = running.word_ranges();
        assert!(ranges.iter().map(|range| &running.text()[range.clone()]).eq(document.words()));
        let file = std::fs::read_to_string(record.location().unwrap().path()).unwrap();
        let sentences = document
            .sentences()
            .iter()
            .map(|words| &running.text()[ranges[words.start].start..ranges[words.end - 1].end]);
        assert!(sentences.eq(file.lines().filter_map(|line| line.strip_prefix("# text = "))));
    }
}

fn survives_every_format(documents: &[Document]) {
    assert!(!documents.is_empty());
    let records: Vec<Record> = documents.iter().cloned().map(Record::from).collect();
    for format in WRITABLE {
        let (written, warnings) = write(&records, format);
        assert!(
            warnings.iter().all(|warning| warning.contains("entity types and titles")),
            "{warnings:?}"
        );
        let (found, _) = read_all(reader(&written, format));
        assert_eq!(found.len(), documents.len());
        for (found, given) in found.iter().zip(documents) {
            assert!(
                as_held(found, format) == as_held(given, format),
                "{} through {format}",
                given.id()
            );
        }
    }
}

macro_rules! round_trips {
    ($($name:ident: $path:literal,)*) => {$(
        #[test]
        #[ignore = "needs COREF_DATA"]
        fn $name() {
            survives_every_format(&read_documents(data($path)).unwrap());
        }
    )*};
}

round_trips! {
    ontogum_survives: "gum/coref/ontogum/conllu",
    gum_survives: "gum/dep",
    litbank_survives: "litbank",
    wikicorefs_mmax_survives: "WikiCoref/Annotation",
    wikicorefs_conll_survives: "WikiCoref/WikiCoref-CoNLL",
}

#[test]
#[ignore = "needs COREF_DATA"]
fn ontogums_conll_survives_but_for_its_one_empty_word() {
    let documents = read_documents(data("gum/coref/ontogum/conll")).unwrap();
    let (flawed, sound): (Vec<_>, Vec<_>) =
        documents.into_iter().partition(|document| document.words().contains(&String::new()));
    survives_every_format(&sound);
    let [flawed] = &flawed[..] else { panic!("one document has an empty word") };
    for format in WRITABLE {
        let (written, warnings) = write(&[flawed.clone().into()], format);
        assert_eq!(warnings.len(), usize::from(format != Format::JsonLines));
        assert_eq!(sorted_spans(&document(&written, format)), sorted_spans(flawed));
    }
}

#[test]
#[ignore = "needs COREF_DATA"]
fn keys_and_responses_survive() {
    let cases = std::fs::read_dir(data("scorer-cases")).unwrap().map(|entry| entry.unwrap().path());
    let cases = cases.filter(|path| {
        path.extension().is_some_and(|extension| extension == "key" || extension == "response")
    });
    let wikicoref = ["key", "dcoref", "scoref"]
        .map(|name| data(&format!("WikiCoref/Evaluation/{name}-OntoNotesScheme")));
    for path in cases.chain(wikicoref) {
        survives_every_format(
            &ReadOptions::new().format(Format::Conll).open(path).unwrap().documents().unwrap(),
        );
    }
}
