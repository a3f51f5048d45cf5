//! Words and sentences against OntoGUM's own. `--nocapture` shows the figures.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use coref_corpus::{Document, ReadOptions, Record, Split};
use coref_text::tokenize;

fn ontogum(split: Split) -> Vec<Record> {
    let data = PathBuf::from(std::env::var_os("COREF_DATA").expect("COREF_DATA is not set"));
    let reader = ReadOptions::new().split(split).open(data.join("gum/coref/ontogum/conllu"));
    let records: Vec<Record> = reader.unwrap().map(Result::unwrap).collect();
    assert_eq!(records.len(), 30);
    records
}

/// A piece is right when both its ends are. Ends count bytes of words, so spacing cannot move them.
#[derive(Default)]
struct Agreement {
    shared: usize,
    total: usize,
}

impl Agreement {
    fn add(&mut self, key: HashSet<Range<usize>>, response: HashSet<Range<usize>>) {
        self.shared += key.intersection(&response).count();
        self.total += key.len() + response.len();
    }

    fn f1(&self) -> f64 {
        200.0 * self.shared as f64 / self.total as f64
    }
}

fn pieces(document: &Document) -> [HashSet<Range<usize>>; 2] {
    let mut ends = vec![0];
    for word in document.words() {
        ends.push(ends[ends.len() - 1] + word.len());
    }
    [
        ends.windows(2).map(|pair| pair[0]..pair[1]).collect(),
        document.sentences().iter().map(|words| ends[words.start]..ends[words.end]).collect(),
    ]
}

/// Word F1 and sentence F1 of the running text, laid out anew.
fn scores(records: &[Record], lay_out: impl Fn(&str) -> String) -> (f64, f64) {
    let (mut words, mut sentences) = (Agreement::default(), Agreement::default());
    for record in records {
        let text = lay_out(record.running_text().unwrap().text());
        let [key_words, key_sentences] = pieces(record.document().unwrap());
        let [found_words, found_sentences] = pieces(tokenize(&text).unwrap().document());
        words.add(key_words, found_words);
        sentences.add(key_sentences, found_sentences);
    }
    (words.f1(), sentences.f1())
}

/// Greedy wrapping at 70 columns, after a space or a hyphen, with CRLF.
fn wrap(text: &str) -> String {
    let mut wrapped = String::new();
    for paragraph in text.lines() {
        let mut column = 0;
        for piece in paragraph.split_inclusive([' ', '-']) {
            let can_break = wrapped.ends_with(' ') || piece.starts_with(char::is_alphabetic);
            if column > 0 && can_break && column + piece.trim_end().chars().count() > 70 {
                wrapped.truncate(wrapped.trim_end().len());
                wrapped += "\r\n";
                column = 0;
            }
            wrapped += piece;
            column += piece.chars().count();
        }
        wrapped += "\r\n";
    }
    wrapped
}

#[test]
#[ignore = "needs COREF_DATA"]
fn ontogum_is_cut_as_its_annotators_cut_it() {
    for (split, word_floor, sentence_floor) in [(Split::Dev, 99.8, 95.5), (Split::Test, 99.7, 95.5)]
    {
        let records = ontogum(split);
        let (words, sentences) = scores(&records, str::to_owned);
        let wrapped = scores(&records, wrap);
        let unspaced = scores(&records, |text| text.replace("\n\n", "\n"));
        println!("{split:?}: words {words:.2}, sentences {sentences:.2}");
        println!("  wrapped {wrapped:.2?}, a paragraph a line {unspaced:.2?}");
        assert!(words > word_floor && sentences > sentence_floor);
        assert!(wrapped.0 > words - 0.02 && wrapped.1 > sentences - 0.1);
        assert!(unspaced.1 > sentences - 2.0);
    }
}
