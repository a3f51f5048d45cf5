use std::collections::HashMap;

use coref_core::Span;
use coref_core::english::PronounClass;
use coref_entities::Entity;
use coref_model::config::DecodingConfig;

use super::agreement::Traits;
use super::offers::{self, Directory, Offer, Scored, log_sum};
use super::{Chain, GivenEntity, Link};

/// The words in which [`DecodingConfig::opening_discount`] holds.
const OPENING_WORDS: usize = 100;

/// What was decided for one kept span. Spans are known by their ordinals.
struct Decision {
    span: Span,
    anchor: usize,
    mention_score: f32,
    is_given: bool,
    antecedent: Option<usize>,
    score: f32,
    /// The first span of its cluster.
    root: usize,
    /// For a root, its cluster.
    cluster: Option<Box<Cluster>>,
}

struct Cluster {
    entity: Entity,
    traits: Traits,
    /// The number of the given entity that it is.
    known: Option<usize>,
}

/// Gives each span its antecedent, in text order.
pub struct Linker<'a> {
    settings: &'a DecodingConfig,
    threshold: f32,
    given: &'a [GivenEntity],
    /// The latest span that names each given entity.
    latest_known: HashMap<usize, usize>,
    directory: Directory,
    decisions: Vec<Decision>,
}

fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl<'a> Linker<'a> {
    /// A linker that drops links less likely than `threshold`.
    pub fn new(settings: &'a DecodingConfig, threshold: f32, given: &'a [GivenEntity]) -> Self {
        let (latest_known, directory) = Default::default();
        Self { settings, threshold, given, latest_known, directory, decisions: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.decisions.len()
    }

    /// The first span of this span's cluster.
    pub fn root(&self, ordinal: usize) -> usize {
        self.decisions[ordinal].root
    }

    /// The number of spans in its cluster.
    pub(super) fn size(&self, ordinal: usize) -> usize {
        cluster(&self.decisions, ordinal).entity.size()
    }

    /// The clusters that the next span could join.
    pub fn offers(&self, span: &Scored) -> Vec<Offer> {
        let mut offers = offers::from_pairs(&span.antecedents, |ordinal| self.root(ordinal));
        if let Some(scorer) = &self.settings.entities {
            let entity = |root| &cluster(&self.decisions, root).entity;
            self.directory.complete(&mut offers, &span.mention, entity);
            offers.retain(|offer| self.may_join(span, offer.root));
            for offer in &mut offers {
                offer.score =
                    offer.support + offer.evidence.as_ref().map_or(0.0, |e| scorer.score(e));
            }
        }
        offers
    }

    fn may_join(&self, span: &Scored, root: usize) -> bool {
        let (Cluster { traits, known, .. }, profile) =
            (cluster(&self.decisions, root), &span.mention.profile);
        // "They" may be one person, whatever their gender.
        let pronoun = profile
            .pronoun
            .filter(|&class| class.is_third_person() && class != PronounClass::ThirdPlural);
        let gender = known.and_then(|known| self.given[known].gender);
        traits.agrees_with(Traits::of(profile, self.settings))
            && (known.is_none() || span.known.is_none())
            && gender.zip(pronoun).is_none_or(|(gender, pronoun)| gender == pronoun)
    }

    /// Decides for the next span, among its [`offers`](Self::offers).
    pub fn link(&mut self, span: &Scored, offers: &[Offer]) {
        let (mention, ordinal) = (&span.mention, self.len());
        let named_before = span.known.and_then(|known| self.latest_known.insert(known, ordinal));
        let link =
            named_before.map(|antecedent| (antecedent, 1.0)).or_else(|| self.choose(span, offers));
        let root = link.map_or(ordinal, |(antecedent, _)| self.root(antecedent));
        let traits = Traits::of(&mention.profile, self.settings);
        let new = || Box::new(Cluster { entity: Entity::new(mention), traits, known: span.known });
        if let Some(joined) = self.decisions.get_mut(root).and_then(|root| root.cluster.as_mut()) {
            joined.entity.add(mention);
            joined.traits.add(traits);
            joined.known = joined.known.or(span.known);
        }
        self.decisions.push(Decision {
            span: mention.profile.span,
            anchor: mention.profile.anchor,
            mention_score: mention.score,
            is_given: span.is_given,
            antecedent: link.map(|(antecedent, _)| antecedent),
            score: link.map_or(sigmoid(mention.score), |(_, score)| score),
            root,
            cluster: link.is_none().then(new),
        });
        if self.settings.entities.is_some() {
            self.directory.add(mention, root, |root| cluster(&self.decisions, root).entity.size());
        }
    }

    fn dummy_score(&self, span: &Scored) -> f32 {
        let profile = &span.mention.profile;
        let is_discounted = profile.span.first() < OPENING_WORDS
            && profile.pronoun.is_some_and(PronounClass::is_third_person);
        self.settings.dummy_score - if is_discounted { self.settings.opening_discount } else { 0.0 }
    }

    /// The antecedent in the best cluster that agrees and beats the dummy, and its probability.
    fn choose(&self, span: &Scored, offers: &[Offer]) -> Option<(usize, f32)> {
        let weighs_entities = self.settings.entities.is_some();
        let rank = |offer: &Offer| offer.best.filter(|_| !weighs_entities).unwrap_or(offer.score);
        let agreeing = offers.iter().filter(|offer| self.may_join(span, offer.root));
        let winner = agreeing.max_by(|a, b| rank(a).total_cmp(&rank(b)))?;
        // Spans with one head differ only in their edges, so they are not rivals.
        let head = |offer: &Offer| self.decisions[offer.antecedent].anchor;
        let is_ally = |offer: &&Offer| {
            offer.root == winner.root || weighs_entities && head(offer) == head(winner)
        };
        let score = log_sum(offers.iter().filter(is_ally).map(|offer| offer.score));
        if (if weighs_entities { score } else { rank(winner) }) <= self.dummy_score(span) {
            return None;
        }
        // The model was trained against a dummy of 0, so that is what its probabilities assume.
        let rivals = offers.iter().filter(|offer| !is_ally(offer)).map(|offer| offer.score);
        let log_odds = (score - log_sum(rivals.chain([0.0]))).clamp(-15.0, 15.0);
        let [slope, intercept] = self.settings.calibration;
        Some((winner.antecedent, sigmoid(slope * log_odds + intercept)))
            .filter(|link| link.1 >= self.threshold)
    }

    /// The number of the entity type of this span's cluster, if the model has types.
    pub fn entity_type(&self, ordinal: usize) -> Option<usize> {
        cluster(&self.decisions, ordinal).entity.entity_type()
    }

    pub(super) fn is_known(&self, ordinal: usize) -> bool {
        cluster(&self.decisions, ordinal).known.is_some()
    }

    /// The clusters of two or more spans, and the given spans. `singletons` adds each likely
    /// mention, unless a span with the same head is linked or likelier.
    pub fn chains(&self, types: &[String], singletons: bool) -> Vec<Chain> {
        let is_sure = |ordinal: usize| self.size(ordinal) > 1 || self.decisions[ordinal].is_given;
        let standing =
            |at: usize| if is_sure(at) { f32::INFINITY } else { self.decisions[at].mention_score };
        let mut best_of_head = HashMap::new();
        for (ordinal, decision) in self.decisions.iter().enumerate().filter(|_| singletons) {
            let best = best_of_head.entry(decision.anchor).or_insert(ordinal);
            *best = if standing(ordinal) > standing(*best) { ordinal } else { *best };
        }

        let mut chains: Vec<Chain> = Vec::new();
        // Each span's chain and its index there.
        let mut places: Vec<(usize, usize)> = vec![(0, 0); self.len()];
        for (ordinal, &Decision { span, anchor, antecedent, score, root, .. }) in
            self.decisions.iter().enumerate()
        {
            let is_likely = standing(ordinal) > 0.0 && best_of_head.get(&anchor) == Some(&ordinal);
            if !(is_sure(ordinal) || is_likely) {
                continue;
            }
            if root == ordinal {
                let entity_type = self.entity_type(root).and_then(|at| types.get(at)).cloned();
                chains.push(Chain { links: Vec::new(), entity_type });
            }
            let chain = if root == ordinal { chains.len() - 1 } else { places[root].0 };
            let links = &mut chains[chain].links;
            places[ordinal] = (chain, links.len());
            links.push(Link {
                span,
                antecedent: antecedent.map(|at| places[at].1),
                score,
                ordinal,
            });
        }
        chains.iter_mut().for_each(Chain::score_first);
        chains
    }
}

fn cluster(decisions: &[Decision], ordinal: usize) -> &Cluster {
    decisions[decisions[ordinal].root].cluster.as_deref().expect("a root has its cluster")
}

#[cfg(test)]
mod tests;
