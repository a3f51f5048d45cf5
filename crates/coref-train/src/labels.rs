//! Fills in the parts of a configuration that come from the data.

use std::collections::BTreeSet;

use coref_core::Document;
use coref_core::column::POS_TAGS;
use coref_features::entity_type;
use coref_model::Tagger;
use coref_model::config::Column;

use crate::error::{Error, Result};
use crate::learner::Objective;
use crate::{Config, Dataset, Domains, Example};

/// A column with more labels than this holds something other than labels.
const MAX_LABELS: usize = 1000;

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}

fn values<'a>(data: &'a Dataset, column: &'a str) -> impl Iterator<Item = &'a str> {
    data.examples()
        .filter_map(move |example| example.document.column(column))
        .flatten()
        .map(String::as_str)
}

/// The genres of the labelled documents.
fn genres(data: &Dataset) -> Vec<String> {
    distinct(data.examples().filter_map(|example| example.document.genre()))
}

fn entity_types(data: &Dataset) -> Vec<String> {
    let clusters = data
        .examples()
        .flat_map(|example| example.mentions.iter().chain(example.document.clusters()));
    distinct(clusters.filter_map(|cluster| cluster.entity_type()))
}

/// Lists the labels, genres and schemes that the configuration leaves open, and checks the columns.
pub(crate) fn complete(config: &mut Config, data: &Dataset) -> Result<()> {
    let model = &mut config.model;
    let mut tagged = Tagger::columns_for(model);
    for Column { name, labels, .. } in &mut tagged {
        if let Some(Example { document, .. }) =
            data.examples().find(|e| e.document.column(name).is_none())
        {
            return Err(Error::new(format_args!(
                "training document `{}` has no column `{name}`, which the model reads",
                document.id()
            )));
        }
        *labels = distinct(values(data, name));
        if labels.len() > MAX_LABELS {
            return Err(Error::new(format_args!(
                "the column `{name}` has more than {MAX_LABELS} different labels"
            )));
        }
        let untagged = data
            .all_dev()
            .flat_map(|(_, set)| set)
            .chain(&data.unlabelled)
            .find(|document| document.column(name).is_none());
        if let Some(document) = untagged.filter(|_| config.training.tagger_epochs == 0) {
            let id = document.id();
            return Err(Error::new(format_args!(
                "document `{id}` has no column `{name}`, and there is no tagger"
            )));
        }
    }
    model.tagged_columns = if config.training.tagger_epochs > 0 { tagged } else { Vec::new() };

    for column in model.words.columns.iter_mut().filter(|column| column.labels.is_empty()) {
        column.labels = distinct(values(data, &column.name));
    }
    if let Some(column) =
        model.pairs.entity_types.as_mut().filter(|column| column.labels.is_empty())
    {
        column.labels = distinct(values(data, &column.name).filter_map(entity_type));
    }
    if let Some(listed) = model.pairs.genres.as_mut().filter(|listed| listed.is_empty()) {
        *listed = genres(data);
    }
    if let Some(listed) = model.heads.entity_types.as_mut().filter(|listed| listed.is_empty()) {
        *listed = entity_types(data);
    }
    model.words.other_schemes =
        distinct(data.examples().filter_map(|example| example.scheme.as_deref()));
    Ok(model.validate()?)
}

/// The adversary's classes, of which the unlabelled text is the last.
pub(crate) enum DomainNumbers {
    /// These genres come first, and then no genre.
    Genres(Vec<String>),
    /// All labelled text is one class.
    Target,
}

impl DomainNumbers {
    pub fn new(config: &Config, data: &Dataset) -> Self {
        match config.training.adversary.as_ref().map(|adversary| adversary.domains) {
            Some(Domains::Target) => Self::Target,
            _ => Self::Genres(genres(data)),
        }
    }

    pub fn labelled(&self, document: &Document) -> u32 {
        let Self::Genres(genres) = self else { return 0 };
        let found = genres.iter().position(|genre| Some(genre.as_str()) == document.genre());
        found.unwrap_or(genres.len()) as u32
    }

    pub fn unlabelled(&self) -> u32 {
        if let Self::Genres(genres) = self { genres.len() as u32 + 1 } else { 1 }
    }
}

/// The losses with their labels.
pub(crate) fn objective(config: &Config, data: &Dataset) -> Objective {
    Objective {
        weights: config.training.losses,
        pos_tags: distinct(values(data, POS_TAGS)),
        entity_types: config.model.heads.entity_types.clone().unwrap_or_else(|| entity_types(data)),
        adversary: config.training.adversary.clone().map(|adversary| {
            (adversary, DomainNumbers::new(config, data).unlabelled() as usize + 1)
        }),
    }
}
