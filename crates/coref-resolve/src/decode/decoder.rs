use coref_core::Document;
use coref_model::{Model, Spans};
use rayon::prelude::*;

use super::given::GivenSpans;
use super::{
    Chain, ChainScores, Linker, Options, Scored, ScoredChain, memory, refinement, scoring,
};
use crate::{Cancellation, Error};

/// Takes one document's spans, window by window, and gives its chains.
pub(super) struct Decoder<'a> {
    model: &'a Model,
    document: &'a Document,
    given: &'a GivenSpans<'a>,
    options: Options,
    cancellation: &'a Cancellation,
    linker: Linker<'a>,
    /// The last window's spans, after those that were remembered for it.
    last: Option<Spans>,
    /// Every window's spans, where refinement will need them.
    archive: Vec<Spans>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        model: &'a Model,
        document: &'a Document,
        given: &'a GivenSpans<'a>,
        options: Options,
        cancellation: &'a Cancellation,
    ) -> Self {
        let linker = Linker::new(&model.config().decoding, options.threshold, given.entities);
        Self {
            model,
            document,
            given,
            options,
            cancellation,
            linker,
            last: None,
            archive: Vec::new(),
        }
    }

    /// Links the next window's spans to each other and to the remembered ones, and gives them with their scores.
    pub fn link(&mut self, mut window: Spans) -> Result<Vec<Scored>, Error> {
        self.cancellation.check()?;
        window.number_from(self.linker.len());
        let mentions = scoring::mentions(self.model, &window, |_| self.document)?;
        let capacity = self.model.config().decoding.memory;
        let remembered =
            self.last.take().map(|last| memory::remember(&last, &self.linker, capacity));
        self.archive.extend(self.options.refinement.map(|_| window.clone()));
        let (first, spans) = match remembered.transpose()?.flatten() {
            Some(earlier) => (earlier.profiles().len(), Spans::concat(&[&earlier, &window])?),
            None => (0, window),
        };
        let whole = 0..spans.profiles().len();
        let antecedents =
            scoring::antecedents(self.model, &spans, &[whole], first, |_| self.document)?;

        let mut linked = Vec::with_capacity(mentions.len());
        for (mention, antecedents) in mentions.into_iter().zip(antecedents) {
            let given = self.given.spans.get(&mention.profile.span).copied();
            let span =
                Scored { mention, antecedents, is_given: given.is_some(), known: given.flatten() };
            self.linker.link(&span, &self.linker.offers(&span));
            linked.push(span);
        }
        self.last = Some(spans);
        Ok(linked)
    }

    /// The chains as they are, with their pairs' scores. `scored` is what [`link`](Self::link) gave.
    pub fn scored_chains(self, scored: &[Scored]) -> Result<Vec<ScoredChain>, Error> {
        let chains = self.linker.chains(&[], false);
        if chains.is_empty() {
            return Ok(Vec::new());
        }
        let spans = Spans::concat(&self.archive.iter().collect::<Vec<_>>())?;
        let score = |Chain { links, .. }| {
            let scores = ChainScores::new(self.model, &spans, self.document.genre(), &links)?;
            Ok(ScoredChain::new(links, scores, scored))
        };
        chains.into_iter().map(score).collect()
    }

    pub fn finish(self) -> Result<Vec<Chain>, Error> {
        let types = self.model.config().heads.entity_types.as_deref().unwrap_or_default();
        let mut chains = self.linker.chains(types, self.options.singletons);
        if let Some(settings) = self.options.refinement.filter(|_| !chains.is_empty()) {
            let spans = Spans::concat(&self.archive.iter().collect::<Vec<_>>())?;
            let refine = |mut chain: Chain| {
                self.cancellation.check()?;
                if chain.links.len() > 1 && !self.linker.is_known(chain.links[0].ordinal) {
                    chain.links = refinement::refine(
                        self.model,
                        &spans,
                        self.document.genre(),
                        settings,
                        chain.links,
                    )?;
                    chain.score_first();
                }
                Ok(chain)
            };
            chains = chains.into_par_iter().map(refine).collect::<Result<_, Error>>()?;
        }
        self.given.add_missing(&mut chains);
        Ok(chains)
    }
}
