use std::ops::Range;

/// Every run of up to `max_width` words inside one sentence, by start and then end.
pub fn candidates(sentences: &[Range<usize>], max_width: usize) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for sentence in sentences {
        for start in sentence.clone() {
            spans.extend((start + 1..=sentence.end.min(start + max_width)).map(|end| start..end));
        }
    }
    spans
}

/// The indices, ascending, of the best `keep` spans, skipping any that crosses a better one or
/// scores under `least`.
pub fn prune(
    spans: &[Range<usize>],
    scores: &[f32],
    keep: usize,
    least: Option<f32>,
) -> Vec<usize> {
    let words = spans.iter().map(|span| span.end).max().unwrap_or(0);
    // For each gap between words, how far the kept spans that start or end there reach.
    let mut furthest_end = vec![0; words + 1];
    let mut earliest_start = vec![usize::MAX; words + 1];

    let better = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let is_low = |span: usize| least.is_some_and(|least| scores[span] < least);
    let mut order: Vec<usize> = (0..spans.len()).filter(|&span| !is_low(span)).collect();
    let mut rest = &mut order[..];
    let mut kept = Vec::with_capacity(keep);
    // Few spans are ever looked at, so sort them a batch at a time.
    while kept.len() < keep && !rest.is_empty() {
        let size = (2 * keep).min(rest.len());
        rest.select_nth_unstable_by(size - 1, better);
        let (batch, later) = rest.split_at_mut(size);
        batch.sort_unstable_by(better);
        for &index in &*batch {
            let Range { start, end } = spans[index];
            let crosses = |gap: usize| furthest_end[gap] > end || earliest_start[gap] < start;
            if kept.len() < keep && !(start + 1..end).any(crosses) {
                furthest_end[start] = furthest_end[start].max(end);
                earliest_start[end] = earliest_start[end].min(start);
                kept.push(index);
            }
        }
        rest = later;
    }
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn candidates_stay_inside_sentences() {
        assert_eq!(candidates(&[0..3, 3..4], 2), [0..1, 0..2, 1..2, 1..3, 2..3, 3..4]);
    }

    #[test]
    fn pruning_equals_its_definition() {
        let spans = candidates(&[0..12, 12..20], 6);
        let crosses = |a: &Range<usize>, b: &Range<usize>| {
            a.start < b.start && b.start < a.end && a.end < b.end
        };
        for seed in 1..40 {
            let scores: Vec<f32> =
                (0..spans.len()).map(|i| ((i + 3) * seed * 37 % 101) as f32).collect();
            let mut order: Vec<usize> = (0..spans.len()).collect();
            order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            let mut expected: Vec<usize> = Vec::new();
            for new in order {
                let clash = |&old: &usize| {
                    crosses(&spans[old], &spans[new]) || crosses(&spans[new], &spans[old])
                };
                if expected.len() < seed && !expected.iter().any(clash) {
                    expected.push(new);
                }
            }
            expected.sort_unstable();
            assert_eq!(prune(&spans, &scores, seed, None), expected);
            expected.retain(|&span| scores[span] >= 90.0);
            assert_eq!(prune(&spans, &scores, seed, Some(90.0)), expected);
        }
    }
}
