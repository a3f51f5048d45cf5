use std::fmt;
use std::str::FromStr;

use crate::{AdversaryConfig, AdversaryInput, Domains};
use coref_core::column::NER_TAGS;
use coref_model::config::{AddedInput, CategoryConfig, Column};

use super::Experiment;
use super::splits::Splits;
use super::sweep::Row;
use crate::error::Result;
use crate::{Config, Error};

/// One of the thesis's additions to the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// `baseline`: no addition.
    Baseline,
    /// `pos`: each word's Penn tag.
    Pos,
    /// `ner`: the named-entity types that two spans share.
    Ner,
    /// `pos-ner`: both.
    PosNer,
    /// `wikipedia`: each word's Wikipedia categories.
    Wikipedia,
    /// `span-dann`: a domain adversary that reads spans.
    SpanDann,
    /// `pair-dann`: one that reads pairs.
    PairDann,
    /// `pair-dann-no-genre`: one that reads pairs, but not their genre; nor, when tuned, their speakers.
    PairDannNoGenre,
    /// `wikipedia-gold`: the categories of the corpus's own titles, as GUM has, in place of the
    /// linker's. It is an upper bound, as titles come from the key. A target is linked as usual.
    WikipediaGold,
}

impl Variant {
    /// Every variant that needs no gold titles, the baseline first.
    pub const ALL: &[Self] = &[
        Self::Baseline,
        Self::Pos,
        Self::Ner,
        Self::PosNer,
        Self::Wikipedia,
        Self::SpanDann,
        Self::PairDann,
        Self::PairDannNoGenre,
    ];

    /// Its name on the command line and in folders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Pos => "pos",
            Self::Ner => "ner",
            Self::PosNer => "pos-ner",
            Self::Wikipedia => "wikipedia",
            Self::WikipediaGold => "wikipedia-gold",
            Self::SpanDann => "span-dann",
            Self::PairDann => "pair-dann",
            Self::PairDannNoGenre => "pair-dann-no-genre",
        }
    }

    /// The experiment's baseline with this addition. Its tuned settings were chosen on GUM's fiction, held out.
    pub(super) fn row(
        self,
        experiment: &Experiment,
        splits: &Splits,
        is_untuned: bool,
    ) -> Result<Row> {
        let mut config = experiment.config.clone();
        let Config { model, training, .. } = &mut config;
        if matches!(self, Self::Pos | Self::PosNer) {
            model.words.columns.push(Column::penn_tags());
        }
        if matches!(self, Self::Ner | Self::PosNer) {
            model.pairs.entity_types.get_or_insert(Column::new(NER_TAGS));
        }
        if matches!(self, Self::Wikipedia | Self::WikipediaGold) {
            let vectors = experiment.category_vectors.as_ref().or(model
                .words
                .vectors
                .first()
                .map(|file| &file.path));
            let Some((index, vectors)) = experiment.index.as_ref().zip(vectors) else {
                return Err(Error::new(
                    "the variant `wikipedia` needs a Wikipedia index, and vectors for its category words",
                ));
            };
            let categories = model.words.categories.insert(CategoryConfig::new(index, vectors));
            if !is_untuned {
                (categories.added, categories.names_only) = (Some(AddedInput::new(10, 20)), true);
            }
        }
        let input = match self {
            Self::SpanDann => Some(AdversaryInput::Span),
            Self::PairDann => Some(AdversaryInput::Pair),
            Self::PairDannNoGenre => Some(AdversaryInput::PairWithoutGenre),
            _ => None,
        };
        // An adversary in the baseline's configuration only gives these variants their settings.
        let mut adversary = training.adversary.take().unwrap_or_else(|| {
            let mut like_the_scorer = AdversaryConfig::default();
            like_the_scorer.hidden.clone_from(&model.pairs.hidden);
            if !is_untuned {
                like_the_scorer.separate = true;
                like_the_scorer.without_speakers = self == Self::PairDannNoGenre;
                like_the_scorer.lambda = if self == Self::SpanDann { 0.1 } else { 0.01 };
                if !splits.unlabelled.is_empty() {
                    like_the_scorer.domains = Domains::Target;
                }
            }
            like_the_scorer
        });
        if let Some(input) = input {
            adversary.input = input;
            training.adversary = Some(adversary);
        }
        Ok(Row { name: self.to_string(), variant: self, config })
    }

    /// The variants that [`ALL`](Self::ALL) has, and those that it leaves out.
    pub fn named() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().chain([Self::WikipediaGold])
    }
}

impl Experiment {
    /// Whether the caller says so, or its folder has an untuned run, which later ones must match.
    pub(super) fn is_untuned(&self) -> Result<bool> {
        if self.untuned {
            return Ok(true);
        }
        for variant in Variant::named() {
            let is_untuned = |Config { model, training, .. }| match variant {
                Variant::Wikipedia | Variant::WikipediaGold => {
                    model.words.categories.is_some_and(|categories| categories.added.is_none())
                }
                // An adversary of the caller's own says nothing of tuning.
                _ if self.config.training.adversary.is_some() => false,
                _ => training.adversary.is_some_and(|adversary| !adversary.separate),
            };
            if self.stored_configs(variant.name())?.into_iter().any(is_untuned) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named().find(|variant| variant.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::named().map(Self::name).collect();
            Error::new(format_args!("there is no variant `{name}`; there are {}", names.join(", ")))
        })
    }
}
