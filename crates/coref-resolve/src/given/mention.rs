use std::fmt;
use std::ops::Range;

use coref_core::Span;
use serde::{Deserialize, Deserializer, de};

use crate::Error;
use crate::prepared::{Layout, Prepared};

/// Each mention's text is written out, so longer ones could make the output far outgrow the input.
const MAX_BYTES: usize = 4096;

/// A mention that the caller found, say with a tagger of names.
///
/// It deserialises from characters, as `[start, end]` or as `{"start", "end", "turn"}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GivenMention {
    range: Range<usize>,
    is_in_chars: bool,
    turn: Option<usize>,
}

impl GivenMention {
    /// These bytes of the text.
    pub fn bytes(range: Range<usize>) -> Self {
        Self { range, is_in_chars: false, turn: None }
    }

    /// These Unicode scalar values of the text.
    pub fn chars(range: Range<usize>) -> Self {
        Self { range, is_in_chars: true, turn: None }
    }

    /// Counts inside this turn, as a mention of [`Input::turns`](crate::Input::turns) must.
    #[must_use]
    pub fn in_turn(self, turn: usize) -> Self {
        Self { turn: Some(turn), ..self }
    }

    /// Its bytes in the whole text. `starts` has the first byte of each character, and the end.
    fn locate(&self, prepared: &Prepared, starts: &[usize]) -> Result<Range<usize>, String> {
        let part = match (prepared.layout, self.turn) {
            (Layout::Turns, Some(turn)) => (prepared.turns.get(turn).cloned())
                .ok_or_else(|| format!("lies outside the {} turns", prepared.turns.len()))?,
            (Layout::Turns, None) => {
                return Err(r#"has no turn; in a dialogue, give {"start", "end", "turn"}"#.into());
            }
            (Layout::Plain, Some(_)) => return Err("has a turn, but the text has none".into()),
            _ => 0..prepared.text.len(),
        };
        let (unit, Range { start: origin, end }) = match self.is_in_chars {
            true => {
                let chars = |byte| starts.partition_point(|&start| start < byte);
                ("characters", chars(part.start)..chars(part.end))
            }
            false => ("bytes", part),
        };
        if self.range.is_empty() {
            return Err("does not end after its start".into());
        } else if self.range.end > end - origin {
            return Err(format!("lies outside its text of {} {unit}", end - origin));
        }
        let byte = |at: usize| if self.is_in_chars { starts[origin + at] } else { origin + at };
        let bytes = byte(self.range.start)..byte(self.range.end);
        match prepared.text.get(bytes.clone()) {
            None => Err("cuts a character".into()),
            Some(text) if text.len() > MAX_BYTES => {
                Err(format!("is longer than the limit of {MAX_BYTES} bytes"))
            }
            Some(_) => Ok(bytes),
        }
    }
}

/// Each distinct mention's words and bytes, in text order.
pub(super) fn place(
    prepared: &Prepared,
    mentions: &[GivenMention],
) -> Result<Vec<(Span, Range<usize>)>, Error> {
    let Prepared { text, word_ranges, .. } = prepared;
    let starts: Vec<usize> = match mentions.iter().any(|mention| mention.is_in_chars) {
        true => text.char_indices().map(|(at, _)| at).chain([text.len()]).collect(),
        false => Vec::new(),
    };
    let place = |mention: &GivenMention| {
        let Range { start, end } = mention.range;
        let error =
            |cause: &str| Error::invalid(format_args!("the mention [{start}, {end}] {cause}"));
        let bytes = mention.locate(prepared, &starts).map_err(|cause| error(&cause))?;
        let first = word_ranges.partition_point(|word| word.end <= bytes.start);
        let last = word_ranges.partition_point(|word| word.start < bytes.end).checked_sub(1);
        let span = last.and_then(|last| Span::new(first, last).ok());
        Ok((span.ok_or_else(|| error("has no word, only space or what is skipped"))?, bytes))
    };
    let mut placed = mentions.iter().map(place).collect::<Result<Vec<_>, Error>>()?;
    placed.sort_unstable_by_key(|(span, bytes)| (*span, bytes.start, bytes.end));
    placed.dedup();
    Ok(placed)
}

impl<'de> Deserialize<'de> for GivenMention {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PairOrObject)
    }
}

struct PairOrObject;

impl<'de> de::Visitor<'de> for PairOrObject {
    type Value = GivenMention;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a mention as [start, end] or {"start", "end"}"#)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, pair: A) -> Result<GivenMention, A::Error> {
        match Vec::deserialize(de::value::SeqAccessDeserializer::new(pair))?[..] {
            [start, end] => Ok(GivenMention::chars(start..end)),
            ref other => Err(de::Error::invalid_length(other.len(), &self)),
        }
    }

    fn visit_map<A: de::MapAccess<'de>>(self, object: A) -> Result<GivenMention, A::Error> {
        #[derive(Deserialize)]
        struct Object {
            start: usize,
            end: usize,
            turn: Option<usize>,
        }
        let Object { start, end, turn } =
            Object::deserialize(de::value::MapAccessDeserializer::new(object))?;
        Ok(GivenMention { turn, ..GivenMention::chars(start..end) })
    }
}
