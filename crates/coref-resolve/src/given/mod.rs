//! What the caller knows of a document: its mentions and its entities.

mod entity;
mod mention;
mod names;

use std::ops::Range;

use coref_core::Span;
use serde::{Deserialize, Serialize};

pub use self::entity::{Gender, KnownEntity};
pub use self::mention::GivenMention;
use crate::Error;
use crate::decode::{Given, GivenEntity};
use crate::prepared::Prepared;

/// The caller's mentions and entities, placed among a document's words.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placed {
    /// Each mention's words, and its exact bytes in the text. They are sorted and distinct.
    pub mentions: Vec<(Span, Range<usize>)>,
    /// The entities that the text names.
    pub entities: Vec<Named>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Named {
    pub name: String,
    pub gender: Option<Gender>,
    /// Where its names stand. Never empty.
    pub spans: Vec<Span>,
}

impl Placed {
    pub fn new(
        prepared: &Prepared,
        mentions: &[GivenMention],
        entities: &[KnownEntity],
    ) -> Result<Self, Error> {
        let mentions = mention::place(prepared, mentions)?;
        let found = names::find(&prepared.document, entities)?;
        let named = entities.iter().zip(found).filter(|(_, spans)| !spans.is_empty());
        let named = named.map(|(entity, spans)| Named {
            name: entity.name().split_whitespace().collect::<Vec<_>>().join(" "),
            gender: entity.gender(),
            spans,
        });
        Ok(Self { mentions, entities: named.collect() })
    }

    pub fn for_decoding(&self) -> Given {
        let mut mentions: Vec<Span> = self.mentions.iter().map(|&(span, _)| span).collect();
        mentions.dedup();
        let entity = |named: &Named| GivenEntity {
            mentions: named.spans.clone(),
            gender: named.gender.map(Gender::pronouns),
        };
        Given { mentions, entities: self.entities.iter().map(entity).collect() }
    }

    /// The exact bytes of the caller's mentions that have these words. Two may cut one word.
    pub fn ranges_of(&self, span: Span) -> impl Iterator<Item = Range<usize>> {
        let start = self.mentions.partition_point(|&(other, _)| other < span);
        let same = self.mentions[start..].iter().take_while(move |&&(other, _)| other == span);
        same.map(|(_, bytes)| bytes.clone())
    }
}
