use std::ops::Range;

use candle_core::Tensor;
use coref_features::{Passage, Profile, candidates, prune};
use coref_ops::{Activation, Indices, Ranges, Term, activate, span_pool, span_softmax};

use super::Spans;
use crate::config::ModelConfig;
use crate::encoder::{Encoded, Reading, context_size, rows, shifted};
use crate::layers::{
    Ffnn, Input, activation, dropout, end_to_end, gather, indices, layer_norm, project, values,
};
use crate::model::column;
use crate::parameters::Scope;
use crate::{Noise, Result};

/// What the ranker finds in some passages. Each list has them one after another.
pub struct Found {
    /// x*: `[words, context_size]`.
    pub context: Tensor,
    /// For each passage, every span that could be a mention, in its own indices.
    pub candidates: Vec<Vec<Range<usize>>>,
    /// Their s_m: `[candidates, 1]`.
    pub scores: Tensor,
    /// The kept spans, if there are any.
    pub spans: Option<Spans>,
    /// Each passage's part of them.
    pub texts: Vec<Range<usize>>,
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
fn edges(ranges: &Ranges, max_width: usize) -> [Indices; 3] {
    [
        indices(ranges.iter().map(|span| span.start)),
        indices(ranges.iter().map(|span| span.end - 1)),
        indices(ranges.iter().map(|span| span.len().min(max_width) - 1)),
    ]
}

/// The required spans that lie in the passage, in its indices.
fn required(reading: &Reading<'_>) -> impl Iterator<Item = Range<usize>> {
    let Range { start, end } = reading.passage.range();
    let inside =
        reading.required.iter().filter(move |span| start <= span.first() && span.last() < end);
    inside.map(move |span| span.first() - start..span.last() + 1 - start)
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

    pub fn find(
        &self,
        readings: &[Reading<'_>],
        Encoded { words, context }: &Encoded,
        noise: &mut Noise,
    ) -> Result<Found> {
        let config = &self.config.spans;
        let both = [words, context];
        let (head_values, attended) =
            if config.head_has_context { (&both[..], &both[..]) } else { both.split_at(1) };
        let head_scores =
            self.attention.run(attended.iter().map(|rows| Input::of(rows)).collect(), noise)?; // [words, 1]
        let widths = dropout(&self.widths, self.config.dropout, noise)?;

        let candidates: Vec<_> = readings.iter().map(|reading| self.candidates(reading)).collect();
        let ranges: Ranges = (candidates.iter().zip(rows(readings)))
            .flat_map(|(own, rows)| own.iter().map(move |range| shifted(range, rows.start)))
            .collect();
        let [first, last, width] = edges(&ranges, config.max_width);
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

        let (mut chosen, mut profiles, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        let (mut all_scores, parts) =
            (values(&scores)?, end_to_end(candidates.iter().map(Vec::len)));
        for ((reading, own), part) in readings.iter().zip(&candidates).zip(parts) {
            let kept = self.prune(reading, own, &mut all_scores[part.clone()]);
            let kept_ranges: Vec<_> = kept.iter().map(|&at| own[at].clone()).collect();
            texts.push(chosen.len()..chosen.len() + kept.len());
            profiles.extend(self.profiles(&reading.passage, &kept_ranges)?);
            chosen.extend(kept.into_iter().map(|at| part.start + at));
        }
        let kept: Ranges = chosen.iter().map(|&candidate| ranges[candidate].clone()).collect();
        if kept.is_empty() {
            return Ok(Found { context: context.clone(), candidates, scores, spans: None, texts });
        }

        let attention = span_softmax(&head_scores, &kept)?; // [slots, 1]
        let heads = head_values.iter().map(|rows| span_pool(&attention, rows, &kept));
        let heads = heads.collect::<candle_core::Result<Vec<_>>>()?; // [spans, size] each
        let compared = heads.iter().filter(|_| self.config.pairs.compare_heads);
        let spans = Spans {
            profiles,
            vectors: self.vectors(context, &widths, &heads, &kept, noise)?,
            scores: gather(&scores, &indices(chosen))?,
            attention,
            slots: end_to_end(kept.iter().map(|span| span.len())).collect(),
            heads: compared.map(|heads| layer_norm(heads, None)).collect::<Result<_>>()?,
        };
        Ok(Found { context: context.clone(), candidates, scores, spans: Some(spans), texts })
    }

    /// The runs of words that are scored, by start and then end.
    fn candidates(&self, reading: &Reading<'_>) -> Vec<Range<usize>> {
        let mut ranges = candidates(reading.passage.sentences(), self.config.spans.max_width);
        if !reading.required.is_empty() {
            ranges.extend(required(reading));
            ranges.sort_by_key(|range| (range.start, range.end));
            ranges.dedup();
        }
        ranges
    }

    /// The indices, ascending, of the candidates that are kept.
    fn prune(
        &self,
        reading: &Reading<'_>,
        ranges: &[Range<usize>],
        scores: &mut [f32],
    ) -> Vec<usize> {
        let config = &self.config.spans;
        let place = |wanted: Range<usize>| {
            ranges.partition_point(|range| (range.start, range.end) < (wanted.start, wanted.end))
        };
        let mut kept: Vec<usize> = required(reading).map(place).collect();
        // So that no span which crosses a required one is kept.
        kept.iter().for_each(|&candidate| scores[candidate] = f32::INFINITY);
        let room = (config.keep_ratio * reading.passage.range().len() as f32) as usize;
        kept.extend(prune(
            ranges,
            scores,
            room + config.keep_extra + kept.len(),
            config.least_score,
        ));
        kept.sort_unstable();
        kept.dedup();
        kept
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
        let [first, last, width] = edges(kept, self.config.spans.max_width);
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

    fn profiles(&self, passage: &Passage<'_>, kept: &[Range<usize>]) -> Result<Vec<Profile>> {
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
