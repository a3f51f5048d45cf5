//! Where do the names of the caller's entities stand among a document's words?

use std::collections::{BTreeMap, HashSet};
use std::ops::{Bound, Range};

use coref_core::english::{normalize, pronoun_class};
use coref_core::{Document, Span};

use super::KnownEntity;
use crate::Error;

const MAX_NAME_BYTES: usize = 256;

/// Words that join the name after them even where they open a sentence.
const COURTESIES: [&str; 10] =
    ["mr", "mrs", "ms", "miss", "dr", "sir", "lady", "lord", "aunt", "uncle"];

/// For each entity, the spans of its names. The longest name at a place wins. One that two
/// entities share, or that is part of a longer name in the text, is left for the model to place.
pub(super) fn find(document: &Document, entities: &[KnownEntity]) -> Result<Vec<Vec<Span>>, Error> {
    let mut spans = vec![Vec::new(); entities.len()];
    if entities.is_empty() {
        return Ok(spans);
    }
    let (index, text) = (Index::new(entities)?, Text::new(document));
    for sentence in document.sentences() {
        let mut matches = Vec::new();
        let mut next = sentence.start;
        while next < sentence.end {
            let found = index.longest(&text, next..sentence.end);
            next = found.as_ref().map_or(next + 1, |(words, _)| words.end);
            matches.extend(found);
        }
        for (words, owner) in matches {
            if let Some(owner) = owner.filter(|_| !text.is_in_longer_name(&words, sentence)) {
                spans[owner].push(Span::new(words.start, words.end - 1).map_err(Error::refused)?);
            }
        }
    }
    Ok(spans)
}

/// A document's words, spelled as names are.
struct Text<'a> {
    words: &'a [String],
    /// Words that have a capital in the middle of a sentence.
    proper: HashSet<&'a str>,
    has_capitals: bool,
}

impl<'a> Text<'a> {
    fn new(document: &'a Document) -> Self {
        let words = document.words();
        let pairs = document.sentences().iter().flat_map(|s| words[s.clone()].windows(2));
        let is_proper = |pair: &&[String]| {
            pair[0].ends_with(char::is_alphanumeric)
                && pair[1].starts_with(char::is_uppercase)
                && pronoun_class(&pair[1]).is_none()
        };
        Self {
            words,
            proper: pairs.filter(is_proper).map(|pair| &*pair[1]).collect(),
            has_capitals: words.iter().any(|word| word.contains(char::is_uppercase)),
        }
    }

    /// "Holt" in "Mrs. Holt", and "Mira" in "Mira Pike". A heading's capitals tell nothing.
    fn is_in_longer_name(&self, name: &Range<usize>, sentence: &Range<usize>) -> bool {
        let before = name.start.checked_sub(1).filter(|word| sentence.contains(word));
        let after = Some(name.end).filter(|word| sentence.contains(word));
        let is_courtesy = |word: usize| {
            let word = self.words[word].trim_end_matches('.');
            word.starts_with(char::is_uppercase) && COURTESIES.contains(&&*word.to_lowercase())
        };
        let is_name = |word: usize| {
            let word = &*self.words[word];
            self.proper.contains(word) && word.contains(char::is_lowercase)
        };
        before.is_some_and(is_courtesy) || before.into_iter().chain(after).any(is_name)
    }
}

/// The names in lower case, each with its spellings and their entities.
struct Index(BTreeMap<String, Vec<(String, usize)>>);

impl Index {
    fn new(entities: &[KnownEntity]) -> Result<Self, Error> {
        let mut index: BTreeMap<String, Vec<(String, usize)>> = BTreeMap::new();
        for (number, entity) in entities.iter().enumerate() {
            let error = |cause: &str| Error::invalid(format_args!("entity {number} has {cause}"));
            if entity.name().trim().is_empty() {
                return Err(error("an empty name"));
            }
            for name in entity.aliases().iter().map(String::as_str).chain([entity.name()]) {
                if name.len() > MAX_NAME_BYTES {
                    return Err(error(&format!("a name of over {MAX_NAME_BYTES} bytes")));
                }
                // The caller's own tokens may keep "Burne-Jones" whole where ours would not.
                let cut = coref_text::tokenize(name).map_err(Error::refused)?;
                for spelling in [spelled(cut.document().words()), spelled(&[name])] {
                    let known = index.entry(spelling.to_lowercase()).or_default();
                    let entry = (spelling, number);
                    // Two owners already show that a name is shared.
                    if known.iter().filter(|other| other.0 == entry.0).count() < 2
                        && !known.contains(&entry)
                    {
                        known.push(entry);
                    }
                }
            }
        }
        Ok(Self(index))
    }

    /// The longest name that starts these words, and its entity unless it has several.
    fn longest(&self, text: &Text, words: Range<usize>) -> Option<(Range<usize>, Option<usize>)> {
        let mut longest = None;
        for end in words.clone().take(MAX_NAME_BYTES).map(|last| last + 1) {
            let written = spelled(&text.words[words.start..end]);
            let folded = written.to_lowercase();
            let mut later = self.0.range::<str, _>((Bound::Included(&*folded), Bound::Unbounded));
            let Some((key, names)) = later.next().filter(|(key, _)| key.starts_with(&folded))
            else {
                break;
            };
            let is_written = |name: &str| !text.has_capitals || keeps_capitals(&written, name);
            let mut owners = names.iter().filter(|(name, _)| *key == folded && is_written(name));
            if let Some(&(_, owner)) = owners.next().filter(|_| !folded.is_empty()) {
                let is_shared = owners.any(|&(_, other)| other != owner);
                longest = Some((words.start..end, (!is_shared).then_some(owner)));
            }
        }
        longest
    }
}

/// The words with straight quotes, and one space between them.
fn spelled(words: &[impl AsRef<str>]) -> String {
    let words: Vec<_> = words.iter().map(|word| normalize(word.as_ref())).collect();
    let parts = words.iter().flat_map(|word| word.split_whitespace());
    parts.map(|part| part.trim_end_matches('.')).collect::<Vec<_>>().join(" ")
}

/// Whether each word of the name that has a capital has one in the text: "rose" is not "Rose".
fn keeps_capitals(written: &str, name: &str) -> bool {
    written.split(' ').zip(name.split(' ')).all(|(written, name)| {
        name == "The" || !name.contains(char::is_uppercase) || written.contains(char::is_uppercase)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Entities are `name/alias/…`, and the result has each one's matches joined by `/`.
    fn found(text: &str, entities: &[&str]) -> Vec<String> {
        let entity = |names: &&str| {
            KnownEntity::new(names.split('/').next().unwrap())
                .with_aliases(names.split('/').skip(1))
        };
        let document = coref_text::tokenize(text).unwrap().into_parts().0;
        let spans = find(&document, &entities.iter().map(entity).collect::<Vec<_>>()).unwrap();
        let texts = |spans: &Vec<Span>| {
            spans
                .iter()
                .map(|&span| document.span_text(span).unwrap())
                .collect::<Vec<_>>()
                .join("/")
        };
        spans.iter().map(texts).collect()
    }

    #[test]
    fn names_match_whole_words_with_their_capitals() {
        assert_eq!(found("Rose's rose. ROSE met Rosemary.", &["Rose"]), ["Rose/ROSE"]);
        assert_eq!(found("I gave Ann a book.", &["Anna"]), [""]);
        assert_eq!(found("where is mira holt", &["Mira Holt/Mira"]), ["mira holt"]);
        assert_eq!(
            found("The Miller met O’Hara.", &["the Miller", "O'Hara"]),
            ["The Miller", "O’Hara"]
        );
        assert_eq!(found("Mr Holt met Mr. Holt.", &["Mr. Holt"]), ["Mr Holt/Mr. Holt"]);
    }

    #[test]
    fn a_name_that_could_be_another_s_is_left_to_the_model() {
        let text = "Ivo Holt left. Then Holt and Tom Holt sat.";
        assert_eq!(found(text, &["Ivo Holt/Holt", "Tom Holt/Holt"]), ["Ivo Holt", "Tom Holt"]);
        assert_eq!(found(text, &["Ivo Holt/Holt"]), ["Ivo Holt/Holt"]);
        assert_eq!(found("Mrs. Holt met Ivo Pike.", &["Ivo Holt/Holt/Ivo"]), [""]);
    }
}
