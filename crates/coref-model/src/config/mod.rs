//! The settings of the span ranker. Start from a preset and change its fields.

mod categories;
mod presets;
mod transformer;
mod validate;

use std::path::PathBuf;

pub use categories::{AddedInput, CategoryConfig, TrustedLinks};
pub use coref_entities::Scorer as EntityScorer;
pub use coref_features::{Combination, Comparison, PairCategory, SurfaceFeature};
use serde::{Deserialize, Serialize};
pub use transformer::{Checkpoint, TransformerConfig};

/// The whole architecture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelConfig {
    /// What makes a word's input vector x.
    pub words: WordConfig,
    /// The BiLSTM that gives x*.
    pub context: ContextConfig,
    /// How spans are found and represented.
    pub spans: SpanConfig,
    /// How pairs of spans are chosen and scored.
    pub pairs: PairConfig,
    /// What else is predicted of each span.
    #[serde(default)]
    pub heads: HeadConfig,
    /// How scores become clusters.
    pub decoding: DecodingConfig,
    /// The function between hidden layers.
    pub activation: Activation,
    /// Dropout everywhere but on the word inputs.
    pub dropout: f32,
    /// The size of each embedding of a width, a distance, a genre or another class.
    pub feature_size: usize,
    /// Whether trained weights are rounded to 8 bits as the model is opened, for speed.
    #[serde(default)]
    pub int8: bool,
    /// The columns that the model's own tagger fills in. Training sets this.
    pub tagged_columns: Vec<Column>,
}

fn is_zero(number: &f32) -> bool {
    *number == 0.0
}

/// The function between hidden layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// max(x, 0).
    Relu,
    /// GELU.
    Gelu,
}

/// The parts of a word's input vector x. Any mix of them works.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WordConfig {
    /// Whether to use the mean of the word's pieces in the model's frozen word table.
    pub table: bool,
    /// A pretrained encoder.
    pub transformer: Option<TransformerConfig>,
    /// Files of fixed vectors in GloVe's text layout.
    pub vectors: Vec<OutsideFile>,
    /// A character CNN.
    pub characters: Option<CharacterConfig>,
    /// Classes whose embeddings are summed.
    pub surface: Vec<SurfaceFeature>,
    /// The size of that sum.
    pub surface_size: usize,
    /// Annotation schemes seen in training, besides that of the output. Training sets this.
    pub other_schemes: Vec<String>,
    /// Columns of word labels, each one-hot, and all zero for a label that is not listed.
    pub columns: Vec<Column>,
    /// The vector of the word's Wikipedia categories.
    pub categories: Option<CategoryConfig>,
    /// The size that the parts are projected to. Without it they are concatenated.
    pub projection: Option<usize>,
    /// Dropout on the parts.
    pub dropout: f32,
    /// The share of words whose fixed vectors are hidden in training.
    pub word_dropout: f32,
}

/// A file that a model needs but does not contain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OutsideFile {
    /// Where it is. In a model folder's `config.json`, a relative path starts at that folder.
    pub path: PathBuf,
    /// Its hash, which is checked on opening. Training sets this.
    pub sha256: Option<String>,
}

impl OutsideFile {
    /// The file at this path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), sha256: None }
    }
}

/// A named column of a document, and its labels.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Column {
    /// The column's name, such as `pos_tags`.
    pub name: String,
    /// The labels. If there are none, training lists those that it finds.
    #[serde(default)]
    pub labels: Vec<String>,
}

impl Column {
    /// The column of this name, with the labels that training finds.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), labels: Vec::new() }
    }
}

/// A convolution over a word's characters, with ReLU and the maximum over time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterConfig {
    /// The size of a character's embedding.
    pub size: usize,
    /// The widths of the filters.
    pub widths: Vec<usize>,
    /// The number of filters of each width.
    pub filters: usize,
}

/// A BiLSTM that reads each sentence, or each run of them, alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ContextConfig {
    /// The number of layers.
    pub layers: usize,
    /// The size of each direction.
    pub hidden: usize,
    /// Whether the forget gate is 1 − the input gate.
    pub coupled_gates: bool,
    /// Whether a layer gives LayerNorm(input + 2 × output). x must then be twice `hidden`.
    pub residual: bool,
    /// Dropout on the state, with one mask for a whole sentence.
    pub recurrent_dropout: f32,
    /// Neighbouring sentences are read as one as long as they come to at most this many words.
    #[serde(default)]
    pub run_words: usize,
}

/// How spans are found and represented.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SpanConfig {
    /// The most words in a mention.
    pub max_width: usize,
    /// The spans kept for each word.
    pub keep_ratio: f32,
    /// The spans kept on top of that, so that a short text has enough.
    pub keep_extra: usize,
    /// A span whose mention score is lower is not kept, even where there is room.
    #[serde(default)]
    pub least_score: Option<f32>,
    /// The hidden layers of the head attention's score. With none it is linear.
    pub head_hidden: Vec<usize>,
    /// Whether the head is attention over both x* and x, rather than over x.
    pub head_has_context: bool,
    /// The hidden layers of the mention score.
    pub mention_hidden: Vec<usize>,
    /// Whether the mention score reads the head, besides both ends and the width.
    pub mention_reads_head: bool,
    /// The size that a span's ends, head and width are projected to. Without it they are concatenated.
    pub projection: Option<usize>,
}

/// What is predicted of each span, besides its antecedent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HeadConfig {
    /// The entity types. If it is empty, training lists them.
    pub entity_types: Option<Vec<String>>,
    /// Whether to predict which of "he", "she", "it" and "they" its entity takes.
    pub pronouns: bool,
}

/// How pairs of spans are chosen and scored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PairConfig {
    /// The most antecedents that are scored for a span.
    pub antecedents: usize,
    /// Whether they are the best by a cheap score (Lee et al. 2018), rather than the nearest.
    pub coarse_to_fine: bool,
    /// The hidden layers of the pair score.
    pub hidden: Vec<usize>,
    /// Classes of pair, each with an embedding.
    pub categories: Vec<PairCategory>,
    /// Numbers that compare the two spans' words.
    pub comparisons: Vec<Comparison>,
    /// Whether to add the attention on shared words and the similarity of the heads.
    pub compare_heads: bool,
    /// The genres with an embedding; all others share one. If it is empty, training lists them.
    pub genres: Option<Vec<String>>,
    /// A column of entity tags. A pair gets one bit for each type, set when both spans have it.
    pub entity_types: Option<Column>,
}

/// How scores become clusters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DecodingConfig {
    /// The score that a link must beat.
    pub dummy_score: f32,
    /// How much less it need be for he, she, it and they in a text's first 100 words.
    #[serde(default)]
    pub opening_discount: f32,
    /// The slope and intercept that turn a link's log odds into calibrated ones.
    pub calibration: [f32; 2],
    /// Whether "he" or "Mr Reed" is kept out of the cluster of "she" or "Ann", "it" out of either's, and the reverse.
    pub gender_agreement: bool,
    /// Whether a cluster is kept from holding two speakers' "I", or one speaker's "I" and "you".
    #[serde(default)]
    pub speaker_agreement: bool,
    /// The least probability of a replacement, unless the caller gives another.
    pub rewrite_threshold: f32,
    /// The slope and intercept that calibrate that probability's log odds.
    #[serde(default)]
    pub rewrite_calibration: Option<[f32; 2]>,
    /// What those log odds gain with the log of the number of the cluster's mentions that are no pronouns.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rewrite_support: f32,
    /// What they gain with the log of the number that bear the name, with the log odds of the
    /// mention's own link, and where the nearest noun phrase behind it has other words than the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewrite_evidence: Option<[f32; 3]>,
    /// Weighs a span against each whole cluster. Without it, the best pair decides. Tuning fits it.
    #[serde(default)]
    pub entities: Option<EntityScorer>,
    /// About the most words read at once. A longer document is read in several windows.
    pub window: usize,
    /// The most spans that are remembered from earlier windows.
    pub memory: usize,
}

impl ModelConfig {
    /// The names of the columns that the model reads.
    pub(crate) fn needed_columns(&self) -> Vec<&str> {
        let columns = self.words.columns.iter().chain(&self.pairs.entity_types);
        let mut names: Vec<&str> = columns.map(|column| column.name.as_str()).collect();
        names.extend(self.words.categories.as_ref().map(|_| coref_core::column::NER_TAGS));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Makes relative paths start at a model's folder.
    pub(crate) fn anchor(&mut self, folder: &std::path::Path) {
        self.outside_files().for_each(|file| file.path = folder.join(&file.path));
        if let Some(TransformerConfig { checkpoint: Checkpoint::Folder(path), .. }) =
            &mut self.words.transformer
        {
            *path = folder.join(&*path);
        }
    }

    pub(crate) fn outside_files(&mut self) -> impl Iterator<Item = &mut OutsideFile> {
        let categories = self.words.categories.iter_mut();
        let categories = categories.flat_map(|c| c.vectors.iter_mut().chain([&mut c.index]));
        self.words.vectors.iter_mut().chain(categories)
    }
}
