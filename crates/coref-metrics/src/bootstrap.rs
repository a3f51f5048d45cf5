use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Counts, Error, Metric, Scores};

/// How much would a score change on another sample of such documents?
///
/// It draws as many documents as there are, with replacement, scores their sum, and repeats.
/// The same seed gives the same result on every machine.
///
/// ```
/// use coref_core::{Cluster, Span};
/// use coref_metrics::{Bootstrap, Counts, Singletons};
///
/// let key = [Cluster::new([Span::new(0, 0)?, Span::new(2, 2)?])];
/// let right = Counts::new(&key, &key, Singletons::Kept);
/// let wrong = Counts::new(&key, &[], Singletons::Kept);
///
/// // Winning one document in three is no evidence.
/// let ahead = Bootstrap::default().differences(&[right; 3], &[right, right, wrong])?;
/// assert!(ahead.conll.interval.estimate > 0.0 && ahead.conll.p_value > 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Bootstrap {
    samples: usize,
    confidence: f64,
    seed: u64,
}

/// A value and its percentile confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The value on the documents as given.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One response's F1 less another's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The difference and its interval.
    #[serde(flatten)]
    pub interval: Interval,
    /// Two-sided: twice the share of samples at 0 or on its rarer side, and at most 1. One is added
    /// to both parts of that share, so it is never 0.
    pub p_value: f64,
}

/// A result for each metric's F1, and for the CoNLL score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PerMetric<T> {
    muc: T,
    bcub: T,
    ceafm: T,
    ceafe: T,
    blanc: T,
    lea: T,
    mentions: T,
    /// The result for the CoNLL score.
    pub conll: T,
}

impl<T> PerMetric<T> {
    /// The result for one metric's F1.
    pub fn get(&self, metric: Metric) -> &T {
        match metric {
            Metric::Muc => &self.muc,
            Metric::Bcub => &self.bcub,
            Metric::Ceafm => &self.ceafm,
            Metric::Ceafe => &self.ceafe,
            Metric::Blanc => &self.blanc,
            Metric::Lea => &self.lea,
            Metric::Mentions => &self.mentions,
        }
    }

    /// Calls `result` with a way to read each F1 in turn.
    fn new(result: impl Fn(fn(&Scores) -> f64) -> T) -> Self {
        Self {
            muc: result(|scores| scores.muc.f1),
            bcub: result(|scores| scores.bcub.f1),
            ceafm: result(|scores| scores.ceafm.f1),
            ceafe: result(|scores| scores.ceafe.f1),
            blanc: result(|scores| scores.blanc.f1),
            lea: result(|scores| scores.lea.f1),
            mentions: result(|scores| scores.mentions.f1),
            conll: result(|scores| scores.conll),
        }
    }
}

impl Default for Bootstrap {
    /// 10,000 samples, 95% confidence and seed 0.
    fn default() -> Self {
        Self { samples: 10_000, confidence: 0.95, seed: 0 }
    }
}

impl Bootstrap {
    /// The most samples that can be asked for.
    pub const MAX_SAMPLES: usize = 1_000_000;

    /// A bootstrap of this many samples, whose intervals hold the fraction `confidence` of them.
    pub fn new(samples: usize, confidence: f64, seed: u64) -> Result<Self, Error> {
        if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            Err(Error::Samples)
        } else if confidence > 0.0 && confidence < 1.0 {
            Ok(Self { samples, confidence, seed })
        } else {
            Err(Error::Confidence)
        }
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The fraction of the samples that an interval holds.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The seed of the draws.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// An interval for each F1 of one response, given its counts for each document.
    pub fn intervals(&self, documents: &[Counts]) -> Result<PerMetric<Interval>, Error> {
        let samples = self.resample(documents)?;
        let observed = scores(documents.iter().copied());
        Ok(PerMetric::new(|f1| self.interval(f1(&observed), samples.iter().map(f1).collect())))
    }

    /// The paired bootstrap: by how much each F1 of `first` exceeds that of `second`. Both must
    /// list the same documents in the same order.
    pub fn differences(
        &self,
        first: &[Counts],
        second: &[Counts],
    ) -> Result<PerMetric<Difference>, Error> {
        if first.len() != second.len() {
            return Err(Error::Unpaired);
        }
        // One seed draws the same documents for both.
        let samples = (self.resample(first)?, self.resample(second)?);
        let observed = (scores(first.iter().copied()), scores(second.iter().copied()));
        Ok(PerMetric::new(|f1| {
            let gaps: Vec<f64> =
                samples.0.iter().zip(&samples.1).map(|(a, b)| f1(a) - f1(b)).collect();
            let not_ahead = gaps.iter().filter(|&&gap| gap <= 0.0).count();
            let not_behind = gaps.iter().filter(|&&gap| gap >= 0.0).count();
            let tail = (not_ahead.min(not_behind) + 1) as f64 / (gaps.len() + 1) as f64;
            let interval = self.interval(f1(&observed.0) - f1(&observed.1), gaps);
            Difference { interval, p_value: (2.0 * tail).min(1.0) }
        }))
    }

    fn resample(&self, documents: &[Counts]) -> Result<Vec<Scores>, Error> {
        if documents.len() < 2 {
            return Err(Error::TooFewDocuments);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut draw = || documents[rng.random_range(0..documents.len())];
        Ok((0..self.samples).map(|_| scores(documents.iter().map(|_| draw()))).collect())
    }

    fn interval(&self, estimate: f64, mut samples: Vec<f64>) -> Interval {
        samples.sort_unstable_by(f64::total_cmp);
        let last = samples.len() - 1;
        let outside = ((1.0 - self.confidence) / 2.0 * last as f64) as usize;
        Interval { estimate, low: samples[outside], high: samples[last - outside] }
    }
}

fn scores(documents: impl Iterator<Item = Counts>) -> Scores {
    documents.sum::<Counts>().scores()
}
