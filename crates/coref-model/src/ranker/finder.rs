use candle_core::Tensor;
use coref_features::{Passage, Profile, candidates, prune};
use coref_ops::{Activation, Indices, Ranges, Term, activate, span_pool, span_softmax};

use super::Spans;
use crate::config::ModelConfig;
use crate::encoder::{Encoded, context_size};
use crate::layers::{
    Ffnn, Input, activation, dropout, end_to_end, gather, indices, layer_norm, project, values,
};
use crate::model::column;
use crate::parameters::Scope;
use crate::{Noise, Result};

/// Every span that could be a mention.
pub(crate) struct Candidates {
    /// In the passage's indices.
    pub ranges: Ranges,
    /// s_m: `[candidates, 1]`.
    pub scores: Tensor,
}

/// Scores every candidate span, keeps the best, and gives those their vectors.
pub(crate) struct SpanFinder {
    config: ModelConfig,
    widths: Tensor,
    attention: Ffnn,
    mention: Ffnn,
    projection: Option<Ffnn>,
    activation: Activation,
    span_size: usize,
}

/// The first word, last word and width class of each span.
fn edges(ranges: &Ranges) -> [Indices; 3] {
    [
        indices(ranges.iter().map(|span| span.start)),
        indices(ranges.iter().map(|span| span.end - 1)),
        indices(ranges.iter().map(|span| span.len() - 1)),
    ]
}

impl SpanFinder {
    pub fn new(scope: Scope<'_>, config: &ModelConfig, word_size: usize) -> Result<Self> {
        let (spans, context) = (&config.spans, context_size(config));
        let both = [word_size, context];
        let (head, attended) =
            if spans.head_has_context { (&both[..], &both[..]) } else { both.split_at(1) };
        let parts = [&[context, context, config.feature_size], head].concat();
        let scored = if spans.mention_reads_head { &parts[..] } else { &parts[..3] };
        let network = |name, inputs, hidden, outputs| {
            Ffnn::new(scope.scope(name), config, inputs, hidden, outputs)
        };
        Ok(Self {
            config: config.clone(),
            widths: scope.embedding("widths", spans.max_width, config.feature_size)?,
            attention: network("attention", attended, &spans.head_hidden[..], 1)?,
            mention: network("mention", scored, &spans.mention_hidden[..], 1)?,
            projection: spans
                .projection
                .map(|size| network("projection", &parts[..], &[], size))
                .transpose()?,
            activation: activation(config),
            span_size: spans.projection.unwrap_or(parts.iter().sum()),
        })
    }

    pub fn span_size(&self) -> usize {
        self.span_size
    }

    /// The candidates, and the kept spans unless the passage is too short to keep one.
    pub fn find(
        &self,
        passage: &Passage<'_>,
        Encoded { words, context }: &Encoded,
        noise: &mut Noise,
    ) -> Result<(Candidates, Option<Spans>)> {
        let config = &self.config.spans;
        let both = [words, context];
        let (head_values, attended) =
            if config.head_has_context { (&both[..], &both[..]) } else { both.split_at(1) };
        let head_scores =
            self.attention.run(attended.iter().map(|rows| Input::of(rows)).collect(), noise)?; // [words, 1]
        let widths = dropout(&self.widths, self.config.dropout, noise)?;

        let ranges: Ranges = candidates(passage.sentences(), config.max_width).into();
        let [first, last, width] = edges(&ranges);
        let mut inputs = vec![
            Input::Lookup(context, &first),
            Input::Lookup(context, &last),
            Input::Lookup(&widths, &width),
        ];
        if config.mention_reads_head {
            let attention = span_softmax(&head_scores, &ranges)?;
            for rows in head_values {
                let projected = project(rows, self.mention.input_weights(inputs.len()))?;
                inputs.push(Input::Projected(Term::rows(&span_pool(
                    &attention, &projected, &ranges,
                )?)));
            }
        }
        let scores = self.mention.run(inputs, noise)?; // [candidates, 1]

        let keep = (config.keep_ratio * passage.range().len() as f32) as usize + config.keep_extra;
        let chosen = prune(&ranges, &values(&scores)?, keep);
        let kept: Ranges = chosen.iter().map(|&candidate| ranges[candidate].clone()).collect();
        let candidates = Candidates { ranges, scores };
        if kept.is_empty() {
            return Ok((candidates, None));
        }

        let attention = span_softmax(&head_scores, &kept)?; // [slots, 1]
        let heads = head_values.iter().map(|rows| span_pool(&attention, rows, &kept));
        let heads = heads.collect::<candle_core::Result<Vec<_>>>()?; // [spans, size] each
        let compared = heads.iter().filter(|_| self.config.pairs.compare_heads);
        let spans = Spans {
            profiles: self.profiles(passage, &kept)?,
            vectors: self.vectors(context, &widths, &heads, &kept, noise)?,
            scores: gather(&candidates.scores, &indices(chosen))?,
            attention,
            slots: end_to_end(kept.iter().map(|span| span.len())).collect(),
            heads: compared.map(|heads| layer_norm(heads, None)).collect::<Result<_>>()?,
        };
        Ok((candidates, Some(spans)))
    }

    /// g: `[spans, span_size]`.
    fn vectors(
        &self,
        context: &Tensor,
        widths: &Tensor,
        heads: &[Tensor],
        kept: &Ranges,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let [first, last, width] = edges(kept);
        let gathered = [(context, &first), (context, &last), (widths, &width)];
        let Some(projection) = &self.projection else {
            let parts = gathered.iter().map(|(table, rows)| gather(table, rows));
            let parts = parts.chain(heads.iter().cloned().map(Ok)).collect::<Result<Vec<_>>>()?;
            return Ok(Tensor::cat(&parts, 1)?.contiguous()?);
        };
        let inputs = gathered.iter().map(|(table, rows)| Input::Rows(Term::gather(table, rows)));
        let sum = projection.run(inputs.chain(heads.iter().map(Input::of)).collect(), noise)?;
        Ok(activate(&sum, self.activation, noise.dropout(self.config.dropout))?)
    }

    fn profiles(&self, passage: &Passage<'_>, kept: &Ranges) -> Result<Vec<Profile>> {
        let profiles =
            kept.iter().enumerate().map(|(at, range)| Profile::new(passage, range.clone(), at));
        let mut profiles: Vec<Profile> = profiles.collect();
        if let Some(types) = &self.config.pairs.entity_types {
            let tags = column(passage, &types.name)?;
            for (profile, range) in profiles.iter_mut().zip(kept.iter()) {
                profile.mark_entity_types(&tags[range.clone()], &types.labels);
            }
        }
        Ok(profiles)
    }
}
