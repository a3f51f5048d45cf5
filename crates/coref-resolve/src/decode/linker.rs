use coref_core::Span;
use coref_features::Profile;
use coref_model::Pairs;
use coref_model::config::DecodingConfig;

use super::agreement::Traits;
use super::{Chain, Link};

/// The words in which [`DecodingConfig::opening_discount`] holds.
const OPENING_WORDS: usize = 100;

/// What was decided for one kept span. Spans are known by their ordinals.
struct Decision {
    span: Span,
    antecedent: Option<usize>,
    score: f32,
    /// The first span of its cluster.
    root: usize,
    /// For a root, the number of spans in its cluster.
    size: usize,
    /// For a root, those of its cluster.
    traits: Traits,
}

/// Gives each span its antecedent, in text order.
pub(super) struct Linker<'a> {
    settings: &'a DecodingConfig,
    threshold: f32,
    decisions: Vec<Decision>,
}

/// A cluster that a span could join.
#[derive(Clone, Copy)]
struct Offer {
    root: usize,
    /// The summed weight of the span's antecedents in it.
    mass: f32,
    /// The weight and ordinal of the best of them.
    best: (f32, usize),
}

impl<'a> Linker<'a> {
    pub fn new(settings: &'a DecodingConfig, threshold: f32) -> Self {
        Self { settings, threshold, decisions: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.decisions.len()
    }

    /// The first span of this span's cluster, and the cluster's size.
    pub fn cluster(&self, ordinal: usize) -> (usize, usize) {
        let root = self.decisions[ordinal].root;
        (root, self.decisions[root].size)
    }

    /// Decides for the last profiles, which have one group of pairs each.
    pub fn link(&mut self, profiles: &[Profile], pairs: &Pairs, scores: &[f32]) {
        let new = &profiles[profiles.len() - pairs.groups().len()..];
        for (profile, group) in new.iter().zip(pairs.groups()) {
            let antecedents =
                pairs.antecedents()[group.clone()].iter().map(|&at| profiles[at as usize].ordinal);
            self.decide(
                profile.span,
                Traits::of(profile, self.settings),
                antecedents,
                &scores[group.clone()],
            );
        }
    }

    fn decide(
        &mut self,
        span: Span,
        traits: Traits,
        antecedents: impl Iterator<Item = usize>,
        scores: &[f32],
    ) {
        let mut decision =
            Decision { span, antecedent: None, score: 0.0, root: self.len(), size: 1, traits };
        let is_discounted = traits.is_third_person && span.first() < OPENING_WORDS;
        let discount = if is_discounted { self.settings.opening_discount } else { 0.0 };
        let dummy_score = self.settings.dummy_score - discount;
        if let Some((offer, score)) = self
            .choose(traits, dummy_score, antecedents, scores)
            .filter(|&(_, score)| score >= self.threshold)
        {
            decision =
                Decision { antecedent: Some(offer.best.1), score, root: offer.root, ..decision };
            self.decisions[offer.root].size += 1;
            self.decisions[offer.root].traits.add(traits);
        }
        self.decisions.push(decision);
    }

    /// The cluster that beats the dummy, if any does, and its probability.
    fn choose(
        &self,
        traits: Traits,
        dummy_score: f32,
        antecedents: impl Iterator<Item = usize>,
        scores: &[f32],
    ) -> Option<(Offer, f32)> {
        let DecodingConfig { by_cluster, calibration: [slope, intercept], .. } = *self.settings;
        let top = scores.iter().copied().fold(dummy_score, f32::max);
        let mut offers: Vec<Offer> = Vec::new();
        // Antecedents far below the best carry no weight that `f32` would keep.
        for (ordinal, score) in antecedents.zip(scores).filter(|&(_, &score)| score > top - 20.0) {
            let (root, weight) = (self.decisions[ordinal].root, (score - top).exp());
            match offers.iter_mut().find(|offer| offer.root == root) {
                Some(offer) => {
                    offer.mass += weight;
                    offer.best =
                        if weight >= offer.best.0 { (weight, ordinal) } else { offer.best };
                }
                None => offers.push(Offer { root, mass: weight, best: (weight, ordinal) }),
            }
        }
        let strength = |offer: &Offer| if by_cluster { offer.mass } else { offer.best.0 };
        let agreeing =
            offers.iter().filter(|offer| self.decisions[offer.root].traits.agrees_with(traits));
        let winner = *agreeing.max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
        if strength(&winner) <= (dummy_score - top).exp() {
            return None;
        }
        // The model was trained against a dummy of 0, so that is what its probabilities assume.
        let others =
            offers.iter().filter(|offer| offer.root != winner.root).map(|offer| offer.mass);
        let log_odds = (winner.mass / (others.sum::<f32>() + (-top).exp())).ln().clamp(-15.0, 15.0);
        Some((winner, 1.0 / (1.0 + (-slope * log_odds - intercept).exp())))
    }

    pub fn into_chains(self) -> Vec<Chain> {
        let mut chains: Vec<Chain> = Vec::new();
        // Each span's chain and its index there.
        let mut places: Vec<(usize, usize)> = vec![(0, 0); self.len()];
        for (ordinal, &Decision { span, antecedent, score, root, .. }) in
            self.decisions.iter().enumerate()
        {
            if self.decisions[root].size > 1 {
                let chain = if root == ordinal { chains.len() } else { places[root].0 };
                chains.resize_with(chains.len().max(chain + 1), Vec::new);
                places[ordinal] = (chain, chains[chain].len());
                chains[chain].push(Link {
                    span,
                    antecedent: antecedent.map(|at| places[at].1),
                    score,
                    ordinal,
                });
            }
        }
        chains
    }
}

#[cfg(test)]
mod tests {
    use coref_model::config::ModelConfig;

    use super::*;

    /// Spans 0 and 2 are one cluster and 1 is alone. Span 4 likes 1 best, but 0 and 2 more together.
    fn chains(by_cluster: bool, threshold: f32) -> Vec<Chain> {
        let mut settings = ModelConfig::lee2017().decoding;
        settings.by_cluster = by_cluster;
        let mut linker = Linker::new(&settings, threshold);
        let last = [3f32, 4.0, 2.0].map(f32::ln);
        for (word, scores) in
            [&[][..], &[-1.0], &[9.0, -9.0], &[-2.0, -2.0, -2.0], &last].into_iter().enumerate()
        {
            linker.decide(
                Span::new(word, word).unwrap(),
                Traits::default(),
                0..scores.len(),
                scores,
            );
        }
        linker.into_chains()
    }

    fn links(chains: &[Chain]) -> Vec<Vec<(usize, Option<usize>)>> {
        chains
            .iter()
            .map(|chain| chain.iter().map(|link| (link.span.first(), link.antecedent)).collect())
            .collect()
    }

    #[test]
    fn a_span_takes_its_best_antecedent_or_its_likeliest_cluster() {
        assert_eq!(
            links(&chains(false, 0.0)),
            [[(0, None), (2, Some(0))], [(1, None), (4, Some(0))]]
        );
        let by_cluster = chains(true, 0.0);
        assert_eq!(links(&by_cluster), [[(0, None), (2, Some(0)), (4, Some(0))]]);
        assert!((by_cluster[0][2].score - 5.0 / 10.0).abs() < 1e-5);
    }

    #[test]
    fn a_pronoun_passes_over_a_cluster_of_the_other_gender() {
        let settings = ModelConfig::lee2017().decoding;
        let mut linker = Linker::new(&settings, 0.0);
        // Tom, Mira, he, she: both pronouns like Tom best.
        for (word, (gender, scores)) in
            [(0, &[][..]), (0, &[-5.0]), (1, &[3.0, 1.0]), (-1, &[3.0, 1.0, 0.0])]
                .into_iter()
                .enumerate()
        {
            linker.decide(
                Span::new(word, word).unwrap(),
                Traits { gender, ..Traits::default() },
                0..scores.len(),
                scores,
            );
        }
        assert_eq!(
            links(&linker.into_chains()),
            [[(0, None), (2, Some(0))], [(1, None), (3, Some(0))]]
        );
    }

    #[test]
    fn only_an_early_pronoun_gets_the_discount() {
        let mut settings = ModelConfig::lee2017().decoding;
        settings.opening_discount = 2.0;
        for (is_third_person, word, score, clusters) in
            [(true, 1, -1.0, 1), (true, 1, -3.0, 0), (false, 1, -1.0, 0), (true, 100, -1.0, 0)]
        {
            let mut linker = Linker::new(&settings, 0.0);
            let traits = Traits { is_third_person, ..Traits::default() };
            linker.decide(Span::new(0, 0).unwrap(), Traits::default(), 0..0, &[]);
            linker.decide(Span::new(word, word).unwrap(), traits, 0..1, &[score]);
            assert_eq!(linker.into_chains().len(), clusters);
        }
    }

    #[test]
    fn the_threshold_drops_unlikely_links() {
        assert_eq!(links(&chains(true, 0.6)), [[(0, None), (2, Some(0))]]);
    }
}
