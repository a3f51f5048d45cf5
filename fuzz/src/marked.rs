//! Text with its mentions written in, so that a mutation moves both together.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use coref_core::{Cluster, Span};

/// `{1 ` opens a mention of cluster `1`. `}` closes the latest that is open, and `^` the earliest,
/// so mentions can cross.
pub struct Marked {
    pub text: String,
    mentions: Vec<(char, Range<usize>)>,
}

impl Marked {
    pub fn parse(source: &str) -> Self {
        let (mut text, mut mentions, mut open) = (String::new(), Vec::new(), VecDeque::new());
        let mut chars = source.chars().peekable();
        while let Some(c) = chars.next() {
            let closed = match c {
                '{' if let Some(label) = chars.next_if(char::is_ascii_digit) => {
                    chars.next_if_eq(&' ');
                    open.push_back((label, text.len()));
                    continue;
                }
                '}' => open.pop_back(),
                '^' => open.pop_front(),
                _ => None,
            };
            match closed {
                Some((label, start)) => mentions.push((label, start..text.len())),
                None => text.push(c),
            }
        }
        Self { text, mentions }
    }

    /// Each mention takes the words that it touches.
    pub fn clusters(&self, words: &[Range<usize>]) -> Vec<Cluster> {
        let mut clusters: BTreeMap<char, Vec<Span>> = BTreeMap::new();
        for (label, bytes) in &self.mentions {
            let first = words.partition_point(|word| word.end <= bytes.start);
            let end = words.partition_point(|word| word.start < bytes.end);
            if first < end {
                clusters.entry(*label).or_default().push(Span::new(first, end - 1).unwrap());
            }
        }
        clusters.into_values().map(Cluster::new).collect()
    }
}
