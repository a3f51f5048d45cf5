use std::collections::BTreeMap;
use std::ops::Range;

use coref_core::Document;
use serde::{Deserialize, Serialize};

use super::{Findings, Resolution};
use crate::Error;
use crate::prepared::{Layout, Prepared};

/// All of a [`Resolution`], in a form that serde can carry to another process.
///
/// It is for passing between copies of one release. To store results, serialise the resolution.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    id: String,
    genre: Option<String>,
    text: String,
    sentences: Vec<Vec<String>>,
    /// Each speaker in turn, with the word at which they stop.
    speakers: Vec<(Option<String>, usize)>,
    columns: BTreeMap<String, Vec<String>>,
    word_ranges: Vec<(usize, usize)>,
    turns: Vec<Range<usize>>,
    layout: Layout,
    findings: Findings,
}

impl From<&Resolution> for Snapshot {
    fn from(Resolution { prepared, findings, .. }: &Resolution) -> Self {
        let Prepared { text, document, word_ranges, turns, layout } = prepared;
        let words = document.words();
        let stops = (1..=words.len()).filter(|&end| {
            end == words.len() || document.speaker(end) != document.speaker(end - 1)
        });
        Self {
            id: document.id().to_owned(),
            genre: document.genre().map(String::from),
            text: text.to_string(),
            sentences: document.sentences().iter().map(|s| words[s.clone()].to_vec()).collect(),
            speakers: stops.map(|end| (document.speaker(end - 1).map(String::from), end)).collect(),
            columns: document
                .columns()
                .map(|(name, values)| (name.into(), values.into()))
                .collect(),
            word_ranges: word_ranges.iter().map(|word| (word.start, word.end)).collect(),
            turns: turns.clone(),
            layout: *layout,
            findings: findings.clone(),
        }
    }
}

impl TryFrom<Snapshot> for Resolution {
    type Error = Error;

    fn try_from(snapshot: Snapshot) -> Result<Self, Error> {
        let Snapshot { text, turns, layout, findings, .. } = snapshot;
        let given = findings.given.mentions.iter().map(|(_, bytes)| bytes);
        let is_whole = turns.iter().chain(given).all(|bytes| text.get(bytes.clone()).is_some());
        if !is_whole || !turns.is_sorted_by(|a, b| a.end <= b.start) {
            return Err(Error::invalid("the snapshot's offsets do not fit its text"));
        }
        let mut document = Document::new(snapshot.id, snapshot.sentences);
        document.set_genre(snapshot.genre);
        let mut speakers = Vec::new();
        for (speaker, end) in &snapshot.speakers {
            speakers.resize(document.words().len().min(*end), speaker.as_deref());
        }
        document.set_speakers(speakers).map_err(Error::refused)?;
        for (name, values) in snapshot.columns {
            document.set_column(name, values).map_err(Error::refused)?;
        }
        let word_ranges = snapshot.word_ranges.into_iter().map(|(start, end)| start..end).collect();
        let plain = Prepared::from_aligned(text, document, word_ranges)?;
        Self::assemble(Prepared { turns, layout, ..plain }, findings)
    }
}
