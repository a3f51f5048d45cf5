use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use coref_core::Span;
use coref_core::english::{MentionKind, mention_kind};
use coref_text::CharOffsets;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Linked, printed};
use crate::prepared::Prepared;

/// A stretch of text that refers to an [`Entity`](crate::Entity).
#[derive(Clone, PartialEq)]
pub struct Mention {
    /// The whole document's, since nested mentions would otherwise repeat it.
    source: Arc<str>,
    in_source: Range<usize>,
    bytes: Range<usize>,
    chars: Range<usize>,
    turn: Option<usize>,
    link: Linked,
    kind: MentionKind,
    sentence: usize,
}

impl Mention {
    /// The mention at these bytes of the text, which must be whole characters.
    pub(super) fn new(
        prepared: &Prepared,
        offsets: &CharOffsets,
        link: Linked,
        in_source: Range<usize>,
    ) -> Self {
        let chars = |byte| offsets.offset(byte).expect("ranges were checked against the text");
        let Range { start, end } = in_source;
        let (turn, origin) = prepared.place(start);
        Self {
            source: prepared.text.clone(),
            in_source,
            bytes: start - origin..end - origin,
            chars: chars(start) - chars(origin)..chars(end) - chars(origin),
            turn,
            link,
            kind: mention_kind(&prepared.document.words()[link.span.range()]),
            sentence: prepared.document.sentence_of(link.span.first()).unwrap_or(0),
        }
    }

    /// The mention exactly as the text has it.
    pub fn text(&self) -> &str {
        &self.source[self.in_source.clone()]
    }

    /// Where it lies in the text, or in its turn, in bytes.
    pub fn byte_range(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The same in Unicode scalar values, which is how Python slices.
    pub fn char_range(&self) -> Range<usize> {
        self.chars.clone()
    }

    /// Its bytes in [`Resolution::text`](crate::Resolution::text), which edits count too. Only in a dialogue do they differ
    /// from [`byte_range`](Self::byte_range).
    pub fn text_range(&self) -> Range<usize> {
        self.in_source.clone()
    }

    /// Its words, counted over the whole document. The caller's own mention may cut the outer ones.
    pub fn span(&self) -> Span {
        self.link.span
    }

    /// The probability that it belongs in its cluster; for the first, that of the best link to it.
    pub fn score(&self) -> f32 {
        self.link.score
    }

    /// Whether it is a name, a nominal or a pronoun.
    pub fn kind(&self) -> MentionKind {
        self.kind
    }

    /// Its sentence, counted from 0 over the whole document.
    pub fn sentence(&self) -> usize {
        self.sentence
    }

    /// The index in its cluster of the earlier mention that it was linked to. The first has none.
    pub fn antecedent(&self) -> Option<usize> {
        self.link.antecedent
    }

    /// Its turn, counted from 0, if the input was a dialogue.
    pub fn turn(&self) -> Option<usize> {
        self.turn
    }
}

impl fmt::Debug for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Mention").field("text", &self.text()).field("bytes", &self.bytes))
            .field("score", &self.score())
            .finish_non_exhaustive()
    }
}

impl Serialize for Mention {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("text", self.text())?;
        map.serialize_entry("start", &self.chars.start)?;
        map.serialize_entry("end", &self.chars.end)?;
        map.serialize_entry("score", &printed(self.score()))?;
        map.serialize_entry("span", &self.span())?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("sentence", &self.sentence)?;
        map.serialize_entry("antecedent", &self.antecedent())?;
        if let Some(turn) = self.turn {
            map.serialize_entry("turn", &turn)?;
        }
        map.end()
    }
}
