use std::ops::Range;

use candle_core::Tensor;
use coref_features::Profile;

use crate::Result;
use crate::layers::{end_to_end, gather, indices, mean};

/// Kept spans in text order, with all that scoring their pairs needs. There is at least one.
#[derive(Clone)]
pub struct Spans {
    pub(crate) profiles: Vec<Profile>,
    /// Each span's rows of [`Values::attention`].
    pub(crate) slots: Vec<Range<usize>>,
    /// One for each member of the ensemble.
    pub(crate) members: Vec<Values>,
}

/// What one member makes of the kept spans.
#[derive(Clone)]
pub(crate) struct Values {
    /// g: `[spans, span_size]`.
    pub vectors: Tensor,
    /// s_m: `[spans, 1]`.
    pub scores: Tensor,
    /// The head attention: `[slots, 1]`.
    pub attention: Tensor,
    /// The standardised heads, `[spans, size]` each, where the model compares them.
    pub heads: Vec<Tensor>,
}

impl Spans {
    /// Where each span is, and what kind it is.
    pub fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    /// Each span's mention score.
    pub fn mention_scores(&self) -> Result<Vec<f32>> {
        mean(self.members.iter().map(|member| &member.scores))
    }

    /// Numbers the spans from `first`, to follow those of earlier windows.
    pub fn number_from(&mut self, first: usize) {
        self.profiles
            .iter_mut()
            .zip(first..)
            .for_each(|(profile, ordinal)| profile.ordinal = ordinal);
    }

    /// The spans at these ascending indices.
    pub fn select(&self, chosen: &[usize]) -> Result<Self> {
        let rows = indices(chosen.iter().copied());
        let slots = indices(chosen.iter().flat_map(|&span| self.slots[span].clone()));
        let select = |member: &Values| {
            Ok(Values {
                vectors: gather(&member.vectors, &rows)?,
                scores: gather(&member.scores, &rows)?,
                attention: gather(&member.attention, &slots)?,
                heads: member
                    .heads
                    .iter()
                    .map(|heads| gather(heads, &rows))
                    .collect::<Result<_>>()?,
            })
        };
        Ok(Self {
            profiles: chosen.iter().map(|&span| self.profiles[span].clone()).collect(),
            slots: end_to_end(chosen.iter().map(|&span| self.slots[span].len())).collect(),
            members: self.members.iter().map(select).collect::<Result<_>>()?,
        })
    }

    /// Joins sets of spans that follow one another in the text.
    pub fn concat(parts: &[&Self]) -> Result<Self> {
        let member = |(at, first): (usize, &Values)| {
            let join = |tensor: &dyn Fn(&Values) -> &Tensor| -> Result<Tensor> {
                let tensors: Vec<_> = parts.iter().map(|part| tensor(&part.members[at])).collect();
                Ok(Tensor::cat(&tensors, 0)?)
            };
            let heads = (0..first.heads.len()).map(|head| join(&move |part| &part.heads[head]));
            Ok(Values {
                vectors: join(&|part| &part.vectors)?,
                scores: join(&|part| &part.scores)?,
                attention: join(&|part| &part.attention)?,
                heads: heads.collect::<Result<_>>()?,
            })
        };
        let members = parts.iter().take(1).flat_map(|first| first.members.iter().enumerate());
        Ok(Self {
            profiles: parts.iter().flat_map(|part| part.profiles.iter().cloned()).collect(),
            slots: end_to_end(parts.iter().flat_map(|part| &part.slots).map(Range::len)).collect(),
            members: members.map(member).collect::<Result<_>>()?,
        })
    }
}
