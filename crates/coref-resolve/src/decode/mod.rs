//! From a model's scores to clusters, for a document of any length.
//!
//! The document is read in windows. Each window's spans may link to each other and to a bounded
//! memory of earlier spans, so time and memory grow in step with the length.

mod agreement;
mod linker;
mod memory;
mod refinement;

use coref_core::{Cluster, Document, Span};
use coref_features::windows;
use coref_model::config::DecodingConfig;
use coref_model::{Model, Spans};
use rayon::prelude::*;

use self::linker::Linker;
use crate::{Cancellation, Error, ErrorKind};

/// The user's choices about decoding.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// The least probability of a link.
    pub threshold: f32,
    /// Cluster modification.
    pub refinement: Option<coref_refine::Settings>,
}

impl Options {
    pub(crate) fn validate(self) -> Result<(), Error> {
        let Self { threshold, refinement } = self;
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

/// Two or more mentions in text order.
pub type Chain = Vec<Link>;

/// The chains without their links and scores.
pub fn clusters(chains: &[Chain]) -> Vec<Cluster> {
    chains.iter().map(|chain| Cluster::new(chain.iter().map(|link| link.span))).collect()
}

/// The document's chains, in text order. The work is spread over the current rayon pool.
pub fn decode(
    model: &Model,
    document: &Document,
    options: Options,
    cancellation: &Cancellation,
) -> Result<Vec<Chain>, Error> {
    decode_with(model, &model.config().decoding, document, options, cancellation)
}

/// The same with other settings than the model's own, for tuning them.
pub fn decode_with(
    model: &Model,
    settings: &DecodingConfig,
    document: &Document,
    options: Options,
    cancellation: &Cancellation,
) -> Result<Vec<Chain>, Error> {
    let document = &*model.annotate(document)?;
    let mut linker = Linker::new(settings, options.threshold);
    let mut last: Option<Spans> = None;
    let mut archive = Vec::new();
    for group in windows(document, settings.window).chunks(rayon::current_num_threads()) {
        cancellation.check()?;
        let found = group.par_iter().map(|window| model.spans(document, window.clone()));
        for mut window in found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            window.number_from(linker.len());
            let remembered =
                last.take().map(|last| memory::remember(&last, &linker, settings.memory));
            let spans = match remembered.transpose()?.flatten() {
                Some(remembered) => Spans::concat(&[&remembered, &window])?,
                None => window.clone(),
            };
            let pairs =
                model.choose_pairs(&spans, spans.profiles().len() - window.profiles().len())?;
            let scores = model.score_pairs(&spans, &pairs, document.genre())?;
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(Error::new(
                    ErrorKind::Model,
                    "the model gave a score that is not a number",
                ));
            }
            linker.link(spans.profiles(), &pairs, &scores);
            archive.extend(options.refinement.map(|_| window));
            last = Some(spans);
        }
    }

    let mut chains = linker.into_chains();
    if let Some(settings) = options.refinement.filter(|_| !chains.is_empty()) {
        let spans = Spans::concat(&archive.iter().collect::<Vec<_>>())?;
        let refine = |chain| {
            cancellation.check()?;
            refinement::refine(model, &spans, document.genre(), settings, chain)
        };
        chains = chains.into_par_iter().map(refine).collect::<Result<_, _>>()?;
        chains.retain(|chain| chain.len() > 1);
        chains.sort_by_key(|chain| chain[0].span);
    }
    for chain in &mut chains {
        let to_first = chain.iter().filter(|link| link.antecedent == Some(0));
        chain[0].score = to_first.map(|link| link.score).fold(0.0, f32::max);
    }
    Ok(chains)
}
