use std::iter::Sum;
use std::ops::{Add, AddAssign};

use coref_core::Cluster;

use crate::entities::Entities;
use crate::overlap::Overlaps;
use crate::{Score, Scores, Singletons, blanc, metrics};

/// A fraction kept as its two parts, so that documents can be summed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Ratio {
    /// The credit earned.
    pub numerator: f64,
    /// The credit on offer.
    pub denominator: f64,
}

impl Ratio {
    /// The quotient, or 0 where nothing was on offer.
    pub fn value(self) -> f64 {
        if self.denominator == 0.0 { 0.0 } else { self.numerator / self.denominator }
    }
}

/// What lies behind one recall and one precision.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Measured against the key.
    pub recall: Ratio,
    /// Measured against the response.
    pub precision: Ratio,
}

impl Tally {
    /// A tally whose recall and precision share their numerator.
    pub(crate) fn of_common(common: f64, key: f64, response: f64) -> Self {
        Self {
            recall: Ratio { numerator: common, denominator: key },
            precision: Ratio { numerator: common, denominator: response },
        }
    }

    /// Recall, precision and their harmonic mean.
    pub fn score(self) -> Score {
        let (recall, precision) = (self.recall.value(), self.precision.value());
        let f1 = Ratio { numerator: 2.0 * precision * recall, denominator: precision + recall };
        Score { recall, precision, f1: f1.value() }
    }

    fn add(&mut self, other: Self) {
        self.recall.numerator += other.recall.numerator;
        self.recall.denominator += other.recall.denominator;
        self.precision.numerator += other.precision.numerator;
        self.precision.denominator += other.precision.denominator;
    }
}

/// The numerators and denominators of every metric, for one document or, summed, for many.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// MUC.
    pub muc: Tally,
    /// B³.
    pub bcub: Tally,
    /// CEAF by mentions.
    pub ceafm: Tally,
    /// CEAF by entities.
    pub ceafe: Tally,
    /// BLANC's pairs of mentions in one cluster.
    pub coreference_links: Tally,
    /// BLANC's pairs of mentions in different clusters.
    pub non_coreference_links: Tally,
    /// LEA.
    pub lea: Tally,
    /// Mention detection.
    pub mentions: Tally,
}

impl Counts {
    /// Scores one document's response against its key.
    ///
    /// A span repeated within a cluster counts once. As in the reference scorer, a span in several
    /// clusters stays only in the response's first, but in all of the key's.
    pub fn new(key: &[Cluster], response: &[Cluster], singletons: Singletons) -> Self {
        let key = Entities::of_key(key, singletons);
        let response = Entities::of_response(response, singletons);
        Self::of_entities(&key, &response)
    }

    pub(crate) fn of_entities(key: &Entities, response: &Entities) -> Self {
        let overlaps = Overlaps::new(key, response);
        Self {
            muc: metrics::muc(&overlaps),
            bcub: metrics::bcub(&overlaps),
            ceafm: metrics::ceafm(&overlaps),
            ceafe: metrics::ceafe(&overlaps),
            coreference_links: blanc::coreference_links(key, response, &overlaps),
            non_coreference_links: blanc::non_coreference_links(key, response, &overlaps),
            lea: metrics::lea(&overlaps),
            mentions: Tally::of_common(
                overlaps.common_mentions() as f64,
                key.mention_count() as f64,
                response.mention_count() as f64,
            ),
        }
    }

    /// Recall, precision and F1 for every metric.
    pub fn scores(&self) -> Scores {
        let (muc, bcub, ceafe) = (self.muc.score(), self.bcub.score(), self.ceafe.score());
        Scores {
            muc,
            bcub,
            ceafm: self.ceafm.score(),
            ceafe,
            blanc: blanc::score(self.coreference_links, self.non_coreference_links),
            lea: self.lea.score(),
            mentions: self.mentions.score(),
            conll: (muc.f1 + bcub.f1 + ceafe.f1) / 3.0,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.muc.add(other.muc);
        self.bcub.add(other.bcub);
        self.ceafm.add(other.ceafm);
        self.ceafe.add(other.ceafe);
        self.coreference_links.add(other.coreference_links);
        self.non_coreference_links.add(other.non_coreference_links);
        self.lea.add(other.lea);
        self.mentions.add(other.mentions);
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
