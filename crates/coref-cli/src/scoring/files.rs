//! Reading a key and a response.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use coref_corpus::{Document, Format, ReadOptions, Split};
use coref_metrics::{Error, Side};

use super::shown;
use crate::input::one_of;
use crate::report;

const FORMATS: &[&str] = &["jsonlines", "conll", "conllu", "brackets", "mmax"];

#[derive(clap::Args)]
pub struct PairArgs {
    /// The right answer: a corpus file or folder, or `-` for standard input
    key: PathBuf,

    /// A system's answer, whose predicted clusters are read where it has any
    response: PathBuf,

    /// The format of both [default: by extension, else conll]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(FORMATS))]
    from: Option<Format>,

    /// The format of the response, if it differs
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(FORMATS))]
    response_from: Option<Format>,

    /// Read one split of the key's folder, and of the response if it is a folder too
    #[arg(long, value_parser = one_of::<Split>(&["train", "dev", "test"]))]
    split: Option<Split>,
}

impl PairArgs {
    /// The key and the response.
    pub fn read(&self) -> Result<(Corpus, Corpus)> {
        let key = Corpus::read(&self.key, Side::Key, self.from, self.split)?;
        let response = self.read_response(&self.response, &key)?;
        Ok((key, response))
    }

    /// Any response to this key.
    pub fn read_response(&self, path: &Path, key: &Corpus) -> Result<Corpus> {
        if path.as_os_str() == "-" && key.path.as_os_str() == "-" {
            bail!("the key and the response cannot both be standard input");
        }
        let split = self.split.filter(|_| path.is_dir());
        let mut response =
            Corpus::read(path, Side::Response, self.response_from.or(self.from), split)?;
        // Such documents are called after their files, which says nothing about which is which.
        if key.is_nameless_file()
            && response.is_nameless_file()
            && key.documents.len() == response.documents.len()
        {
            for (document, of_key) in response.documents.iter_mut().zip(&key.documents) {
                document.set_id(of_key.id());
            }
        }
        Ok(response)
    }
}

/// The documents of a key or a response.
pub struct Corpus {
    path: PathBuf,
    documents: Vec<Document>,
    /// One for each document.
    origins: Vec<Origin>,
}

struct Origin {
    given_name: Option<String>,
    place: String,
}

impl Corpus {
    fn read(path: &Path, side: Side, format: Option<Format>, split: Option<Split>) -> Result<Self> {
        // Raw text has no clusters, so `key.txt` can only be meant as CoNLL.
        let is_txt = !path.is_dir() && Format::from_path(path) == Some(Format::Text);
        let mut reader = ReadOptions::new()
            .format(format.or(is_txt.then_some(Format::Conll)))
            .default_format(Format::Conll)
            .split(split)
            .open(path)?;
        let mut corpus = Self { path: path.to_owned(), documents: Vec::new(), origins: Vec::new() };
        loop {
            let record = reader.next();
            report::warnings(reader.take_warnings());
            let Some(mut record) = record.transpose()? else { break };
            report::warnings(record.read_labels()?);
            corpus.origins.push(Origin {
                given_name: record.given_name().map(str::to_owned),
                place: record.location().map(ToString::to_string).unwrap_or_default(),
            });
            corpus.documents.push(match side {
                Side::Key => record.into_document()?,
                Side::Response => record.into_response()?,
            });
        }
        if corpus.documents.is_empty() {
            bail!("{}: {}", shown(path), Error::NoDocuments(side));
        }
        Ok(corpus)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// Each document's name as its file spells it.
    pub fn given_names(&self) -> impl Iterator<Item = &str> {
        (self.origins.iter().zip(&self.documents))
            .map(|(origin, document)| origin.given_name.as_deref().unwrap_or(document.id()))
    }

    /// Keeps only the document of this id. It is an error if there is none.
    pub fn select(&mut self, id: &str) -> Result<()> {
        let all = self.documents.drain(..).zip(self.origins.drain(..));
        (self.documents, self.origins) = all.filter(|(document, _)| document.id() == id).unzip();
        if self.documents.is_empty() {
            bail!("{}: no document is named {id:?}", shown(&self.path));
        }
        Ok(())
    }

    /// Adds to an error of comparing this key with a response where in their files it lies.
    pub fn locate(&self, response: &Corpus, error: Error) -> anyhow::Error {
        let place = match &error {
            Error::DuplicateName { side, document, .. } => {
                let corpus = if *side == Side::Key { self } else { response };
                let all = corpus.documents.iter().zip(&corpus.origins);
                let named = all.filter(|(other, _)| other.id() == document).take(2);
                named.map(|(_, origin)| origin.place.as_str()).collect::<Vec<_>>().join(" and ")
            }
            _ => format!("{} and {}", shown(&self.path), shown(&response.path)),
        };
        anyhow!(error).context(place)
    }

    fn is_nameless_file(&self) -> bool {
        !self.path.is_dir() && self.origins.iter().all(|origin| origin.given_name.is_none())
    }
}
