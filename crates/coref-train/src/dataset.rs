use std::collections::BTreeMap;
use std::path::Path;

use coref_core::column::{NER_TAGS, POS_TAGS};
use coref_core::{Cluster, Document};
use coref_corpus::{ReadOptions, Split, read_documents};
use coref_features::entity_column;
use serde::Serialize;

use crate::Error;

/// A document to learn from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Example {
    /// The words, and the clusters to learn.
    pub document: Document,
    /// More mentions for the mention and entity-type losses, such as the singletons of another layer.
    pub mentions: Vec<Cluster>,
    /// The name of its annotation scheme, if that is not the one that the model should output.
    pub scheme: Option<String>,
    /// How much its labels say.
    pub marks: Marks,
}

/// How much a document's labels say of the spans that they leave out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Marks {
    /// Every mention is marked, so no other span is one.
    #[default]
    Mentions,
    /// Every chain is whole, so no other span has a link; but it may be a mention.
    Chains,
    /// Some mentions are marked, and only they carry any loss.
    Partial,
    /// It has no labels of its own, and the [teacher](crate::Trainer::teacher) gives it soft ones.
    Nothing,
}

/// Documents that are read at a rate of their own.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Corpus {
    /// What messages call it.
    pub name: String,
    /// How often an epoch reads each document; with 0.5, every other epoch does.
    pub weight: f64,
    /// The documents.
    pub examples: Vec<Example>,
}

impl Corpus {
    /// A corpus of these documents.
    pub fn new(
        name: impl Into<String>,
        weight: f64,
        examples: impl IntoIterator<Item = impl Into<Example>>,
    ) -> Self {
        Self { name: name.into(), weight, examples: examples.into_iter().map(Into::into).collect() }
    }
}

impl From<Document> for Example {
    fn from(document: Document) -> Self {
        Self { document, mentions: Vec::new(), scheme: None, marks: Marks::Mentions }
    }
}

/// The documents of a training run.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Dataset {
    /// An epoch reads each of these once.
    pub train: Vec<Example>,
    /// More supervision, of which an epoch reads a sample.
    pub extra: Vec<Example>,
    /// More supervision, each at its own rate.
    pub corpora: Vec<Corpus>,
    /// The documents that choose the checkpoint and the decoder's settings.
    pub dev: Vec<Document>,
    /// Whether their labels are [partial](Marks::Partial), so that only marked mentions are judged.
    pub dev_is_partial: bool,
    /// More such sets, by name. Each counts as much as `dev`, whatever its size.
    pub dev_sets: BTreeMap<String, Vec<Document>>,
    /// Text of the target domain, which only the domain adversary reads.
    pub unlabelled: Vec<Document>,
}

/// Whether it has a cluster of two or more mentions.
pub(crate) fn has_link(document: &Document) -> bool {
    document.clusters().iter().any(|cluster| cluster.spans().len() > 1)
}

impl Dataset {
    /// Training and dev documents.
    pub fn new(train: impl IntoIterator<Item = impl Into<Example>>, dev: Vec<Document>) -> Self {
        Self { train: train.into_iter().map(Into::into).collect(), dev, ..Self::default() }
    }

    /// Every document that is learned from.
    pub(crate) fn examples(&self) -> impl Iterator<Item = &Example> {
        let weighted = self.corpora.iter().flat_map(|corpus| &corpus.examples);
        self.train.iter().chain(&self.extra).chain(weighted)
    }

    /// The lists that hold them.
    pub(crate) fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Example>> {
        let weighted = self.corpora.iter_mut().map(|corpus| &mut corpus.examples);
        [&mut self.train, &mut self.extra].into_iter().chain(weighted)
    }

    /// Those of them that are not [`extra`](Self::extra).
    pub(crate) fn main_examples(&self) -> impl Iterator<Item = &Example> {
        self.train.iter().chain(self.corpora.iter().flat_map(|corpus| &corpus.examples))
    }

    /// Every dev set that has documents, with its name.
    pub(crate) fn all_dev(&self) -> impl Iterator<Item = (&str, &[Document])> {
        let named = self.dev_sets.iter().map(|(name, set)| (name.as_str(), &set[..]));
        [("dev", &self.dev[..])].into_iter().chain(named).filter(|(_, set)| !set.is_empty())
    }

    /// The train and dev splits of a corpus folder. See [`Example::read_split`].
    pub fn from_corpus(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let dev =
            Example::read_split(&folder, Split::Dev)?.into_iter().map(|example| example.document);
        Ok(Self::new(Example::read_split(&folder, Split::Train)?, dev.collect()))
    }
}

impl Example {
    /// One split of a CoNLL-2012 tree, a GUM checkout, or a folder of files named for their splits.
    ///
    /// GUM's documents have OntoGUM's clusters. Its `dep` folder adds every mention with its type,
    /// and `ner_tags` in which each run of proper nouns has the type of the mention around it.
    pub fn read_split(folder: impl AsRef<Path>, split: Split) -> Result<Vec<Self>, Error> {
        let folder = folder.as_ref();
        let documents = ReadOptions::new().split(split).open(folder)?.documents()?;
        let mut examples: Vec<Self> = documents.into_iter().map(Self::from).collect();
        if !folder.join("splits.md").is_file() {
            return Ok(examples);
        }
        for Self { document, mentions, .. } in &mut examples {
            let path = folder.join("dep").join(format!("{}.conllu", document.id()));
            if !path.is_file() {
                continue;
            }
            let layer = read_documents(&path)?.pop();
            let Some(layer) = layer.filter(|layer| layer.words().len() == document.words().len())
            else {
                return Err(Error::new(format_args!(
                    "{}: its words are not those of OntoGUM's copy",
                    path.display()
                )));
            };
            *mentions = layer.clusters().to_vec();
            if let Some(tags) = document.column(POS_TAGS) {
                document.set_column(NER_TAGS, entity_column(tags, mentions))?;
            }
        }
        Ok(examples)
    }
}
