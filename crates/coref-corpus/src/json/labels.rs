//! Clusters by character offsets, as `coref resolve --to json` writes them.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::CLUSTERS;
use super::object::Object;
use crate::Turn;
use crate::error::{and_more, quote};
use crate::labelled_text::{Cut, Mention, turn_starts};

#[derive(Deserialize)]
struct Entity {
    mentions: Vec<Offsets>,
}

#[derive(Deserialize)]
struct Offsets {
    start: usize,
    end: usize,
    turn: Option<usize>,
    text: Option<String>,
}

/// Whether `clusters` is a list that starts with an object with `mentions`.
pub(super) fn has_mentions(line: &Object) -> bool {
    let clusters = line.parse::<Vec<&RawValue>>(CLUSTERS).ok().flatten().unwrap_or_default();
    let first = clusters.first().and_then(|first| serde_json::from_str(first.get()).ok());
    first.is_some_and(|first: Object| first.has("mentions"))
}

/// Whether `clusters` holds labels, if only that there are none. Otherwise it is the user's own key.
pub(super) fn are_given(line: &Object) -> bool {
    let is_empty = |clusters: Vec<IgnoredAny>| clusters.is_empty();
    has_mentions(line) || line.parse(CLUSTERS).ok().flatten().is_some_and(is_empty)
}

/// Puts the line's clusters on the words, and gives the causes to warn of.
pub(super) fn apply(
    line: &Object,
    turns: Option<&[Turn]>,
    cut: &mut Cut,
) -> Result<Vec<String>, String> {
    let entities: Vec<Entity> = line
        .parse(CLUSTERS)
        .map_err(|cause| format!(r#"{cause}; a cluster is {{"mentions": [{{"start", "end"}}]}}"#))?
        .unwrap_or_default();
    let pieces: Vec<Piece> = match turns {
        Some(turns) => turns
            .iter()
            .zip(turn_starts(turns))
            .map(|(turn, at)| Piece::new(turn.text(), at))
            .collect(),
        None => vec![Piece::new(cut.running.text(), 0)],
    };
    let (mut mentions, mut given) = (Vec::new(), Vec::new());
    for (entity, number) in entities.iter().zip(0..) {
        for offsets in &entity.mentions {
            let bytes = match (turns, offsets.turn) {
                (Some(_), None) => Err("needs its `turn`, as the line is a dialogue".to_owned()),
                (None, Some(_)) => {
                    Err("has a `turn`, but the line is read by its `text`".to_owned())
                }
                (_, turn) => match pieces.get(turn.unwrap_or(0)) {
                    Some(piece) => piece.bytes(offsets),
                    None => Err(format!("lies outside the {} turns, counted from 0", pieces.len())),
                },
            };
            let bytes = bytes.map_err(|cause| offsets.describe(&cause))?;
            mentions.push(Mention { bytes, entity: Some(number) });
            given.push(offsets);
        }
    }
    let misfits = cut.label(&mentions)?;
    if let Some(&index) = misfits.empty.first() {
        return Err(given[index].describe("holds no word"));
    }
    let flaws = [
        (misfits.widened, "cuts a word, so it is widened to whole words"),
        (misfits.repeated, "has the same words as another, so it is left out"),
    ];
    let cause = |(indices, flaw): (Vec<usize>, &str)| {
        Some(given[*indices.first()?].describe(flaw) + &and_more(indices.len()))
    };
    Ok(flaws.into_iter().filter_map(cause).collect())
}

impl Offsets {
    fn describe(&self, flaw: &str) -> String {
        let turn = self.turn.map(|turn| format!(" of turn {turn}")).unwrap_or_default();
        format!("in `{CLUSTERS}`: the mention from {} to {}{turn} {flaw}", self.start, self.end)
    }
}

/// The text, or one turn: what offsets count in.
struct Piece<'a> {
    text: &'a str,
    /// Where it starts in the running text.
    start: usize,
    /// The byte of every [`STRIDE`]th character.
    marks: Vec<usize>,
}

const STRIDE: usize = 64;

fn boundaries(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().map(|(byte, _)| byte).chain([text.len()])
}

impl<'a> Piece<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        Self { text, start, marks: boundaries(text).step_by(STRIDE).collect() }
    }

    fn byte(&self, character: usize) -> Option<usize> {
        let mark = *self.marks.get(character / STRIDE)?;
        Some(mark + boundaries(&self.text[mark..]).nth(character % STRIDE)?)
    }

    fn bytes(&self, offsets: &Offsets) -> Result<std::ops::Range<usize>, String> {
        if offsets.end < offsets.start {
            return Err("ends before it starts".to_owned());
        }
        let Some((start, end)) = self.byte(offsets.start).zip(self.byte(offsets.end)) else {
            return Err(format!(
                "lies outside its text of {} characters",
                self.text.chars().count()
            ));
        };
        let found = &self.text[start..end];
        if let Some(text) = offsets.text.as_deref().filter(|&text| text != found) {
            let (found, text) = (quote(found), quote(text));
            return Err(format!("is {found}, but its `text` is {text}; offsets count characters"));
        }
        Ok(self.start + start..self.start + end)
    }
}
