use candle_core::Tensor;
use coref_ops::{Activation, Indices, Ranges, Term, activate, span_pool, span_softmax};

use super::Values;
use crate::config::ModelConfig;
use crate::encoder::{Encoded, context_size};
use crate::layers::{Ffnn, Input, activation, dropout, gather, indices, layer_norm, project};
use crate::parameters::Scope;
use crate::{Noise, Result};

/// One member's scores, from which the spans to keep are chosen.
pub(crate) struct Scored {
    /// s_m: `[candidates, 1]`.
    pub candidates: Tensor,
    /// The logits of the head attention: `[words, 1]`.
    words: Tensor,
    /// The width embeddings, under this pass's dropout.
    widths: Tensor,
}

/// Scores every candidate span, and gives the kept ones their vectors.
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

    /// What a head is made of, and what its attention reads.
    fn head_inputs<'a>(&self, Encoded { words, context }: &'a Encoded) -> [Vec<&'a Tensor>; 2] {
        match self.config.spans.head_has_context {
            true => [vec![words, context], vec![words, context]],
            false => [vec![words], vec![context]],
        }
    }

    pub fn score(&self, ranges: &Ranges, encoded: &Encoded, noise: &mut Noise) -> Result<Scored> {
        let ([head_values, attended], context) = (self.head_inputs(encoded), &encoded.context);
        let words = self.attention.run(attended.into_iter().map(Input::of).collect(), noise)?;
        let widths = dropout(&self.widths, self.config.dropout, noise)?;

        let [first, last, width] = edges(ranges);
        let mut inputs = vec![
            Input::Lookup(context, &first),
            Input::Lookup(context, &last),
            Input::Lookup(&widths, &width),
        ];
        if self.config.spans.mention_reads_head {
            let attention = span_softmax(&words, ranges)?;
            for rows in head_values {
                let projected = project(rows, self.mention.input_weights(inputs.len()))?;
                let pooled = span_pool(&attention, &projected, ranges)?;
                inputs.push(Input::Projected(Term::rows(&pooled)));
            }
        }
        Ok(Scored { candidates: self.mention.run(inputs, noise)?, words, widths })
    }

    /// The values of the `kept` spans, which are the `chosen` candidates.
    pub fn represent(
        &self,
        encoded: &Encoded,
        scored: &Scored,
        chosen: &Indices,
        kept: &Ranges,
        noise: &mut Noise,
    ) -> Result<Values> {
        let [head_values, _] = self.head_inputs(encoded);
        let attention = span_softmax(&scored.words, kept)?; // [slots, 1]
        let heads = head_values.into_iter().map(|rows| span_pool(&attention, rows, kept));
        let heads = heads.collect::<candle_core::Result<Vec<_>>>()?; // [spans, size] each
        let compared = heads.iter().filter(|_| self.config.pairs.compare_heads);
        Ok(Values {
            vectors: self.vectors(&encoded.context, &scored.widths, &heads, kept, noise)?,
            scores: gather(&scored.candidates, chosen)?,
            attention,
            heads: compared.map(|heads| layer_norm(heads, None)).collect::<Result<_>>()?,
        })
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
}
