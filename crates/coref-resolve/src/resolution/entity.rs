use std::cmp::Reverse;

use coref_core::english::{MentionKind, PronounClass, pronoun_class};
use coref_text::CharOffsets;

use super::{Found, Linked, Mention};
use crate::given::Placed;
use crate::prepared::Prepared;

/// A cluster: the mentions of one thing.
///
/// It has two or more, unless the caller asked for singletons or gave the mention.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Entity {
    mentions: Vec<Mention>,
    representative: usize,
    name: Option<String>,
    #[serde(rename = "type")]
    entity_type: Option<String>,
    aliases: Vec<String>,
}

impl Entity {
    pub(super) fn new(
        prepared: &Prepared,
        offsets: &CharOffsets,
        given: &Placed,
        found: &Found,
        named: coref_render::Entity,
    ) -> Self {
        // Several of the caller's mentions may share one link, so links and mentions count apart.
        let (mut mentions, mut places) = (Vec::new(), Vec::new());
        for &link in &found.links {
            let (words, place) = (&prepared.word_ranges[link.span.range()], mentions.len());
            let mut exact = given.ranges_of(link.span);
            let bytes = exact.next().unwrap_or(words[0].start..words[words.len() - 1].end);
            let first = Linked { antecedent: link.antecedent.map(|at| places[at]), ..link };
            mentions.push(Mention::new(prepared, offsets, first, bytes));
            let twin = Linked { antecedent: Some(place), ..link };
            mentions.extend(exact.map(|bytes| Mention::new(prepared, offsets, twin, bytes)));
            places.push(place);
        }
        Self {
            representative: mentions.partition_point(|m| m.span() < named.representative),
            mentions,
            name: named.name,
            entity_type: found.entity_type.clone(),
            aliases: named.aliases,
        }
    }

    /// The mentions, in text order.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The mention that gives the name; with no name, the first that is more than a pronoun.
    pub fn representative(&self) -> &Mention {
        &self.mentions[self.representative]
    }

    /// What would stand in for a pronoun: "the cat" for "A cat that purred". A cluster of only
    /// pronouns has no name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// One of GUM's types, such as `person`, `place` or `organization`, if the model predicts them.
    pub fn entity_type(&self) -> Option<&str> {
        self.entity_type.as_deref()
    }

    /// Its distinct proper names in the text, commonest first.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    /// Its distinct personal pronouns, commonest first. All but "I" are in lower case.
    pub fn pronouns(&self) -> Vec<String> {
        let mut counts: Vec<(String, usize)> = Vec::new();
        let is_personal = |mention: &&Mention| {
            mention.kind() == MentionKind::Pronoun
                && pronoun_class(mention.text()).is_some_and(|c| c != PronounClass::Demonstrative)
        };
        for mention in self.mentions.iter().filter(is_personal) {
            let word = match mention.text() {
                "I" | "i" => "I".to_owned(),
                other => other.to_lowercase(),
            };
            match counts.iter_mut().find(|(known, _)| *known == word) {
                Some((_, count)) => *count += 1,
                None => counts.push((word, 1)),
            }
        }
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().map(|(word, _)| word).collect()
    }
}
