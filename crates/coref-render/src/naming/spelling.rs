//! A phrase as text, with the pronouns inside it replaced in turn.

use super::{Names, Phrase};
use crate::grammar::Case;
use crate::grammar::lexicon::{DETERMINERS, is_content, is_plural};

/// "Mira's aunt's dog" is as deep as a name goes.
const MAX_DEPTH: usize = 3;

/// Longer code in Markdown is left out of a name.
const MAX_CODE_BYTES: usize = 64;

enum Failure {
    /// The name would be made of itself, as with "his wife" and "her husband".
    Circular,
    NoName,
}

impl Names<'_> {
    /// The cluster's name as it would stand at word `place`, and the phrase that it comes from.
    pub fn name(
        &self,
        cluster: usize,
        place: Option<usize>,
        possessive: bool,
    ) -> Option<(&Phrase, String)> {
        self.nested_name(cluster, place, possessive, &[]).ok()
    }

    /// `outer` has the clusters whose names this one is to be part of.
    fn nested_name(
        &self,
        cluster: usize,
        place: Option<usize>,
        possessive: bool,
        outer: &[usize],
    ) -> Result<(&Phrase, String), Failure> {
        if outer.contains(&cluster) {
            return Err(Failure::Circular);
        }
        let choice = self.choices[cluster].as_ref().filter(|_| outer.len() < MAX_DEPTH);
        let phrase = &choice.ok_or(Failure::NoName)?.phrase;
        let name = match self.words.annotated.known_name(cluster) {
            Some(known) if possessive => self.possessive_of(&known.name, phrase.is_plural),
            Some(known) => known.name.clone(),
            None => self.spell(phrase, place, possessive, &[outer, &[cluster]].concat())?,
        };
        Ok((phrase, name))
    }

    /// Any phrase as it would stand in mid-sentence.
    pub(super) fn spelled(&self, phrase: &Phrase) -> Option<String> {
        self.spell(phrase, None, false, &[phrase.mention.cluster]).ok()
    }

    fn possessive_of(&self, name: &str, is_plural: bool) -> String {
        let ending = if is_plural && name.ends_with('s') { "" } else { "s" };
        format!("{name}{}{ending}", self.words.apostrophe)
    }

    fn spell(
        &self,
        phrase: &Phrase,
        place: Option<usize>,
        possessive: bool,
        outer: &[usize],
    ) -> Result<String, Failure> {
        let kept = if possessive { &phrase.words[..phrase.core] } else { &phrase.words[..] };
        if place.is_some_and(|place| kept.contains(&place)) {
            return Err(Failure::Circular);
        }
        let mut name = phrase.article.unwrap_or_default().to_owned();
        for (at, &word) in kept.iter().enumerate() {
            if at > 0 || phrase.article.is_some() {
                self.push_gap(&mut name, word, at > 0 && kept[at - 1] + 1 == word);
            }
            match self.inner_name(word, place, outer)? {
                Some(inner) => name.push_str(&inner),
                None if at == 0 && phrase.lower_first => {
                    name.push_str(&unwrapped(self.words.folded(word)))
                }
                None => name.push_str(&unwrapped(self.words.written(word))),
            }
        }
        if possessive {
            self.push_possessive(&mut name, phrase)?;
        }
        Ok(name)
    }

    /// A line break becomes a space. Of skipped markup, only code is kept: "the `parse` function".
    fn push_gap(&self, name: &mut String, word: usize, follows: bool) {
        let gap = self.words.gap_before(word);
        let is_clitic = matches!(self.words.folded(word), "'s" | ",");
        let code = gap.find('`').zip(gap.rfind('`')).map(|(first, last)| &gap[first..=last]);
        let code = code.filter(|code| (2..=MAX_CODE_BYTES).contains(&code.len()));
        if let Some(code) = code.filter(|code| !code.contains(['\n', '\r', '[', ']', '<', '>'])) {
            name.extend([" ", code]);
        }
        if !is_clitic && (!follows || gap.contains(char::is_whitespace)) {
            name.push(' ');
        }
    }

    /// The name for a pronoun inside a name, or `None` to keep the word.
    fn inner_name(
        &self,
        word: usize,
        place: Option<usize>,
        outer: &[usize],
    ) -> Result<Option<String>, Failure> {
        let Some(pronoun) = self.words.pronoun(word) else { return Ok(None) };
        let holds_here = place.is_none_or(|place| self.words.same_voice(word, place));
        let possessive = pronoun.case == Case::Possessive;
        if !pronoun.is_third_person() && holds_here && !possessive {
            return Ok(None);
        }
        let mention = self.words.mentions_from(word).find(|mention| mention.span.width() == 1);
        let named = mention
            .filter(|&&mention| self.probability(mention).is_some())
            .filter(|_| possessive || pronoun.case == Case::Plain)
            .ok_or(Failure::NoName)
            .and_then(|mention| self.nested_name(mention.cluster, place, possessive, outer));
        match named {
            Ok((_, name)) => Ok(Some(name)),
            // "Her aunt" still says more than "she". Another speaker's "my aunt" would be false.
            Err(Failure::NoName) if possessive && (pronoun.is_third_person() || holds_here) => {
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    fn push_possessive(&self, name: &mut String, phrase: &Phrase) -> Result<(), Failure> {
        let last_word = phrase.words[phrase.core - 1];
        let last = self.words.folded(last_word);
        if last == "\"" || self.words.pronoun(last_word).is_some() {
            return Err(Failure::NoName);
        }
        if last.ends_with("'s") {
            return Ok(());
        }
        // "The cats'" and "the United States'", but "the mayor of Leeds's".
        let mut backward = phrase.words[..phrase.core].iter().rev().map(|&w| self.words.folded(w));
        let opening = backward.find(|word| !is_content(word));
        let pronouns = self.evidence[phrase.mention.cluster].pronouns;
        let is_group = phrase.is_plural || (pronouns.plural() && !pronouns.singular);
        let is_common = !self.words.is_capitalised(last_word)
            || opening.map_or(is_group || phrase.article.is_some(), |word| DETERMINERS.has(word));
        name.push(self.words.apostrophe);
        if !(last.ends_with('s') && is_plural(last) && is_common) {
            name.push('s');
        }
        Ok(())
    }
}

/// A word that was broken after its hyphen is joined again. A caller's "New York" keeps its space.
fn unwrapped(word: &str) -> String {
    let mut joined = String::new();
    for part in word.split_whitespace() {
        if !joined.is_empty() && !joined.ends_with(['-', '‐', '\u{AD}']) {
            joined.push(' ');
        }
        joined.push_str(part);
    }
    joined
}
