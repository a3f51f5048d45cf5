//! Cluster modification on small clusters worked by hand, and its invariants on random ones.

use coref_refine::Outcome::{Dropped, First, Linked};
use coref_refine::{Aggregate, Error, Outcome, Settings};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each span after the first, as its antecedent and its scores against the spans before it.
fn refine(settings: Settings, spans: &[(usize, &[f32])]) -> Vec<Outcome> {
    let antecedents: Vec<_> = [None].into_iter().chain(spans.iter().map(|s| Some(s.0))).collect();
    let scores = |earlier: usize, later: usize| spans[later - 1].1[earlier];
    settings.refine(&antecedents, &scores).unwrap()
}

#[test]
fn the_worked_example() {
    let abc = |ab, ac| refine(Settings::default(), &[(0, &[ab]), (1, &[ac, 1.0])]);
    assert_eq!(abc(3.0, -6.0), [First, Linked(0), Dropped]);
    assert_eq!(abc(0.5, -6.0), [Dropped, First, Linked(1)]);
    assert_eq!(abc(3.0, -3.0), [First, Linked(0), Linked(1)], "the margin itself passes");
    assert_eq!(abc(1.0, -6.0), [Dropped, First, Linked(1)], "a tie drops the earlier span");
}

#[test]
fn one_bad_pair_fails_min_but_not_mean() {
    let spans: &[(usize, &[f32])] = &[(0, &[4.0]), (1, &[4.0, 4.0]), (2, &[-5.0, 1.0, 1.0])];
    let with = |aggregate| refine(Settings::new(aggregate, -2.0, None), spans);
    assert_eq!(with(Aggregate::Mean), [First, Linked(0), Linked(1), Linked(2)]);
    assert_eq!(with(Aggregate::Min), [First, Linked(0), Linked(1), Dropped]);
}

#[test]
fn the_size_limit_is_exclusive_and_spares_the_scores() {
    let spans: &[(usize, &[f32])] = &[(0, &[3.0]), (1, &[-6.0, 1.0])];
    let limit = |max_size| Settings::new(Aggregate::Mean, -2.0, Some(max_size));
    assert_eq!(refine(limit(4), spans), [First, Linked(0), Dropped]);
    assert_eq!(refine(limit(3), &[(0, &[]), (1, &[])]), [First, Linked(0), Linked(1)]);
    assert_eq!(refine(limit(4), &[(0, &[])]), [First, Linked(0)]);
    assert_eq!(limit(4).refine(&[], &|_, _| 0.0), Ok(vec![]));
}

#[test]
fn a_dropped_span_takes_no_further_part() {
    // D is linked to C, which is dropped. Were C's score still counted, D would fail its check.
    let spans: &[(usize, &[f32])] = &[(0, &[3.0]), (1, &[-6.0, 1.0]), (2, &[2.0, 1.0, -90.0])];
    assert_eq!(refine(Settings::default(), spans), [First, Linked(0), Dropped, Linked(0)]);
}

#[test]
fn an_earlier_link_to_a_dropped_span_is_repaired() {
    // D ousts B, to which C was linked.
    let spans: &[(usize, &[f32])] = &[(0, &[1.0]), (1, &[0.5, 1.0]), (2, &[2.0, -20.0, 3.0])];
    assert_eq!(refine(Settings::default(), spans), [First, Dropped, Linked(0), Linked(2)]);
}

#[test]
fn what_stays_is_one_cluster_with_its_surviving_links() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut dropped = 0;
    for _ in 0..500 {
        let size = rng.random_range(2..10);
        let table: Vec<f32> = (0..size * size).map(|_| rng.random_range(-6.0..4.0)).collect();
        let antecedents: Vec<_> = (0..size)
            .map(|span| (span > 0 && rng.random_bool(0.9)).then(|| rng.random_range(0..span)))
            .collect();
        let scores = |earlier: usize, later: usize| {
            assert!(earlier < later);
            table[earlier * size + later]
        };
        let aggregate = if rng.random() { Aggregate::Mean } else { Aggregate::Min };
        let outcomes = Settings::new(aggregate, -2.0, None).refine(&antecedents, &scores).unwrap();

        let settings = |margin| Settings::new(aggregate, margin, None);
        let highest = settings(0.0).highest_margin(&antecedents, &scores).unwrap();
        assert_eq!(highest.is_some(), size >= 3);
        for (margin, drops) in highest.iter().flat_map(|&at| [(at, false), (at.next_up(), true)]) {
            assert_eq!(
                settings(margin).refine(&antecedents, &scores).unwrap().contains(&Dropped),
                drops
            );
        }

        let kept: Vec<usize> = (0..size).filter(|&span| outcomes[span] != Dropped).collect();
        assert!(kept.len() >= 2);
        assert_eq!(outcomes[kept[0]], First);
        for &span in &kept[1..] {
            let Linked(antecedent) = outcomes[span] else { panic!("{outcomes:?}") };
            assert!(antecedent < span && kept.contains(&antecedent));
            assert!(antecedents[span].is_none_or(|old| old == antecedent || !kept.contains(&old)));
        }
        dropped += size - kept.len();
    }
    assert!(dropped > 100);
}

#[test]
fn bad_input_is_an_error() {
    let (settings, chain) = (Settings::default(), [None, Some(0), Some(1)]);
    for antecedent in [1, 2, 99] {
        let result = settings.refine(&[None, Some(antecedent), Some(0)], &|_, _| 0.0);
        assert!(matches!(result, Err(Error::Antecedent { span: 1, .. })));
    }
    for bad in [f32::NAN, f32::INFINITY] {
        assert!(matches!(settings.refine(&chain, &|_, _| bad), Err(Error::Score { .. })));
        let result = Settings::new(Aggregate::Mean, bad, None).refine(&chain, &|_, _| 0.0);
        assert_eq!(result, Err(Error::Margin));
    }
}

#[test]
fn settings_are_strict_json() {
    let parse = |json| serde_json::from_str::<Settings>(json);
    let json = r#"{"aggregate":"min","margin":0.5,"max_size":null}"#;
    assert_eq!(parse(json).unwrap(), Settings::new(Aggregate::Min, 0.5, None));
    assert_eq!(serde_json::to_string(&parse(json).unwrap()).unwrap(), json);
    assert_eq!(parse("{}").unwrap(), Settings::new(Aggregate::Mean, -2.0, Some(7)));
    assert!(parse(r#"{"margins":1}"#).unwrap_err().to_string().contains("margins"));
    assert!(parse(r#"{"aggregate":"max"}"#).is_err());
}
