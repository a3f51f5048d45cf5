use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use coref_core::english::{MentionKind, mention_kind};
use coref_core::{Document, Span};
use coref_render::{Annotated, RewriteOptions, Rewritten};
use coref_text::CharOffsets;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::decode::{Chain, Link, clusters};
use crate::prepared::Prepared;
use crate::{Error, ErrorKind};

/// The clusters of one document. It owns its data.
///
/// It serialises as `{"clusters": [{"mentions": [{"text", "start", "end", "score", …}]}]}`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Resolution {
    #[serde(skip)]
    prepared: Prepared,
    #[serde(skip)]
    rewrite_threshold: f32,
    #[serde(skip)]
    rewrite_calibration: [f32; 2],
    clusters: Vec<Entity>,
}

/// A cluster: two or more mentions of one thing.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Entity {
    mentions: Vec<Mention>,
    representative: usize,
    name: Option<String>,
    aliases: Vec<String>,
}

/// A stretch of text that refers to an [`Entity`].
#[derive(Clone, PartialEq)]
pub struct Mention {
    /// The whole document's, since nested mentions would otherwise repeat it.
    source: Arc<str>,
    in_source: Range<usize>,
    bytes: Range<usize>,
    chars: Range<usize>,
    turn: Option<usize>,
    link: Link,
    kind: MentionKind,
    sentence: usize,
}

impl Resolution {
    /// The result of decoding a document's own words. Training chooses the rewrite threshold with it.
    #[doc(hidden)]
    pub fn from_chains(document: Document, chains: &[Chain]) -> Result<Self, Error> {
        Self::new(Prepared::from_document(document)?, chains, 0.0, [1.0, 0.0])
    }

    pub(crate) fn new(
        mut prepared: Prepared,
        chains: &[Chain],
        rewrite_threshold: f32,
        rewrite_calibration: [f32; 2],
    ) -> Result<Self, Error> {
        let Prepared { text, document, word_ranges, turns } = &mut prepared;
        let offsets = CharOffsets::new(text);
        let chars = |byte: usize| {
            offsets.offset(byte).expect("words and turns start and end on characters")
        };
        let mention = |&link: &Link| {
            let span = link.span;
            let Range { start, end } =
                word_ranges[span.first()].start..word_ranges[span.last()].end;
            let turn = turns.partition_point(|turn| turn.start <= start).checked_sub(1);
            let origin = turn.map_or(0, |turn| turns[turn].start);
            Mention {
                source: text.clone(),
                in_source: start..end,
                bytes: start - origin..end - origin,
                chars: chars(start) - chars(origin)..chars(end) - chars(origin),
                turn,
                link,
                kind: mention_kind(&document.words()[span.range()]),
                sentence: document.sentence_of(span.first()).unwrap_or(0),
            }
        };
        let entities = chains
            .iter()
            .map(|chain| Entity {
                mentions: chain.links.iter().map(mention).collect(),
                representative: 0,
                name: None,
                aliases: Vec::new(),
            })
            .collect();
        let links = chains.iter().flat_map(|chain| {
            chain
                .links
                .iter()
                .filter_map(|link| Some((link.span, chain.links[link.antecedent?].span)))
        });
        (document.set_clusters(clusters(chains)))
            .and_then(|()| document.set_antecedents(links.collect()))
            .map_err(|error| Error::new(ErrorKind::Model, error))?;
        let mut resolution =
            Self { prepared, rewrite_threshold, rewrite_calibration, clusters: entities };
        let names = resolution.with_annotated(|annotated| annotated.entities());
        for (entity, named) in resolution.clusters.iter_mut().zip(names) {
            entity.representative =
                entity.mentions.partition_point(|mention| mention.span() < named.representative);
            (entity.name, entity.aliases) = (named.name, named.aliases);
        }
        Ok(resolution)
    }

    pub(crate) fn with_annotated<T>(&self, work: impl FnOnce(Annotated<'_>) -> T) -> T {
        let Prepared { text, document, word_ranges, .. } = &self.prepared;
        let scores: Vec<Vec<f32>> = self
            .clusters
            .iter()
            .map(|entity| entity.mentions.iter().map(Mention::score).collect())
            .collect();
        let annotated = Annotated::new(text, document, word_ranges, document.clusters())
            .and_then(|plain| plain.with_scores(&scores))
            .map(|scored| scored.with_rewriting(self.rewrite_threshold, self.rewrite_calibration));
        work(
            annotated
                .expect("the ranges were checked, and the clusters and scores are the decoder's"),
        )
    }

    /// The [`text`](Self::text) with pronouns replaced by their entities' names.
    pub fn rewrite(&self, options: RewriteOptions) -> Rewritten {
        self.with_annotated(|annotated| annotated.rewrite(options))
    }

    /// The clusters, in the order of their first mentions.
    pub fn clusters(&self) -> &[Entity] {
        &self.clusters
    }

    /// The text as given. Turns are joined by blank lines, and the caller's tokens by spaces.
    pub fn text(&self) -> &str {
        &self.prepared.text
    }

    /// The words and sentences, with the clusters and links that were found.
    pub fn document(&self) -> &Document {
        &self.prepared.document
    }

    /// Where each word lies in [`text`](Self::text), in bytes.
    pub fn word_ranges(&self) -> &[Range<usize>] {
        &self.prepared.word_ranges
    }

    /// Where each turn of a dialogue lies in [`text`](Self::text), in bytes. Other input has none.
    pub fn turn_ranges(&self) -> &[Range<usize>] {
        &self.prepared.turns
    }

    /// Takes the [`document`](Self::document).
    pub fn into_document(self) -> Document {
        self.prepared.document
    }
}

impl Entity {
    /// The mentions, in text order.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The mention that says most: a name, else a nominal, else the first.
    pub fn representative(&self) -> &Mention {
        &self.mentions[self.representative]
    }

    /// What would stand in for a pronoun: "the cat" for "A cat that purred". A cluster of only
    /// pronouns has no name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its distinct proper names, commonest first.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }
}

impl Mention {
    /// The mention exactly as the text has it.
    pub fn text(&self) -> &str {
        &self.source[self.in_source.clone()]
    }

    /// Where it lies in the text, or in its turn, in bytes.
    pub fn byte_range(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The same in Unicode scalar values, which is how Python slices.
    pub fn char_range(&self) -> Range<usize> {
        self.chars.clone()
    }

    /// Its bytes in [`Resolution::text`], which edits count too. Only in a dialogue do they differ
    /// from [`byte_range`](Self::byte_range).
    pub fn text_range(&self) -> Range<usize> {
        self.in_source.clone()
    }

    /// Its words, counted over the whole document.
    pub fn span(&self) -> Span {
        self.link.span
    }

    /// The probability that it belongs in its cluster; for the first, that of the best link to it.
    pub fn score(&self) -> f32 {
        self.link.score
    }

    /// Whether it is a name, a nominal or a pronoun.
    pub fn kind(&self) -> MentionKind {
        self.kind
    }

    /// Its sentence, counted from 0 over the whole document.
    pub fn sentence(&self) -> usize {
        self.sentence
    }

    /// The index in its cluster of the earlier mention that it was linked to. The first has none.
    pub fn antecedent(&self) -> Option<usize> {
        self.link.antecedent
    }

    /// Its turn, counted from 0, if the input was a dialogue.
    pub fn turn(&self) -> Option<usize> {
        self.turn
    }
}

impl fmt::Debug for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Mention").field("text", &self.text()).field("bytes", &self.bytes))
            .field("score", &self.score())
            .finish_non_exhaustive()
    }
}

impl Serialize for Mention {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("text", self.text())?;
        map.serialize_entry("start", &self.chars.start)?;
        map.serialize_entry("end", &self.chars.end)?;
        // Rounded up, so that a score which passed a threshold never prints below it.
        map.serialize_entry("score", &((f64::from(self.score()) * 1e4).ceil() / 1e4))?;
        map.serialize_entry("span", &self.span())?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("sentence", &self.sentence)?;
        map.serialize_entry("antecedent", &self.antecedent())?;
        if let Some(turn) = self.turn {
            map.serialize_entry("turn", &turn)?;
        }
        map.end()
    }
}
