//! A mention's `head`: its place among the mention's words and empty nodes, from 1.

use std::ops::RangeInclusive;

use coref_core::english::head_index;

use super::sentence::{Kind, Sentence};
use crate::Document;

/// No real head lies further into its mention, or is chosen from more words, or has a longer
/// path to them. The caps keep nested mentions from costing their square.
const NODES_SEARCHED: usize = 128;
const CANDIDATES: usize = 16;
const STEPS: usize = 32;

/// A document's words and empty nodes, in order.
pub(super) struct Nodes<'a> {
    nodes: Vec<Node<'a>>,
    /// Each word's index among them.
    words: Vec<usize>,
}

#[derive(Default)]
struct Node<'a> {
    /// `None` for an empty node.
    form: Option<&'a str>,
    is_parsed: bool,
    /// `None` for a root.
    parent: Option<usize>,
    /// The words that `DEPS` makes it depend on.
    enhanced_parents: Vec<usize>,
}

impl<'a> Nodes<'a> {
    pub fn of_words(document: &'a Document) -> Self {
        let node = |word: &'a String| Node { form: Some(word), ..Node::default() };
        let nodes: Vec<Node> = document.words().iter().map(node).collect();
        Self { words: (0..nodes.len()).collect(), nodes }
    }

    pub fn of_sentences(sentences: &[Sentence<'a>]) -> Self {
        let (mut nodes, mut words) = (Vec::new(), Vec::new());
        for sentence in sentences {
            let first_word = words.len();
            let places = (nodes.len()..).zip(sentence.nodes());
            words.extend(places.filter(|(_, row)| row.kind == Kind::Word).map(|(at, _)| at));
            let word = |id: &str| {
                words[first_word..].get(id.parse::<usize>().ok()?.checked_sub(1)?).copied()
            };
            nodes.extend(sentence.nodes().map(|row| {
                let enhanced = row.cells[8].split('|').take(CANDIDATES);
                Node {
                    form: (row.kind == Kind::Word).then(|| row.form()),
                    is_parsed: row.kind == Kind::Word && row.cells[6].parse::<usize>().is_ok(),
                    parent: word(row.cells[6]),
                    enhanced_parents: enhanced
                        .filter_map(|edge| word(edge.split_once(':')?.0))
                        .collect(),
                }
            }));
        }
        Self { nodes, words }
    }

    /// The head of the mention from one word to another.
    pub fn head_of_words(&self, first: usize, last: usize) -> usize {
        self.head(self.words[first]..=self.words[last])
    }

    /// The head of the mention of these nodes. It is a word, if the mention has any.
    pub fn head(&self, mention: RangeInclusive<usize>) -> usize {
        let searched = mention.clone().take(NODES_SEARCHED);
        let (words, forms): (Vec<usize>, Vec<&str>) =
            searched.filter_map(|at| Some((at, self.nodes[at].form?))).unzip();
        let by_order = || words.get(head_index(&forms)).copied();
        self.highest(&words, &mention).or_else(by_order).map_or(1, |at| at - mention.start() + 1)
    }

    /// The word on which the others depend, chosen as CorefUD's keys choose it: of several that
    /// hang on words outside, the one above the rest, else the first.
    fn highest(&self, words: &[usize], mention: &RangeInclusive<usize>) -> Option<usize> {
        let hangs_outside = |&at: &usize| {
            let node = &self.nodes[at];
            node.is_parsed && node.parent.is_none_or(|parent| !mention.contains(&parent))
        };
        let mut tops: Vec<usize> =
            words.iter().copied().filter(hangs_outside).take(CANDIDATES).collect();
        let is_free = |&at: &usize| {
            self.nodes[at].enhanced_parents.iter().all(|parent| !mention.contains(parent))
        };
        if tops.iter().any(is_free) {
            tops.retain(is_free);
        }
        let is_above = |top: usize, other: usize| {
            let path = std::iter::successors(Some(other), |&at| self.nodes[at].parent);
            path.take(STEPS).any(|at| at == top)
        };
        let above_all = tops.iter().find(|&&top| tops.iter().all(|&other| is_above(top, other)));
        above_all.or(tops.first()).copied()
    }
}
