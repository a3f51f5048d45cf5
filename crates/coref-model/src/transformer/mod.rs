//! A pretrained BERT or RoBERTa encoder. Its weights never change; training adds adapters to them.

mod cache;
mod checkpoint;
mod layer;
mod weight_file;

use std::path::PathBuf;

use candle_core::{DType, Device, Tensor};
use coref_core::Document;
use coref_features::{Chunk, Passage, Subwords};
use coref_ops::{Precision, Ranges, Term, layer_norm, sum_terms};
use rayon::prelude::*;

use self::cache::Cache;
use self::checkpoint::{Architecture, Paths, read_tokenizer};
pub(crate) use self::layer::{Adapters, Layer};
use self::weight_file::WeightFile;
use crate::config::TransformerConfig;
use crate::layers::{end_to_end, indices};
use crate::parameters::Scope;
use crate::{Error, Noise, Result, Sources};

/// Shows which of each layer's inputs are outliers. Stored models' results depend on every word.
const SAMPLE: &str = "In 1987 , Marta Lindqvist opened a small bakery near the harbour of Bergen . \
    \" I did n't expect it to last , \" she told reporters . Why were its prices so low ? \
    The council , which owns the building , has never raised the rent ( about $ 400 ) .";

/// The part of a checkpoint that a model reads.
pub struct Transformer {
    subwords: Subwords,
    /// The embeddings of tokens, of positions and of the first segment.
    embeddings: [Tensor; 3],
    embedding_norm: Tensor,
    architecture: Architecture,
    /// The frozen layers. The others are read from `file` for each network.
    layers: Vec<Layer>,
    file: WeightFile,
    /// Their output on [`SAMPLE`], if they are in 8 bits.
    sample: Option<Tensor>,
    config: TransformerConfig,
    cache: Option<Cache>,
    tokenizer_path: PathBuf,
}

/// A layer that training changes, and its adapters unless they are merged into it.
pub(crate) struct Tuned {
    pub layer: Layer,
    pub adapters: Option<Adapters>,
}

/// Some chunks, and the output of some layers on them: `[tokens, size]` each.
pub(crate) struct Frozen {
    pub chunks: Vec<Chunk>,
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
        let is_int8 = precision == Precision::Int8;
        let unrounded = if is_int8 { Precision::Int16 } else { precision };
        let file = WeightFile::open(paths.weights, architecture, unrounded)?;
        let (subwords, embeddings) =
            rayon::join(|| read_tokenizer(&paths.tokenizer), || file.embeddings(is_int8));
        let mut opened = Self {
            subwords: subwords?,
            embeddings: embeddings?,
            embedding_norm: file.norm("embeddings")?,
            architecture,
            layers: Vec::new(),
            file,
            sample: None,
            cache: sources.cache.as_ref().map(|folder| Cache::new(folder, config, precision)),
            config: config.clone(),
            tokenizer_path: paths.tokenizer,
        };
        let layers = 0..config.frozen_layers();
        if is_int8 {
            let document = Document::new("sample", [SAMPLE.split(' ')]);
            let chunks = opened.chunks(&Passage::new(&document, 0..document.words().len()))?;
            let mut sample = opened.embed(&[&chunks[0].ids])?;
            let rounded = layers.map(|at| opened.file.layer(at)?.rounded(None, &mut sample));
            opened.layers = rounded.collect::<Result<_>>()?;
            opened.sample = Some(sample);
        } else {
            let layers = layers.into_par_iter().map(|at| opened.file.layer(at));
            opened.layers = layers.collect::<Result<_>>()?;
        }
        Ok(opened)
    }

    pub(crate) fn size(&self) -> usize {
        self.architecture.hidden_size
    }

    /// The layers above the frozen ones, with the adapters that `scope` has for each one's number.
    pub(crate) fn tuned_layers(&self, scope: &Scope<'_>) -> Result<Vec<Tuned>> {
        let mut sample = self.sample.clone().filter(|_| !scope.is_trainable());
        let tuned = |at: usize| {
            let layer = self.file.layer(at)?;
            let adapters = Some(Adapters::new(scope.scope(at + 1), &layer, self.config.rank)?);
            Ok(match &mut sample {
                Some(sample) => {
                    Tuned { layer: layer.rounded(adapters.as_ref(), sample)?, adapters: None }
                }
                None => Tuned { layer, adapters },
            })
        };
        (self.config.frozen_layers()..self.config.layers).map(tuned).collect()
    }

    fn chunks(&self, passage: &Passage<'_>) -> Result<Vec<Chunk>> {
        let chunks = self.subwords.chunks(passage, self.config.max_tokens);
        chunks.map_err(|error| Error::file(&self.tokenizer_path, error))
    }

    /// The passages' chunks, with the output of each of [`TransformerConfig::frozen_taps`].
    pub(crate) fn encode_frozen(&self, passages: &[&Passage<'_>]) -> Result<Vec<Frozen>> {
        let chunks = passages.par_iter().map(|passage| self.chunks(passage));
        let (mut groups, mut tokens) = (Vec::<Vec<Chunk>>::new(), 0);
        for chunk in chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            tokens += chunk.ids.len();
            // Short chunks share a pass over the weights, unless each has its own file in the cache.
            match groups.last_mut() {
                Some(group) if tokens <= self.config.max_tokens && self.cache.is_none() => {
                    group.push(chunk)
                }
                _ => {
                    tokens = chunk.ids.len();
                    groups.push(vec![chunk]);
                }
            }
        }
        let taps = self.config.frozen_taps();
        let encode = |chunks: Vec<Chunk>| {
            let ids: Vec<&[u32]> = chunks.iter().map(|chunk| &chunk.ids[..]).collect();
            let compute = || self.layer_outputs(&ids, &taps);
            let outputs = match &self.cache {
                Some(cache) => cache.get_or_insert(ids[0], taps.len(), self.size(), compute)?,
                None => compute()?,
            };
            Ok(Frozen { chunks, outputs })
        };
        groups.into_par_iter().map(encode).collect()
    }

    fn embed(&self, chunks: &[&[u32]]) -> Result<Tensor> {
        let ([tokens, positions, segment], first) =
            (&self.embeddings, self.architecture.first_position());
        let ids = Tensor::new(chunks.concat(), &Device::Cpu)?;
        let terms = vec![
            Term::rows(&tokens.embedding(&ids)?.to_dtype(DType::F32)?),
            Term::gather(
                positions,
                &indices(chunks.iter().flat_map(|ids| first..first + ids.len())),
            ),
            Term::bias(segment),
        ];
        let epsilon = self.architecture.layer_norm_eps;
        Ok(layer_norm(&sum_terms(terms)?, Some(&self.embedding_norm), epsilon)?)
    }

    /// The output of these frozen layers, ascending, on each chunk in turn. Layer 0 is the embeddings.
    pub fn layer_outputs(&self, chunks: &[&[u32]], layers: &[usize]) -> Result<Vec<Tensor>> {
        let mut state = self.embed(chunks)?;
        let chunks: Ranges = end_to_end(chunks.iter().map(|ids| ids.len())).collect();
        let (mut outputs, mut done) = (Vec::new(), 0);
        for &wanted in layers {
            for layer in &self.layers[done..wanted] {
                state = layer.run(&state, &chunks, None, &mut Noise::off())?;
            }
            outputs.push(state.clone());
            done = wanted;
        }
        Ok(outputs)
    }
}
