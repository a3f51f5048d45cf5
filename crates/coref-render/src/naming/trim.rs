//! Which words of a mention make its name? Each step takes word indices and keeps some of them.

use super::Pronouns;
use crate::grammar::Words;
use crate::grammar::lexicon::*;

/// A name has at most this many words, punctuation included.
pub(super) const MAX_WORDS: usize = 12;

/// A phrase of up to this many words keeps what follows its head: "the house on the left".
const SHORT: usize = 7;

pub(super) struct Trimmer<'a> {
    pub words: &'a Words<'a>,
    pub pronouns: Pronouns,
}

impl Trimmer<'_> {
    pub fn trim(&self, mention: impl Iterator<Item = usize>) -> Vec<usize> {
        let all: Vec<usize> = mention.take(4 * MAX_WORDS).collect();
        let all = self.without_fillers(&all);
        let kept = self.without_brackets(self.without_edges(&all));
        let kept = self.without_inner_appositive(kept);
        let kept = self.without_edges(self.without_clause(self.without_appositive(&kept)));
        let kept = self.without_description(kept);
        let core = &kept[..self.core_length(kept)];
        let is_named_person =
            self.pronouns.personal() && core.iter().all(|&word| self.words.is_capitalised(word));
        let kept = if kept.len() > SHORT || is_named_person { core } else { kept };
        let kept = match self.first_preposition(kept) {
            Some(at) if kept.len() > MAX_WORDS => &kept[..at],
            _ => kept,
        };
        let mut kept = self.without_description(self.without_edges(kept)).to_vec();
        let is_quote = |&word: &usize| self.words.folded(word) == "\"";
        if kept.iter().filter(|word| is_quote(word)).count() % 2 == 1 {
            kept.retain(|word| !is_quote(word));
        }
        kept
    }

    /// The folded word at this place in `kept`, or nothing.
    fn at(&self, kept: &[usize], at: usize) -> &str {
        kept.get(at).map_or("", |&word| self.words.folded(word))
    }

    /// Whether a hyphen ties the word to the one before it, as in "built-in".
    fn is_tied(&self, kept: &[usize], at: usize) -> bool {
        let ties = |hyphen| self.at(kept, hyphen) == "-" && !self.is_dash(kept, hyphen);
        (at > 0 && ties(at - 1)) || ties(at + 1)
    }

    fn is_dash(&self, kept: &[usize], at: usize) -> bool {
        let is_spaced = !self.words.touches_previous(kept[at]);
        match self.at(kept, at) {
            "—" => true,
            "–" => is_spaced && !(self.at(kept, 0) == "the" && self.is_between_names(kept, at)),
            "-" => is_spaced && DETERMINERS.has(self.at(kept, at + 1)),
            _ => false,
        }
    }

    /// As the dash is in "the Leeds – York line".
    fn is_between_names(&self, kept: &[usize], at: usize) -> bool {
        let is_capitalised = |at| kept.get(at).is_some_and(|&w| self.words.is_capitalised(w));
        at > 0 && is_capitalised(at - 1) && is_capitalised(at + 1)
    }

    /// Whether the word sets two adjectives against each other: "a small but useful tool".
    fn is_contrast(&self, kept: &[usize], at: usize) -> bool {
        at <= 3
            && matches!(self.at(kept, at), "but" | "yet" | "though" | "if")
            && is_content(self.at(kept, at + 1))
    }

    /// Drops the "uh" of speech, with its commas.
    fn without_fillers(&self, kept: &[usize]) -> Vec<usize> {
        let is_filler = |at: usize| matches!(self.at(kept, at), "uh" | "um" | "er");
        let is_its_comma = |at: usize| {
            self.at(kept, at) == "," && (is_filler(at + 1) || is_filler(at.saturating_sub(1)))
        };
        (0..kept.len())
            .filter(|&at| !is_filler(at) && !is_its_comma(at))
            .map(|at| kept[at])
            .collect()
    }

    /// Drops punctuation and dangling words at either end, and a closing possessive.
    fn without_edges<'k>(&self, mut kept: &'k [usize]) -> &'k [usize] {
        let is_mark = |word: &str| !word.contains(char::is_alphanumeric);
        while let [first, rest @ ..] = kept
            && let word = self.words.folded(*first)
            && ((is_mark(word) && !"\"$£€#@".contains(word))
                || (LEAD_INS.has(word) && self.words.is_proper(*first) != Some(true)))
        {
            kept = rest;
        }
        while let [rest @ .., last] = kept
            && let word = self.words.folded(*last)
            && ((is_mark(word) && !"\"%+#)]".contains(word))
                || (word == "'s" && !self.is_own_apostrophe(*last))
                || (!self.words.is_capitalised(*last)
                    && !self.is_tied(kept, rest.len())
                    && (PREPOSITIONS.has(word) || CONJUNCTIONS.has(word))))
        {
            kept = rest;
        }
        kept
    }

    /// Whether an "'s" belongs to a name, as in "McDonald's opened", since nothing is possessed.
    fn is_own_apostrophe(&self, word: usize) -> bool {
        let next = self.words.near(word, 1);
        let has_verb =
            is_auxiliary(next) || (is_past(next) && !is_content(self.words.near(word, 2)));
        !self.pronouns.personal()
            && word > 0
            && self.words.is_capitalised(word - 1)
            && (has_verb || matches!(next, "." | ",") || PREPOSITIONS.has(next))
    }

    /// Drops what is in brackets. The phrase goes on after them only as in "Mira (Mimi) Holt".
    fn without_brackets(&self, mut rest: &[usize]) -> Vec<usize> {
        let find = |rest: &[usize], marks: [&str; 2]| {
            rest.iter().position(|&word| marks.contains(&self.words.folded(word)))
        };
        let mut kept = Vec::new();
        while let Some(open) = find(rest, ["(", "["]) {
            kept.extend(&rest[..open]);
            rest = find(&rest[open..], [")", "]"]).map_or(&[], |close| &rest[open + close + 1..]);
            let next = self.at(rest, 0);
            if !(is_content(next) && !is_past(next) || next == "and") {
                return kept;
            }
        }
        kept.extend(&rest[..find(rest, [")", "]"]).unwrap_or(rest.len())]);
        kept
    }

    /// Makes "Ivo and Mira" of "Ivo, 42, and Mira", which would otherwise be cut to one of the two.
    fn without_inner_appositive(&self, mut kept: Vec<usize>) -> Vec<usize> {
        // An age between commas looks like an item of a list.
        let is_aside = |&at: &usize| {
            self.at(&kept, at + 1).parse::<u8>().is_ok() || !self.comma_joins(&kept, at)
        };
        let open = (1..kept.len()).find(|&at| self.at(&kept, at) == ",").filter(is_aside);
        if let Some(open) = open.filter(|_| self.pronouns.plural() && !self.pronouns.singular)
            && let Some(close) = (open + 2..kept.len()).find(|&at| self.at(&kept, at) == ",")
            && self.at(&kept, close + 1) == "and"
        {
            kept.drain(open..=close);
        }
        kept
    }

    /// Keeps the first of "Mira Holt, a painter", and the second of "my aunt, Mira Holt".
    fn without_appositive<'k>(&self, kept: &'k [usize]) -> &'k [usize] {
        let Some(at) = self.first_break(kept) else { return kept };
        let (first, rest) = (&kept[..at], &kept[at + 1..]);
        let second = self.without_edges(&rest[..self.first_break(rest).unwrap_or(rest.len())]);
        let is_capitalised = |&word: &usize| self.words.is_capitalised(word);
        let first_is_nominal = !first.last().is_some_and(is_capitalised)
            || (self.pronouns.personal() && DETERMINERS.has(self.at(first, 0)));
        let second_is_name = !second.is_empty() && second.iter().all(is_capitalised);
        if first_is_nominal && second_is_name { second } else { first }
    }

    fn first_break(&self, kept: &[usize]) -> Option<usize> {
        (1..kept.len()).find(|&at| match self.at(kept, at) {
            "," => !self.comma_joins(kept, at),
            ":" | ";" | "..." => true,
            _ => self.is_dash(kept, at),
        })
    }

    /// "Acme, Inc.", "May 5, 2020", "a big, red ball" and "Tom, Ann and Bo".
    fn comma_joins(&self, kept: &[usize], at: usize) -> bool {
        let (before, next) = (self.at(kept, at - 1), self.at(kept, at + 1));
        let is_number = |word: &str| word.parse::<u32>().is_ok();
        let is_adjective = !self.words.is_capitalised(kept[at - 1])
            && (ADJECTIVES.has(before)
                || self.words.tag(kept[at - 1]).starts_with("JJ")
                || ["ful", "ous", "less", "ish", "ed"].iter().any(|end| before.ends_with(end))
                || (at == 2
                    && is_content(next)
                    && self.at(kept, at + 2) != "and"
                    && !is_past(next)
                    && !is_gerund(next)
                    && !is_adverb(next)
                    && !self.words.is_capitalised(kept[at + 1])));
        let rest = || (at + 1..kept.len()).map(|at| self.at(kept, at));
        let is_list = !self.pronouns.singular
            && rest().any(|word| word == "and")
            && !rest().any(|word| RELATIVES.has(word) || PREPOSITIONS.has(word))
            && (next == "and" || DETERMINERS.has(next) == DETERMINERS.has(self.at(kept, 0)));
        COMPANY_SUFFIXES.has(next)
            || (is_number(before) && is_number(next))
            || (is_adjective && is_content(next))
            || self.is_contrast(kept, at + 1)
            || is_list
    }

    /// Cuts at "who sold it", "she wrote", "selling fish" and "passed in May".
    fn without_clause<'k>(&self, kept: &'k [usize]) -> &'k [usize] {
        let opens_clause = |&at: &usize| {
            let [before, word, next] = [at - 1, at, at + 1].map(|at| self.at(kept, at));
            let is_lower = !self.words.is_capitalised(kept[at]);
            let after_noun = match self.words.tag(kept[at - 1]) {
                "" => is_content(before) && !ADJECTIVES.has(before) && !is_adverb(before),
                tag => tag.starts_with("NN"),
            };
            let is_verb = match self.words.tag(kept[at]) {
                // "The office building" and "a hand painted vase" go on to their heads.
                "" => {
                    (is_past(word) || is_gerund(word))
                        && (is_adverb(next)
                            || !(is_content(next) || matches!(next, "" | "of" | "'s" | "and")))
                }
                tag => tag.starts_with("VB"),
            };
            let is_subject = matches!(word, "i" | "you" | "he" | "she" | "it" | "we" | "they");
            let is_infinitive = word == "to"
                && is_content(next)
                && !self.words.is_capitalised(kept[at + 1])
                && !is_plural(next);
            // "The book the man wrote", but not "Ivan the Terrible" or "half the cake".
            let is_new_phrase = DETERMINERS.has(word)
                && after_noun
                && !EMPTY_HEADS.has(before)
                && !(word == "the" && self.words.is_capitalised(kept[at - 1]));
            let opens = RELATIVES.has(word)
                || (after_noun
                    && (is_verb || is_adverb(word) && (is_past(next) || is_gerund(next))))
                || is_infinitive
                || is_new_phrase
                || (CONJUNCTIONS.has(word)
                    && !matches!(word, "and" | "or")
                    && !self.is_contrast(kept, at));
            let opens = (is_lower && opens) || (is_subject && after_noun && !next.is_empty());
            opens && !self.is_tied(kept, at)
        };
        &kept[..(1..kept.len()).find(opens_clause).unwrap_or(kept.len())]
    }

    /// Keeps the name in "the painter Mira Holt" and "poor Tom".
    fn without_description<'k>(&self, kept: &'k [usize]) -> &'k [usize] {
        let in_name = |&&word: &&usize| {
            let folded = self.words.folded(word);
            self.words.is_proper(word) != Some(false) || PARTICLES.has(folded) || folded == "-"
        };
        let start = kept.len() - kept.iter().rev().take_while(in_name).count();
        let is_described = self.pronouns.personal()
            && (1..kept.len()).contains(&start)
            && self.words.is_capitalised(kept[start])
            && is_content(self.at(kept, start - 1))
            && (kept.len() - start > 1 || self.first_preposition(kept).is_none())
            // "A young American" and "the old King" are no names.
            && (kept.len() - start > 1 || !DETERMINERS.has(self.at(kept, 0))
                || !ADJECTIVES.has(self.at(kept, start - 1)));
        if is_described { &kept[start..] } else { kept }
    }

    fn prepositions<'k>(&'k self, kept: &'k [usize]) -> impl Iterator<Item = usize> + 'k {
        (1..kept.len()).filter(|&at| {
            PREPOSITIONS.has(self.at(kept, at))
                && is_content(self.at(kept, at - 1)) | (self.at(kept, at - 1) == "\"")
                && !self.is_tied(kept, at)
        })
    }

    pub fn first_preposition(&self, kept: &[usize]) -> Option<usize> {
        self.prepositions(kept).next()
    }

    /// How many words come before a preposition that is neither "of" nor part of a title.
    pub fn core_length(&self, kept: &[usize]) -> usize {
        let is_capitalised =
            |at: usize| kept.get(at).is_some_and(|&w| self.words.is_capitalised(w));
        let is_loose = |&at: &usize| {
            let object = at + 1 + usize::from(self.at(kept, at + 1) == "the");
            let is_title = is_capitalised(at - 1) && is_capitalised(object);
            let is_of = self.at(kept, at) == "of";
            // "Joan of Arc", but not "Mira Holt of the Times".
            let is_affiliation = is_capitalised(at - 1)
                && (!is_of || object > at + 1)
                && !DETERMINERS.has(self.at(kept, 0));
            if self.pronouns.personal() { !is_of || is_affiliation } else { !is_of && !is_title }
        };
        self.prepositions(kept).find(is_loose).unwrap_or(kept.len())
    }
}
