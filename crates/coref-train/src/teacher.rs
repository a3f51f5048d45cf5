//! Soft targets from another model (Hinton et al. 2015), kept on disk since they cost more than a step.

use std::path::PathBuf;

use coref_core::{Document, Span};
use coref_model::{Model, Sources, files};
use coref_resolve::decode::{Linker, scored_spans};
use coref_resolve::{ModelSource, load};

use crate::error::{Error, Result};
use crate::targets::{Target, Targets};
use crate::{Marks, fingerprint};

/// Part of every file's name, so that another version's files are simply not found.
const FORMAT_VERSION: u32 = 1;
/// A link that is less likely is left to the dummy.
const LEAST_SHARE: f32 = 0.01;

pub(crate) struct Teacher {
    model: Model,
    /// Of its weights and settings.
    pub hash: String,
    cache: PathBuf,
}

impl Teacher {
    pub fn open(source: &ModelSource, sources: &Sources, cache: PathBuf) -> Result<Self> {
        // It reads each text once, so its frozen layers need no cache.
        let model = load(source, &Sources { encoder: None, cache: None, ..sources.clone() })?;
        let hash = fingerprint::hash(&(fingerprint::weights(model.weights())?, model.config()))?;
        Ok(Self { model, hash, cache })
    }

    pub fn targets(&self, document: &Document) -> Result<Targets> {
        let name = fingerprint::hash(&(&self.hash, fingerprint::document(document)?))?;
        let path = self.cache.join(format!("{name}.targets.v{FORMAT_VERSION}"));
        if !path.exists() {
            files::write(&path, &serde_json::to_vec(&self.label(document)?).map_err(Error::new)?)?;
        }
        let mentions: Vec<(Span, Target)> =
            serde_json::from_slice(&files::read(&path)?).map_err(|_| {
                coref_model::Error::file(&path, "these cached targets are damaged; delete them")
            })?;
        Ok(Targets { mentions: mentions.into_iter().collect(), marks: Marks::Nothing })
    }

    /// A span's entity is the cluster that the teacher puts it in, and its links are all that it weighed.
    fn label(&self, document: &Document) -> Result<Vec<(Span, Target)>> {
        let (config, spans) = (self.model.config(), scored_spans(&self.model, document)?);
        let (mut linker, mut targets) = (Linker::new(&config.decoding, 0.0, &[]), Vec::new());
        for span in &spans {
            let offers = linker.offers(span);
            linker.link(span, &offers);
            let top = offers.iter().map(|offer| offer.score).fold(0.0, f32::max);
            let weight = |score: f32| (score - top).exp();
            let total = weight(0.0) + offers.iter().map(|offer| weight(offer.score)).sum::<f32>();
            let links = offers.iter().map(|offer| (offer.root as u32, weight(offer.score) / total));
            let target = Target {
                probability: 1.0 / (1.0 + (-span.mention.score).exp()),
                entity: Some(linker.root(targets.len()) as u32),
                links: links.filter(|&(_, share)| share >= LEAST_SHARE).collect(),
                entity_type: None,
            };
            targets.push((span.mention.profile.span, target));
        }
        let types = config.heads.entity_types.as_deref().unwrap_or_default();
        for (ordinal, (_, target)) in
            targets.iter_mut().enumerate().filter(|(_, (_, t))| t.probability > 0.5)
        {
            target.entity_type = linker.entity_type(ordinal).map(|at| types[at].clone());
        }
        Ok(targets)
    }
}
