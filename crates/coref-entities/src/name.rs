use coref_core::english::{head_index, normalize, pronoun_class};
use coref_features::key;

/// A name is known by this many words, those nearest its end.
const MAX_WORDS: usize = 6;

/// Titles that no one person has two of. Those in one group are one title.
const TITLES: [&[&str]; 3] = [
    &["mr", "mister", "monsieur", "herr", "sir", "lord", "uncle"],
    &["mrs", "madame", "mme", "frau", "lady", "aunt"],
    &["miss", "mademoiselle"],
];

/// Titles that any number of people share.
const OFFICES: &[&str] = &[
    "ms",
    "dr",
    "doctor",
    "prof",
    "professor",
    "captain",
    "colonel",
    "president",
    "senator",
    "rev",
];

/// Lower-case words that may stand inside a name.
const PARTICLES: &[&str] =
    &["of", "the", "de", "la", "da", "di", "del", "van", "von", "der", "bin", "al", "-"];

/// The proper name in a mention.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    title: Option<usize>,
    has_office: bool,
    words: Box<[u64]>,
}

/// How two names compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// The same words and title.
    Same,
    /// One is part of the other: "Voss" and "Ada Voss".
    Part,
    /// Their titles are not one person's: "Mr Voss" and "Miss Voss".
    Titles,
    /// They share a word, and each has one of its own: "Ada Voss" and "Tom Voss".
    Rival,
    /// They share no word.
    Unrelated,
}

impl Name {
    /// The run of capitalised words around a mention's head, if that is one. A coordination has none.
    pub fn of(words: &[impl AsRef<str>]) -> Option<Self> {
        let head = head_index(words);
        let words: Vec<_> = words.iter().map(|word| normalize(word.as_ref())).collect();
        let is_capitalized = |word: &str| {
            word.starts_with(char::is_uppercase)
                && pronoun_class(word).is_none()
                && !matches!(word, "The" | "A" | "An")
        };
        let is_inside = |word: &&std::borrow::Cow<'_, str>| {
            is_capitalized(word) || PARTICLES.contains(&&***word)
        };
        if !is_capitalized(words.get(head)?)
            || words[..head].iter().any(|word| word == "and" || word == "or")
        {
            return None;
        }
        let start = head - words[..head].iter().rev().take_while(is_inside).count();
        let end = head + words[head..].iter().take_while(is_inside).count();

        let (mut title, mut has_office, mut keys) = (None, false, Vec::new());
        for (at, word) in (start..).zip(&words[start..end]).filter(|(_, word)| is_capitalized(word))
        {
            let lower = word.trim_end_matches('.').to_lowercase();
            match TITLES.iter().position(|group| group.contains(&&*lower)) {
                Some(group) if at < head => title = Some(group),
                _ if at < head && OFFICES.contains(&&*lower) => has_office |= lower != "ms",
                _ => keys.push(key(&lower)),
            }
        }
        Some(Self { title, has_office, words: keys[keys.len().saturating_sub(MAX_WORDS)..].into() })
    }

    /// The hashes of its words, titles apart. There is at least one.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether it has "Mr", "Mrs" or the like, as parents do where children go by their given names.
    pub(crate) fn is_elder(&self) -> bool {
        matches!(self.title, Some(0 | 1))
    }

    /// "Dr. Voss" may be "Mr. Voss", but one text seldom calls her "Mrs. Voss" too.
    fn title_excludes(&self, other: &Self) -> bool {
        match self.title {
            Some(own) => other.title.is_some_and(|title| title != own),
            None => self.has_office && matches!(other.title, Some(1 | 2)),
        }
    }

    /// How it compares with another.
    pub fn relation(&self, other: &Self) -> Relation {
        let shared =
            |a: &Self, b: &Self| a.words.iter().filter(|word| b.words.contains(word)).count();
        let is_within = |a: &Self, b: &Self| shared(a, b) == a.words.len();
        if (self.title, &self.words) == (other.title, &other.words) {
            Relation::Same
        } else if shared(self, other) == 0 {
            Relation::Unrelated
        } else if self.title_excludes(other) || other.title_excludes(self) {
            Relation::Titles
        } else if is_within(self, other) || is_within(other, self) {
            Relation::Part
        } else {
            Relation::Rival
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Relation::*, *};

    fn name(text: &str) -> Option<Name> {
        Name::of(&text.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn only_a_capitalised_head_is_a_name() {
        for text in ["she", "She", "Ann 's dog", "the Oslo office", "Ann and Bo", "The", ""] {
            assert_eq!(name(text), None, "{text}");
        }
    }

    #[test]
    fn relations_hold_both_ways() {
        for (a, b, relation) in [
            ("the painter Ada Voss , who left York", "Ada Voss 's", Same),
            ("Dr. Voss", "Voss", Same),
            ("Mr. Voss", "Mister Voss", Same),
            ("Mr. Voss", "Voss", Part),
            ("Miss Ada Voss", "Ada", Part),
            ("Mrs. Voss", "Miss Voss", Titles),
            ("Mr. Tom Voss", "Mrs. Voss", Titles),
            ("Dr. Voss", "Miss Voss", Titles),
            ("Captain Voss", "Mr. Voss", Part),
            ("Ms. Voss", "Mrs. Voss", Part),
            ("Ada Voss", "Tom Voss", Rival),
            ("the Bank of Leeds", "the Bank of York", Rival),
            ("Mr. Voss", "Mr. Vane", Unrelated),
        ] {
            let (first, second) = (name(a).unwrap(), name(b).unwrap());
            assert_eq!(
                [first.relation(&second), second.relation(&first)],
                [relation; 2],
                "{a}, {b}"
            );
        }
    }
}
