//! Measures that need a resolver as well as a key: raw text, and rewriting.

use std::collections::{HashMap, HashSet};
use std::iter::Sum;
use std::ops::Range;

use coref_core::english::{PronounClass, pronoun_class};
use coref_core::{Cluster, Document, Span};
use coref_corpus::RunningText;
use coref_resolve::{Resolution, RewriteOptions};
use serde::Serialize;

use crate::Error;

/// A key, and the resolution of its raw text, as two documents with the same words.
///
/// The text is cut wherever either of them cuts it. So a mention matches when it covers the same
/// characters, and a wrongly cut word costs exactly the mentions that end inside it.
pub fn on_common_words(
    key: &Document,
    text: &RunningText,
    found: &Resolution,
) -> Result<(Document, Document), Error> {
    if text.text() != found.text() || text.word_ranges().len() != key.words().len() {
        return Err(Error::new(format_args!(
            "document `{}`: the key and the resolution are not of one text",
            key.id()
        )));
    }
    let all = text.word_ranges().iter().chain(found.word_ranges());
    let mut cuts: Vec<usize> = all.flat_map(|word| [word.start, word.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut plain =
        Document::new(key.id(), [cuts.windows(2).map(|pair| &text.text()[pair[0]..pair[1]])]);
    plain.set_genre(key.genre().map(String::from));
    let recut = |document: &Document, words: &[Range<usize>]| {
        let piece = |byte: usize| cuts.partition_point(|&cut| cut < byte);
        let span = |span: &Span| {
            Span::new(
                piece(words[span.first()].start),
                piece(words[span.last()].end).saturating_sub(1),
            )
        };
        let cluster = |cluster: &Cluster| {
            cluster.spans().iter().map(span).collect::<Result<Vec<_>, _>>().map(Cluster::new)
        };
        let mut recut = plain.clone();
        recut.set_clusters(document.clusters().iter().map(cluster).collect::<Result<_, _>>()?)?;
        Ok::<_, Error>(recut)
    };
    Ok((recut(key, text.word_ranges())?, recut(found.document(), found.word_ranges())?))
}

/// How well rewriting does against a key. Sum it over documents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replacements {
    /// The mentions that were replaced.
    pub made: usize,
    /// Those whose name came from words that are a mention of the same cluster in the key.
    pub right: usize,
    /// The key's third-person pronouns that are not reflexive and whose cluster has more than pronouns.
    pub pronouns: usize,
    /// Those of them that were rightly replaced.
    pub covered: usize,
}

impl Replacements {
    /// Counts for one document, which was resolved from the key's own words.
    pub fn new(key: &Document, found: &Resolution, options: RewriteOptions) -> Self {
        let (gold, rewritten) = (cluster_numbers(key), found.rewrite(options));
        let words = |span: Span| key.words().get(span.range());
        let wordings: HashSet<_> = gold.iter().map(|(&span, &at)| (at, words(span))).collect();
        let right = rewritten.edits().iter().filter(|edit| {
            gold.get(&edit.mention).is_some_and(|&at| wordings.contains(&(at, words(edit.source))))
        });
        let class =
            |span: &Span| pronoun_class(&key.words()[span.first()]).filter(|_| span.width() == 1);
        let is_replaceable = |span: &&Span| {
            class(span).is_some_and(PronounClass::is_third_person)
                && !key.words()[span.first()].to_lowercase().contains("sel")
        };
        let named = key
            .clusters()
            .iter()
            .filter(|cluster| cluster.spans().iter().any(|span| class(span).is_none()));
        Self {
            made: rewritten.edits().len(),
            right: right.clone().count(),
            covered: right.filter(|edit| is_replaceable(&&edit.mention)).count(),
            pronouns: named.flat_map(Cluster::spans).filter(is_replaceable).count(),
        }
    }

    /// The share of the replacements that are right; 0 if there are none.
    pub fn precision(self) -> f64 {
        self.right as f64 / self.made.max(1) as f64
    }

    /// The share of the pronouns that were rightly replaced.
    pub fn coverage(self) -> f64 {
        self.covered as f64 / self.pronouns.max(1) as f64
    }
}

impl Sum for Replacements {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            made: a.made + b.made,
            right: a.right + b.right,
            pronouns: a.pronouns + b.pronouns,
            covered: a.covered + b.covered,
        })
    }
}

/// The number of each mention's cluster.
pub(crate) fn cluster_numbers(document: &Document) -> HashMap<Span, usize> {
    let numbered = document.clusters().iter().enumerate();
    numbered.flat_map(|(at, cluster)| cluster.spans().iter().map(move |&span| (span, at))).collect()
}
