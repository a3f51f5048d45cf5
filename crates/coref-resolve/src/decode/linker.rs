use coref_core::Span;
use coref_core::english::PronounClass;
use coref_features::Profile;
use coref_model::Pairs;
use coref_model::config::DecodingConfig;

use super::Link;
use super::agreement::Traits;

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
            let traits = Traits::of(profile, self.settings);
            let dummy_score = self.dummy_score(profile);
            self.decide(profile.span, traits, dummy_score, antecedents, &scores[group.clone()]);
        }
    }

    fn dummy_score(&self, profile: &Profile) -> f32 {
        let is_discounted = profile.span.first() < OPENING_WORDS
            && profile.pronoun.is_some_and(PronounClass::is_third_person);
        self.settings.dummy_score - if is_discounted { self.settings.opening_discount } else { 0.0 }
    }

    fn decide(
        &mut self,
        span: Span,
        traits: Traits,
        dummy_score: f32,
        antecedents: impl Iterator<Item = usize>,
        scores: &[f32],
    ) {
        let mut decision =
            Decision { span, antecedent: None, score: 0.0, root: self.len(), size: 1, traits };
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

    /// The cluster of the best antecedent that agrees and beats the dummy, and its probability.
    fn choose(
        &self,
        traits: Traits,
        dummy_score: f32,
        antecedents: impl Iterator<Item = usize>,
        scores: &[f32],
    ) -> Option<(Offer, f32)> {
        let [slope, intercept] = self.settings.calibration;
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
        let agreeing =
            offers.iter().filter(|offer| self.decisions[offer.root].traits.agrees_with(traits));
        let winner = *agreeing.max_by(|a, b| a.best.0.total_cmp(&b.best.0))?;
        if winner.best.0 <= (dummy_score - top).exp() {
            return None;
        }
        // The model was trained against a dummy of 0, so that is what its probabilities assume.
        let others =
            offers.iter().filter(|offer| offer.root != winner.root).map(|offer| offer.mass);
        let log_odds = (winner.mass / (others.sum::<f32>() + (-top).exp())).ln().clamp(-15.0, 15.0);
        Some((winner, 1.0 / (1.0 + (-slope * log_odds - intercept).exp())))
    }

    pub fn into_chains(self) -> Vec<Vec<Link>> {
        let mut chains: Vec<Vec<Link>> = Vec::new();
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
    use coref_core::Document;
    use coref_features::Passage;
    use coref_model::config::ModelConfig;

    use super::*;

    /// Spans 0 and 2 are one cluster and 1 is alone. Span 4 gives those three these weights.
    fn chains_ending(weights: [f32; 3], threshold: f32) -> Vec<Vec<Link>> {
        let settings = ModelConfig::lee2017().decoding;
        let mut linker = Linker::new(&settings, threshold);
        let last = weights.map(f32::ln);
        for (word, scores) in
            [&[][..], &[-1.0], &[9.0, -9.0], &[-2.0, -2.0, -2.0], &last].into_iter().enumerate()
        {
            linker.decide(
                Span::new(word, word).unwrap(),
                Traits::default(),
                0.0,
                0..scores.len(),
                scores,
            );
        }
        linker.into_chains()
    }

    fn links(chains: &[Vec<Link>]) -> Vec<Vec<(usize, Option<usize>)>> {
        chains
            .iter()
            .map(|chain| chain.iter().map(|link| (link.span.first(), link.antecedent)).collect())
            .collect()
    }

    #[test]
    fn a_span_takes_its_best_antecedent_with_the_probability_of_its_cluster() {
        let chains = chains_ending([3.0, 4.0, 2.0], 0.0);
        assert_eq!(links(&chains), [[(0, None), (2, Some(0))], [(1, None), (4, Some(0))]]);
        assert!((chains[1][1].score - 4.0 / 10.0).abs() < 1e-5);
        let chains = chains_ending([4.0, 3.0, 2.0], 0.0);
        assert_eq!(links(&chains), [[(0, None), (2, Some(0)), (4, Some(0))]]);
        assert!((chains[0][2].score - 6.0 / 10.0).abs() < 1e-5);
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
                0.0,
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
        let document = Document::new("d", [["it", "I", "rain", "she"].repeat(26)]);
        let passage = Passage::new(&document, 0..104);
        let mut linker = Linker::new(&settings, 0.0);
        let profiles: Vec<_> = (0..104).map(|at| Profile::new(&passage, at..at + 1, at)).collect();
        let pairs =
            Pairs::new((0..104).map(|at| (at, [1, 2, 4, 99, 100].contains(&at).then_some(0))));
        linker.link(&profiles, &pairs, &[-1.0; 5]);
        assert_eq!(links(&linker.into_chains()), [[(0, None), (4, Some(0)), (99, Some(0))]]);
    }

    #[test]
    fn the_threshold_drops_unlikely_links() {
        assert_eq!(links(&chains_ending([4.0, 3.0, 2.0], 0.7)), [[(0, None), (2, Some(0))]]);
    }
}
