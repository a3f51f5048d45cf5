use serde::{Deserialize, Serialize};

use crate::{EVIDENCE, Evidence};

/// What is added to the pair scores' support for an entity: the evidence's prior, a weighted sum
/// of it, and a small layer of rectified units. The default has learned nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scorer {
    /// A weight for each number of the evidence. Missing ones are 0.
    pub linear: Vec<f32>,
    /// The same for each unit.
    pub units: Vec<Vec<f32>>,
    /// A weight for each unit's output.
    pub outputs: Vec<f32>,
    /// What joining two people's names costs, beyond what was learned.
    pub wariness: f32,
}

impl Scorer {
    /// The most units.
    pub const MAX_UNITS: usize = 256;

    /// What the evidence adds to a score.
    pub fn score(&self, evidence: &Evidence) -> f32 {
        let values = evidence.values();
        let weighted =
            |weights: &[f32]| weights.iter().zip(values).map(|(a, b)| a * b).sum::<f32>();
        let units =
            self.units.iter().zip(&self.outputs).map(|(unit, out)| out * weighted(unit).max(0.0));
        evidence.prior() + weighted(&self.linear) + units.sum::<f32>()
            - self.wariness * evidence.clash
    }

    /// Whether its lists fit each other and the evidence, and hold numbers of a sane size.
    pub fn is_valid(&self) -> bool {
        let rows = || self.units.iter().chain([&self.linear]);
        self.units.len() == self.outputs.len()
            && self.units.len() <= Self::MAX_UNITS
            && self.wariness.abs() <= 1000.0
            && rows().all(|row| row.len() <= EVIDENCE)
            && rows().chain([&self.outputs]).flatten().all(|weight| weight.abs() <= 1000.0)
    }
}
