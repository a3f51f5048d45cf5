//! Features of a span and an earlier one.

use coref_core::english::PronounClass;
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::profile::ContentWord;

/// 0, 1, 2, 3, 4, 5–7, 8–15, 16–31, 32–63 and 64 or more.
#[inline]
pub fn distance_bucket(distance: usize) -> u32 {
    if distance < 5 { distance as u32 } else { (distance.ilog2() + 3).min(9) }
}

/// A class of pair, which the model gives an embedding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PairCategory {
    /// The distance in kept spans.
    SpanDistance,
    /// The distance in sentences.
    SentenceDistance,
    /// The words between the two spans.
    WordGap,
    /// Whether the speaker is the same; two unknown speakers are.
    SameSpeaker,
    /// Both pronoun classes, and whether the speakers are the same, different or unknown.
    PronounsAndSpeaker,
    /// Both grammatical persons, and which quotations the spans are in.
    PersonsAndQuotation,
    /// The gender that each span's words give it, and whether each is a pronoun.
    Genders,
    /// Whether one span names the other's speaker or another one, and the other's grammatical person.
    NamedSpeaker,
}

const PRONOUN_CLASSES: u32 = 9;

fn pronoun_number(profile: &Profile) -> u32 {
    use PronounClass::*;
    let classes = [
        FirstSingular,
        FirstPlural,
        Second,
        Masculine,
        Feminine,
        Neuter,
        ThirdPlural,
        Demonstrative,
    ];
    classes.iter().position(|&class| profile.pronoun == Some(class)).map_or(0, |at| at as u32 + 1)
}

impl PairCategory {
    /// The number of classes.
    #[doc(hidden)]
    pub fn classes(self) -> usize {
        match self {
            Self::SpanDistance | Self::SentenceDistance | Self::WordGap => 10,
            Self::SameSpeaker => 2,
            Self::PronounsAndSpeaker => (PRONOUN_CLASSES * PRONOUN_CLASSES * 3) as usize,
            Self::PersonsAndQuotation => 5 * 5 * 5,
            Self::Genders => 6 * 6,
            Self::NamedSpeaker => 1 + 2 * 2 * 5,
        }
    }

    /// The pair's class.
    #[doc(hidden)]
    #[inline]
    pub fn value(self, later: &Profile, earlier: &Profile) -> u32 {
        match self {
            Self::SpanDistance => distance_bucket(later.ordinal - earlier.ordinal),
            Self::SentenceDistance => distance_bucket(later.sentence - earlier.sentence),
            Self::WordGap => {
                distance_bucket(later.span.first().saturating_sub(earlier.span.last()))
            }
            Self::Genders => {
                let class = |span: &Profile| {
                    2 * (span.gender.sign + 1) as u32 + u32::from(span.pronoun.is_some())
                };
                6 * class(later) + class(earlier)
            }
            Self::NamedSpeaker => {
                let class = |name: &Profile, other: &Profile| {
                    let is_own = name.named_speaker? == other.speaker?;
                    Some(5 * u32::from(is_own) + pronoun_number(other).min(4))
                };
                let backward = class(earlier, later).map(|class| 1 + class);
                backward.or(class(later, earlier).map(|class| 11 + class)).unwrap_or(0)
            }
            Self::SameSpeaker => u32::from(later.speaker == earlier.speaker),
            Self::PronounsAndSpeaker => {
                let speakers =
                    later.speaker.zip(earlier.speaker).map_or(0, |(a, b)| 1 + u32::from(a == b));
                (pronoun_number(later) * PRONOUN_CLASSES + pronoun_number(earlier)) * 3 + speakers
            }
            Self::PersonsAndQuotation => {
                let quotations = match (later.quotation, earlier.quotation) {
                    (None, None) => 0,
                    (Some(_), None) => 1,
                    (None, Some(_)) => 2,
                    (a, b) => 3 + u32::from(a == b),
                };
                (pronoun_number(later).min(4) * 5 + pronoun_number(earlier).min(4)) * 5 + quotations
            }
        }
    }
}

/// A number from 0 to 1 that compares a span's words with an earlier span's, in any letter case.
///
/// Content words are those that are not determiners, pronouns, common prepositions or marks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Comparison {
    /// The same words.
    SameText,
    /// The same content words.
    SameContent,
    /// The share of the later span's content words that the earlier has.
    LaterCovered,
    /// The share of the earlier span's content words that the later has.
    EarlierCovered,
    /// The same last word.
    SameLastWord,
    /// One lies inside the other.
    Nested,
    /// They start at one word.
    SameStart,
    /// The same head word, by rule.
    SameHead,
    /// The heads start with the same five letters.
    SameHeadStem,
    /// The later span's head is a content word of the earlier.
    LaterHeadShared,
    /// The earlier span's head is a content word of the later.
    EarlierHeadShared,
    /// One is the other's initials.
    Acronym,
    /// They share a capitalised word.
    SharedName,
    /// Each has a capitalised word that the other lacks.
    NameConflict,
    /// Each has a number that the other lacks.
    NumberConflict,
}

impl Comparison {
    /// The pair's number.
    #[doc(hidden)]
    pub fn value(self, later: &Profile, earlier: &Profile) -> f32 {
        Compared::new(later, earlier).get(self)
    }
}

/// Every [`Comparison`] of one pair. Most pairs share no word, which settles many at once.
pub struct Compared([f32; Comparison::NumberConflict as usize + 1]);

impl Compared {
    /// Compares a span with an earlier one.
    #[inline(always)]
    pub fn new(later: &Profile, earlier: &Profile) -> Self {
        use Comparison::*;
        let mut values = Self(Default::default());
        let mut set = |comparison: Comparison, holds: bool| {
            values.0[comparison as usize] = f32::from(u8::from(holds));
        };
        set(SameText, later.text == earlier.text);
        set(SameContent, (later.gist == earlier.gist) & !later.content.is_empty());
        set(SameLastWord, later.last == earlier.last);
        set(Nested, later.span.first() <= earlier.span.last());
        set(SameStart, later.span.first() == earlier.span.first());
        set(SameHead, later.head == earlier.head);
        set(SameHeadStem, later.head_stem == earlier.head_stem);
        set(LaterHeadShared, earlier.has(later.head));
        set(EarlierHeadShared, later.has(earlier.head));
        if !later.may_match(earlier) {
            set(NameConflict, later.has_name & earlier.has_name);
            set(NumberConflict, later.has_number & earlier.has_number);
            return values;
        }

        let conflict = |test: fn(&ContentWord) -> bool| {
            let lacks = |a: &Profile, b: &Profile| {
                a.content.iter().any(|word| test(word) && !b.has(word.key))
            };
            lacks(later, earlier) && lacks(earlier, later)
        };
        let abbreviates =
            |a: &Profile, b: &Profile| a.abbreviation.is_some() && a.abbreviation == b.initials;
        set(Acronym, abbreviates(later, earlier) || abbreviates(earlier, later));
        set(SharedName, later.content.iter().any(|word| word.is_name && earlier.has(word.key)));
        set(NameConflict, conflict(|word| word.is_name));
        set(NumberConflict, conflict(|word| word.is_number));
        for (comparison, span, by) in
            [(LaterCovered, later, earlier), (EarlierCovered, earlier, later)]
        {
            let shared = span.content.iter().filter(|word| by.has(word.key)).count();
            values.0[comparison as usize] = shared as f32 / span.content.len().max(1) as f32;
        }
        values
    }

    /// One of the numbers.
    #[inline]
    pub fn get(&self, comparison: Comparison) -> f32 {
        self.0[comparison as usize]
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;

    use super::{Comparison::*, *};
    use crate::Passage;

    fn profiles(earlier: &str, later: &str) -> (Profile, Profile) {
        let document = Document::new("d", [earlier.split(' '), later.split(' ')]);
        let passage = Passage::new(&document, 0..document.words().len());
        let profile = |at: usize| Profile::new(&passage, document.sentences()[at].clone(), at);
        (profile(1), profile(0))
    }

    #[test]
    fn buckets_are_the_papers() {
        let distances = [0, 1, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 9999];
        assert_eq!(distances.map(distance_bucket), [0, 1, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]);
    }

    #[test]
    fn comparisons() {
        for (earlier, later, comparison, expected) in [
            ("a red bike", "The red bike 's", SameContent, 1.0),
            ("a red bike", "the red bike", SameText, 0.0),
            ("she", "it", SameContent, 0.0),
            ("Mira Holt", "Holt", LaterCovered, 1.0),
            ("Mira Holt", "Holt", EarlierCovered, 0.5),
            ("Mira Holt", "Mira", LaterHeadShared, 1.0),
            ("Mira Holt", "Mira", EarlierHeadShared, 0.0),
            ("Mira Holt", "Mira", NameConflict, 0.0),
            ("Mira Holt", "Tom Holt", NameConflict, 1.0),
            ("the Bank of New Leeds", "the B.N.L.", Acronym, 1.0),
            ("route 9", "route 12", NumberConflict, 1.0),
            ("announced", "the announcement", SameHeadStem, 1.0),
        ] {
            let (later, earlier) = profiles(earlier, later);
            assert_eq!(comparison.value(&later, &earlier), expected, "{comparison:?}");
        }
    }

    #[test]
    fn the_quick_test_passes_acronyms_and_shared_words() {
        let (later, earlier) = profiles("New Leeds Bank", "NLB");
        assert!(later.may_match(&earlier));
        let (later, earlier) = profiles("the old mill", "the mill");
        assert_eq!(later.shared_words(&earlier).collect::<Vec<_>>(), [[1, 2]]);
    }
}
