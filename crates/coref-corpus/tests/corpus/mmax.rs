use std::fs;

use coref_corpus::{Document, Error, Reader, read_documents};

use crate::support::*;

const WORDS: &str = "Basedata/Ferry Log_words.xml";
const CHAINS: &str = "Markables/Ferry Log_coref_level_OntoNotesScheme.xml";

/// Reads the fixture with one of its files edited, or removed for `None`.
fn edited(
    file: &str,
    edit: impl Fn(String) -> Option<String>,
) -> Result<(Document, Vec<String>), Error> {
    let folder = tempfile::tempdir().unwrap();
    let source = fixture("mmax/Ferry_Log");
    for entry in
        walkdir::WalkDir::new(&source).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        let name = entry.path().strip_prefix(&source).unwrap();
        let text = fs::read_to_string(entry.path()).unwrap();
        if let Some(text) = if name.ends_with(file) { edit(text) } else { Some(text) } {
            create(folder.path(), name.to_str().unwrap(), text);
        }
    }
    let mut reader = Reader::open(folder.path())?;
    Ok((
        reader.documents()?.remove(0),
        reader.take_warnings().iter().map(ToString::to_string).collect(),
    ))
}

#[test]
fn a_project_equals_its_key_though_its_last_sentence_is_unlisted() {
    let key = &read_documents(fixture("wikicoref.conll")).unwrap()[..1];
    for path in ["mmax", "mmax/Ferry_Log/Ferry Log.mmax"] {
        assert_eq!(read_documents(fixture(path)).unwrap(), key);
    }
}

#[test]
fn the_plain_level_serves_where_there_is_no_ontonotes_scheme() {
    assert_eq!(spans(&edited(CHAINS, |_| None).unwrap().0)[2], [(5, 5)]);
}

#[test]
fn entities_a_bom_and_crlf() {
    let edit = |text: String| {
        Some(format!("\u{feff}{text}").replace("Rain", "R&amp;D&#233;").replace('\n', "\r\n"))
    };
    assert_eq!(edited(WORDS, edit).unwrap().0.words()[5], "R&Dé");
}

#[test]
fn a_span_in_pieces_is_joined_or_told() {
    let with =
        |span: &str| edited(CHAINS, |text| Some(text.replace("word_3..word_4", span))).unwrap();
    assert_eq!(spans(&with("word_3,word_4").0)[1], [(2, 3), (8, 8)]);
    let (document, warnings) = with("word_1,word_4");
    assert_eq!(spans(&document)[1], [(8, 8)]);
    assert!(warnings[0].ends_with("Scheme.xml:4: left out a discontinuous mention"));
}

#[test]
fn faults_name_their_file_and_line() {
    for (file, from, to, message) in [
        (CHAINS, "word_9..word_9", "word_99", "Scheme.xml:6: no word has the id `word_99`"),
        (
            CHAINS,
            "word_3..word_4",
            "word_4..word_3",
            "Scheme.xml:4: the span `word_4..word_3` ends before",
        ),
        (CHAINS, "coref_class", "class", "Scheme.xml:3: the element has no `coref_class`"),
        (CHAINS, "</markables>\n", "", "Scheme.xml:7: the file is cut off"),
        (WORDS, "word_2", "word_1", "words.xml:5: two words have the id `word_1`"),
        (WORDS, "Rain</word>", "Rain</w>", "words.xml:9: the XML is not valid"),
        (WORDS, "Rain", "&rain;", "words.xml:9: the XML is not valid"),
    ] {
        let found = edited(file, |text| Some(text.replace(from, to))).unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
    assert!(edited(WORDS, |_| None).unwrap_err().location().unwrap().path().ends_with(WORDS));
}
