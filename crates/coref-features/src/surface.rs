use fnv::FnvHashMap;
use serde::{Deserialize, Serialize};

use crate::passage::{self, Passage, key};

/// A class of word that is read off its spelling and its passage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SurfaceFeature {
    /// Letter case, digits and marks, and whether it opens a sentence.
    Shape,
    /// The last three letters, hashed.
    Suffix3,
    /// The last two letters, hashed.
    Suffix2,
    /// How often the passage has the word.
    Frequency,
    /// Whether the passage has the word in lower case, and capitalised inside a sentence.
    Casing,
    /// Whether it stands between double quotes.
    Quotation,
    /// The whole word in lower case, hashed.
    Word,
}

impl SurfaceFeature {
    /// The number of classes.
    #[doc(hidden)]
    pub fn classes(self) -> usize {
        match self {
            Self::Shape => 18,
            Self::Suffix3 => 2048,
            Self::Suffix2 => 512,
            Self::Frequency => 7,
            Self::Casing => 4,
            Self::Quotation => 2,
            Self::Word => 8192,
        }
    }

    /// Each word's class.
    #[doc(hidden)]
    pub fn values(self, passage: &Passage<'_>) -> Vec<u32> {
        let words = passage.words.iter();
        let class = |hash: u64| ((hash >> 16) % self.classes() as u64) as u32;
        let suffix = |word: &passage::Word<'_>, letters: usize| {
            let start = word.lower.char_indices().nth_back(letters - 1).map_or(0, |(at, _)| at);
            class(key(&word.lower[start..]))
        };
        match self {
            Self::Shape => {
                words.map(|w| 2 * shape(&w.text) + u32::from(w.opens_sentence)).collect()
            }
            Self::Suffix3 => words.map(|word| suffix(word, 3)).collect(),
            Self::Suffix2 => words.map(|word| suffix(word, 2)).collect(),
            Self::Word => words.map(|word| class(word.key)).collect(),
            Self::Frequency => tally(passage, |count, _| count + 1)
                .map(|count| [2, 3, 4, 6, 10, 20].partition_point(|&least| least <= count) as u32)
                .collect(),
            Self::Casing => tally(passage, |seen, word| {
                let lower = word.text.starts_with(char::is_lowercase);
                let name = word.is_capitalized() && !word.opens_sentence;
                seen | u32::from(lower) | (u32::from(name) << 1)
            })
            .collect(),
            Self::Quotation => words.map(|word| u32::from(word.quotation.is_some())).collect(),
        }
    }
}

/// For each word, the fold over all its occurrences in any case.
fn tally(
    passage: &Passage<'_>,
    fold: impl Fn(u32, &passage::Word<'_>) -> u32,
) -> impl Iterator<Item = u32> {
    let mut totals = FnvHashMap::default();
    for word in &passage.words {
        let total = totals.entry(word.key).or_insert(0);
        *total = fold(*total, word);
    }
    passage.words.iter().map(move |word| totals[&word.key])
}

fn shape(word: &str) -> u32 {
    let count = |test: fn(char) -> bool| word.chars().filter(|&c| test(c)).count();
    match (count(char::is_uppercase), count(char::is_lowercase), count(char::is_numeric)) {
        (0, 0, 0) => 0,
        (0, 0, 4) if word.len() == 4 => 1,
        (0, 0, _) => 2,
        (_, _, 1..) => 3,
        (0, _, _) => 4,
        (1, 0, _) => 5,
        (_, 0, _) => 6,
        (1, _, _) if word.starts_with(char::is_uppercase) => 7,
        _ => 8,
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;

    use super::{SurfaceFeature::*, *};

    #[test]
    fn each_shape_has_its_own_class() {
        let shapes = ["?", "1950", "3.5", "B2", "bike", "I", "NASA", "Zoë", "iPod"].map(shape);
        assert_eq!(shapes, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    }

    #[test]
    fn every_value_is_a_class_and_a_name_shows_in_its_casing() {
        let document = Document::new("d", [["Rose", "met", "Rose", ""], ["The", "🙂", "the", "é"]]);
        let passage = Passage::new(&document, 0..8);
        for feature in [Shape, Suffix3, Suffix2, Frequency, Casing, Quotation, SurfaceFeature::Word]
        {
            assert!(feature.values(&passage).iter().all(|&v| (v as usize) < feature.classes()));
        }
        assert_eq!(Casing.values(&passage), [2, 1, 2, 0, 1, 0, 1, 1]);
    }
}
