//! The files of a Hugging Face checkpoint.

use std::fs::File;
use std::path::{Path, PathBuf};

use candle_core::safetensors::Load;
use candle_core::{DType, Device, Tensor};
use coref_ops::{Layer as Linear, Precision, Weights};
use memmap2::Mmap;
use safetensors::SafeTensors;
use serde::Deserialize;

use super::Layer;
use crate::config::TransformerConfig;
use crate::{Error, Result, files};

const CONFIG_FILE: &str = "config.json";
const WEIGHTS_FILE: &str = "model.safetensors";
pub(super) const TOKENIZER_FILE: &str = "tokenizer.json";
pub(super) const FILES: [&str; 3] = [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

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
pub(super) struct Architecture {
    model_type: Family,
    #[serde(rename = "hidden_act")]
    _activation: HiddenActivation,
    #[serde(rename = "position_embedding_type")]
    _positions: Option<Positions>,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    pub num_attention_heads: usize,
    max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    pad_token_id: Option<u32>,
}

impl Architecture {
    pub fn read(folder: &Path, config: &TransformerConfig) -> Result<Self> {
        let path = folder.join(CONFIG_FILE);
        let unsupported =
            |error| Error::file(&path, format!("not a BERT or RoBERTa encoder: {error}"));
        let found: Self = serde_json::from_slice(&files::read(&path)?).map_err(unsupported)?;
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
        if self.model_type == Family::Roberta {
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
    pub fn open(folder: &Path, architecture: Architecture, precision: Precision) -> Result<Self> {
        let path = folder.join(WEIGHTS_FILE);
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
