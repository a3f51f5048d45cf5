use std::ops::Range;

use candle_core::Tensor;
use coref_features::{Compared, Profile};
use coref_ops::{Indices, SharedWord, Term, pair_dot, shared_attention, sum_terms};
use rayon::prelude::*;

use super::coarse::Coarse;
use super::{Pairs, Spans};
use crate::config::{ModelConfig, PairConfig};
use crate::layers::{Ffnn, Input, dropout, indices, matrix};
use crate::parameters::Scope;
use crate::{Error, Noise, Result};

/// What a pair network reads: g_i, g_j, g_i ∘ g_j and φ.
pub struct PairInputs {
    /// g: `[spans, span_size]`.
    pub vectors: Tensor,
    /// Numbers: `[pairs, size]` each.
    pub numbers: Vec<Tensor>,
    /// Embedding tables with each pair's class. The genre's is last.
    pub classes: Vec<(Tensor, Indices)>,
}

impl PairInputs {
    /// Them all, in the order of [`PairScorer::input_sizes`].
    pub fn for_network<'a>(&'a self, pairs: &'a Pairs) -> Vec<Input<'a>> {
        let mut inputs = vec![
            Input::Lookup(&self.vectors, &pairs.later),
            Input::Lookup(&self.vectors, &pairs.earlier),
            Input::Rows(Term::product(&self.vectors, &pairs.later, &pairs.earlier)),
        ];
        inputs.extend(self.numbers.iter().map(Input::of));
        inputs.extend(self.classes.iter().map(|(table, classes)| Input::Lookup(table, classes)));
        inputs
    }
}

/// Chooses and scores pairs of spans.
pub struct PairScorer {
    config: PairConfig,
    coarse: Option<Coarse>,
    /// A table for each category, then the genres'.
    embeddings: Vec<Tensor>,
    fine: Ffnn,
    input_sizes: Vec<usize>,
    dropout: f32,
}

impl PairScorer {
    pub(crate) fn new(scope: Scope<'_>, model: &ModelConfig, span_size: usize) -> Result<Self> {
        let config = model.pairs.clone();
        let table = |name: &str, classes| scope.embedding(name, classes, model.feature_size);
        let categories = config.categories.iter().enumerate();
        let categories =
            categories.map(|(at, category)| table(&format!("category{at}"), category.classes()));
        let genres = config.genres.iter().map(|genres| table("genres", 1 + genres.len()));
        let embeddings: Vec<Tensor> = categories.chain(genres).collect::<Result<_>>()?;

        // In the order of `PairInputs::for_network`.
        let mut input_sizes = vec![span_size; 3];
        input_sizes.extend(Some(config.comparisons.len()).filter(|&count| count > 0));
        input_sizes
            .extend(config.compare_heads.then_some(2 + usize::from(model.spans.head_has_context)));
        input_sizes.extend(config.entity_types.as_ref().map(|types| types.labels.len()));
        input_sizes.extend(embeddings.iter().map(|_| model.feature_size));
        if input_sizes.contains(&0) {
            return Err(Error::Invalid("`pairs.entity_types` has no labels".into()));
        }
        Ok(Self {
            coarse: config
                .coarse_to_fine
                .then(|| Coarse::new(scope.scope("coarse"), span_size))
                .transpose()?,
            embeddings,
            fine: Ffnn::new(scope.scope("fine"), model, &input_sizes, &config.hidden, 1)?,
            input_sizes,
            dropout: model.dropout,
            config,
        })
    }

    /// The width of each input of the pair network.
    pub fn input_sizes(&self) -> &[usize] {
        &self.input_sizes
    }

    /// The antecedents to score for each span from `first` on. No pair leaves its text.
    pub fn choose(&self, spans: &Spans, texts: &[Range<usize>], first: usize) -> Result<Pairs> {
        let count = self.config.antecedents;
        match &self.coarse {
            Some(coarse) => coarse.choose(spans, texts, first, count),
            None => Ok(Pairs::new(texts.iter().flat_map(|text| {
                let nearest = |i: usize| (i, i.saturating_sub(count).max(text.start)..i);
                (text.start.max(first)..text.end).map(nearest)
            }))),
        }
    }

    /// What the pair network reads. `genre` gives that of each span's text.
    pub fn inputs<'a>(
        &self,
        spans: &Spans,
        pairs: &Pairs,
        genre: impl Fn(usize) -> Option<&'a str>,
        noise: &mut Noise,
    ) -> Result<PairInputs> {
        let config = &self.config;
        let mut numbers = Vec::new();
        if !config.comparisons.is_empty() {
            numbers.push(pair_matrix(spans, pairs, config.comparisons.len(), |i, j, row| {
                let compared = Compared::new(i, j);
                for (out, &comparison) in row.iter_mut().zip(&config.comparisons) {
                    *out = compared.get(comparison);
                }
            })?);
        }
        if config.compare_heads {
            let mut columns = vec![shared_mass(spans, pairs)?];
            for heads in &spans.heads {
                columns.push(pair_dot(
                    heads,
                    &pairs.later,
                    heads,
                    &pairs.earlier,
                    1.0 / heads.dim(1)? as f32,
                )?);
            }
            numbers.push(Tensor::cat(&columns, 1)?);
        }
        if let Some(types) = &config.entity_types {
            numbers.push(pair_matrix(spans, pairs, types.labels.len(), |i, j, row| {
                for (bit, out) in row.iter_mut().enumerate() {
                    *out = ((i.entity_types & j.entity_types) >> bit & 1) as f32;
                }
            })?);
        }

        let categories = config.categories.par_iter().map(|category| {
            pairs
                .iter()
                .map(|(i, j)| category.value(&spans.profiles[i], &spans.profiles[j]))
                .collect()
        });
        let mut classes: Vec<Indices> = categories.collect();
        classes.extend(config.genres.as_ref().map(|known| {
            let class = |span| known.iter().position(|name| Some(name.as_str()) == genre(span));
            indices(pairs.iter().map(|(span, _)| class(span).map_or(0, |at| at + 1)))
        }));
        let tables = self.embeddings.iter().zip(classes);
        let classes =
            tables.map(|(table, classes)| Ok((dropout(table, self.dropout, noise)?, classes)));
        Ok(PairInputs {
            vectors: spans.vectors.clone(),
            numbers,
            classes: classes.collect::<Result<_>>()?,
        })
    }

    /// s_m(i) + s_m(j) + s_a(i, j): `[pairs, 1]`.
    pub fn score(
        &self,
        spans: &Spans,
        pairs: &Pairs,
        inputs: &PairInputs,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let (fine, coarse) = rayon::join(
            || self.fine.run(inputs.for_network(pairs), noise),
            || self.coarse.as_ref().map(|coarse| coarse.terms(spans, pairs)).transpose(),
        );
        let mut terms = coarse?.unwrap_or_default();
        terms.push(Term::rows(&fine?));
        terms.extend([&pairs.later, &pairs.earlier].map(|side| Term::gather(&spans.scores, side)));
        Ok(sum_terms(terms)?)
    }
}

/// `[pairs, width]`, each row filled from the later span and the earlier one.
fn pair_matrix(
    spans: &Spans,
    pairs: &Pairs,
    width: usize,
    fill: impl Fn(&Profile, &Profile, &mut [f32]) + Sync,
) -> Result<Tensor> {
    let mut values = vec![0.0; pairs.len() * width];
    values.par_chunks_mut(width).with_min_len(512).enumerate().for_each(|(pair, row)| {
        let [i, j] =
            [&pairs.later, &pairs.earlier].map(|side| &spans.profiles[side[pair] as usize]);
        fill(i, j, row);
    });
    matrix(values, width)
}

/// The attention that both spans put on the same content words, a soft head match: `[pairs, 1]`.
pub(super) fn shared_mass(spans: &Spans, pairs: &Pairs) -> Result<Tensor> {
    let (slots, mut shared) = (&spans.slots, Vec::new());
    for ((i, j), pair) in pairs.iter().zip(0..) {
        let (ours, theirs) = (slots[i].start as u32, slots[j].start as u32);
        let words = spans.profiles[i].shared_words(&spans.profiles[j]);
        shared.extend(words.map(|[a, b]| SharedWord { pair, slots: [ours + a, theirs + b] }));
    }
    Ok(shared_attention(&spans.attention, shared, pairs.len())?)
}
