//! BLANC for predicted mentions (Luo et al. 2014), counted from cluster sizes.
//!
//! The reference scorer builds sets of pairs. Where the key has a span in several clusters, a pair
//! can be in both its sets, and the span makes a non-coreference link with itself. So it is here.

use std::collections::HashMap;

use coref_core::Span;

use crate::entities::Entities;
use crate::overlap::{Overlaps, pairs};
use crate::{Score, Tally};

/// The mean over the kinds of link that the key has.
pub(crate) fn score(coreference: Tally, non_coreference: Tally) -> Score {
    let in_key = |tally: Tally| (tally.recall.denominator > 0.0).then(|| tally.score());
    match (in_key(coreference), in_key(non_coreference)) {
        (Some(a), Some(b)) => Score {
            recall: (a.recall + b.recall) / 2.0,
            precision: (a.precision + b.precision) / 2.0,
            f1: (a.f1 + b.f1) / 2.0,
        },
        (a, b) => a.or(b).unwrap_or_default(),
    }
}

fn pairs_within(sizes: impl IntoIterator<Item = usize>) -> u64 {
    sizes.into_iter().map(pairs).sum()
}

pub(crate) fn coreference_links(key: &Entities, response: &Entities, overlaps: &Overlaps) -> Tally {
    let recounted_in_common: u64 =
        response.clusters().iter().map(|spans| recounted_pairs(key, spans.iter().copied())).sum();
    let common = pairs_within(overlaps.cells.iter().map(|cell| cell.shared)) - recounted_in_common;
    let in_key =
        pairs_within(overlaps.key_sizes.iter().copied()) - recounted_pairs(key, key.mentions());
    let in_response = pairs_within(overlaps.response_sizes.iter().copied());
    Tally::of_common(common as f64, in_key as f64, in_response as f64)
}

pub(crate) fn non_coreference_links(
    key: &Entities,
    response: &Entities,
    overlaps: &Overlaps,
) -> Tally {
    let mut exclusive_by_key = vec![0; overlaps.key_sizes.len()];
    let mut self_links = 0;
    for span in key.mentions() {
        match key.clusters_of(span) {
            &[only] => exclusive_by_key[only] += 1,
            _ => self_links += 1,
        }
    }
    let in_key = pairs(key.mention_count()) + self_links - pairs_within(exclusive_by_key);
    let in_response =
        pairs(response.mention_count()) - pairs_within(overlaps.response_sizes.iter().copied());

    // All pairs of common mentions, less those that either side joins.
    let mut common_by_key = vec![0; overlaps.key_sizes.len()];
    let mut common_by_response = vec![0; overlaps.response_sizes.len()];
    for cell in &overlaps.cells {
        common_by_key[cell.key] += cell.exclusive;
        common_by_response[cell.response] += cell.owned;
    }
    let joined_by_both = pairs_within(overlaps.cells.iter().map(|cell| cell.exclusive));
    let joined = pairs_within(common_by_key) + pairs_within(common_by_response) - joined_by_both;
    let common = pairs(overlaps.common_mentions()) - joined;
    Tally::of_common(common as f64, in_key as f64, in_response as f64)
}

/// How far a sum over key clusters overcounts the pairs among these spans: a pair that shares
/// `n` clusters is counted `n − 1` times too often.
fn recounted_pairs(key: &Entities, spans: impl Iterator<Item = Span>) -> u64 {
    // Spans in just the same clusters are taken together.
    let mut groups: HashMap<&[usize], usize> = HashMap::new();
    for clusters in spans.map(|span| key.clusters_of(span)).filter(|clusters| clusters.len() > 1) {
        *groups.entry(clusters).or_default() += 1;
    }
    let groups: Vec<(&[usize], usize)> = groups.into_iter().collect();

    let mut recounted = 0;
    let mut earlier_groups: HashMap<usize, Vec<usize>> = HashMap::new();
    for (group, &(clusters, size)) in groups.iter().enumerate() {
        recounted += pairs(size) * (clusters.len() as u64 - 1);
        let earlier_in = |cluster: usize| earlier_groups.get(&cluster).map_or(&[][..], |list| list);
        // Two groups that share two clusters also meet outside the most crowded one.
        let crowded = clusters.iter().copied().max_by_key(|&cluster| earlier_in(cluster).len());
        let mut meetings: HashMap<usize, u64> = HashMap::new();
        for &cluster in clusters.iter().filter(|&&cluster| Some(cluster) != crowded) {
            for &other in earlier_in(cluster) {
                *meetings.entry(other).or_default() += 1;
            }
        }
        for (other, met) in meetings {
            let (other_clusters, other_size) = groups[other];
            let in_crowded = crowded.is_some_and(|c| other_clusters.binary_search(&c).is_ok());
            recounted += size as u64 * other_size as u64 * (met + u64::from(in_crowded) - 1);
        }
        for &cluster in clusters {
            earlier_groups.entry(cluster).or_default().push(group);
        }
    }
    recounted
}
