use std::ops::Range;

use candle_core::Tensor;
use coref_features::Profile;

use crate::Result;
use crate::layers::{end_to_end, gather, indices};

/// Kept spans in text order, with all that scoring their pairs needs. There is at least one.
#[derive(Clone)]
pub struct Spans {
    pub(crate) profiles: Vec<Profile>,
    /// g: `[spans, span_size]`.
    pub vectors: Tensor,
    /// s_m: `[spans, 1]`.
    pub(crate) scores: Tensor,
    /// The head attention: `[slots, 1]`.
    pub(crate) attention: Tensor,
    /// Each span's rows of `attention`.
    pub(crate) slots: Vec<Range<usize>>,
    /// The standardised heads, `[spans, size]` each, where the model compares them.
    pub(crate) heads: Vec<Tensor>,
}

impl Spans {
    /// Where each span is, and what kind it is.
    pub fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    /// The same, for a caller who knows better or wants something hidden.
    pub fn profiles_mut(&mut self) -> &mut [Profile] {
        &mut self.profiles
    }

    /// Each span's mention score.
    pub fn mention_scores(&self) -> Result<Vec<f32>> {
        crate::layers::values(&self.scores)
    }

    /// Numbers the spans from `first`, to follow those of earlier windows.
    pub fn number_from(&mut self, first: usize) {
        self.profiles
            .iter_mut()
            .zip(first..)
            .for_each(|(profile, ordinal)| profile.ordinal = ordinal);
    }

    /// The spans at these indices.
    pub fn select(&self, chosen: &[usize]) -> Result<Self> {
        let (rows, slots) = (indices(chosen.iter().copied()), &self.slots);
        Ok(Self {
            profiles: chosen.iter().map(|&span| self.profiles[span].clone()).collect(),
            vectors: gather(&self.vectors, &rows)?,
            scores: gather(&self.scores, &rows)?,
            attention: gather(
                &self.attention,
                &indices(chosen.iter().flat_map(|&span| slots[span].clone())),
            )?,
            slots: end_to_end(chosen.iter().map(|&span| slots[span].len())).collect(),
            heads: self.heads.iter().map(|heads| gather(heads, &rows)).collect::<Result<_>>()?,
        })
    }

    /// Joins sets of spans that follow one another in the text.
    pub fn concat(parts: &[&Self]) -> Result<Self> {
        let join = |tensor: &dyn Fn(&Self) -> &Tensor| -> Result<Tensor> {
            Ok(Tensor::cat(&parts.iter().map(|part| tensor(part)).collect::<Vec<_>>(), 0)?)
        };
        let heads = 0..parts.first().map_or(0, |part| part.heads.len());
        Ok(Self {
            profiles: parts.iter().flat_map(|part| part.profiles.iter().cloned()).collect(),
            vectors: join(&|part| &part.vectors)?,
            scores: join(&|part| &part.scores)?,
            attention: join(&|part| &part.attention)?,
            slots: end_to_end(parts.iter().flat_map(|part| &part.slots).map(Range::len)).collect(),
            heads: heads.map(|at| join(&move |part| &part.heads[at])).collect::<Result<_>>()?,
        })
    }
}
