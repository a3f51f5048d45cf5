//! The cheap score that picks each span's antecedents (Lee et al. 2018).

use std::ops::Range;

use candle_core::Tensor;
use coref_features::{Compared, Comparison, PairCategory, Profile};
use coref_ops::{Term, Weights, dot_table, pair_dot};
use rayon::prelude::*;

use super::scorer::shared_mass;
use super::{Pairs, Spans};
use crate::Result;
use crate::layers::{indices, matrix, project, values};
use crate::parameters::{Init, Scope};

const BILINEAR_SCALE: f32 = 1.0 / 8.0;
/// These numbers matter from the first step, so their weights move faster than others.
const MATCH_SCALE: f32 = 3.0;
const DISTANCE: PairCategory = PairCategory::SpanDistance;
const MATCHES: [Comparison; 4] = [
    Comparison::SameContent,
    Comparison::LaterCovered,
    Comparison::EarlierCovered,
    Comparison::Acronym,
];
/// Spans whose scores against all earlier ones are held at once.
const BLOCK_SPANS: usize = 96;

pub(super) struct Coarse {
    bilinear: Weights,
    /// `[buckets, 1]`.
    distance: Tensor,
    /// The weight of each of [`MATCHES`], then of the attention on shared words.
    matches: Weights,
}

impl Coarse {
    pub fn new(scope: Scope<'_>, span_size: usize) -> Result<Self> {
        let bound = Init::Uniform((1.0 / span_size as f32).sqrt());
        let nearer_is_better: Vec<f32> =
            (0..DISTANCE.classes()).map(|bucket| -0.2 * bucket as f32).collect();
        Ok(Self {
            bilinear: scope.weights("bilinear", [span_size, span_size], bound)?,
            distance: scope.get(
                "distance",
                [DISTANCE.classes(), 1],
                Init::Rows(&nearer_is_better),
            )?,
            matches: Weights::new(scope.get(
                "matches",
                [MATCHES.len() + 1, 1],
                Init::Rows(&[0.3]),
            )?),
        })
    }

    /// The best `count` antecedents of each span from `first` on, in its own text and in order.
    pub fn choose(
        &self,
        spans: &Spans,
        texts: &[Range<usize>],
        first: usize,
        count: usize,
    ) -> Result<Pairs> {
        let (profiles, slots) = (spans.profiles(), &spans.slots);
        let (vectors, bilinear) = (spans.vectors.detach(), self.bilinear.detach());
        let queries = project(&vectors.narrow(0, first, profiles.len() - first)?, &bilinear)?;
        let (mention, attention) = (values(&spans.scores)?, values(&spans.attention)?);
        let (distance, weights) = (values(&self.distance)?, values(self.matches.tensor())?);
        let match_score = |i: usize, j: usize| {
            let shared = profiles[i].shared_words(&profiles[j]);
            let mass = shared.map(|[a, b]| {
                attention[slots[i].start + a as usize] * attention[slots[j].start + b as usize]
            });
            let numbers = match_numbers(&profiles[i], &profiles[j]).into_iter().chain([mass.sum()]);
            numbers.zip(&weights).map(|(number, weight)| number * weight).sum::<f32>()
        };

        let block = |(text, start): (&Range<usize>, usize)| -> Result<Vec<(usize, Vec<usize>)>> {
            let (from, end) = (text.start, text.end.min(start + BLOCK_SPANS));
            let table = dot_table(
                &queries.narrow(0, start - first, end - start)?,
                &vectors.narrow(0, from, end - from)?,
            )?;
            let mut ranked = Vec::with_capacity(end - from);
            let best = |(i, dots): (usize, &[f32])| {
                ranked.clear();
                ranked.extend((from..).zip(&profiles[from..i]).map(|(j, earlier)| {
                    let near = distance[DISTANCE.value(&profiles[i], earlier) as usize];
                    let matched =
                        if profiles[i].may_match(earlier) { match_score(i, j) } else { 0.0 };
                    (mention[j] + BILINEAR_SCALE * dots[j - from] + near + matched, j)
                }));
                if ranked.len() > count {
                    ranked.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
                }
                let mut chosen: Vec<usize> = ranked.iter().take(count).map(|&(_, j)| j).collect();
                chosen.sort_unstable();
                (i, chosen)
            };
            Ok((start..end).zip(table.chunks(end - from)).map(best).collect())
        };
        let starts = texts.iter().flat_map(|text| {
            (text.start.max(first)..text.end).step_by(BLOCK_SPANS).map(move |start| (text, start))
        });
        let blocks = starts.collect::<Vec<_>>().into_par_iter().map(block);
        Ok(Pairs::new(blocks.collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }

    /// The same score for chosen pairs, with its gradient and without the mention scores.
    pub fn terms(&self, spans: &Spans, pairs: &Pairs) -> Result<Vec<Term>> {
        let profiles = || pairs.iter().map(|(i, j)| (&spans.profiles[i], &spans.profiles[j]));
        let queries = project(&spans.vectors, &self.bilinear)?;
        let bilinear =
            pair_dot(&queries, &pairs.later, &spans.vectors, &pairs.earlier, BILINEAR_SCALE)?;
        let numbers =
            matrix(profiles().flat_map(|(i, j)| match_numbers(i, j)).collect(), MATCHES.len())?;
        let weights = |start, len| self.matches.tensor().narrow(0, start, len).map(Weights::new);
        Ok(vec![
            Term::rows(&bilinear),
            Term::gather(
                &self.distance,
                &indices(profiles().map(|(i, j)| DISTANCE.value(i, j) as usize)),
            ),
            Term::dense(&numbers, &weights(0, MATCHES.len())?),
            Term::dense(&shared_mass(spans, pairs)?, &weights(MATCHES.len(), 1)?),
        ])
    }
}

fn match_numbers(later: &Profile, earlier: &Profile) -> [f32; MATCHES.len()] {
    if later.may_match(earlier) {
        let compared = Compared::new(later, earlier);
        MATCHES.map(|comparison| MATCH_SCALE * compared.get(comparison))
    } else {
        [0.0; MATCHES.len()]
    }
}
