//! From a model's scores to clusters, for a document of any length.
//!
//! The document is read in windows. Each window's spans may link to each other and to a bounded
//! memory of earlier spans, so time and memory grow in step with the length.

mod agreement;
mod decoder;
mod given;
mod linker;
mod memory;
mod offers;
mod refinement;
mod scoring;
mod together;

use std::ops::Range;

use coref_core::{Cluster, Document, Span};
use coref_features::windows;
use coref_model::{Model, Spans};
use rayon::prelude::*;

use self::decoder::Decoder;
use self::given::GivenSpans;
pub use self::given::{Given, GivenEntity};
pub use self::linker::Linker;
pub use self::offers::{Offer, Scored};
pub use self::refinement::{ChainScores, ScoredChain};
pub(crate) use self::together::{can_share, decode_together};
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

impl Chain {
    /// Gives the first mention the score of the best link to it, if there is one.
    fn score_first(&mut self) {
        let to_first = self.links.iter().filter(|link| link.antecedent == Some(0));
        if let Some(best) = to_first.map(|link| link.score).reduce(f32::max) {
            self.links[0].score = best;
        }
    }
}

/// The chains without their links and scores.
pub fn clusters(chains: &[Chain]) -> Vec<Cluster> {
    chains.iter().map(|chain| Cluster::new(chain.links.iter().map(|link| link.span))).collect()
}

/// The document's chains, in text order. The work is spread over the current rayon pool.
pub fn decode(
    model: &Model,
    document: &Document,
    given: &Given,
    options: Options,
    cancellation: &Cancellation,
) -> Result<Vec<Chain>, Error> {
    read(model, document, given, options, cancellation, false, |decoder, _| decoder.finish())
}

/// Every kept span with its scores, which a [`Linker`] can link under other settings.
pub fn scored_spans(model: &Model, document: &Document) -> Result<Vec<Scored>, Error> {
    let (given, options) = (Given::default(), Options::default());
    read(model, document, &given, options, &Cancellation::new(), true, |_, spans| Ok(spans))
}

/// The document's chains with their pairs' scores, which can be modified under any settings.
pub fn scored_chains(model: &Model, document: &Document) -> Result<Vec<ScoredChain>, Error> {
    let options = Options { refinement: Some(Default::default()), ..Options::default() };
    let finish = |decoder: Decoder<'_>, spans: Vec<Scored>| decoder.scored_chains(&spans);
    read(model, document, &Given::default(), options, &Cancellation::new(), true, finish)
}

/// Marks alone mention nothing, and a megabyte of them is a million words.
fn has_letters(words: &[String]) -> bool {
    words.iter().any(|word| word.contains(char::is_alphanumeric))
}

/// Links every window, and gives `finish` the decoder, with the spans if they are to be kept.
fn read<T>(
    model: &Model,
    document: &Document,
    given: &Given,
    options: Options,
    cancellation: &Cancellation,
    keeps_spans: bool,
    finish: impl FnOnce(Decoder<'_>, Vec<Scored>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (document, given) = (&*model.annotate(document)?, &GivenSpans::new(given));
    let mut decoder = Decoder::new(model, document, given, options, cancellation);
    let mut kept = Vec::new();
    let mut keep = |spans: Vec<Scored>| kept.extend(spans.into_iter().filter(|_| keeps_spans));
    let mut link = |found: Vec<Option<Spans>>| {
        found.into_iter().flatten().try_for_each(|spans| decoder.link(spans).map(&mut keep))
    };
    let find = |window: &Range<usize>| {
        cancellation.check()?;
        if !has_letters(&document.words()[window.clone()]) {
            return Ok(None);
        }
        let found = model.spans(document, window.clone(), given.among(window))?;
        found.map(|spans| given.apply(spans)).transpose()
    };
    // Windows must be linked in order, so other threads meanwhile find the next ones' spans.
    let (windows, mut found) = (windows(document, model.config().decoding.window), Vec::new());
    for group in windows.chunks(rayon::current_num_threads() + 1) {
        let (linked, next) = rayon::join(|| link(found), || group.par_iter().map(find).collect());
        found = linked.and(next)?;
    }
    link(found)?;
    finish(decoder, kept)
}
