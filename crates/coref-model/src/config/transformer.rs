use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Where a pretrained model's files are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Checkpoint {
    /// A name on Hugging Face, such as `FacebookAI/roberta-base`. It is downloaded on first use.
    Hub(String),
    /// A folder. In a model folder's `config.json`, a relative path starts at that folder.
    Folder(PathBuf),
}

/// A folder if there is one, or if it starts with `.` or `/`; otherwise a name on Hugging Face.
impl FromStr for Checkpoint {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let is_path =
            text.starts_with('.') || Path::new(text).is_absolute() || Path::new(text).is_dir();
        Ok(if is_path { Self::Folder(text.into()) } else { Self::Hub(text.into()) })
    }
}

/// A pretrained BERT or RoBERTa encoder, whose own weights stay as they are.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TransformerConfig {
    /// Its `config.json`, `tokenizer.json` and `model.safetensors`.
    pub checkpoint: Checkpoint,
    /// The commit, branch or tag on Hugging Face; `main` if absent. Training sets this to the commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The files' hashes, which are checked on opening. Training sets this.
    pub sha256: BTreeMap<String, String>,
    /// How many of its layers to run.
    pub layers: usize,
    /// The layers whose outputs are mixed, ascending and ending with the last; 0 is the embeddings.
    pub taps: Vec<usize>,
    /// How many of the top layers are trained, through low-rank adapters.
    pub tuned_layers: usize,
    /// The adapters' rank.
    pub rank: usize,
    /// The most tokens that it reads at once.
    pub max_tokens: usize,
}

/// Once hashes name the files, the revision says only where to find them, and is not compared. So a
/// run resumes whether or not its checkpoint recorded one.
impl PartialEq for TransformerConfig {
    fn eq(&self, other: &Self) -> bool {
        let Self { checkpoint, revision, sha256, layers, taps, tuned_layers, rank, max_tokens } =
            self;
        (checkpoint, sha256, taps) == (&other.checkpoint, &other.sha256, &other.taps)
            && (*layers, *tuned_layers) == (other.layers, other.tuned_layers)
            && (*rank, *max_tokens) == (other.rank, other.max_tokens)
            && (!sha256.is_empty() || *revision == other.revision)
    }
}

impl TransformerConfig {
    /// Nine layers of the checkpoint, of which the top three are trained.
    pub fn new(checkpoint: Checkpoint) -> Self {
        Self {
            checkpoint,
            revision: None,
            sha256: BTreeMap::new(),
            layers: 9,
            taps: vec![0, 3, 6, 9],
            tuned_layers: 3,
            rank: 32,
            max_tokens: 400,
        }
    }

    pub(crate) fn frozen_layers(&self) -> usize {
        self.layers - self.tuned_layers
    }

    /// The frozen layers whose output is needed: the taps among them, and the last.
    pub(crate) fn frozen_taps(&self) -> Vec<usize> {
        let last = self.frozen_layers();
        self.taps.iter().copied().filter(|&tap| tap < last).chain([last]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_configuration_stored_without_a_revision_equals_one_with_the_same_files() {
        let json = r#"{"checkpoint": {"hub": "acme/tiny"}, "sha256": {"config.json": "ab"},
            "layers": 2, "taps": [2], "tuned_layers": 1, "rank": 4, "max_tokens": 64}"#;
        let stored: TransformerConfig = serde_json::from_str(json).unwrap();
        let pinned = TransformerConfig { revision: Some("1".repeat(40)), ..stored.clone() };
        assert_eq!(stored, pinned);
        let unhashed = |config: &TransformerConfig| TransformerConfig {
            sha256: BTreeMap::new(),
            ..config.clone()
        };
        assert_ne!(unhashed(&stored), unhashed(&pinned));
        assert_ne!(stored, unhashed(&stored));
    }
}
