//! Counts the documents, words, mentions and clusters of a corpus, by genre.
//!
//!     cargo run -p coref-corpus --example corpus_counts -- [PATH [train|dev|test]]

use std::collections::BTreeMap;
use std::error::Error;

use coref_corpus::{ReadOptions, Split};

const SAMPLE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../data-fixtures/formats/harbour.conllu");

#[derive(Default)]
struct Counts {
    documents: usize,
    words: usize,
    mentions: usize,
    clusters: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or_else(|| SAMPLE.to_owned());
    let split = arguments.next().map(|name| name.parse::<Split>()).transpose()?;

    let mut by_genre: BTreeMap<String, Counts> = BTreeMap::new();
    let mut reader = ReadOptions::new().split(split).open(path)?;
    for record in &mut reader {
        let document = record?.into_document()?;
        let counts = by_genre.entry(document.genre().unwrap_or("-").to_owned()).or_default();
        counts.documents += 1;
        counts.words += document.words().len();
        counts.mentions +=
            document.clusters().iter().map(|cluster| cluster.spans().len()).sum::<usize>();
        counts.clusters += document.clusters().len();
    }
    for warning in reader.take_warnings() {
        eprintln!("warning: {warning}");
    }

    println!(
        "{:<14}{:>10}{:>10}{:>10}{:>10}",
        "genre", "documents", "words", "mentions", "clusters"
    );
    for (genre, Counts { documents, words, mentions, clusters }) in by_genre {
        println!("{genre:<14}{documents:>10}{words:>10}{mentions:>10}{clusters:>10}");
    }
    Ok(())
}
