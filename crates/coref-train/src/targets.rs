//! What a document teaches, whether a corpus or a teacher says it.

use std::collections::BTreeMap;

use coref_core::english::{PronounClass, pronoun_class};
use coref_core::{Document, Span};
use coref_features::PRONOUN_CLASSES;
use serde::{Deserialize, Serialize};

use crate::{Example, Marks};

/// The answers for one document.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Targets {
    pub mentions: BTreeMap<Span, Target>,
    /// What is known of the spans that are not among `mentions`.
    pub marks: Marks,
}

/// The answers for one span. Hard ones have probabilities of 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    /// That it is a mention.
    pub probability: f32,
    /// Its entity, as an antecedent.
    pub entity: Option<u32>,
    /// The entities that it may refer back to, each with its probability.
    pub links: Vec<(u32, f32)>,
    pub entity_type: Option<String>,
}

impl Targets {
    pub fn hard(Example { document, mentions: more, marks, .. }: &Example) -> Self {
        let mut mentions = BTreeMap::<Span, Target>::new();
        let entities = document.clusters().iter().zip((0..).map(Some));
        for (cluster, entity) in entities.chain(more.iter().map(|cluster| (cluster, None))) {
            for &span in cluster.spans() {
                let target = mentions.entry(span).or_default();
                target.probability = 1.0;
                target.entity_type = cluster.entity_type().map(String::from);
                if let Some(entity) = entity {
                    (target.entity, target.links) = (Some(entity), vec![(entity, 1.0)]);
                }
            }
        }
        Self { mentions, marks: *marks }
    }

    /// Each entity's spans, in text order.
    pub fn entities(&self) -> BTreeMap<u32, Vec<Span>> {
        let mut entities = BTreeMap::<u32, Vec<Span>>::new();
        for (&span, target) in &self.mentions {
            if let Some(entity) = target.entity {
                entities.entry(entity).or_default().push(span);
            }
        }
        entities
    }

    /// The commonest third-person pronoun of each entity that has any.
    pub fn pronouns(&self, document: &Document) -> BTreeMap<u32, PronounClass> {
        let commonest = |(entity, spans): (u32, Vec<Span>)| {
            let classes: Vec<_> =
                spans.iter().filter_map(|&span| pronoun(document, span)).collect();
            let count = |class| classes.iter().filter(|&&other| other == class).count();
            let best = PRONOUN_CLASSES.into_iter().rev().max_by_key(|&class| count(class));
            Some((entity, best.filter(|&class| count(class) > 0)?))
        };
        self.entities().into_iter().filter_map(commonest).collect()
    }
}

/// The span's class, if it is one pronoun.
pub(crate) fn pronoun(document: &Document, span: Span) -> Option<PronounClass> {
    pronoun_class(&document.words()[span.first()]).filter(|_| span.width() == 1)
}
