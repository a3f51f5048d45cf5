//! The distinct wordings of a cluster's mentions, and which of them are forms of one name.

use std::collections::HashMap;

use super::{Phrase, Pronouns};
use crate::grammar::Words;
use crate::grammar::lexicon::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// "Mira Holt".
    Proper,
    /// A capitalised description of a person: "the President".
    Title,
    /// "The painter".
    Description,
}

/// The phrases of a cluster that have the same words, but for articles and capitals.
pub(super) struct Wording<'a> {
    pub kind: Kind,
    /// In text order. Never empty.
    pub phrases: Vec<Phrase>,
    /// Its folded words, without articles or marks.
    pub words: Vec<&'a str>,
    pub head: &'a str,
    /// The words that tell one name from another: not "President", "of" or "Inc.".
    pub parts: Vec<&'a str>,
    /// "Mr" or "Miss", which tell relatives apart.
    courtesy: Option<&'a str>,
}

impl<'a> Wording<'a> {
    /// The wordings of these phrases, in the order of their first uses.
    pub fn group(words: &'a Words, phrases: Vec<Phrase>, pronouns: Pronouns) -> Vec<Self> {
        let mut wordings: Vec<Self> = Vec::new();
        let mut places: HashMap<_, usize> = HashMap::new();
        for phrase in phrases {
            let wording = Self::new(words, phrase, pronouns);
            let next = wordings.len();
            let place = places.entry((wording.kind, wording.words.clone()));
            match wordings.get_mut(*place.or_insert(next)) {
                Some(known) => known.phrases.extend(wording.phrases),
                None => wordings.push(wording),
            }
        }
        wordings
    }

    fn new(words: &'a Words, phrase: Phrase, pronouns: Pronouns) -> Self {
        let has_article =
            phrase.article.is_some() || DETERMINERS.has(words.folded(phrase.words[0]));
        let bare = |word: usize| words.folded(word).trim_end_matches('.');
        let is_telling = |&word: &usize| {
            bare(word).starts_with(char::is_alphanumeric) && !ARTICLES.has(bare(word))
        };
        let telling = || phrase.words.iter().copied().filter(is_telling);
        let is_part = |&word: &usize| {
            let word = (!words.written(word).starts_with(char::is_lowercase)
                || words.is_capitalised(word))
            .then(|| bare(word));
            word.is_some_and(|word| {
                ![&COURTESIES, &RANKS, &LEGAL_FORMS].iter().any(|s| s.has(word))
            })
        };
        let mut parts: Vec<&str> = telling().filter(is_part).map(bare).collect();
        let kind = match phrase.is_name {
            false => Kind::Description,
            true if parts.is_empty() || (pronouns.personal() && has_article) => Kind::Title,
            true => Kind::Proper,
        };
        if parts.is_empty() {
            parts.push(bare(phrase.head));
        }
        Self {
            kind,
            words: telling().map(bare).collect(),
            head: bare(phrase.head),
            parts,
            courtesy: telling().map(bare).find(|word| COURTESIES.has(word)),
            phrases: vec![phrase],
        }
    }

    /// How many mentions have it.
    pub fn count(&self) -> usize {
        self.phrases.len()
    }

    pub fn first(&self) -> &Phrase {
        &self.phrases[0]
    }

    /// The phrase that shows it best: "Mira" before "Mira's", and a heading's capitals last.
    pub fn plainest(&self, words: &Words) -> &Phrase {
        let flaws = |phrase: &&Phrase| {
            let is_trimmed = phrase.is_name && phrase.words.len() != phrase.mention.span.width();
            (is_shouted(words, phrase), is_in_heading(words, phrase), is_trimmed)
        };
        self.phrases.iter().min_by_key(flaws).unwrap_or(self.first())
    }

    /// Whether this is `full` or a short form of it: "Holt" of "Mira Holt", or "UN" of "the United
    /// Nations". "Mrs Holt" is none of "Mr Holt", nor "York" of "the Duke of York".
    pub fn shortens(&self, full: &Self) -> bool {
        let is_qualifier = full.words.contains(&"of")
            && !self.parts.contains(&full.head)
            && self.parts != full.parts
            && self.words.first() != full.words.first();
        let is_inside = self.parts.iter().all(|part| full.parts.contains(part)) && !is_qualifier;
        self.agrees_with(full) && (is_inside || self.abbreviates(full))
    }

    /// Whether nothing but their other words could tell the two apart.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.courtesy.zip(other.courtesy).is_none_or(|(own, other)| own == other)
            && self.first().is_coordination == other.first().is_coordination
    }

    pub fn abbreviates(&self, full: &Self) -> bool {
        let initials = full.parts.iter().filter_map(|part| part.chars().next());
        matches!(self.parts[..], [letters] if full.parts.len() > 1
            && letters.chars().filter(|&c| c != '.').eq(initials))
    }

    /// Whether one thing could go by both names.
    pub fn fits(&self, other: &Self) -> bool {
        self.shortens(other) || other.shortens(self)
    }

    /// Whether it says all that `other` does: "the black cat" of "the cat".
    pub fn includes(&self, other: &Self) -> bool {
        self.head == other.head && other.words.iter().all(|word| self.words.contains(word))
    }
}

pub(super) fn is_shouted(words: &Words, phrase: &Phrase) -> bool {
    !words.written(phrase.head).contains(char::is_lowercase)
}

pub(super) fn is_in_heading(words: &Words, phrase: &Phrase) -> bool {
    phrase.words.len() > 1 && words.is_capital_forced(phrase.head)
}
