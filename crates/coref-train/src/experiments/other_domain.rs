//! Text from outside an experiment's corpus: to score on, and for the adversary to read.

use std::collections::HashSet;
use std::path::Path;

use coref_core::Document;
use coref_corpus::Reader;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use crate::data_files::{marks_singletons, words};
use crate::error::{Error, Result};
use crate::fingerprint;

/// The most documents of a file that are kept from the adversary, for a probe.
const HELD_BACK: usize = 30;

/// Documents, with the hash that a run keeps its results on them under.
#[derive(Clone)]
pub(super) struct Hashed {
    pub hash: String,
    pub documents: Vec<Document>,
}

impl Hashed {
    pub fn new(documents: Vec<Document>) -> Result<Self> {
        Ok(Self { hash: fingerprint::hash(&fingerprint::documents(&documents)?)?, documents })
    }

    /// A corpus to score on. One that marks every mention loses its singletons, since no model gives any.
    pub fn key(mut documents: Vec<Document>) -> Result<Self> {
        if marks_singletons(documents.iter().flat_map(Document::clusters)) {
            for document in &mut documents {
                let linked = document.clusters().iter().filter(|cluster| cluster.spans().len() > 1);
                document.set_clusters(linked.cloned().collect())?;
            }
        }
        Self::new(documents)
    }
}

/// Some of a file of raw text, the same each time.
pub(super) struct Sample {
    pub read: Vec<Document>,
    pub held_back: Vec<Document>,
}

impl Sample {
    /// At most `count` documents to read, and a few of the rest.
    pub fn new(path: &Path, count: usize) -> Result<Self> {
        let read = choose(path, count, |_| true)?;
        let places: HashSet<usize> = read.iter().map(|&(at, _)| at).collect();
        let held_back = choose(path, HELD_BACK, |at| !places.contains(&at))?;
        let [read, held_back] = [read, held_back]
            .map(|chosen| Vec::from_iter(chosen.into_iter().map(|(_, document)| document)));
        if read.iter().all(|document| document.words().is_empty()) {
            return Err(Error::new(format_args!("{}: it has no text", path.display())));
        }
        Ok(Self { read, held_back })
    }
}

/// At most `count` of the documents whose places in the file pass the test, with those places.
fn choose(
    path: &Path,
    count: usize,
    passes: impl Fn(usize) -> bool,
) -> Result<Vec<(usize, Document)>> {
    let (reader, mut failure) = (Reader::open(path)?, Ok(()));
    let records = reader.map_while(|record| record.map_err(|error| failure = Err(error)).ok());
    let chosen = (records.enumerate().filter(|&(at, _)| passes(at)))
        .choose_multiple(&mut ChaCha8Rng::seed_from_u64(0), count);
    failure?;
    chosen.into_iter().map(|(at, record)| Ok((at, words(record)?))).collect()
}
