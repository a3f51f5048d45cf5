use coref_core::Document;
use coref_entities::{Mention, Name};
use coref_model::{Model, Spans};
use rayon::prelude::*;

use super::given::GivenSpans;
use super::{Chain, Linker, Options, Scored, memory, refinement};
use crate::{Cancellation, Error, ErrorKind};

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
        let (mentions, capacity) = (self.mentions(&window)?, self.model.config().decoding.memory);
        let remembered =
            self.last.take().map(|last| memory::remember(&last, &self.linker, capacity));
        self.archive.extend(self.options.refinement.map(|_| window.clone()));
        let (first, spans) = match remembered.transpose()?.flatten() {
            Some(earlier) => (earlier.profiles().len(), Spans::concat(&[&earlier, &window])?),
            None => (0, window),
        };
        let pairs = self.model.choose_pairs(&spans, first)?;
        let scores = self.model.score_pairs(&spans, &pairs, self.document.genre())?;
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::new(
                ErrorKind::Model,
                "the model gave a score that is not a number",
            ));
        }

        let mut linked = Vec::with_capacity(mentions.len());
        for (mention, group) in mentions.into_iter().zip(pairs.groups()) {
            let ordinal =
                |pair: usize| spans.profiles()[pairs.antecedents()[pair] as usize].ordinal;
            let given = self.given.spans.get(&mention.profile.span).copied();
            let span = Scored {
                mention,
                antecedents: group.clone().map(|pair| (ordinal(pair), scores[pair])).collect(),
                is_given: given.is_some(),
                known: given.flatten(),
            };
            self.linker.link(&span, &self.linker.offers(&span));
            linked.push(span);
        }
        self.last = Some(spans);
        Ok(linked)
    }

    fn mentions(&self, spans: &Spans) -> Result<Vec<Mention>, Error> {
        let scores = spans.mention_scores()?;
        let (types, pronouns) = (self.model.entity_types(spans)?, self.model.pronouns(spans)?);
        let mentions = spans.profiles().iter().enumerate().map(|(at, profile)| Mention {
            profile: profile.clone(),
            name: profile
                .is_name()
                .then(|| Name::of(&self.document.words()[profile.span.range()]))
                .flatten(),
            score: scores[at],
            types: types.row(at).to_owned(),
            pronouns: pronouns.row(at).to_owned(),
        });
        Ok(mentions.collect())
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
