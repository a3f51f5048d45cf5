use std::fmt;

use serde::{Deserialize, Serialize};

/// A measure that has a recall, a precision and an F1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// The links needed to join each cluster (Vilain et al. 1995).
    Muc,
    /// B³: each mention's share of its cluster (Bagga and Baldwin 1998).
    Bcub,
    /// The mentions shared under the best one-to-one alignment of clusters (Luo 2005).
    Ceafm,
    /// The clusters' similarity under their best one-to-one alignment (Luo 2005).
    Ceafe,
    /// The mean over coreference and non-coreference links (Luo et al. 2014).
    Blanc,
    /// Each cluster's share of resolved links, weighted by its size (Moosavi and Strube 2016).
    Lea,
    /// Spans found, whatever their clusters.
    Mentions,
}

impl Metric {
    /// Every metric, in the order of reports.
    pub const ALL: &'static [Metric] =
        &[Self::Muc, Self::Bcub, Self::Ceafm, Self::Ceafe, Self::Blanc, Self::Lea, Self::Mentions];

    /// The metric's key in JSON, such as `bcub`. `Display` gives its name in print, such as `B³`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Muc => "muc",
            Self::Bcub => "bcub",
            Self::Ceafm => "ceafm",
            Self::Ceafe => "ceafe",
            Self::Blanc => "blanc",
            Self::Lea => "lea",
            Self::Mentions => "mentions",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Muc => "MUC",
            Self::Bcub => "B³",
            Self::Ceafm => "CEAF-m",
            Self::Ceafe => "CEAF-e",
            Self::Blanc => "BLANC",
            Self::Lea => "LEA",
            Self::Mentions => "Mentions",
        })
    }
}

/// One metric's result, as fractions from 0 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// How much of the key the response has.
    pub recall: f64,
    /// How much of the response the key has.
    pub precision: f64,
    /// The harmonic mean of the two. For BLANC, the mean F1 of its two kinds of link.
    pub f1: f64,
}

/// Every metric's result. It serialises to the object that `coref score --json` writes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// See [`Metric::Muc`].
    pub muc: Score,
    /// See [`Metric::Bcub`].
    pub bcub: Score,
    /// See [`Metric::Ceafm`].
    pub ceafm: Score,
    /// See [`Metric::Ceafe`].
    pub ceafe: Score,
    /// See [`Metric::Blanc`].
    pub blanc: Score,
    /// See [`Metric::Lea`].
    pub lea: Score,
    /// See [`Metric::Mentions`].
    pub mentions: Score,
    /// The CoNLL score: the mean F1 of MUC, B³ and CEAF-e.
    pub conll: f64,
}

impl Scores {
    /// One metric's result.
    pub fn get(&self, metric: Metric) -> Score {
        match metric {
            Metric::Muc => self.muc,
            Metric::Bcub => self.bcub,
            Metric::Ceafm => self.ceafm,
            Metric::Ceafe => self.ceafe,
            Metric::Blanc => self.blanc,
            Metric::Lea => self.lea,
            Metric::Mentions => self.mentions,
        }
    }
}
