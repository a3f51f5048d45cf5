//! The bootstrap against the binomial distribution, which it must follow on documents that are
//! wholly right or wholly wrong.

use coref_core::{Cluster, Span};
use coref_metrics::{Bootstrap, Counts, Error, Metric, Singletons};

/// Every F1 of these documents is the share of them that is right.
fn documents(right: usize, wrong: usize) -> Vec<Counts> {
    let pair = |first: usize| [Cluster::new([first, first + 1].map(|i| Span::new(i, i).unwrap()))];
    let counts = |first| Counts::new(&pair(0), &pair(first), Singletons::Kept);
    [vec![counts(0); right], vec![counts(5); wrong]].concat()
}

#[test]
fn an_interval_has_the_binomial_quantiles() {
    // Of 20 fair coins, 5 or fewer heads have a chance of 2.1%, 6 of 5.8%, 7 of 13% and 8 of 25%.
    for (confidence, low, high) in [(0.92, 0.3, 0.7), (0.6, 0.4, 0.6)] {
        let bootstrap = Bootstrap::new(4000, confidence, 1).unwrap();
        let intervals = bootstrap.intervals(&documents(10, 10)).unwrap();
        for found in Metric::ALL.iter().map(|&m| intervals.get(m)).chain([&intervals.conll]) {
            let errors = [found.estimate - 0.5, found.low - low, found.high - high];
            assert!(errors.iter().all(|error| error.abs() < 1e-9), "{found:?}");
        }
    }
}

#[test]
fn a_p_value_is_twice_the_chance_of_missing_the_documents_that_differ() {
    let (better, worse) = (documents(12, 8), documents(9, 11));
    let ahead = Bootstrap::default().differences(&better, &worse).unwrap().conll;
    assert!((ahead.interval.estimate - 0.15).abs() < 1e-9);
    assert!((ahead.p_value - 2.0 * 0.85_f64.powi(20)).abs() < 0.012, "{ahead:?}");
    assert_eq!(ahead.interval.low, 0.0, "paired samples can never put the worse ahead");

    let behind = Bootstrap::default().differences(&worse, &better).unwrap().conll;
    assert_eq!((behind.p_value, behind.interval.low), (ahead.p_value, -ahead.interval.high));
}

#[test]
fn the_extremes_of_the_p_value() {
    let bootstrap = Bootstrap::new(99, 0.95, 0).unwrap();
    let same = bootstrap.differences(&documents(3, 3), &documents(3, 3)).unwrap().conll;
    assert_eq!((same.interval.low, same.interval.high, same.p_value), (0.0, 0.0, 1.0));
    let apart = bootstrap.differences(&documents(6, 0), &documents(0, 6)).unwrap().conll;
    assert_eq!((apart.interval.low, apart.p_value), (1.0, 0.02));
}

#[test]
fn the_seed_alone_decides_the_draws() {
    let run = |seed| Bootstrap::new(5, 0.9, seed).unwrap().intervals(&documents(50, 50)).unwrap();
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn bad_settings_are_errors() {
    for samples in [0, Bootstrap::MAX_SAMPLES + 1] {
        assert_eq!(Bootstrap::new(samples, 0.95, 0), Err(Error::Samples));
    }
    for confidence in [0.0, 1.0, 95.0, f64::NAN] {
        assert_eq!(Bootstrap::new(10, confidence, 0), Err(Error::Confidence));
    }
    let bootstrap = Bootstrap::new(1, 0.5, 0).unwrap();
    assert!(bootstrap.intervals(&documents(1, 1)).is_ok());
    assert_eq!(bootstrap.intervals(&documents(1, 0)), Err(Error::TooFewDocuments));
    assert_eq!(bootstrap.differences(&documents(2, 0), &documents(3, 0)), Err(Error::Unpaired));
}
