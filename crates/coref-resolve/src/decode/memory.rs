use std::collections::HashSet;

use coref_model::Spans;

use super::linker::Linker;
use crate::Error;

/// How far a name outranks other spans, on the scale of a cluster's log size.
const NAME_BONUS: f32 = 4.0;

/// The at most `capacity` spans that the next window may link to.
///
/// A quarter are simply the latest. The rest are the latest mention of each distinct wording in
/// each cluster, preferring names, large clusters and recent ones.
pub(super) fn remember(
    spans: &Spans,
    linker: &Linker<'_>,
    capacity: usize,
) -> Result<Option<Spans>, Error> {
    let (profiles, mention_scores) = (spans.profiles(), spans.mention_scores()?);
    let recent = profiles.len().saturating_sub(capacity / 4);
    let mut seen = HashSet::new();
    let mut older = Vec::new();
    for (at, profile) in profiles.iter().enumerate().rev() {
        let (root, size) = (linker.root(profile.ordinal), linker.size(profile.ordinal));
        let is_mention = size > 1 || mention_scores[at] > 0.0;
        if is_mention
            && profile.pronoun.is_none()
            && seen.insert((root, profile.gist()))
            && at < recent
        {
            let age = (linker.len() - profile.ordinal) as f32;
            let name = if profile.is_name() { NAME_BONUS } else { 0.0 };
            older.push((name + (size as f32).ln() - age.ln(), at));
        }
    }
    older.sort_by(|a, b| b.0.total_cmp(&a.0));
    let older = older.into_iter().map(|(_, at)| at).take(capacity - (profiles.len() - recent));
    let mut chosen: Vec<usize> = older.chain(recent..profiles.len()).collect();
    chosen.sort_unstable();
    Ok((!chosen.is_empty()).then(|| spans.select(&chosen)).transpose()?)
}
