//! The dev documents, scored once by the network and then linked under any settings.

use std::collections::{BTreeMap, HashMap};

use coref_core::{Cluster, Document, Span};
use coref_metrics::{Counts, Scores, Singletons};
use coref_model::Model;
use coref_model::config::DecodingConfig;
use coref_resolve::decode::{Chain, Linker, Scored, scored_spans};
use rayon::prelude::*;

use crate::Dataset;
use crate::error::Result;
use crate::evaluation::cluster_numbers;

pub(super) struct DevDocument<'a> {
    pub set: &'a str,
    pub key: &'a Document,
    /// The number of each of the key's mentions' clusters.
    pub gold: HashMap<Span, usize>,
    /// Whether only the mentions that it marks are judged, as in a set with another scheme's name.
    pub is_partial: bool,
    pub spans: Vec<Scored>,
}

impl DevDocument<'_> {
    pub fn judges(&self, span: Span) -> bool {
        !self.is_partial || self.gold.contains_key(&span)
    }

    pub fn chains(&self, settings: &DecodingConfig) -> Vec<Chain> {
        let mut linker = Linker::new(settings, 0.0, &[]);
        self.spans.iter().for_each(|span| linker.link(span, &linker.offers(span)));
        linker.chains(&[], false)
    }

    /// Singletons are left out, since not every key has them.
    fn counts(&self, settings: &DecodingConfig) -> Counts {
        let judged = |chain: Chain| {
            Cluster::new(chain.links.iter().map(|link| link.span).filter(|&span| self.judges(span)))
        };
        let clusters = self
            .chains(settings)
            .into_iter()
            .map(judged)
            .filter(|cluster| cluster.spans().len() > 1);
        Counts::new(self.key.clusters(), &clusters.collect::<Vec<_>>(), Singletons::Dropped)
    }
}

pub(super) fn read<'a>(model: &Model, data: &'a Dataset) -> Result<Vec<DevDocument<'a>>> {
    let keys: Vec<_> =
        data.all_dev().flat_map(|(set, keys)| keys.iter().map(move |key| (set, key))).collect();
    let read = |(set, key)| {
        let is_partial = data.dev_is_partial && set == "dev"
            || model.config().words.other_schemes.iter().any(|scheme| scheme == set);
        Ok(DevDocument {
            set,
            key,
            gold: cluster_numbers(key),
            is_partial,
            spans: scored_spans(model, key)?,
        })
    };
    keys.into_par_iter().map(read).collect()
}

/// The counts on each dev set.
pub(crate) struct DevCounts(Vec<(String, Counts)>);

impl DevCounts {
    pub(super) fn new(documents: &[DevDocument<'_>], settings: &DecodingConfig) -> Self {
        let sets = documents.par_chunk_by(|a, b| a.set == b.set);
        let count = |set: &[DevDocument<'_>]| {
            (set[0].set.to_owned(), set.iter().map(|each| each.counts(settings)).sum())
        };
        Self(sets.map(count).collect())
    }

    pub fn by_set(&self) -> BTreeMap<String, f64> {
        self.0.iter().map(|(name, counts)| (name.clone(), counts.scores().conll)).collect()
    }

    pub fn together(self) -> Scores {
        self.0.into_iter().map(|(_, counts)| counts).sum::<Counts>().scores()
    }
}
