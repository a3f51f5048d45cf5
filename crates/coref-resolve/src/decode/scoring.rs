//! What the model says of some spans, in the form that the linker reads.

use std::ops::Range;

use coref_core::Document;
use coref_entities::{Mention, Name};
use coref_model::{Model, Spans};

use crate::{Error, ErrorKind};

/// Each span as a mention. `document` gives the one that a span is in.
pub(super) fn mentions<'a>(
    model: &Model,
    spans: &Spans,
    document: impl Fn(usize) -> &'a Document,
) -> Result<Vec<Mention>, Error> {
    let scores = spans.mention_scores()?;
    let (types, pronouns) = (model.entity_types(spans)?, model.pronouns(spans)?);
    let mentions = spans.profiles().iter().enumerate().map(|(at, profile)| Mention {
        profile: profile.clone(),
        name: profile
            .is_name()
            .then(|| Name::of(&document(at).words()[profile.span.range()]))
            .flatten(),
        score: scores[at],
        types: types.row(at).to_owned(),
        pronouns: pronouns.row(at).to_owned(),
    });
    Ok(mentions.collect())
}

/// For each span from `first` on, the ordinals and scores of its antecedents in its own text.
pub(super) fn antecedents<'a>(
    model: &Model,
    spans: &Spans,
    texts: &[Range<usize>],
    first: usize,
    document: impl Fn(usize) -> &'a Document,
) -> Result<Vec<Vec<(usize, f32)>>, Error> {
    let pairs = model.choose_pairs(spans, texts, first)?;
    let scores = model.score_pairs(spans, &pairs, |span| document(span).genre())?;
    if !scores.iter().all(|score| score.is_finite()) {
        return Err(Error::new(ErrorKind::Model, "the model gave a score that is not a number"));
    }
    let scored =
        |pair: usize| (spans.profiles()[pairs.antecedents()[pair] as usize].ordinal, scores[pair]);
    Ok(pairs.groups().iter().map(|group| group.clone().map(scored).collect()).collect())
}
