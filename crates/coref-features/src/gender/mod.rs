//! Whether a span's own words say "he" or "she". The word lists are model-written.

use std::sync::LazyLock;

use coref_core::english::{PronounClass, pronoun_class};
use fnv::FnvHashMap;

use crate::passage::{Word, key};

/// What a span's words say of its gender: 1 is masculine and −1 feminine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Gender {
    /// 0 where they say nothing.
    pub sign: i8,
    /// False where it rests on a given name, which may be a surname or cross genders.
    pub is_certain: bool,
}

static WORDS: LazyLock<FnvHashMap<u64, Gender>> = LazyLock::new(|| {
    let lists = [
        (include_str!("masculine_names.txt"), 1, false),
        (include_str!("feminine_names.txt"), -1, false),
        (include_str!("masculine_nouns.txt"), 1, true),
        (include_str!("feminine_nouns.txt"), -1, true),
    ];
    let entries = |(list, sign, is_certain): (&'static str, i8, bool)| {
        list.split_whitespace().map(move |word| (key(word), Gender { sign, is_certain }))
    };
    lists.into_iter().flat_map(entries).collect()
});

/// What the lists say of a word in lower case.
pub fn word_gender(lower: &str) -> Option<Gender> {
    WORDS.get(&key(lower.trim_end_matches('.'))).copied()
}

impl Gender {
    pub(crate) fn of(words: &[Word<'_>], head: usize) -> Self {
        let listed = |word: &Word<'_>| word_gender(&word.lower);
        let found = match pronoun_class(&words[head].text) {
            Some(PronounClass::Masculine) => Some(Self { sign: 1, is_certain: true }),
            Some(PronounClass::Feminine) => Some(Self { sign: -1, is_certain: true }),
            _ if words[..head].iter().any(|word| word.lower == "and" || word.lower == "or") => None,
            // A name's title or given name comes first.
            _ if words[head].is_capitalized() => {
                let start = words[..head]
                    .iter()
                    .rposition(|word| !word.is_capitalized())
                    .map_or(0, |at| at + 1);
                let found = words[start..=head]
                    .iter()
                    .enumerate()
                    .take(2)
                    .find_map(|(at, word)| Some((at, listed(word)?)));
                // A second word that is also the last is a surname.
                found.filter(|&(at, _)| at == 0 || start + at < head).map(|(_, gender)| Self {
                    is_certain: gender.is_certain && start < head,
                    ..gender
                })
            }
            _ => listed(&words[head]).filter(|gender| gender.is_certain),
        };
        found.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;

    use crate::{Passage, Profile};

    #[test]
    fn titles_given_names_and_nouns_give_a_gender() {
        for (text, sign, is_certain) in [
            ("her", -1, true),
            ("her brother", 1, true),
            ("Mrs. John Reed", -1, true),
            ("Senator Ann King", -1, false),
            ("the painter Tom Reed 's", 1, false),
            ("King", 1, false),
            ("Edda Thomas", 0, false),
            ("Tom 's dog", 0, false),
            ("Tom and Ann", 0, false),
            ("the bill", 0, false),
        ] {
            let document = Document::new("d", [text.split(' ')]);
            let words = 0..document.words().len();
            let found = Profile::new(&Passage::new(&document, words.clone()), words, 0).gender;
            assert_eq!((found.sign, found.is_certain), (sign, is_certain), "{text}");
        }
    }
}
