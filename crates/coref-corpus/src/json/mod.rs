//! JSON lines: raw `{"id", "text"}`, a dialogue's `{"id", "turns"}`, or e2e-coref's `{"doc_key", "sentences", "clusters"}`.

mod object;
mod read;
mod write;

use object::Object;
pub(crate) use read::read;
pub(crate) use write::{encode, with_results};

const ID: &str = "id";
const DOC_KEY: &str = "doc_key";
const TEXT: &str = "text";
const TURNS: &str = "turns";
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
}
