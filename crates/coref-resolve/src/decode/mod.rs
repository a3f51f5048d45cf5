//! From a model's scores to clusters, for a document of any length.
//!
//! The document is read in windows. Each window's spans may link to each other and to a bounded
//! memory of earlier spans, so time and memory grow in step with the length.

mod agreement;
mod decoder;
mod linker;
mod memory;
mod refinement;

use std::ops::Range;

use coref_core::english::PronounClass;
use coref_core::{Cluster, Document, Span};
use coref_features::windows;
use coref_model::config::DecodingConfig;
use coref_model::{Model, Spans};
use rayon::prelude::*;

use self::decoder::Decoder;
use crate::{Cancellation, Error, ErrorKind};

/// The user's choices about decoding.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// The least probability of a link.
    pub threshold: f32,
    /// Cluster modification.
    pub refinement: Option<coref_refine::Settings>,
    /// Whether entities that are mentioned once come back too.
    pub singletons: bool,
}

/// What the caller knows of a document.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// Spans that each come back in some chain.
    pub mentions: Vec<Span>,
    /// Entities that are each kept together, and apart from the others.
    pub entities: Vec<GivenEntity>,
}

/// An entity that the caller knows.
#[derive(Debug, Clone, Default)]
pub struct GivenEntity {
    /// Where its names stand.
    pub mentions: Vec<Span>,
    /// The third-person pronouns that it takes, if they are known.
    pub gender: Option<PronounClass>,
}

impl Options {
    pub(crate) fn validate(self) -> Result<(), Error> {
        let Self { threshold, refinement, .. } = self;
        if !(0.0..=1.0).contains(&threshold) {
            let cause = format!("the threshold is {threshold}, but must be from 0 to 1");
            return Err(Error::new(ErrorKind::Settings, cause));
        }
        if refinement.is_some_and(|settings| !settings.margin.is_finite()) {
            return Err(Error::new(
                ErrorKind::Settings,
                "the refinement's margin is not a finite number",
            ));
        }
        Ok(())
    }
}

/// One mention of a cluster.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// Its words.
    pub span: Span,
    /// Its antecedent's index in the chain.
    pub antecedent: Option<usize>,
    /// The probability that it belongs.
    pub score: f32,
    /// Its place among the document's kept spans.
    ordinal: usize,
}

/// The mentions of one entity.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    /// In text order.
    pub links: Vec<Link>,
    /// Its type, where the model predicts types.
    pub entity_type: Option<String>,
}

/// The chains without their links and scores.
pub fn clusters(chains: &[Chain]) -> Vec<Cluster> {
    chains.iter().map(|chain| Cluster::new(chain.links.iter().map(|link| link.span))).collect()
}

/// The document's chains, in text order. The work is spread over the current rayon pool.
pub fn decode(
    model: &Model,
    document: &Document,
    _given: &Given,
    options: Options,
    cancellation: &Cancellation,
) -> Result<Vec<Chain>, Error> {
    let settings = std::slice::from_ref(&model.config().decoding);
    Ok(decode_each(model, settings, document, options, cancellation)?.remove(0))
}

/// The chains under each of several settings, for tuning them. The document is encoded only once,
/// in the model's own windows.
pub fn decode_each(
    model: &Model,
    settings: &[DecodingConfig],
    document: &Document,
    options: Options,
    cancellation: &Cancellation,
) -> Result<Vec<Vec<Chain>>, Error> {
    let document = &*model.annotate(document)?;
    let new = |settings| Decoder::new(model, settings, document.genre(), options, cancellation);
    let mut decoders: Vec<Decoder<'_>> = settings.iter().map(new).collect();
    let mut link = |found: &[Option<Spans>]| {
        let mut windows = found.iter().flatten();
        windows.try_for_each(|spans| decoders.iter_mut().try_for_each(|each| each.link(spans)))
    };
    let find = |window: &Range<usize>| {
        cancellation.check()?;
        // Marks alone mention nothing, and a megabyte of them is a million words.
        if !document.words()[window.clone()].iter().any(|word| word.contains(char::is_alphanumeric))
        {
            return Ok(None);
        }
        Ok(model.spans(document, window.clone())?)
    };
    // Windows must be linked in order, so other threads meanwhile find the next ones' spans.
    let (windows, mut found) = (windows(document, model.config().decoding.window), Vec::new());
    for group in windows.chunks(rayon::current_num_threads() + 1) {
        let (linked, next) = rayon::join(|| link(&found), || group.par_iter().map(find).collect());
        found = linked.and(next)?;
    }
    link(&found)?;
    decoders.into_iter().map(Decoder::finish).collect()
}
