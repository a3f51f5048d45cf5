//! Measures that need a resolver as well as a key: raw text, and rewriting.

mod replacements;

use std::collections::HashMap;
use std::ops::Range;

use coref_core::{Cluster, Document, Span};
use coref_corpus::RunningText;
use coref_resolve::Resolution;

pub use self::replacements::{Counted, Judge, Replacements};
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

/// The number of each mention's cluster.
pub(crate) fn cluster_numbers(document: &Document) -> HashMap<Span, usize> {
    let numbered = document.clusters().iter().enumerate();
    numbered.flat_map(|(at, cluster)| cluster.spans().iter().map(move |&span| (span, at))).collect()
}
