use serde::{Deserialize, Serialize};

/// How a span's scores against the earlier spans, its antecedent apart, become one number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aggregate {
    /// Their mean.
    #[default]
    Mean,
    /// The lowest, so that one bad pair is enough to fail the check.
    Min,
}

/// The settings of cluster modification.
///
/// The default is the poster's best: mean, a margin of −2, and fewer than 7 spans. A missing key
/// deserialises to its default, and an unknown key is an error.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Mean or minimum.
    pub aggregate: Aggregate,
    /// A check that comes to less than this drops a span. It depends on the model's scale of
    /// scores, so tune it for each model.
    pub margin: f32,
    /// Only clusters of fewer spans than this are refined. `None` refines all, in time that grows
    /// with the square of a cluster's size.
    pub max_size: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Aggregate::Mean, -2.0, Some(7))
    }
}

impl Settings {
    /// Settings with these values.
    pub fn new(aggregate: Aggregate, margin: f32, max_size: Option<usize>) -> Self {
        Self { aggregate, margin, max_size }
    }

    /// Whether a cluster of this many spans is checked at all. Others need no pair scores.
    pub fn applies_to(&self, size: usize) -> bool {
        size >= 3 && self.max_size.is_none_or(|max_size| size < max_size)
    }
}
