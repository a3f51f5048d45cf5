use std::ops::Range;

use coref_core::Span;
use coref_core::english::{PronounClass, head_index, pronoun_class};

use crate::passage::{Passage, Word, key};
use crate::{Gender, entity_type};

/// The third-person pronouns, in the order of a model's predictions.
pub const PRONOUN_CLASSES: [PronounClass; 4] = [
    PronounClass::Masculine,
    PronounClass::Feminine,
    PronounClass::Neuter,
    PronounClass::ThirdPlural,
];

/// Words that say nothing of which entity is meant, pronouns apart.
fn is_function_word(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "the"
            | "'s"
            | "of"
            | "in"
            | "on"
            | "at"
            | "to"
            | "for"
            | "from"
            | "by"
            | "with"
            | "as"
            | "and"
            | "or"
            | "who"
            | "which"
            | "is"
            | "was"
            | "are"
            | "were"
            | "be"
    )
}

/// The word that spans share if they differ only in their edges: the head, or a coordination's "and".
pub fn anchor_index(words: &[impl AsRef<str>]) -> usize {
    let head = head_index(words);
    words[..head].iter().rposition(|word| matches!(word.as_ref(), "and" | "or")).unwrap_or(head)
}

/// A word of a span that carries meaning.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ContentWord {
    pub key: u64,
    /// Its place in the span.
    pub offset: u32,
    pub is_name: bool,
    pub is_number: bool,
}

/// All that pair features need to know of one span. It outlives its passage.
#[derive(Debug, Clone)]
pub struct Profile {
    /// The span, in the document's indices.
    pub span: Span,
    /// Its place among the document's kept spans.
    pub ordinal: usize,
    /// Its class, if it is one pronoun.
    pub pronoun: Option<PronounClass>,
    /// What its words say of its gender.
    pub gender: Gender,
    /// One bit for each entity type that some word of it has.
    pub entity_types: u64,
    /// The document's index of its sentence.
    pub sentence: usize,
    /// The document's index of its [anchor](anchor_index).
    pub anchor: usize,
    /// The hash of the speaker whose name its head is part of.
    pub named_speaker: Option<u64>,
    /// Whether all of its content words are part of that name.
    pub is_speakers_name: bool,
    pub(crate) speaker: Option<u64>,
    pub(crate) quotation: Option<usize>,
    pub(crate) text: u64,
    /// The content words' hash, which ignores determiners and possessives.
    pub(crate) gist: u64,
    pub(crate) last: u64,
    pub(crate) head: u64,
    pub(crate) head_stem: u64,
    /// The hash of its capitalised words' first letters, where it has several.
    pub(crate) initials: Option<u64>,
    /// The hash of its head's letters, where they are all capitals.
    pub(crate) abbreviation: Option<u64>,
    pub(crate) content: Box<[ContentWord]>,
    pub(crate) has_name: bool,
    pub(crate) has_number: bool,
    /// One bit for each content word and for the two hashes above.
    signature: u128,
}

impl Profile {
    /// Describes the passage's words in `range`, which must not be empty.
    pub fn new(passage: &Passage<'_>, range: Range<usize>, ordinal: usize) -> Self {
        let offset = passage.range().start;
        let span =
            Span::new(offset + range.start, offset + range.end - 1).expect("a span has words");
        let words = &passage.words[range];
        let texts: Vec<&str> = words.iter().map(|word| &*word.text).collect();
        let head_at = head_index(&texts);
        let head = &words[head_at];
        let content: Box<[ContentWord]> = (words.iter().zip(0..))
            .filter(|(word, _)| is_content(word))
            .map(|(word, offset)| ContentWord {
                key: word.key,
                offset,
                is_name: word.is_capitalized(),
                is_number: word.text.starts_with(char::is_numeric),
            })
            .collect();

        let names = content.iter().filter(|word| word.is_name);
        let initials: String =
            names.filter_map(|w| words[w.offset as usize].lower.chars().next()).collect();
        let initials = (initials.len() > 1).then(|| key(&initials));
        let in_capitals =
            head.text.len() > 1 && head.text.chars().all(|c| c.is_uppercase() || c == '.');
        let abbreviation = in_capitals.then(|| key(&head.lower.replace('.', "")));
        let keys = content.iter().map(|word| word.key).chain(initials).chain(abbreviation);
        let stem =
            head.lower.char_indices().nth(5).map_or(&*head.lower, |(at, _)| &head.lower[..at]);
        let speaker_of = |word: u64| passage.speaker_names.get(&word).copied().flatten();
        let named_speaker = speaker_of(head.key);
        Self {
            span,
            ordinal,
            pronoun: if words.len() == 1 { pronoun_class(&head.text) } else { None },
            gender: Gender::of(words, head_at),
            entity_types: 0,
            sentence: head.sentence,
            anchor: span.first() + anchor_index(&texts),
            is_speakers_name: named_speaker.is_some()
                && content.iter().all(|word| speaker_of(word.key) == named_speaker),
            named_speaker,
            speaker: passage.document().speaker(span.first()).map(key),
            quotation: head.quotation,
            text: combine(words.iter().map(|word| word.key)),
            gist: combine(content.iter().map(|word| word.key)),
            last: words[words.len() - 1].key,
            head: head.key,
            head_stem: key(stem),
            initials,
            abbreviation,
            signature: keys.fold(0, |bits, key| bits | signature_bit(key)),
            has_name: content.iter().any(|word| word.is_name),
            has_number: content.iter().any(|word| word.is_number),
            content,
        }
    }

    /// Notes which of `types`, at most 64, the span's words have, given their entity tags.
    pub fn mark_entity_types(&mut self, tags: &[String], types: &[String]) {
        let found = tags.iter().filter_map(|tag| entity_type(tag));
        for bit in found.filter_map(|name| types.iter().position(|known| known == name)) {
            self.entity_types |= 1 << bit;
        }
    }

    /// Forgets who said it.
    pub fn hide_speaker(&mut self) {
        (self.speaker, self.named_speaker) = (None, None);
    }

    /// A hash of its speaker's name, if that is known and the span is not in a quotation.
    pub fn voice(&self) -> Option<u64> {
        self.speaker.filter(|_| self.quotation.is_none())
    }

    /// A hash that spans with the same content words share.
    pub fn gist(&self) -> u64 {
        self.gist
    }

    /// Whether its head is a capitalised word.
    pub fn is_name(&self) -> bool {
        self.content.iter().any(|word| word.key == self.head && word.is_name)
    }

    /// A quick test: if false, the spans share no content word and neither abbreviates the other.
    #[inline]
    pub fn may_match(&self, other: &Self) -> bool {
        self.signature & other.signature != 0
    }

    /// Whether a content word has this key.
    #[inline]
    pub(crate) fn has(&self, key: u64) -> bool {
        self.signature & signature_bit(key) != 0 && self.content.iter().any(|word| word.key == key)
    }

    /// The place in each span of every content word that both have.
    pub fn shared_words<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [u32; 2]> + 'a {
        let ours = if self.may_match(other) { &self.content[..] } else { &[] };
        ours.iter().flat_map(move |a| {
            other.content.iter().filter(move |b| a.key == b.key).map(move |b| [a.offset, b.offset])
        })
    }
}

#[inline]
fn signature_bit(key: u64) -> u128 {
    1 << ((key >> 20) % 128)
}

fn is_content(word: &Word<'_>) -> bool {
    word.text.contains(char::is_alphanumeric)
        && !is_function_word(&word.lower)
        && pronoun_class(&word.text).is_none()
}

fn combine(keys: impl Iterator<Item = u64>) -> u64 {
    keys.fold(0, |hash, key| (hash.rotate_left(23) ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
