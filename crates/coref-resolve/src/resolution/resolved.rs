//! A rewritten text in the form that JSON and Python give it.

use std::ops::Range;

use coref_render::{Alignment, Edit, RewriteOptions, Rewritten};
use coref_text::CharOffsets;
use serde::{Serialize, Serializer};

use super::{Resolution, printed};
use crate::prepared::{Layout, Prepared};

/// A rewritten text that can be traced to its input. All its offsets count Unicode scalar values.
///
/// It serialises as `{"resolved", "resolved_turns", "edits"}`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Resolved {
    /// The text with pronouns replaced. Turns are joined as in [`Resolution::text`].
    #[serde(rename = "resolved")]
    pub text: String,
    /// Each turn with its pronouns replaced, if the input had turns.
    #[serde(rename = "resolved_turns", skip_serializing_if = "Option::is_none")]
    pub turns: Option<Vec<String>>,
    /// The replacements, in text order. They never overlap.
    pub edits: Vec<Change>,
    /// Maps ranges between `text` and the whole original text.
    #[serde(skip)]
    pub alignment: Alignment,
}

/// An [`Edit`] in the input's own terms.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The first character that was replaced, counted as a [mention's](crate::Mention::char_range) is.
    pub start: usize,
    /// The character after the last.
    pub end: usize,
    /// What replaces them.
    pub text: String,
    /// See [`Edit::score`].
    #[serde(serialize_with = "write_printed")]
    pub score: f32,
    /// See [`Edit::probability`].
    #[serde(serialize_with = "write_printed")]
    pub probability: f32,
    /// Its turn, counted from 0, if the input had turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
}

fn write_printed<S: Serializer>(score: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(printed(*score))
}

impl Resolution {
    /// What [`rewrite`](Self::rewrite) gives, by turn and in characters.
    pub fn resolved(&self, options: RewriteOptions) -> Resolved {
        let (prepared, rewritten) = (&self.prepared, self.rewrite(options));
        let turn = |turn: &Range<usize>| rewritten.text()[image(&rewritten, turn)].to_owned();
        let turns = prepared.turns.iter().map(turn);
        Resolved {
            turns: (prepared.layout != Layout::Plain).then(|| turns.collect()),
            ..part(prepared, &rewritten, &(0..prepared.text.len()))
        }
    }

    /// The same for a dialogue's last turn, as if that were the whole text.
    pub(crate) fn last_turn_resolved(&self, options: RewriteOptions) -> Resolved {
        let last = self.prepared.turns.last().cloned().unwrap_or_default();
        let mut resolved = part(&self.prepared, &self.rewrite(options), &last);
        resolved.edits.iter_mut().for_each(|change| change.turn = None);
        resolved
    }
}

fn image(rewritten: &Rewritten, original: &Range<usize>) -> Range<usize> {
    rewritten.to_rewritten(original.clone()).expect("the range lies inside the text")
}

/// What became of these bytes of the original.
fn part(prepared: &Prepared, rewritten: &Rewritten, old: &Range<usize>) -> Resolved {
    let new = image(rewritten, old);
    let (before, after) = (CharOffsets::new(&prepared.text), CharOffsets::new(rewritten.text()));
    let chars = |offsets: &CharOffsets, origin: usize, bytes: &Range<usize>| {
        let chars = |byte| offsets.offset(byte).expect("edits and turns are whole characters");
        chars(bytes.start) - chars(origin)..chars(bytes.end) - chars(origin)
    };
    let change = |edit: &Edit| {
        let (turn, origin) = prepared.place(edit.original.start);
        let Range { start, end } = chars(&before, origin, &edit.original);
        let text = rewritten.text()[edit.rewritten.clone()].to_owned();
        Change { start, end, text, score: edit.score, probability: edit.probability, turn }
    };
    let pair = |edit: &Edit| {
        [chars(&before, old.start, &edit.original), chars(&after, new.start, &edit.rewritten)]
    };
    let edits = || rewritten.edits().iter().filter(|edit| old.contains(&edit.original.start));
    let lengths = [chars(&before, old.start, old).end, chars(&after, new.start, &new).end];
    Resolved {
        text: rewritten.text()[new.clone()].to_owned(),
        turns: None,
        edits: edits().map(change).collect(),
        alignment: Alignment::new(edits().map(pair).collect(), lengths),
    }
}
