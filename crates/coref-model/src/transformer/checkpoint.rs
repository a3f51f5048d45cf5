//! The files of a Hugging Face checkpoint.

use std::path::{Path, PathBuf};

use coref_features::Subwords;
use serde::Deserialize;

use crate::config::{Checkpoint, TransformerConfig};
use crate::files::sha256_of_file;
use crate::sources::Wanted;
use crate::{Error, Result, Sources, files};

pub(super) const CONFIG_FILE: &str = "config.json";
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

/// What `config.json` says. Reading it refuses every variant that [`Layer`](super::Layer) does not implement.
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
    pub intermediate_size: usize,
    num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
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
