use std::ops::Range;

use coref_core::Span;

use super::Alignment;
use crate::Terms;

/// One mention, replaced.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes of the original text that were replaced.
    pub original: Range<usize>,
    /// The bytes of the rewritten text that replace them.
    pub rewritten: Range<usize>,
    /// The index of the mention's cluster.
    pub cluster: usize,
    /// The mention that was replaced.
    pub mention: Span,
    /// The mention that gave the name.
    pub source: Span,
    /// The lower of those two mentions' scores. Links between them may be weaker.
    pub score: f32,
    /// The probability that the name is right here, from the likeliest path of links to a mention
    /// that bears it. It is never below the threshold.
    pub probability: f32,
    /// What that is calibrated from, for training.
    #[doc(hidden)]
    pub terms: Terms,
}

/// A rewritten text, and how it lines up with the original.
#[derive(Debug, Clone, PartialEq)]
pub struct Rewritten {
    text: String,
    edits: Vec<Edit>,
    alignment: Alignment,
}

impl Rewritten {
    pub(super) fn new(original: &str, text: String, edits: Vec<Edit>) -> Self {
        let pairs = edits.iter().map(|edit| [edit.original.clone(), edit.rewritten.clone()]);
        let alignment = Alignment::new(pairs.collect(), [original.len(), text.len()]);
        Self { text, edits, alignment }
    }

    /// The rewritten text. Every byte outside the edits is as it was.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Takes out the rewritten text.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The edits, in text order. They never overlap.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The bytes of the original that these bytes of the rewritten text come from, or `None` if the
    /// range is backward or passes the end. A range that cuts an edit grows to take all of it.
    pub fn to_original(&self, rewritten: Range<usize>) -> Option<Range<usize>> {
        self.alignment.to_original(rewritten)
    }

    /// The reverse of [`to_original`](Self::to_original).
    pub fn to_rewritten(&self, original: Range<usize>) -> Option<Range<usize>> {
        self.alignment.to_rewritten(original)
    }
}
