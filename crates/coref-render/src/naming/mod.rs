//! What is each cluster called, and how sure of that name is each of its mentions?

mod choice;
mod paths;
mod phrase;
mod spelling;
mod trim;
mod wording;

use std::collections::HashSet;

use coref_core::Span;
use coref_core::english::PronounClass;

pub use paths::{Terms, UNCALIBRATED};
pub(crate) use phrase::Phrase;

use self::choice::{Choice, Evidence, Namesakes};
use crate::Annotated;
use crate::annotated::Mention;
use crate::grammar::Words;

/// What a cluster refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// The mention that gives the name; with no name, the first that is more than a pronoun.
    pub representative: Span,
    /// That mention as it would stand in for a pronoun in mid-sentence: "the cat" for "A cat that
    /// purred". `None` where the cluster has only pronouns, verbs and the like.
    pub name: Option<String>,
    /// Its distinct proper names, commonest first.
    pub aliases: Vec<String>,
}

/// A name that the caller has for a cluster.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownName {
    name: String,
    bearers: HashSet<Span>,
}

impl KnownName {
    /// `bearers` are the cluster's mentions that are known to go by this name.
    pub fn new(name: impl Into<String>, bearers: impl IntoIterator<Item = Span>) -> Self {
        Self { name: name.into(), bearers: bearers.into_iter().collect() }
    }
}

impl Annotated<'_> {
    /// An entity for each cluster, in the clusters' order.
    pub fn entities(&self) -> Vec<Entity> {
        let words = Words::new(*self);
        let names = Names::new(&words, self.threshold);
        let entity = |cluster: usize| {
            let spans = self.clusters[cluster].spans();
            let is_more = |span: &&Span| span.width() > 1 || words.pronoun(span.first()).is_none();
            let (representative, name) = match names.name(cluster, None, false) {
                Some((phrase, name)) => (phrase.mention.span, Some(name)),
                None => (*spans.iter().find(is_more).unwrap_or(&spans[0]), None),
            };
            Entity { representative, name, aliases: names.aliases(cluster) }
        };
        (0..self.clusters.len()).map(entity).collect()
    }
}

/// Which pronouns a cluster has. They tell what kind of thing its other mentions name.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pronouns {
    masculine: usize,
    feminine: usize,
    /// "He", "she" or "it".
    singular: bool,
    theys: usize,
}

impl Pronouns {
    fn new(classes: impl Iterator<Item = PronounClass>) -> Self {
        use PronounClass::*;
        let mut pronouns = Self::default();
        for class in classes {
            pronouns.masculine += usize::from(class == Masculine);
            pronouns.feminine += usize::from(class == Feminine);
            pronouns.singular |= matches!(class, Masculine | Feminine | Neuter);
            pronouns.theys += usize::from(class == ThirdPlural);
        }
        pronouns
    }

    /// Whether it has "they".
    fn plural(self) -> bool {
        self.theys > 0
    }

    /// Whether it has "he" or "she".
    fn personal(self) -> bool {
        self.masculine + self.feminine > 0
    }

    /// Whether the other gender's pronouns outnumber this one's, or "he" and "she" a "they".
    fn is_stray(self, class: PronounClass) -> bool {
        match class {
            PronounClass::Masculine => self.masculine < self.feminine,
            PronounClass::Feminine => self.feminine < self.masculine,
            PronounClass::ThirdPlural => self.theys < self.masculine + self.feminine,
            _ => false,
        }
    }
}

/// Each cluster's name.
pub(crate) struct Names<'a> {
    pub words: &'a Words<'a>,
    threshold: f32,
    evidence: Vec<Evidence<'a>>,
    choices: Vec<Option<Choice>>,
}

impl<'a> Names<'a> {
    /// A mention takes its cluster's name only if that is as likely as `threshold`.
    pub fn new(words: &'a Words<'a>, threshold: f32) -> Self {
        let clusters = 0..words.annotated.clusters.len();
        let evidence: Vec<_> = clusters.map(|cluster| Evidence::new(words, cluster)).collect();
        let namesakes = Namesakes::new(&evidence);
        let choose =
            |(cluster, evidence): (usize, &Evidence)| match words.annotated.known_name(cluster) {
                Some(known) => evidence.with_bearers(|m| known.bearers.contains(&m.span)),
                None => evidence.choose(&namesakes),
            };
        let choices = evidence.iter().enumerate().map(choose).collect();
        Self { words, threshold, evidence, choices }
    }

    /// The probability that its cluster's name is right for the mention, with the terms that it
    /// comes from, if it is likely enough.
    pub fn probability(&self, mention: Mention) -> Option<(f32, Terms)> {
        let terms = self.choices[mention.cluster].as_ref()?.paths[mention.index]?.terms();
        let probability = paths::calibrated(terms, self.words.annotated.calibration);
        (probability >= self.threshold).then_some((probability, terms))
    }

    /// A mention of a cluster as a phrase.
    pub fn phrase(&self, mention: Mention) -> Option<Phrase> {
        Phrase::new(self.words, mention, self.evidence[mention.cluster].pronouns)
    }

    fn aliases(&self, cluster: usize) -> Vec<String> {
        let mut seen = HashSet::new();
        let names = self.evidence[cluster].names().into_iter();
        let spelled = names.filter_map(|name| self.spelled(name.plainest(self.words)));
        spelled.filter(|alias| seen.insert(alias.clone())).collect()
    }
}
