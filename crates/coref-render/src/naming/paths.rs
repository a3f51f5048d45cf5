//! How likely is it that a mention refers to what a name does?
//!
//! A cluster's links form a tree. A mention is as sure of a name as the likeliest path through that
//! tree to any mention that bears it, so each use of the name anchors a long chain afresh.

use std::collections::HashMap;

use crate::Annotated;

/// How a mention stands to its cluster's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stance {
    /// It has the name, or an alias that is plainly the same.
    Bears,
    /// It is a pronoun or a description, or has a name that several could go by.
    Neutral,
    /// It has another name.
    Conflicts,
}

/// Each mention's link to an earlier one.
pub(super) struct Tree(Vec<Link>);

#[derive(Clone, Copy)]
struct Link {
    /// With no known antecedent, a mention hangs from the cluster as a whole.
    antecedent: Option<usize>,
    probability: f32,
}

impl Tree {
    pub fn new(annotated: &Annotated<'_>, cluster: usize) -> Self {
        let mut earlier = HashMap::new();
        let links = annotated.mentions_of(cluster).map(|mention| {
            let antecedent = annotated.document.antecedents().get(&mention.span);
            let antecedent = antecedent.and_then(|span| earlier.get(span)).copied();
            earlier.insert(mention.span, mention.index);
            Link { antecedent, probability: mention.confidence() }
        });
        Self(links.collect())
    }

    /// For each mention, the probability of its likeliest path to a bearer that passes no other
    /// name. It is `None` where there is no such path, or the nearest name behind it is another.
    pub fn paths(&self, stances: &[Stance]) -> Vec<Option<f32>> {
        let whole = self.0.len();
        let start = stances.iter().map(|&stance| (stance == Stance::Bears).then_some(1.0));
        let mut best: Vec<Option<f32>> = start.chain([None]).collect();
        let mut extend = |from: usize, to: usize, link: &Link| {
            let path = best[from].map(|path| path * link.probability);
            if stances.get(to) != Some(&Stance::Conflicts) && path > best[to] {
                best[to] = path;
            }
        };
        for (mention, link) in self.0.iter().enumerate().rev() {
            extend(mention, link.antecedent.unwrap_or(whole), link);
        }
        for (mention, link) in self.0.iter().enumerate() {
            extend(link.antecedent.unwrap_or(whole), mention, link);
        }

        let mut nearest = stances.to_vec();
        for (mention, link) in self.0.iter().enumerate() {
            if let (Stance::Neutral, Some(antecedent)) = (stances[mention], link.antecedent) {
                nearest[mention] = nearest[antecedent];
            }
        }
        let paths = best.into_iter().zip(nearest);
        paths.map(|(path, nearest)| path.filter(|_| nearest != Stance::Conflicts)).collect()
    }
}

/// Platt scaling. An entity that is often `named` is likelier to be meant than its links say.
pub(super) fn calibrated(probability: f32, named: usize, calibration: [f32; 3]) -> f32 {
    let (probability, [slope, intercept, support]) =
        (f64::from(probability), calibration.map(f64::from));
    let log_odds = (probability / (1.0 - probability)).ln().clamp(-40.0, 40.0);
    let log_odds = slope * log_odds + intercept + support * (named.max(1) as f64).ln();
    (1.0 / (1.0 + (-log_odds).exp())) as f32
}
