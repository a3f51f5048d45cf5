//! What the antecedent loss is told: which pairs are right, and which of them each span learns from.

use std::collections::HashMap;
use std::ops::Range;

use coref_core::english::PronounClass;
use coref_core::{Cluster, Span};
use coref_features::Profile;
use coref_ops::Ranges;

use crate::Pairs;

/// The length of the stretches that the nearby loss reads as whole texts.
pub(crate) const NEARBY_SENTENCES: usize = 4;

/// A gold mention's cluster, and the mention before it there.
type Place = (usize, Option<Span>);

pub(crate) struct Links<'a> {
    profiles: &'a [Profile],
    pairs: &'a Pairs,
    /// One for each profile.
    places: Vec<Option<Place>>,
}

impl<'a> Links<'a> {
    pub fn new(profiles: &'a [Profile], pairs: &'a Pairs, clusters: &[Cluster]) -> Self {
        let mut places = HashMap::new();
        for (number, cluster) in clusters.iter().enumerate() {
            let previous = [None].into_iter().chain(cluster.spans().iter().copied().map(Some));
            places.extend(cluster.spans().iter().zip(previous.map(|span| (number, span))));
        }
        let places = profiles.iter().map(|profile| places.get(&profile.span).copied()).collect();
        Self { profiles, pairs, places }
    }

    /// Whether the spans of each pair are in one cluster.
    pub fn coreferent(&self) -> Vec<bool> {
        let cluster = |span: usize| self.places[span].map(|(number, _)| number);
        self.pairs.iter().map(|(i, j)| cluster(i).is_some() && cluster(i) == cluster(j)).collect()
    }

    /// Each span's pairs, in a passage that begins at the word `start`.
    pub fn groups(&self, start: usize) -> Ranges {
        let groups = self.pairs.groups.iter().enumerate();
        groups.map(|(span, group)| self.unless_cut_off(span, start, group.clone())).collect()
    }

    /// Each span's pairs within its own stretch, the first of which is `offset` sentences short.
    pub fn nearby_groups(&self, offset: usize) -> Ranges {
        let stretch = |profile: &Profile| (profile.sentence + offset) / NEARBY_SENTENCES;
        let nearby = |(span, group): (usize, &Range<usize>)| {
            let own = stretch(&self.profiles[span]);
            let first = self.profiles.partition_point(|other| stretch(other) < own);
            let outside =
                self.pairs.earlier[group.clone()].partition_point(|&at| (at as usize) < first);
            self.unless_cut_off(
                span,
                self.profiles[first].span.first(),
                group.start + outside..group.end,
            )
        };
        self.pairs.groups.iter().enumerate().map(nearby).collect()
    }

    /// No pairs for a pronoun whose antecedent lies before the word `start`. A real text does not
    /// begin that way, and learning the dummy there would leave the pronouns of short texts unlinked.
    fn unless_cut_off(&self, span: usize, start: usize, group: Range<usize>) -> Range<usize> {
        let needs_antecedent =
            self.profiles[span].pronoun.is_some_and(PronounClass::is_third_person);
        let previous = self.places[span].and_then(|(_, previous)| previous);
        match previous {
            Some(previous) if needs_antecedent && previous.first() < start => group.end..group.end,
            _ => group,
        }
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;
    use coref_features::Passage;

    use super::*;

    #[test]
    fn only_a_pronoun_that_lost_its_antecedent_learns_nothing() {
        let sentences = ["Bo", "I", "it", "rain", "Bo I it they", "it"].map(|s| s.split(' '));
        let document = Document::new("d", sentences);
        let passage = Passage::new(&document, 0..9);
        let profiles: Vec<_> = (0..9).map(|at| Profile::new(&passage, at..at + 1, at)).collect();
        let clusters = [&[0, 4][..], &[1, 5], &[2, 6, 8]]
            .map(|words| Cluster::new(words.iter().map(|&at| Span::new(at, at).unwrap())));
        let pairs = Pairs::new((0..9).map(|span| (span, 0..span)));
        let links = Links::new(&profiles, &pairs, &clusters);
        let sizes = |groups: Ranges| groups.iter().map(Range::len).collect::<Vec<_>>();
        assert_eq!(sizes(links.groups(0)), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(sizes(links.groups(4))[4..], [4, 5, 0, 7, 8]);
        assert_eq!(sizes(links.nearby_groups(0)), [0, 1, 2, 3, 0, 1, 0, 3, 4]);
    }
}
