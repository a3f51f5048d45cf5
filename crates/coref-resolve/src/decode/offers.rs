//! The clusters that a span could join, and how much speaks for each.

use std::collections::HashMap;

use coref_core::english::PronounClass;
use coref_entities::{Entity, Evidence, Mention, Support};

/// The support of a cluster that is found by name, or whose pairs score lower.
const FLOOR: f32 = -7.0;
/// The least support between a speaker's "I" and that speaker's name.
const SPEAKER_SUPPORT: f32 = 5.0;
/// How many clusters are remembered for each word of a name.
const BEARERS: usize = 6;

/// A kept span with the scores of its pairs.
#[derive(Debug, Clone)]
pub struct Scored {
    /// The span itself.
    pub mention: Mention,
    /// Each antecedent's ordinal, and the pair's score.
    pub(super) antecedents: Vec<(usize, f32)>,
    /// Whether the caller gave it.
    pub(super) is_given: bool,
    /// The number of the given entity that it names.
    pub(super) known: Option<usize>,
}

/// A cluster that a span could join.
pub struct Offer {
    /// The ordinal of the cluster's first span.
    pub root: usize,
    /// That of the span's best antecedent in it.
    pub(super) antecedent: usize,
    /// The best pair's score, if any pair was scored.
    pub(super) best: Option<f32>,
    /// The log of the summed weights of all the pairs.
    pub support: f32,
    /// The comparison with the whole cluster, where the model weighs that.
    pub evidence: Option<Evidence>,
    /// The log odds against the dummy.
    pub score: f32,
}

pub(super) fn log_sum(scores: impl Iterator<Item = f32> + Clone) -> f32 {
    let top = scores.clone().fold(f32::MIN, f32::max);
    top + scores.map(|score| (score - top).exp()).sum::<f32>().ln()
}

/// One offer for each cluster that holds some of the antecedents.
pub(super) fn from_pairs(
    antecedents: &[(usize, f32)],
    root: impl Fn(usize) -> usize,
) -> Vec<Offer> {
    let top = antecedents.iter().map(|&(_, score)| score).fold(0.0, f32::max);
    let mut offers: Vec<Offer> = Vec::new();
    // Antecedents far below the best carry no weight that `f32` would keep.
    for &(antecedent, score) in antecedents.iter().filter(|&&(_, score)| score > top - 20.0) {
        let (root, best) = (root(antecedent), Some(score));
        match offers.iter_mut().find(|offer| offer.root == root) {
            Some(offer) => {
                offer.support = log_sum([offer.support, score].into_iter());
                offer.score = offer.support;
                if best >= offer.best {
                    (offer.best, offer.antecedent) = (best, antecedent);
                }
            }
            None => {
                offers.push(Offer { root, antecedent, best, support: score, evidence: None, score })
            }
        }
    }
    offers
}

/// Finds clusters by name and by speaker, however long ago they were mentioned.
#[derive(Default)]
pub(super) struct Directory {
    /// For each word of a name, some clusters and their latest span that has it.
    names: HashMap<u64, Vec<(usize, usize)>>,
    /// For each speaker, the cluster and ordinal of their latest "I", and of their name.
    selves: HashMap<u64, (usize, usize)>,
    named: HashMap<u64, (usize, usize)>,
}

fn speaker_of(mention: &Mention) -> Option<u64> {
    mention.profile.voice().filter(|_| mention.profile.pronoun == Some(PronounClass::FirstSingular))
}

fn speaker_named(mention: &Mention) -> Option<u64> {
    let is_person = mention.name.is_some() && mention.score > 0.0 && mention.person() >= 0.5;
    mention.profile.named_speaker.filter(|_| is_person && mention.profile.is_speakers_name)
}

impl Directory {
    pub fn add(&mut self, mention: &Mention, root: usize, size: impl Fn(usize) -> usize) {
        let entry = (root, mention.profile.ordinal);
        self.selves.extend(speaker_of(mention).map(|speaker| (speaker, entry)));
        self.named.extend(speaker_named(mention).map(|speaker| (speaker, entry)));
        let name = mention.name.iter().filter(|_| mention.score > 0.0 || size(root) > 1);
        for &word in name.flat_map(|name| name.words()) {
            let bearers = self.names.entry(word).or_default();
            bearers.retain(|&(other, _)| other != root);
            bearers.sort_by_key(|&(root, latest)| std::cmp::Reverse((size(root), latest)));
            bearers.truncate(BEARERS - 1);
            bearers.push(entry);
        }
    }

    /// Leaves out the hopeless offers, adds those by name and speaker, and compares the mention with each.
    pub fn complete<'a>(
        &self,
        offers: &mut Vec<Offer>,
        mention: &Mention,
        entity: impl Fn(usize) -> &'a Entity,
    ) {
        offers.retain(|offer| offer.support > FLOOR);
        let words =
            mention.name.iter().filter(|_| mention.score > -1.0).flat_map(|name| name.words());
        let by_name =
            words.filter_map(|word| self.names.get(word)).flatten().map(|entry| (entry, FLOOR));
        let own = speaker_of(mention)
            .and_then(|speaker| self.selves.get(&speaker).or(self.named.get(&speaker)));
        let by_speaker =
            own.or(speaker_named(mention).and_then(|speaker| self.selves.get(&speaker)));
        for (&(root, antecedent), least) in
            by_name.chain(by_speaker.map(|entry| (entry, SPEAKER_SUPPORT)))
        {
            match offers.iter_mut().find(|offer| offer.root == root) {
                Some(offer) => offer.support = offer.support.max(least),
                None => offers.push(Offer {
                    root,
                    antecedent,
                    best: None,
                    support: least,
                    evidence: None,
                    score: least,
                }),
            }
        }

        let bearers = |root| mention.name.as_ref().map_or(0, |name| entity(root).bearers(name));
        let all: Vec<_> =
            offers.iter().map(|offer| (offer.root, offer.support, bearers(offer.root))).collect();
        for offer in offers {
            let others = || all.iter().filter(|other| other.0 != offer.root);
            let support = Support {
                score: offer.support,
                best: offer.best.map(|best| best.max(offer.support - 3.0)),
                rival: others().map(|other| other.1).fold(0.0, f32::max),
                rival_bearers: others().map(|other| other.2).max().unwrap_or(0),
            };
            offer.evidence = Some(Evidence::new(mention, entity(offer.root), support));
        }
    }
}
