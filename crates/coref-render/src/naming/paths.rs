//! How likely is it that a mention refers to what a name does?
//!
//! A cluster's links form a tree. A mention is as sure of a name as the likeliest path through that
//! tree to any mention that bears it, so each use of the name anchors a long chain afresh.

use std::collections::HashMap;

use super::choice::class_of;
use crate::grammar::Words;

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
    is_pronoun: bool,
}

impl Tree {
    pub fn new(words: &Words<'_>, cluster: usize) -> Self {
        let annotated = &words.annotated;
        let mut earlier = HashMap::new();
        let links = annotated.mentions_of(cluster).map(|mention| {
            let antecedent = annotated.document.antecedents().get(&mention.span);
            let antecedent = antecedent.and_then(|span| earlier.get(span)).copied();
            earlier.insert(mention.span, mention.index);
            Link {
                antecedent,
                probability: mention.confidence(),
                is_pronoun: class_of(words, mention).is_some(),
            }
        });
        Self(links.collect())
    }

    /// For each mention, its likeliest path to a bearer that passes no other name. It is `None`
    /// where there is no such path, or the nearest name behind it is another.
    pub fn paths(&self, stances: &[Stance]) -> Vec<Option<Path>> {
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

        let (mut nearest, mut is_indirect) = (stances.to_vec(), vec![false; whole]);
        for (mention, link) in self.0.iter().enumerate() {
            if let (Stance::Neutral, Some(antecedent)) = (stances[mention], link.antecedent) {
                nearest[mention] = nearest[antecedent];
                is_indirect[mention] = is_indirect[antecedent];
            }
            is_indirect[mention] |= stances[mention] == Stance::Neutral && !link.is_pronoun;
        }
        let bearers = stances.iter().filter(|&&stance| stance == Stance::Bears).count();
        let named = self.0.iter().filter(|link| !link.is_pronoun).count();
        let path = |at: usize| {
            let probability = best[at].filter(|_| nearest[at] != Stance::Conflicts)?;
            let (link, is_indirect) = (self.0[at].probability, is_indirect[at]);
            Some(Path { probability, link, is_indirect, bearers, named })
        };
        (0..whole).map(path).collect()
    }
}

/// What ties a mention to its cluster's name.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Path {
    /// The product of its links' probabilities.
    pub probability: f32,
    /// That of the mention's own link.
    link: f32,
    /// Whether the nearest noun phrase behind it has other words than the name.
    is_indirect: bool,
    /// The cluster's mentions that bear the name, and all that are no pronouns.
    bearers: usize,
    named: usize,
}

/// What the log odds of a right replacement are a weighted sum of, or the weights.
///
/// They are the log odds of the path to the name; 1; the log of the number of the cluster's mentions
/// that are no pronouns, and of those that bear the name; the log odds of the mention's own link; and
/// whether the nearest noun phrase behind it has other words than the name.
pub type Terms = [f32; 6];

/// The weights that leave a path's probability as it is.
pub const UNCALIBRATED: Terms = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];

impl Path {
    pub fn terms(self) -> Terms {
        let log_odds = |probability: f32| {
            let probability = f64::from(probability);
            (probability / (1.0 - probability)).ln() as f32
        };
        [
            log_odds(self.probability).clamp(-40.0, 40.0),
            1.0,
            (self.named.max(1) as f32).ln(),
            (self.bearers.max(1) as f32).ln(),
            log_odds(self.link).clamp(-12.0, 12.0),
            f32::from(u8::from(self.is_indirect)),
        ]
    }
}

/// The probability that these terms give.
pub(super) fn calibrated(terms: Terms, weights: Terms) -> f32 {
    let terms = terms.into_iter().zip(weights);
    let log_odds: f64 = terms.map(|(term, weight)| f64::from(term * weight)).sum();
    (1.0 / (1.0 + (-log_odds).exp())) as f32
}
