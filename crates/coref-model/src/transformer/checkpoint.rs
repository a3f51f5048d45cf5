//! The files of a Hugging Face checkpoint.

use std::fs::File;
use std::path::{Path, PathBuf};

use candle_core::safetensors::Load;
use candle_core::{DType, Device, Tensor};
use coref_features::Subwords;
use coref_ops::{Layer as Linear, Precision, Weights};
use memmap2::Mmap;
use safetensors::SafeTensors;
use serde::Deserialize;

use super::Layer;
use crate::config::{Checkpoint, TransformerConfig};
use crate::files::sha256_of_file;
use crate::sources::Wanted;
use crate::{Error, Result, Sources, files};

const CONFIG_FILE: &str = "config.json";
const TOKENIZER_FILE: &str = "tokenizer.json";
const WEIGHTS_FILE: &str = "model.safetensors";

/// The weights come last, so that an encoder that we cannot run is refused before their download.
const FILES: [&str; 3] = [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/// Where a checkpoint's files are.
pub(super) struct Paths {
    pub config: PathBuf,
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

impl Paths {
    /// Fetches the files if need be. Their hashes are checked, or else filled in with their commit.
    pub fn find(config: &mut TransformerConfig, sources: &Sources) -> Result<Self> {
        let checkpoint =
            sources.encoder.clone().map_or(config.checkpoint.clone(), Checkpoint::Folder);
        let files = FILES.map(|name| (name, config.sha256.get(name).map(String::as_str)));
        let wanted =
            Wanted { checkpoint: &checkpoint, revision: config.revision.as_deref(), files: &files };
        let found = sources.find(&wanted, &|name, path| match name {
            CONFIG_FILE => Architecture::read(path, config).map(drop),
            TOKENIZER_FILE => read_tokenizer(path).map(drop),
            _ => Ok(()),
        })?;
        let is_pinned = config.revision.is_some() && files.iter().all(|(_, hash)| hash.is_some());
        if found.commit.is_some() && !is_pinned {
            config.revision = found.commit;
        }
        for (name, path) in FILES.into_iter().zip(&found.paths) {
            if !config.sha256.contains_key(name) {
                config.sha256.insert(name.to_owned(), sha256_of_file(path)?);
            }
        }
        if let Checkpoint::Folder(path) = &mut config.checkpoint {
            *path = std::path::absolute(&*path).map_err(|error| Error::file(&*path, error))?;
        }
        let [config, tokenizer, weights] = std::array::from_fn(|at| found.paths[at].clone());
        Ok(Self { config, tokenizer, weights })
    }
}

pub(super) fn read_tokenizer(path: &Path) -> Result<Subwords> {
    Subwords::new(without_bom(&files::read(path)?)).map_err(|error| Error::file(path, error))
}

fn without_bom(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json)
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Family {
    Bert,
    Roberta,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum HiddenActivation {
    Gelu,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Positions {
    Absolute,
}

/// What `config.json` says. Reading it refuses every variant that [`Layer`] does not implement.
#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub(super) struct Architecture {
    model_type: Option<Family>,
    #[serde(rename = "hidden_act")]
    _activation: HiddenActivation,
    #[serde(rename = "position_embedding_type")]
    _positions: Option<Positions>,
    is_decoder: Option<bool>,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    pub num_attention_heads: usize,
    max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    pad_token_id: Option<u32>,
}

/// What `transformers` assumes of a missing key, for BERT and RoBERTa alike.
impl Default for Architecture {
    fn default() -> Self {
        Self {
            model_type: None,
            _activation: HiddenActivation::Gelu,
            _positions: None,
            is_decoder: None,
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            max_position_embeddings: 512,
            layer_norm_eps: 1e-12,
            pad_token_id: None,
        }
    }
}

impl Architecture {
    pub fn read(path: &Path, config: &TransformerConfig) -> Result<Self> {
        let unsupported =
            |cause: &str| Error::file(path, format!("not a BERT or RoBERTa encoder: {cause}"));
        let found: Self = serde_json::from_slice(without_bom(&files::read(path)?))
            .map_err(|error| unsupported(&error.to_string()))?;
        if found.model_type.is_none() {
            return Err(unsupported("it has no `model_type`"));
        }
        if found.is_decoder == Some(true) {
            return Err(unsupported("`is_decoder` is set, so it reads only from left to right"));
        }
        if found.hidden_size.checked_rem(found.num_attention_heads) != Some(0) {
            return Err(unsupported("`num_attention_heads` does not divide `hidden_size`"));
        }
        let positions = found.max_position_embeddings.saturating_sub(found.first_position());
        for (key, wanted, most) in [
            ("layers", config.layers, found.num_hidden_layers),
            ("max_tokens", config.max_tokens, positions),
        ] {
            if wanted > most {
                return Err(Error::file(
                    path,
                    format!(
                        "`words.transformer.{key}` is {wanted}, but this encoder allows {most}"
                    ),
                ));
            }
        }
        Ok(found)
    }

    /// RoBERTa counts positions from just past its padding token.
    pub fn first_position(self) -> usize {
        if self.model_type == Some(Family::Roberta) {
            self.pad_token_id.unwrap_or(1) as usize + 1
        } else {
            0
        }
    }
}

pub(super) struct WeightFile {
    path: PathBuf,
    bytes: Mmap,
    architecture: Architecture,
    precision: Precision,
}

impl WeightFile {
    #[allow(unsafe_code)]
    pub fn open(path: PathBuf, architecture: Architecture, precision: Precision) -> Result<Self> {
        // SAFETY: the map lives only while tensors are copied out of it, and downloads replace a
        // checkpoint by renaming, never in place. Reading the file instead would double the memory.
        let bytes = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        Ok(Self {
            bytes: bytes.map_err(|error| Error::file(&path, error))?,
            path,
            architecture,
            precision,
        })
    }

    /// A tensor whose last dimension is `columns`, as a matrix. Task heads put a prefix on its name,
    /// and old checkpoints call a norm's tensors gamma and beta.
    fn matrix(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Tensor> {
        let damaged = |cause: String| Error::file(&self.path, cause);
        let tensors = SafeTensors::deserialize(&self.bytes)
            .map_err(|error| damaged(format!("not valid safetensors: {error}")))?;
        let old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let names = ["", "bert.", "roberta."]
            .into_iter()
            .flat_map(|prefix| [name, &old_name].map(|name| format!("{prefix}{name}")));
        let view = names.filter_map(|name| tensors.tensor(&name).ok()).next();
        let tensor =
            view.ok_or_else(|| damaged(format!("it has no `{name}`")))?.load(&Device::Cpu)?;
        let found_rows = tensor.elem_count() / columns.max(1);
        if tensor.dims().last() != Some(&columns)
            || found_rows == 0
            || rows.is_some_and(|rows| rows != found_rows)
        {
            return Err(damaged(format!(
                "`{name}` has the shape {:?}, which does not fit {CONFIG_FILE}",
                tensor.dims()
            )));
        }
        Ok(tensor.to_dtype(DType::F32)?.reshape((found_rows, columns))?)
    }

    /// Those of tokens, of positions and of the first segment.
    pub fn embeddings(&self) -> Result<[Tensor; 3]> {
        let table = |kind: &str, rows| {
            self.matrix(
                &format!("embeddings.{kind}_embeddings.weight"),
                rows,
                self.architecture.hidden_size,
            )
        };
        let positions = table("position", Some(self.architecture.max_position_embeddings))?;
        Ok([table("word", None)?, positions, table("token_type", None)?.narrow(0, 0, 1)?])
    }

    /// The gain and the bias.
    pub fn norm(&self, owner: &str) -> Result<Tensor> {
        let part = |part: &str| {
            self.matrix(
                &format!("{owner}.LayerNorm.{part}"),
                Some(1),
                self.architecture.hidden_size,
            )
        };
        Ok(Tensor::cat(&[part("weight")?, part("bias")?], 0)?)
    }

    /// Linear layers of one shape, side by side.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let all = |part: &str, rows, columns| {
            names
                .iter()
                .map(|name| self.matrix(&format!("{name}.{part}"), Some(rows), columns))
                .collect::<Result<Vec<_>>>()
        };
        let matrix = Tensor::cat(&all("weight", outputs, inputs)?, 0)?.t()?;
        Ok(Linear {
            weights: Weights::with_precision(matrix, self.precision),
            bias: Tensor::cat(&all("bias", 1, outputs)?, 1)?,
        })
    }

    pub fn layer(&self, index: usize) -> Result<Layer> {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let Architecture { hidden_size: size, intermediate_size: inner, .. } = self.architecture;
        let projections =
            ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            attention_input: self.linear(&projections, size, size)?,
            attention_output: self.linear(&[name("attention.output.dense")], size, size)?,
            attention_norm: self.norm(&name("attention.output"))?,
            widen: self.linear(&[name("intermediate.dense")], size, inner)?,
            narrow: self.linear(&[name("output.dense")], inner, size)?,
            norm: self.norm(&name("output"))?,
            architecture: self.architecture,
            precision: self.precision,
        })
    }
}
