//! Which of a cluster's wordings is its name, by the weight of evidence?

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use coref_core::english::PronounClass;

use super::paths::{Path, Stance, Tree};
use super::wording::{Kind, Wording, is_in_heading, is_shouted};
use super::{Phrase, Pronouns};
use crate::annotated::Mention;
use crate::grammar::Words;
use crate::grammar::lexicon::is_content;

/// Only this many wordings are compared with all the others, which keeps time linear.
const CANDIDATES: usize = 8;

/// "Holt" says more than "the President", so one use of it weighs as much as this many.
const TITLES_FOR_A_NAME: usize = 3;

/// A wording is passed over if it would rightly replace less than this share of what another would.
const LEAST_REACH_OF_NAME: f32 = 0.5;
const LEAST_REACH_OF_DESCRIPTION: f32 = 0.85;

/// A cluster's name.
pub(super) struct Choice {
    pub phrase: Phrase,
    /// For each mention, what ties it to the name, unless that is in doubt.
    pub paths: Vec<Option<Path>>,
}

/// What one cluster is called in the text.
pub(super) struct Evidence<'a> {
    words: &'a Words<'a>,
    mentions: Vec<Mention>,
    pub pronouns: Pronouns,
    pub wordings: Vec<Wording<'a>>,
    tree: Tree,
}

/// Some of the text's proper names that have each word.
pub(super) struct Namesakes<'a>(HashMap<&'a str, Vec<&'a Wording<'a>>>);

impl<'a> Namesakes<'a> {
    pub fn new(clusters: &'a [Evidence<'a>]) -> Self {
        let mut names: HashMap<&str, Vec<&Wording>> = HashMap::new();
        let wordings = clusters.iter().flat_map(|cluster| &cluster.wordings);
        for name in wordings.filter(|name| name.kind == Kind::Proper) {
            for part in &name.parts {
                let known = names.entry(part).or_default();
                if known.len() < CANDIDATES && known.iter().all(|other| other.words != name.words) {
                    known.push(name);
                }
            }
        }
        Self(names)
    }

    /// Whether `short` could as well stand for someone other than `full`.
    fn is_shared(&self, short: &Wording, full: &Wording) -> bool {
        let mut others = self.0.get(short.parts[0]).into_iter().flatten();
        others.any(|other| short.shortens(other) && !other.fits(full))
    }
}

impl<'a> Evidence<'a> {
    pub fn new(words: &'a Words<'a>, cluster: usize) -> Self {
        let mentions: Vec<Mention> = words.annotated.mentions_of(cluster).collect();
        let pronouns = Pronouns::new(mentions.iter().filter_map(|&m| class_of(words, m)));
        let phrases = mentions.iter().filter_map(|&mention| Phrase::new(words, mention, pronouns));
        let mut phrases: Vec<Phrase> = phrases.filter(|p| !is_made_of_itself(words, p)).collect();
        // "The Match" in a heading is no name if the text goes on with "the match".
        let nouns = phrases.iter().filter(|phrase| !phrase.is_name);
        let nouns: HashSet<&str> = nouns.map(|phrase| words.folded(phrase.head)).collect();
        phrases.retain(|phrase| {
            let is_lone = |&word: &usize| word == phrase.head || !is_content(words.folded(word));
            !(phrase.is_name
                && nouns.contains(words.folded(phrase.head))
                && phrase.words.iter().all(is_lone))
        });
        let wordings = Wording::group(words, phrases, pronouns);
        Self { words, mentions, pronouns, wordings, tree: Tree::new(words, cluster) }
    }

    /// The names and titles, commonest first.
    pub fn names(&self) -> Vec<&Wording<'a>> {
        let names = self.wordings.iter().filter(|wording| wording.kind != Kind::Description);
        let mut names: Vec<_> = names.collect();
        names.sort_by_key(|name| Reverse(name.count()));
        names
    }

    /// The best name, unless its links to the cluster are weak; else the best description.
    pub fn choose(&self, namesakes: &Namesakes) -> Option<Choice> {
        let candidates = self.best_name().into_iter().chain(self.descriptions());
        let weighed: Vec<_> = candidates
            .map(|wording| {
                let paths = self.paths(&self.stances(wording, namesakes));
                (wording, self.reach(&paths), paths)
            })
            .collect();
        let most = weighed.iter().map(|&(_, reach, _)| reach).fold(0.0, f32::max);
        let (wording, _, paths) = weighed.into_iter().find(|(wording, reach, _)| {
            let is_name = wording.kind != Kind::Description;
            *reach >= most * if is_name { LEAST_REACH_OF_NAME } else { LEAST_REACH_OF_DESCRIPTION }
        })?;
        Some(Choice { phrase: wording.plainest(self.words).clone(), paths })
    }

    /// The choice where the caller has said which mentions bear the name.
    pub fn with_bearers(&self, is_bearer: impl Fn(Mention) -> bool) -> Option<Choice> {
        let mention = *self.mentions.iter().find(|&&mention| is_bearer(mention))?;
        let mut stances = vec![Stance::Neutral; self.mentions.len()];
        let names = || self.wordings.iter().filter(|wording| wording.kind == Kind::Proper);
        let is_known = |name: &&Wording| name.phrases.iter().any(|p| is_bearer(p.mention));
        let known: Vec<_> = names().filter(is_known).take(CANDIDATES).collect();
        let others = names().filter(|name| !known.iter().any(|known| name.fits(known)));
        for phrase in others.flat_map(|name| &name.phrases) {
            stances[phrase.mention.index] = Stance::Conflicts;
        }
        for mention in self.mentions.iter().filter(|&&mention| is_bearer(mention)) {
            stances[mention.index] = Stance::Bears;
        }
        Some(Choice { phrase: Phrase::whole(mention, self.pronouns), paths: self.paths(&stances) })
    }

    /// The commonest. One that others shorten has one more vote, so "Mira Holt" beats a "Holt" or
    /// two, but not three.
    fn best_name(&self) -> Option<&Wording<'a>> {
        let names = self.names();
        let weight = |name: &Wording| match name.kind {
            Kind::Proper => {
                let is_shorter = |other: &&Wording| {
                    other.kind == Kind::Proper && other.shortens(name) && !name.shortens(other)
                };
                TITLES_FOR_A_NAME * (name.count() + usize::from(names.iter().any(is_shorter)))
            }
            _ => name.count(),
        };
        names.iter().take(CANDIDATES).copied().max_by_key(|name| {
            let phrase = name.plainest(self.words);
            let is_padding = |&&word: &&usize| {
                !self.words.is_capitalised(word) && is_content(self.words.folded(word))
            };
            let padding = phrase.words.iter().filter(is_padding).count();
            let flaws = (padding, is_shouted(self.words, phrase), name.parts.len() > 3);
            (weight(name), name.kind == Kind::Proper, Reverse((flaws, name.first().mention.index)))
        })
    }

    /// Best first: those that can stand for the pronouns, then by how often their noun is used.
    fn descriptions(&self) -> Vec<&Wording<'a>> {
        let descriptions = self.wordings.iter().filter(|w| w.kind == Kind::Description);
        let mut descriptions: Vec<_> = descriptions.collect();
        let mut nouns: HashMap<&str, usize> = HashMap::new();
        for description in &descriptions {
            *nouns.entry(description.head).or_default() += description.count();
        }
        descriptions.sort_by_cached_key(|description| {
            let phrase = description.plainest(self.words);
            let (singular, plural) = (self.pronouns.singular, self.pronouns.plural());
            let agrees = if phrase.is_plural { plural || !singular } else { singular || !plural };
            // Outside its quotation, "my aunt" is someone else.
            let is_quoted = phrase.words.iter().any(|&word| {
                self.words.is_quoted(word)
                    && self.words.pronoun(word).is_some_and(|p| !p.is_third_person())
            });
            // "The other owl" makes sense only beside the first one.
            let is_relative = phrase.article.is_some_and(|article| article != "the");
            let is_vague = matches!(description.head, "thing" | "things" | "stuff");
            let is_fit =
                (agrees, !is_quoted, !is_vague, !is_relative, !is_in_heading(self.words, phrase));
            Reverse((is_fit, nouns[description.head], description.count()))
        });
        descriptions.truncate(CANDIDATES);
        descriptions
    }

    fn stances(&self, chosen: &Wording, namesakes: &Namesakes) -> Vec<Stance> {
        let full = self.full_form(chosen);
        let stance = |other: &Wording| match (chosen.kind, other.kind) {
            _ if other.words == chosen.words => Stance::Bears,
            (Kind::Proper, Kind::Proper) if other.words == full.words => Stance::Bears,
            (Kind::Proper, Kind::Proper) if other.shortens(full) && other.agrees_with(chosen) => {
                if namesakes.is_shared(other, full) {
                    Stance::Neutral
                } else {
                    Stance::Bears
                }
            }
            (Kind::Proper, Kind::Proper) if self.pronouns.personal() && full.shortens(other) => {
                Stance::Neutral
            }
            (Kind::Title | Kind::Description, _) if other.includes(chosen) => Stance::Bears,
            (Kind::Title, Kind::Proper) if other.fits(chosen) => Stance::Neutral,
            (_, Kind::Proper) => Stance::Conflicts,
            _ => Stance::Neutral,
        };
        let mut stances = vec![Stance::Neutral; self.mentions.len()];
        for wording in &self.wordings {
            let stance = stance(wording);
            wording.phrases.iter().for_each(|phrase| stances[phrase.mention.index] = stance);
        }
        stances
    }

    /// The name in full, as the text first gives it. A thing is introduced in full, so a longer
    /// name that comes later is another thing's: "Canada", then "Upper Canada".
    fn full_form<'s>(&'s self, chosen: &'s Wording<'s>) -> &'s Wording<'s> {
        let is_full = |name: &&Wording| {
            name.kind == Kind::Proper
                && chosen.shortens(name)
                && !name.shortens(chosen)
                && (self.pronouns.personal()
                    || chosen.abbreviates(name)
                    || name.first().mention.index < chosen.first().mention.index)
        };
        self.wordings.iter().find(is_full).unwrap_or(chosen)
    }

    /// A "she" among mostly "he" is in doubt, however sure its link.
    fn paths(&self, stances: &[Stance]) -> Vec<Option<Path>> {
        let paths = self.tree.paths(stances).into_iter().zip(&self.mentions);
        let is_stray =
            |mention| class_of(self.words, mention).is_some_and(|c| self.pronouns.is_stray(c));
        paths.map(|(path, &mention)| path.filter(|_| !is_stray(mention))).collect()
    }

    /// How many pronouns a name can be expected to replace rightly; with none, how many mentions.
    fn reach(&self, paths: &[Option<Path>]) -> f32 {
        let has_pronouns = self.pronouns.singular || self.pronouns.plural();
        let counts = |mention: Mention| {
            !has_pronouns
                || class_of(self.words, mention).is_some_and(PronounClass::is_third_person)
        };
        self.mentions
            .iter()
            .filter(|&&m| counts(m))
            .filter_map(|m| Some(paths[m.index]?.probability))
            .sum()
    }
}

pub(super) fn class_of(words: &Words, mention: Mention) -> Option<PronounClass> {
    let pronoun = (mention.span.width() == 1).then(|| words.pronoun(mention.span.first()))?;
    pronoun.map(|pronoun| pronoun.class)
}

/// "The mayor of his town", where "his" is the mayor.
fn is_made_of_itself(words: &Words, phrase: &Phrase) -> bool {
    let mut pronouns = phrase.words.iter().filter(|&&word| words.pronoun(word).is_some());
    pronouns.any(|&word| {
        let mut inner = words.mentions_from(word);
        inner.any(|inner| inner.span.width() == 1 && inner.cluster == phrase.mention.cluster)
    })
}
