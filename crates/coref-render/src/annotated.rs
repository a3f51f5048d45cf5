use std::ops::Range;

use coref_core::{Cluster, Document, Span};

use crate::naming::{Terms, UNCALIBRATED};
use crate::{Error, KnownName};

/// A text with its words and clusters, checked to fit together.
#[derive(Debug, Clone, Copy)]
pub struct Annotated<'a> {
    pub(crate) text: &'a str,
    pub(crate) document: &'a Document,
    pub(crate) word_ranges: &'a [Range<usize>],
    pub(crate) clusters: &'a [Cluster],
    pub(crate) scores: Option<&'a [Vec<f32>]>,
    pub(crate) threshold: f32,
    pub(crate) calibration: Terms,
    known_names: &'a [Option<KnownName>],
}

/// One mention of one cluster.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mention {
    pub span: Span,
    pub cluster: usize,
    /// Its place in the cluster.
    pub index: usize,
    pub score: Option<f32>,
}

impl Mention {
    /// A mention with no score is certain.
    pub fn confidence(self) -> f32 {
        self.score.unwrap_or(1.0)
    }
}

impl<'a> Annotated<'a> {
    /// `word_ranges` has the bytes in `text` of each of the document's words, in order.
    ///
    /// For Markdown, `text` is the original, and the words are those of its
    /// prose. The document's speakers, antecedents and `pos_tags` column
    /// are used where it has them; its own clusters are not.
    pub fn new(
        text: &'a str,
        document: &'a Document,
        word_ranges: &'a [Range<usize>],
        clusters: &'a [Cluster],
    ) -> Result<Self, Error> {
        let words = document.words().len();
        if word_ranges.len() != words {
            return Err(Error::RangeCount { ranges: word_ranges.len(), words });
        }
        check_ranges(text, word_ranges)?;
        if let Some(pair) = word_ranges.windows(2).position(|pair| pair[1].start < pair[0].end) {
            return Err(Error::WordOrder { word: pair + 1 });
        }
        if let Some(cluster) = clusters.iter().position(|cluster| cluster.spans().is_empty()) {
            return Err(Error::EmptyCluster { cluster });
        }
        check_spans(clusters, words)?;
        Ok(Self {
            text,
            document,
            word_ranges,
            clusters,
            scores: None,
            threshold: 0.0,
            calibration: UNCALIBRATED,
            known_names: &[],
        })
    }

    /// Adds the probability that each mention belongs in its cluster: a list for each cluster, in
    /// the order of its spans. Without scores, every mention is certain.
    pub fn with_scores(self, scores: &'a [Vec<f32>]) -> Result<Self, Error> {
        let fits = |index: usize| match (self.clusters.get(index), scores.get(index)) {
            (Some(cluster), Some(scores)) => {
                scores.len() == cluster.spans().len()
                    && scores.iter().all(|score| (0.0..=1.0).contains(score))
            }
            _ => false,
        };
        match (0..scores.len().max(self.clusters.len())).find(|&index| !fits(index)) {
            Some(cluster) => Err(Error::Scores { cluster }),
            None => Ok(Self { scores: Some(scores), ..self }),
        }
    }

    /// Sets how sure a replacement must be by default, and the weights that give its log odds.
    /// Without this, they are 0 and [`UNCALIBRATED`].
    pub fn with_rewriting(self, threshold: f32, calibration: Terms) -> Self {
        Self { threshold, calibration, ..self }
    }

    /// Gives the caller's own names to some of the clusters, in the clusters' order.
    pub fn with_known_names(self, known_names: &'a [Option<KnownName>]) -> Self {
        Self { known_names, ..self }
    }

    pub(crate) fn known_name(&self, cluster: usize) -> Option<&'a KnownName> {
        self.known_names.get(cluster)?.as_ref()
    }

    pub(crate) fn bytes(&self, span: Span) -> Range<usize> {
        self.word_ranges[span.first()].start..self.word_ranges[span.last()].end
    }

    pub(crate) fn mentions_of(self, cluster: usize) -> impl Iterator<Item = Mention> {
        self.clusters[cluster].spans().iter().enumerate().map(move |(index, &span)| Mention {
            span,
            cluster,
            index,
            score: self.scores.map(|scores| scores[cluster][index]),
        })
    }

    /// Every mention, in text order, the outer first. Of a span in two clusters, the surer is first.
    pub(crate) fn mentions(&self) -> Vec<Mention> {
        let mut all: Vec<_> = (0..self.clusters.len()).flat_map(|c| self.mentions_of(c)).collect();
        all.sort_by(|a, b| {
            let order = outer_first(a.span).cmp(&outer_first(b.span));
            order.then(b.confidence().total_cmp(&a.confidence()))
        });
        all.dedup_by_key(|mention| (mention.span, mention.cluster));
        all
    }
}

pub(crate) fn outer_first(span: Span) -> impl Ord {
    (span.first(), std::cmp::Reverse(span.last()))
}

fn check_ranges(text: &str, ranges: &[Range<usize>]) -> Result<(), Error> {
    match ranges.iter().find(|&range| text.get(range.clone()).is_none()) {
        Some(range) => Err(Error::Range { range: range.clone() }),
        None => Ok(()),
    }
}

pub(crate) fn check_spans(clusters: &[Cluster], words: usize) -> Result<(), Error> {
    match clusters.iter().flat_map(Cluster::spans).find(|span| span.last() >= words) {
        Some(&span) => Err(Error::Span { span, words }),
        None => Ok(()),
    }
}
