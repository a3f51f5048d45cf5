//! JSON lines: raw `{"id", "text"}`, a dialogue's `{"id", "turns"}`, or e2e-coref's `{"doc_key", "sentences", "clusters"}`.

mod labels;
mod object;
mod read;
mod spelling;
mod split;
mod turns;
mod write;

use object::{Object, string_or_number};
pub(crate) use read::Parser;
pub(crate) use write::{encode, with_results};

use crate::Turn;
use crate::error::LineId;
use crate::labelled_text::Cut;

const ID: &str = "id";
const DOC_KEY: &str = "doc_key";
const TEXT: &str = "text";
const TURNS: &str = "turns";
const MESSAGES: &str = "messages";
const GENRE: &str = "genre";
const SENTENCES: &str = "sentences";
const SPEAKERS: &str = "speakers";
const CLUSTERS: &str = "clusters";
const CLUSTER_TYPES: &str = "cluster_types";
const CLUSTER_TITLES: &str = "cluster_titles";
const PREDICTED_CLUSTERS: &str = "predicted_clusters";
const PREDICTED_ANTECEDENTS: &str = "predicted_antecedents";

/// Keys that can't be a column's name.
const RESERVED: [&str; 11] = [
    ID,
    DOC_KEY,
    TEXT,
    GENRE,
    SENTENCES,
    SPEAKERS,
    CLUSTERS,
    CLUSTER_TYPES,
    CLUSTER_TITLES,
    PREDICTED_CLUSTERS,
    PREDICTED_ANTECEDENTS,
];

const UNKNOWN_SPEAKER: &str = "-";

/// The line that a record came from.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    object: Object,
    /// Whether the record's document is the line's own, and not one made from its text.
    has_words: bool,
    has_prediction: bool,
}

impl Source {
    pub fn genre(&self) -> Option<String> {
        self.object.parse(GENRE).ok().flatten()
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.object.get(key).map(serde_json::value::RawValue::get)
    }

    pub fn id(&self) -> Option<LineId> {
        line_id(&self.object)
    }

    pub fn set_id(&mut self, id: &str) {
        for key in [DOC_KEY, ID] {
            if self.object.get(key).is_some() {
                self.object.set(key, id).expect("a string is JSON");
            }
        }
    }

    /// Whether the line has clusters by character offsets.
    pub fn has_labels(&self) -> bool {
        labels::are_given(&self.object)
    }

    /// Puts those clusters on the words, and gives the causes to warn of.
    pub fn label(&self, turns: Option<&[Turn]>, cut: &mut Cut) -> Result<Vec<String>, String> {
        labels::apply(&self.object, turns, cut)
    }
}

/// The id that the line's results would bear.
fn line_id(object: &Object) -> Option<LineId> {
    let (key, value) = object.first_of(&[ID, DOC_KEY])?;
    Some(LineId { name: string_or_number(key, value).ok()?, json: value.get().to_owned() })
}
