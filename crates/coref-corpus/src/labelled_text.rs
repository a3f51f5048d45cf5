//! Raw text whose mentions are marked by position, as a document of the resolver's own words.

use std::collections::HashMap;
use std::ops::Range;

use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};

use crate::{Cluster, Document, RunningText, Span, Turn};

/// What stands between two turns in a dialogue's running text.
pub(crate) const TURN_GAP: &str = "\n\n";

/// A mention, by its bytes in the running text.
#[derive(Debug, Clone)]
pub(crate) struct Mention {
    pub bytes: Range<usize>,
    /// `None` for a singleton.
    pub entity: Option<u64>,
}

/// The mentions that did not fit the words as they were marked, by index.
#[derive(Default)]
pub(crate) struct Misfits {
    pub widened: Vec<usize>,
    /// Left out, as another mention has the same words.
    pub repeated: Vec<usize>,
    /// Left out, as they hold no word.
    pub empty: Vec<usize>,
}

/// A text or dialogue, cut as the resolver cuts it.
pub(crate) struct Cut {
    pub document: Document,
    pub running: RunningText,
}

impl Cut {
    pub fn text(text: &str) -> Result<Self, String> {
        let (document, word_ranges) =
            coref_text::tokenize(text).map_err(|error| error.to_string())?.into_parts();
        Ok(Self { document, running: RunningText::new(text.to_owned(), word_ranges) })
    }

    pub fn turns(turns: &[Turn]) -> Result<Self, String> {
        if turns.iter().map(|turn| turn.text().len()).sum::<usize>() > MAX_TEXT_BYTES {
            return Err(format!("the turns are larger than the limit of {MAX_TEXT_BYTES} bytes"));
        }
        let (mut sentences, mut speakers, mut word_ranges) = (Vec::new(), Vec::new(), Vec::new());
        for (turn, start) in turns.iter().zip(turn_starts(turns)) {
            let (part, ranges) =
                coref_text::tokenize(turn.text()).map_err(|error| error.to_string())?.into_parts();
            sentences
                .extend(part.sentences().iter().map(|words| part.words()[words.clone()].to_vec()));
            word_ranges.extend(ranges.into_iter().map(|word| start + word.start..start + word.end));
            speakers.resize(word_ranges.len(), turn.speaker());
            if word_ranges.len() > MAX_WORDS {
                return Err(format!("the document has more than the limit of {MAX_WORDS} words"));
            }
        }
        let mut document = Document::new("", sentences);
        document.set_speakers(speakers).map_err(|error| error.to_string())?;
        Ok(Self { document, running: RunningText::new(joined(turns), word_ranges) })
    }

    /// Gives the document these mentions' clusters, in order of first mention.
    pub fn label(&mut self, mentions: &[Mention]) -> Result<Misfits, String> {
        let mut misfits = Misfits::default();
        let mut sizes: HashMap<u64, usize> = HashMap::new();
        let mut found = Vec::with_capacity(mentions.len());
        let words = self.running.word_ranges();
        for (index, Mention { bytes, entity }) in mentions.iter().enumerate() {
            let first = words.partition_point(|word| word.end <= bytes.start);
            let end = words.partition_point(|word| word.start < bytes.end);
            if bytes.is_empty() || end <= first {
                misfits.empty.push(index);
                continue;
            }
            let is_widened = words[first].start < bytes.start || bytes.end < words[end - 1].end;
            misfits.widened.extend(is_widened.then_some(index));
            if let Some(entity) = entity {
                *sizes.entry(*entity).or_default() += 1;
            }
            let span = Span::new(first, end - 1).map_err(|error| error.to_string())?;
            found.push((span, is_widened, index));
        }
        // Of mentions with the same words, one in a chain says most, and then one that fitted.
        found.sort_by_key(|&(span, is_widened, index)| {
            let is_alone = mentions[index].entity.is_none_or(|entity| sizes[&entity] == 1);
            (span, is_alone, is_widened, index)
        });
        let mut clusters: Vec<Vec<Span>> = Vec::new();
        let mut places = HashMap::new();
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let (span, _, index) = same[0];
            if !same.iter().any(|&(_, is_widened, _)| is_widened) {
                misfits.repeated.extend(same[1..].iter().map(|&(.., index)| index));
            }
            let next = clusters.len();
            let place =
                mentions[index].entity.map_or(next, |key| *places.entry(key).or_insert(next));
            if place == next {
                clusters.push(Vec::new());
            }
            clusters[place].push(span);
        }
        self.document
            .set_clusters(clusters.into_iter().map(Cluster::new).collect())
            .map_err(|error| error.to_string())?;
        Ok(misfits)
    }
}

/// A dialogue's running text.
pub(crate) fn joined(turns: &[Turn]) -> String {
    turns.iter().map(Turn::text).collect::<Vec<_>>().join(TURN_GAP)
}

/// Where each turn starts in the running text.
pub(crate) fn turn_starts(turns: &[Turn]) -> impl Iterator<Item = usize> {
    turns.iter().scan(0, |next, turn| {
        Some(std::mem::replace(next, *next + turn.text().len() + TURN_GAP.len()))
    })
}
