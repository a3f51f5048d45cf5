//! What the mention loss is told.

use std::ops::Range;

use super::Text;
use crate::Marks;

/// The probability that each candidate of a text is a mention, where it is known.
pub(super) fn targets((lesson, words): &Text<'_>, candidates: &[Range<usize>]) -> Vec<Option<f32>> {
    let Some(known) = &lesson.targets else { return vec![None; candidates.len()] };
    let inside = known
        .mentions
        .iter()
        .filter(|(span, _)| words.start <= span.first() && span.last() < words.end);
    let marked: Vec<_> = inside
        .map(|(span, target)| (span.first() - words.start..span.last() + 1 - words.start, target))
        .collect();

    let mut targets = match known.marks {
        Marks::Mentions | Marks::Nothing => vec![Some(0.0); candidates.len()],
        Marks::Partial => vec![None; candidates.len()],
        // Mentions never cross, so that much is known of the other spans.
        Marks::Chains => {
            // For each gap between words, how far the mentions that start or end there reach.
            let mut reach = vec![(usize::MAX, 0); words.len() + 1];
            for (Range { start, end }, _) in &marked {
                (reach[*end].0, reach[*start].1) =
                    (reach[*end].0.min(*start), reach[*start].1.max(*end));
            }
            let crosses = |span: &Range<usize>| {
                reach[span.start + 1..span.end]
                    .iter()
                    .any(|&(start, end)| start < span.start || end > span.end)
            };
            candidates.iter().map(|span| crosses(span).then_some(0.0)).collect()
        }
    };
    for (span, target) in marked {
        let ends = |range: &Range<usize>| (range.start, range.end);
        if let Ok(at) = candidates.binary_search_by_key(&ends(&span), ends) {
            targets[at] = Some(target.probability);
        }
    }
    targets
}
