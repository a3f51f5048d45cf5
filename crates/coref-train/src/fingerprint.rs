//! Hashes of a run's inputs, by which a checkpoint knows whether it belongs to the run.

use coref_core::{Cluster, Document};
use coref_model::{Tensors, files};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::{Dataset, Example};

pub(crate) fn hash(value: &impl Serialize) -> Result<String> {
    Ok(files::sha256(&serde_json::to_vec(value).map_err(Error::new)?))
}

pub(crate) fn weights(weights: &Tensors) -> Result<String> {
    Ok(files::sha256(&files::encode_tensors(weights, candle_core::DType::F32, None)?))
}

fn typed(clusters: &[Cluster]) -> Vec<impl Serialize> {
    clusters.iter().map(|cluster| (cluster.spans(), cluster.entity_type())).collect()
}

pub(crate) fn document(document: &Document) -> Result<String> {
    let speakers: Vec<_> = (0..document.words().len()).map(|at| document.speaker(at)).collect();
    let columns: Vec<_> = document.columns().collect();
    hash(&(
        document.words(),
        document.sentences(),
        speakers,
        columns,
        document.genre(),
        typed(document.clusters()),
    ))
}

pub(crate) fn documents(all: &[Document]) -> Result<Vec<String>> {
    all.iter().map(document).collect()
}

/// All that training reads of the data, and what stands for the models that it starts and learns from.
pub(crate) fn everything(data: &Dataset, models: &[Option<&str>]) -> Result<String> {
    let examples = |all: &[Example]| {
        let one =
            |e: &Example| hash(&(document(&e.document)?, typed(&e.mentions), &e.scheme, e.marks));
        all.iter().map(one).collect::<Result<Vec<_>>>()
    };
    let corpora =
        data.corpora.iter().map(|corpus| Ok((corpus.weight, examples(&corpus.examples)?)));
    hash(&(
        [examples(&data.train)?, examples(&data.extra)?, documents(&data.unlabelled)?],
        corpora.collect::<Result<Vec<_>>>()?,
        data.all_dev().map(|(_, set)| documents(set)).collect::<Result<Vec<_>>>()?,
        models,
    ))
}

/// That of version 1 of checkpoints and results: the words, the clusters and the starting [`weights`].
pub(crate) fn words_and_clusters(data: &Dataset, initial: Option<&str>) -> Result<String> {
    let document = |document: &Document| {
        let spans: Vec<_> = document.clusters().iter().map(|cluster| cluster.spans()).collect();
        hash(&(document.words(), spans))
    };
    let labelled = [&data.train, &data.extra]
        .map(|examples| examples.iter().map(|e| document(&e.document)).collect());
    let others =
        [&data.dev, &data.unlabelled].map(|documents| documents.iter().map(document).collect());
    let hashes = labelled.into_iter().chain(others).collect::<Result<Vec<Vec<String>>>>()?;
    hash(&(hashes, initial))
}
