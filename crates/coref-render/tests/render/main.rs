//! Rendering with given clusters, written into each text as `{1 Mira} sold {1 her} bike`.

mod browser;
mod corpus;
mod entities;
mod input;
mod names;
mod page;
mod random;
mod rewriting;

use std::collections::BTreeMap;
use std::ops::Range;

use coref_core::{Cluster, Document, Span};
use coref_render::{Annotated, RewriteOptions};
use coref_text::markdown_prose;

struct Given {
    text: String,
    document: Document,
    word_ranges: Vec<Range<usize>>,
    clusters: Vec<Cluster>,
    scores: Vec<Vec<f32>>,
}

impl Given {
    /// A mention may have a score: `{1@0.4 her}`.
    fn new(marked: &str) -> Self {
        Self::with_prose(marked, str::to_owned)
    }

    fn markdown(marked: &str) -> Self {
        Self::with_prose(marked, |text| markdown_prose(text).unwrap())
    }

    fn with_prose(mut marked: &str, prose: fn(&str) -> String) -> Self {
        let (mut text, mut open, mut mentions) = (String::new(), Vec::new(), Vec::new());
        while let Some(at) = marked.find(['{', '}']) {
            text.push_str(&marked[..at]);
            let rest = &marked[at + 1..];
            marked = if marked[at..].starts_with('{') {
                let (label, rest) = rest.split_once(' ').unwrap();
                open.push((label, text.len()));
                rest
            } else {
                mentions.push((open.pop().unwrap(), text.len()));
                rest
            };
        }
        text.push_str(marked);
        let (document, word_ranges) = coref_text::tokenize(&prose(&text)).unwrap().into_parts();
        let mut clusters: BTreeMap<&str, BTreeMap<Span, f32>> = BTreeMap::new();
        for ((label, start), end) in mentions {
            let (id, score) = label.split_once('@').unwrap_or((label, "1"));
            let first = word_ranges.partition_point(|word| word.start < start);
            let last = word_ranges.partition_point(|word| word.end <= end) - 1;
            let span = Span::new(first, last).unwrap_or_else(|_| panic!("{:?}", document.words()));
            clusters.entry(id).or_default().insert(span, score.parse().unwrap());
        }
        Self {
            scores: clusters.values().map(|spans| spans.values().copied().collect()).collect(),
            clusters: clusters.into_values().map(|spans| Cluster::new(spans.into_keys())).collect(),
            text,
            document,
            word_ranges,
        }
    }

    /// Each mention is linked to the one before it in its cluster.
    fn chained(marked: &str) -> Self {
        let mut given = Self::new(marked);
        let pairs = given.clusters.iter().flat_map(|cluster| cluster.spans().windows(2));
        given.document.set_antecedents(pairs.map(|two| (two[1], two[0])).collect()).unwrap();
        given
    }

    fn annotated(&self) -> Annotated<'_> {
        let annotated =
            Annotated::new(&self.text, &self.document, &self.word_ranges, &self.clusters);
        annotated.unwrap().with_scores(&self.scores).unwrap()
    }

    fn rewritten(&self) -> String {
        self.annotated().rewrite(RewriteOptions::default()).into_text()
    }
}

fn cluster(spans: &[(usize, usize)]) -> Cluster {
    Cluster::new(spans.iter().map(|&(first, last)| Span::new(first, last).unwrap()))
}
