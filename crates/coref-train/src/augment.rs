//! Changes to a training document that leave its coreference as it is.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use coref_core::english::{PronounClass, pronoun_class};
use coref_core::{Document, Span};
use coref_features::word_gender;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::targets::Targets;
use crate::{Dataset, Marks};

/// The share of documents that each change is made to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Augmentation {
    /// Gives people other given names from the data, of the same gender.
    pub swap_names: f64,
    /// Makes every man a woman and every woman a man, names included.
    pub swap_genders: f64,
    /// Turns some of a person's later names into pronouns (after Kocijan et al. 2019).
    pub pronouns: f64,
    /// Writes it in lower case.
    pub lower_case: f64,
    /// Leaves out commas and the marks that end sentences.
    pub drop_punctuation: f64,
}

/// Masculine and feminine words. "Her" becomes the first of its two.
const COUNTERPARTS: &str = "he she him her his her his hers himself herself mr ms mr. ms. mr mrs mr. mrs. \
    man woman men women boy girl boys girls father mother dad mom dad mum son daughter sons daughters \
    brother sister brothers sisters husband wife uncle aunt nephew niece king queen prince princess \
    grandfather grandmother grandpa grandma grandson granddaughter boyfriend girlfriend actor actress \
    spokesman spokeswoman chairman chairwoman gentleman lady";

/// The share of the names that can become pronouns which do.
const PRONOUN_SHARE: f64 = 0.3;

pub(crate) struct Augmenter {
    shares: Augmentation,
    /// The men's and the women's given names.
    names: [Vec<String>; 2],
}

/// A document's words while they are changed. An empty one is left out.
struct Draft<'a> {
    document: &'a Document,
    targets: &'a Targets,
    words: Vec<String>,
}

/// An entity that is called "he" (0) or "she" (1), and its spans.
type Person = (usize, Vec<Span>);

fn people(document: &Document, targets: &Targets) -> Vec<Person> {
    let (pronouns, classes) =
        (targets.pronouns(document), [PronounClass::Masculine, PronounClass::Feminine]);
    let gender = |entity| classes.iter().position(|class| pronouns.get(&entity) == Some(class));
    targets
        .entities()
        .into_iter()
        .filter_map(|(entity, spans)| Some((gender(entity)?, spans)))
        .collect()
}

fn is_name(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase)
        && word.len() > 2
        && letters.all(char::is_lowercase)
        && pronoun_class(word).is_none()
        && word != "The"
        && word_gender(&word.to_lowercase()).is_none_or(|gender| !gender.is_certain)
}

/// The first word of the person's first mention that is a plain name of one or two words.
fn given_name<'a>(document: &'a Document, spans: &[Span]) -> Option<&'a str> {
    let mut mentions = spans.iter().map(|span| &document.words()[span.range()]);
    let name = mentions.find(|words| words.len() <= 2 && words.iter().all(|word| is_name(word)))?;
    Some(&name[0])
}

fn cased_like(word: &str, model: &str) -> String {
    let capitals = usize::from(model.starts_with(char::is_uppercase));
    word[..capitals].to_uppercase() + &word[capitals..]
}

impl Augmenter {
    pub fn new(shares: Augmentation, data: &Dataset) -> Self {
        let mut names = [BTreeSet::new(), BTreeSet::new()];
        let labelled = data.examples().filter(|example| example.marks != Marks::Nothing);
        for example in labelled.filter(|_| shares.swap_names + shares.swap_genders > 0.0) {
            for (gender, spans) in people(&example.document, &Targets::hard(example)) {
                names[gender].extend(given_name(&example.document, &spans));
            }
        }
        Self { shares, names: names.map(|names| names.into_iter().map(String::from).collect()) }
    }

    pub fn apply<'a>(
        &self,
        document: &'a Document,
        targets: Targets,
        rng: &mut ChaCha8Rng,
    ) -> Result<(Cow<'a, Document>, Targets)> {
        let Augmentation { swap_names, swap_genders, pronouns, lower_case, drop_punctuation } =
            self.shares;
        let chosen = [swap_names, swap_genders, pronouns, lower_case, drop_punctuation]
            .map(|share| share > 0.0 && rng.random_bool(share));
        if !chosen.contains(&true) {
            return Ok((Cow::Borrowed(document), targets));
        }
        let [swap_names, swap_genders, pronouns, lower_case, drop_punctuation] = chosen;
        let mut draft = Draft { document, targets: &targets, words: document.words().to_vec() };
        let people = people(document, &targets);
        if pronouns && people.len() > 1 {
            people.iter().for_each(|person| draft.use_pronouns(person, rng));
        }
        let is_flipped = swap_genders && draft.swap_genders();
        // A speaker's name would no longer be the one in the text.
        if is_flipped || swap_names && !document.has_speakers() {
            let new_name = |(gender, spans): &Person| {
                Some((
                    given_name(document, spans)?,
                    self.names[gender ^ usize::from(is_flipped)].choose(rng)?,
                ))
            };
            let new_names: HashMap<&str, &String> = people.iter().filter_map(new_name).collect();
            for word in &mut draft.words {
                if let Some(new) = new_names.get(word.as_str()) {
                    word.clone_from(new);
                }
            }
        }
        for word in &mut draft.words {
            if drop_punctuation && matches!(word.as_str(), "," | "." | "?" | "!") {
                word.clear();
            } else if lower_case {
                *word = word.to_lowercase();
            }
        }
        Ok(draft.finish()?.map_or((Cow::Borrowed(document), targets), |(new, targets)| {
            (Cow::Owned(new), targets)
        }))
    }
}

impl Draft<'_> {
    /// Replaces names that open a sentence or own something, so that their case is plain, where
    /// the person was mentioned in that sentence or the one before.
    fn use_pronouns(&mut self, (gender, spans): &Person, rng: &mut ChaCha8Rng) {
        let sentence = |span: Span| self.document.sentence_of(span.first()).unwrap_or(0);
        for (&before, &span) in spans.iter().zip(&spans[1..]) {
            let opens = self.document.sentences()[sentence(span)].start == span.first();
            let pronoun = match &self.words[span.range()] {
                [name] if opens && is_name(name) => ["he", "she"][*gender],
                [name, owns] if is_name(name) && matches!(owns.as_str(), "'s" | "’s") => {
                    ["his", "her"][*gender]
                }
                _ => continue,
            };
            if sentence(span) <= sentence(before) + 1 && rng.random_bool(PRONOUN_SHARE) {
                self.words[span.range()].iter_mut().for_each(String::clear);
                self.words[span.first()] = cased_like(pronoun, if opens { "A" } else { "a" });
            }
        }
    }

    /// Does nothing, and says so, if some word with a gender has no counterpart.
    fn swap_genders(&mut self) -> bool {
        let pairs: Vec<&str> = COUNTERPARTS.split_whitespace().collect();
        let owners: BTreeSet<usize> = self
            .targets
            .mentions
            .iter()
            .filter(|(span, target)| span.width() > 1 && target.probability > 0.5)
            .map(|(span, _)| span.first())
            .collect();
        let swapped = self.words.iter().enumerate().map(|(at, word)| {
            let lower = word.to_lowercase();
            match pairs.iter().position(|&known| known == lower) {
                Some(_) if lower == "her" && owners.contains(&at) => Some(cased_like("his", word)),
                Some(place) => Some(cased_like(pairs[place ^ 1], word)),
                None => word_gender(&lower)
                    .is_none_or(|gender| !gender.is_certain)
                    .then(|| word.clone()),
            }
        });
        let swapped = swapped.collect::<Option<Vec<_>>>().filter(|_| !self.document.has_speakers());
        swapped.map(|words| self.words = words).is_some()
    }

    /// The new document and its targets, unless no word is left.
    fn finish(self) -> Result<Option<(Document, Targets)>> {
        let Self { document, targets, words } = self;
        let kept: Vec<usize> = (0..words.len()).filter(|&at| !words[at].is_empty()).collect();
        let sentences = document
            .sentences()
            .iter()
            .map(|sentence| words[sentence.clone()].iter().filter(|word| !word.is_empty()));
        let mut new = Document::new(document.id(), sentences);
        new.set_genre(document.genre().map(String::from));
        new.set_speakers(kept.iter().map(|&at| document.speaker(at)))?;
        for (name, values) in document.columns() {
            new.set_column(name, kept.iter().map(|&at| values[at].clone()).collect())?;
        }
        let place = |word: usize| kept.partition_point(|&at| at < word);
        let mut moved = Targets { marks: targets.marks, ..Targets::default() };
        for (span, target) in &targets.mentions {
            let last = place(span.last() + 1).checked_sub(1);
            if let Some(span) = last.and_then(|last| Span::new(place(span.first()), last).ok()) {
                // Two spans that differed by a mark are now one.
                let likelier = moved.mentions.entry(span).or_default();
                if target.probability >= likelier.probability {
                    likelier.clone_from(target);
                }
            }
        }
        Ok((!kept.is_empty()).then_some((new, moved)))
    }
}

#[cfg(test)]
mod tests {
    use coref_corpus::{Format, Reader};
    use rand::SeedableRng;

    use super::*;

    const TEXT: &str = "=== a\n[Ada Voss|1] met [Tom|2], and [he|2] liked [her|1]. [Ada|1] lent [him|2] [[her|1] pen].";

    /// The words, then each entity's mentions.
    fn changed(change: impl Fn(&mut Augmentation), seed: u64) -> Vec<String> {
        let data = Dataset::new(
            Reader::new(TEXT.as_bytes(), "-", Format::Brackets).documents().unwrap(),
            Vec::new(),
        );
        let (mut shares, example) = (Augmentation::default(), &data.train[0]);
        change(&mut shares);
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (document, targets) = Augmenter::new(shares, &data)
            .apply(&example.document, Targets::hard(example), rng)
            .unwrap();
        let texts = |spans: Vec<Span>| {
            spans
                .iter()
                .map(|&span| document.span_text(span).unwrap())
                .collect::<Vec<_>>()
                .join("|")
        };
        [document.words().join(" ")]
            .into_iter()
            .chain(targets.entities().into_values().map(texts))
            .collect()
    }

    #[test]
    fn genders_swap_with_their_names_and_cases() {
        assert_eq!(
            changed(|shares| shares.swap_genders = 1.0, 0)[0],
            "Tom Voss met Ada , and she liked him . Tom lent her his pen ."
        );
    }

    #[test]
    fn mentions_follow_their_words_when_marks_go() {
        assert_eq!(
            changed(|shares| (shares.lower_case, shares.drop_punctuation) = (1.0, 1.0), 0),
            [
                "ada voss met tom and he liked her ada lent him her pen",
                "ada voss|her|ada|her",
                "tom|he|him",
                "her pen"
            ]
        );
    }

    #[test]
    fn only_a_later_name_becomes_a_pronoun() {
        let found: BTreeSet<_> = (0..20)
            .map(|seed| changed(|shares| shares.pronouns = 1.0, seed)[1..3].join(" "))
            .collect();
        assert_eq!(
            Vec::from_iter(found),
            ["Ada Voss|her|Ada|her Tom|he|him", "Ada Voss|her|She|her Tom|he|him"]
        );
    }
}
