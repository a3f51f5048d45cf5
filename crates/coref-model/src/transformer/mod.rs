//! A pretrained BERT or RoBERTa encoder. Its weights never change; training adds adapters to them.

mod cache;
mod checkpoint;
mod layer;

use std::path::PathBuf;

use candle_core::Tensor;
use coref_features::{Chunk, Passage, Subwords};
use coref_ops::{Precision, Ranges, Term, layer_norm, sum_terms};
use rayon::prelude::*;

use self::cache::Cache;
use self::checkpoint::{Architecture, Paths, WeightFile, read_tokenizer};
pub(crate) use self::layer::{Adapters, Layer};
use crate::config::TransformerConfig;
use crate::layers::indices;
use crate::{Error, Noise, Result, Sources};

/// The part of a checkpoint that a model reads.
pub struct Transformer {
    subwords: Subwords,
    /// The embeddings of tokens, of positions and of the first segment.
    embeddings: [Tensor; 3],
    embedding_norm: Tensor,
    architecture: Architecture,
    layers: Vec<Layer>,
    config: TransformerConfig,
    cache: Option<Cache>,
    tokenizer_path: PathBuf,
}

/// A chunk, and the output of some layers on it: `[tokens, size]` each.
pub(crate) struct Frozen {
    pub chunk: Chunk,
    pub outputs: Vec<Tensor>,
}

impl Transformer {
    /// Opens the checkpoint, which is fetched if need be. Its hashes are checked, or else filled in
    /// with its commit.
    pub fn open(
        config: &mut TransformerConfig,
        sources: &Sources,
        precision: Precision,
    ) -> Result<Self> {
        let paths = Paths::find(config, sources)?;
        let architecture = Architecture::read(&paths.config, config)?;
        let weights = WeightFile::open(paths.weights, architecture, precision)?;
        let (subwords, layers) = rayon::join(
            || read_tokenizer(&paths.tokenizer),
            || {
                (0..config.layers)
                    .into_par_iter()
                    .map(|at| weights.layer(at))
                    .collect::<Result<_>>()
            },
        );
        Ok(Self {
            subwords: subwords?,
            embeddings: weights.embeddings()?,
            embedding_norm: weights.norm("embeddings")?,
            architecture,
            layers: layers?,
            cache: sources.cache.as_ref().map(|folder| Cache::new(folder, config)),
            config: config.clone(),
            tokenizer_path: paths.tokenizer,
        })
    }

    pub(crate) fn size(&self) -> usize {
        self.architecture.hidden_size
    }

    /// The layers that take adapters.
    pub(crate) fn tuned_layers(&self) -> &[Layer] {
        &self.layers[self.config.frozen_layers()..]
    }

    /// The passage's chunks, with the output of each of [`TransformerConfig::frozen_taps`].
    pub(crate) fn encode_frozen(&self, passage: &Passage<'_>) -> Result<Vec<Frozen>> {
        let chunks = self.subwords.chunks(passage, self.config.max_tokens);
        let chunks = chunks.map_err(|error| Error::file(&self.tokenizer_path, error))?;
        let taps = self.config.frozen_taps();
        let encode = |chunk: Chunk| {
            let compute = || self.layer_outputs(&chunk.ids, &taps);
            let outputs = match &self.cache {
                Some(cache) => cache.get_or_insert(&chunk.ids, taps.len(), self.size(), compute)?,
                None => compute()?,
            };
            Ok(Frozen { chunk, outputs })
        };
        chunks.into_par_iter().map(encode).collect()
    }

    /// The output of these layers, ascending, with no adapters. Layer 0 is the embeddings.
    pub fn layer_outputs(&self, ids: &[u32], layers: &[usize]) -> Result<Vec<Tensor>> {
        let ([tokens, positions, segment], first) =
            (&self.embeddings, self.architecture.first_position());
        let terms = vec![
            Term::gather(tokens, &ids.into()),
            Term::gather(positions, &indices(first..first + ids.len())),
            Term::bias(segment),
        ];
        let mut state = layer_norm(
            &sum_terms(terms)?,
            Some(&self.embedding_norm),
            self.architecture.layer_norm_eps,
        )?;
        let whole: Ranges = std::iter::once(0..ids.len()).collect();
        let (mut outputs, mut done) = (Vec::new(), 0);
        for &wanted in layers {
            for layer in &self.layers[done..wanted] {
                state = layer.run(&state, &whole, None, &mut Noise::off())?;
            }
            outputs.push(state.clone());
            done = wanted;
        }
        Ok(outputs)
    }
}
