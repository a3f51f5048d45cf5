use std::path::Path;

use coref_core::column::{NER_TAGS, POS_TAGS};
use coref_core::{Cluster, Document};
use coref_corpus::{ReadOptions, Split, read_documents};
use coref_features::entity_column;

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
}

impl From<Document> for Example {
    fn from(document: Document) -> Self {
        Self { document, mentions: Vec::new(), scheme: None }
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
    /// The documents that choose the checkpoint and the decoder's settings.
    pub dev: Vec<Document>,
    /// Text of the target domain, which only the domain adversary reads.
    pub unlabelled: Vec<Document>,
}

impl Dataset {
    /// Training and dev documents.
    pub fn new(train: impl IntoIterator<Item = impl Into<Example>>, dev: Vec<Document>) -> Self {
        Self { train: train.into_iter().map(Into::into).collect(), dev, ..Self::default() }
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
