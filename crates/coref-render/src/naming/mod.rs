//! What is each cluster best called?

mod phrase;
mod spelling;
mod trim;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use coref_core::Span;
use coref_core::english::PronounClass;

pub(crate) use phrase::Phrase;

use crate::Annotated;
use crate::annotated::Mention;
use crate::grammar::Words;
use crate::grammar::lexicon::{DETERMINERS, is_content};

/// What a cluster refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// The mention that says most: a name, else a nominal, else the first.
    pub representative: Span,
    /// That mention as it would stand in for a pronoun in mid-sentence: "the cat" for "A cat that
    /// purred". `None` where the cluster has only pronouns, verbs and the like.
    pub name: Option<String>,
}

impl Annotated<'_> {
    /// An entity for each cluster, in the clusters' order.
    pub fn entities(&self) -> Vec<Entity> {
        let words = Words::new(*self);
        let names = Names::new(&words, 0.0);
        let entity = |cluster: usize| match names.name(cluster, None, false) {
            Some((phrase, name)) => {
                Entity { representative: phrase.mention.span, name: Some(name) }
            }
            None => {
                let spans = self.clusters[cluster].spans();
                let is_more =
                    |span: &&Span| span.width() > 1 || words.pronoun(span.first()).is_none();
                Entity {
                    representative: *spans.iter().find(is_more).unwrap_or(&spans[0]),
                    name: None,
                }
            }
        };
        (0..self.clusters.len()).map(entity).collect()
    }
}

/// Which pronouns a cluster has. They tell what kind of thing its other mentions name.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pronouns {
    /// "He" or "she".
    personal: bool,
    /// Those, or "it".
    singular: bool,
    /// "They".
    plural: bool,
}

/// The phrases that may name each cluster.
pub(crate) struct Names<'a> {
    pub words: &'a Words<'a>,
    threshold: f32,
    /// The best, and if that has a pronoun in it, the best that has none.
    best: Vec<Vec<Phrase>>,
    pronouns: Vec<Pronouns>,
}

impl<'a> Names<'a> {
    /// Mentions that score below `threshold` name nothing.
    pub fn new(words: &'a Words<'a>, threshold: f32) -> Self {
        let mut names = Self { words, threshold, best: Vec::new(), pronouns: Vec::new() };
        for cluster in 0..words.annotated.clusters.len() {
            let mentions = words.annotated.mentions_of(cluster);
            let mentions: Vec<_> = mentions.filter(|m| m.confidence() >= threshold).collect();
            let mut pronouns = Pronouns::default();
            let singles = mentions.iter().filter(|mention| mention.span.width() == 1);
            for pronoun in singles.filter_map(|mention| words.pronoun(mention.span.first())) {
                use PronounClass::*;
                pronouns.personal |= matches!(pronoun.class, Masculine | Feminine);
                pronouns.singular |= matches!(pronoun.class, Masculine | Feminine | Neuter);
                pronouns.plural |= pronoun.class == ThirdPlural;
            }
            let phrases = mentions.iter().filter_map(|&m| Phrase::new(words, m, pronouns));
            let mut ranked = rank(words, phrases.collect(), pronouns).into_iter();
            let is_plain = |p: &Phrase| p.words.iter().all(|&word| words.pronoun(word).is_none());
            let best = ranked.next();
            let spare =
                best.as_ref().filter(|best| !is_plain(best)).and_then(|_| ranked.find(is_plain));
            names.best.push(best.into_iter().chain(spare).collect());
            names.pronouns.push(pronouns);
        }
        names
    }

    /// A mention of a cluster as a phrase.
    pub fn phrase(&self, mention: Mention) -> Option<Phrase> {
        Phrase::new(self.words, mention, self.pronouns[mention.cluster])
    }
}

/// Best first. Among names, the one that the most others shorten comes first, so "Mira Holt" beats
/// "Mira" and "Holt", and one stray name in a cluster loses. Among nominals, the first comes first.
fn rank(words: &Words, mut phrases: Vec<Phrase>, pronouns: Pronouns) -> Vec<Phrase> {
    // "The Match" in a heading is no name if the text goes on with "the match".
    let nouns = phrases.iter().filter(|phrase| !phrase.is_name);
    let nouns: HashSet<&str> = nouns.map(|phrase| words.folded(phrase.head)).collect();
    phrases.retain(|phrase| {
        let is_lone = |&word: &usize| word == phrase.head || !is_content(words.folded(word));
        !(phrase.is_name
            && nouns.contains(words.folded(phrase.head))
            && phrase.words.iter().all(is_lone))
    });
    let mut heads: HashMap<&str, usize> = HashMap::new();
    for phrase in phrases.iter().filter(|phrase| phrase.is_name) {
        *heads.entry(words.folded(phrase.head)).or_default() += 1;
    }
    phrases.sort_by_cached_key(|phrase| {
        let is_proper = |&&word: &&usize| {
            words.is_capitalised(word) && !(word == phrase.words[0] && phrase.lower_first)
        };
        let mut parts: Vec<&str> =
            phrase.words.iter().filter(is_proper).map(|&word| words.folded(word)).collect();
        let capitals = parts.len();
        let initials: String = parts.iter().filter_map(|part| part.chars().next()).collect();
        parts.push(&initials);
        parts.sort_unstable();
        parts.dedup();
        let support: usize = parts.iter().filter_map(|part| heads.get(part)).sum();

        let has_article =
            phrase.article.is_some() || DETERMINERS.has(words.folded(phrase.words[0]));
        let is_title = pronouns.personal && has_article;
        let is_padding =
            |&&word: &&usize| !words.is_capitalised(word) && words.folded(word) != "the";
        let padding = phrase.words.iter().filter(is_padding).count();
        let is_shouted = !words.written(phrase.head).contains(char::is_lowercase);
        let as_name =
            (!is_title, support, Reverse(padding), !is_shouted, capitals.min(2), capitals <= 3);
        let agrees = match phrase.is_plural {
            true => pronouns.plural || !pronouns.singular,
            false => pronouns.singular || !pronouns.plural,
        };
        let in_heading = phrase.words.len() > 1 && words.is_capital_forced(phrase.head);
        Reverse((phrase.is_name.then_some(as_name), agrees, !in_heading))
    });
    // "Mira" represents her better than "Mira's", though both give the same name.
    let written =
        |phrase: &Phrase| phrase.words.iter().map(|&w| words.written(w)).collect::<Vec<_>>();
    let is_bare_best = |phrase: &Phrase| {
        phrase.is_name
            && phrase.words.len() == phrase.mention.span.width()
            && written(phrase) == written(&phrases[0])
    };
    if let Some(bare) = phrases.iter().position(is_bare_best) {
        phrases.swap(0, bare);
    }
    phrases
}
