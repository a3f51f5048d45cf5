//! The interval of a gain, which another sample of documents and other seeds would both move.

use coref_metrics::{Bootstrap, Counts};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::tables::{NOTHING, conll, mean, variance};
use crate::error::{Error, Result};

/// How the seeds of two rows relate.
#[derive(Clone, Copy)]
pub(super) enum Seeds {
    /// Each row trained its own models.
    Independent,
    /// Both rows decode the same models.
    Paired,
}

/// The gain in CoNLL F1 with its 95% interval, from each seed's counts of each document.
///
/// A paired bootstrap gives the documents' share of each side, and a t interval the seeds'. They are
/// added in quadrature. Three seeds are too few to resample.
pub(super) fn gain(ours: &[Vec<Counts>], baseline: &[Vec<Counts>], seeds: Seeds) -> Result<String> {
    let pooled = |runs: &[Vec<Counts>]| -> Vec<Counts> {
        let documents = 0..runs.first().map_or(0, Vec::len);
        documents.map(|document| runs.iter().map(|counts| counts[document]).sum()).collect()
    };
    let (first, second) = (pooled(ours), pooled(baseline));
    if first.len() < 2 || first.len() != second.len() {
        return Ok(NOTHING.to_owned());
    }
    let sampled = Bootstrap::default().differences(&first, &second)?.conll.interval;
    let [ours, baseline] =
        [ours, baseline].map(|runs| runs.iter().map(|counts| conll(counts)).collect::<Vec<_>>());
    let from_seeds = match seeds {
        Seeds::Independent => half_width(&[&ours, &baseline])?,
        Seeds::Paired => {
            half_width(&[&ours.iter().zip(&baseline).map(|(a, b)| a - b).collect::<Vec<_>>()])?
        }
    };
    let estimate = mean(&ours) - mean(&baseline);
    let side = |end: f64| (100.0 * (end - sampled.estimate)).hypot(from_seeds);
    let (low, high) = (estimate - side(sampled.low), estimate + side(sampled.high));
    let caveat = if ours.len() < 2 { ", one seed" } else { "" };
    Ok(format!("{estimate:+.2} ({low:+.2} to {high:+.2}{caveat})"))
}

/// Half of Welch's 95% interval for a sum of the samples' means. A sample of one adds nothing.
fn half_width(samples: &[&[f64]]) -> Result<f64> {
    let squared_errors = || {
        let count = |sample: &[f64]| sample.len() as f64;
        samples.iter().filter_map(move |each| Some((variance(each)? / count(each), count(each))))
    };
    let total: f64 = squared_errors().map(|(error, _)| error).sum();
    if total == 0.0 {
        return Ok(0.0);
    }
    let parts: f64 =
        squared_errors().map(|(error, count)| (error / total).powi(2) / (count - 1.0)).sum();
    let student = StudentsT::new(0.0, 1.0, parts.recip()).map_err(Error::new)?;
    Ok(student.inverse_cdf(0.975) * total.sqrt())
}

#[cfg(test)]
mod tests {
    use coref_core::{Cluster, Span};
    use coref_metrics::Singletons;

    use super::*;

    #[test]
    fn seeds_give_students_interval() {
        // 4.303 with two degrees of freedom, and 2.776 with four.
        let (sample, root) = ([1.0, 2.0, 3.0], 3f64.sqrt());
        assert!((half_width(&[&sample]).unwrap() - 4.303 / root).abs() < 1e-3);
        assert!(
            (half_width(&[&sample, &sample]).unwrap() - 2.776 * 2f64.sqrt() / root).abs() < 1e-3
        );
        assert_eq!(half_width(&[&[1.0], &[2.0, 2.0]]).unwrap(), 0.0);
    }

    #[test]
    fn seeds_that_disagree_widen_an_interval_that_documents_would_close() {
        let key = [Cluster::new([0, 2].map(|word| Span::new(word, word).unwrap()))];
        let [right, wrong] =
            [&key[..], &[]].map(|found| vec![Counts::new(&key, found, Singletons::Kept); 4]);
        let baseline = [wrong.clone(), wrong.clone()];
        let found = |ours: [&Vec<Counts>; 2]| {
            gain(&ours.map(Vec::clone), &baseline, Seeds::Independent).unwrap()
        };
        assert_eq!(found([&right, &right]), "+100.00 (+100.00 to +100.00)");
        assert_eq!(found([&right, &wrong]), "+50.00 (-585.31 to +685.31)");
    }
}
