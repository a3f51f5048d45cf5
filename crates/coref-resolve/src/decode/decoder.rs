use coref_model::config::DecodingConfig;
use coref_model::{Model, Spans};
use rayon::prelude::*;

use super::linker::Linker;
use super::{Chain, Options, memory, refinement};
use crate::{Cancellation, Error, ErrorKind};

/// Takes one document's spans, window by window, and gives its chains.
pub(super) struct Decoder<'a> {
    model: &'a Model,
    genre: Option<&'a str>,
    refinement: Option<coref_refine::Settings>,
    cancellation: &'a Cancellation,
    linker: Linker<'a>,
    memory: usize,
    /// The last window's spans, after those that were remembered for it.
    last: Option<Spans>,
    /// Every window's spans, where refinement will need them.
    archive: Vec<Spans>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        model: &'a Model,
        settings: &'a DecodingConfig,
        genre: Option<&'a str>,
        Options { threshold, refinement, .. }: Options,
        cancellation: &'a Cancellation,
    ) -> Self {
        let (linker, memory) = (Linker::new(settings, threshold), settings.memory);
        Self {
            model,
            genre,
            refinement,
            cancellation,
            linker,
            memory,
            last: None,
            archive: Vec::new(),
        }
    }

    /// Links the next window's spans to each other and to the remembered ones.
    pub fn link(&mut self, window: &Spans) -> Result<(), Error> {
        self.cancellation.check()?;
        let mut window = window.clone();
        window.number_from(self.linker.len());
        let remembered =
            self.last.take().map(|last| memory::remember(&last, &self.linker, self.memory));
        self.archive.extend(self.refinement.map(|_| window.clone()));
        let (first, spans) = match remembered.transpose()?.flatten() {
            Some(earlier) => (earlier.profiles().len(), Spans::concat(&[&earlier, &window])?),
            None => (0, window),
        };
        let pairs = self.model.choose_pairs(&spans, first)?;
        let scores = self.model.score_pairs(&spans, &pairs, self.genre)?;
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::new(
                ErrorKind::Model,
                "the model gave a score that is not a number",
            ));
        }
        self.linker.link(spans.profiles(), &pairs, &scores);
        self.last = Some(spans);
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<Chain>, Error> {
        let mut chains = self.linker.into_chains();
        if let Some(settings) = self.refinement.filter(|_| !chains.is_empty()) {
            let spans = Spans::concat(&self.archive.iter().collect::<Vec<_>>())?;
            let refine = |chain| {
                self.cancellation.check()?;
                refinement::refine(self.model, &spans, self.genre, settings, chain)
            };
            chains = chains.into_par_iter().map(refine).collect::<Result<_, _>>()?;
            chains.retain(|chain| chain.len() > 1);
            chains.sort_by_key(|chain| chain[0].span);
        }
        for chain in &mut chains {
            let to_first = chain.iter().filter(|link| link.antecedent == Some(0));
            chain[0].score = to_first.map(|link| link.score).fold(0.0, f32::max);
        }
        Ok(chains.into_iter().map(|links| Chain { links, entity_type: None }).collect())
    }
}
