//! The model folder: `config.json`, `weights.safetensors`, and the word table's two files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use candle_core::DType;
use serde::{Deserialize, Serialize};

use crate::config::ModelConfig;
use crate::files::{self, decode_tensors, encode_tensors, parse_versioned, sha256};
use crate::word_table::{TABLE_FILE, VOCABULARY_FILE};
use crate::{Error, Lexicon, Model, Result, Sources, WordTable};

/// The newest version of the model folder that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 1;

const CONFIG_FILE: &str = "config.json";
const WEIGHTS_FILE: &str = "weights.safetensors";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format_version: u32,
    /// The hash of each other file in the folder.
    sha256: BTreeMap<String, String>,
    model: ModelConfig,
}

impl Model {
    /// Opens a model folder, checking every file against its hash.
    pub fn open(folder: &Path, sources: &Sources) -> Result<Self> {
        let config = files::read(&folder.join(CONFIG_FILE))?;
        Self::assemble(folder, &config, sources, |name, hash| {
            let bytes = files::read(&folder.join(name))?;
            if hash != Some(&sha256(&bytes)) {
                let cause =
                    format!("the file is damaged: its SHA-256 is not the one in {CONFIG_FILE}");
                return Err(Error::file(folder.join(name), cause));
            }
            Ok(bytes.into())
        })
    }

    /// Opens a folder's files that are compiled into the program.
    pub fn embedded(
        config: &[u8],
        weights: &'static [u8],
        table: &'static [u8],
        vocabulary: &'static [u8],
        sources: &Sources,
    ) -> Result<Self> {
        Self::assemble(Path::new("built-in model"), config, sources, |name, _| {
            Ok(Cow::Borrowed(match name {
                TABLE_FILE => table,
                VOCABULARY_FILE => vocabulary,
                _ => weights,
            }))
        })
    }

    fn assemble(
        folder: &Path,
        config: &[u8],
        sources: &Sources,
        read: impl Fn(&str, Option<&String>) -> Result<Cow<'static, [u8]>>,
    ) -> Result<Self> {
        let blame_config = |error| match error {
            Error::File { .. } | Error::Download(_) | Error::Index(_) => error,
            _ => Error::file(folder.join(CONFIG_FILE), error),
        };
        let Manifest { sha256, model: mut config, .. } =
            parse_versioned(&folder.join(CONFIG_FILE), config, FORMAT_VERSION)?;
        let read = |name: &str| read(name, sha256.get(name));
        let table =
            || WordTable::new(folder, read(TABLE_FILE)?, read(VOCABULARY_FILE)?).map(Arc::new);
        let table = config.words.table.then(table).transpose()?;
        config.anchor(folder);
        let lexicon = Lexicon::open(&mut config, table, sources).map_err(blame_config)?;
        let (weights, _) = decode_tensors(&folder.join(WEIGHTS_FILE), &read(WEIGHTS_FILE)?)?;
        Self::new(config, Arc::new(lexicon), weights).map_err(blame_config)
    }

    /// Writes the model's files, with weights in half precision. Other files in the folder stay.
    ///
    /// Each file is renamed into place, and `config.json` comes last and holds the others' hashes,
    /// so a folder that was left half written is never taken for a model.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let weights = encode_tensors(self.weights(), DType::F16, None)?;
        let mut contents = vec![(WEIGHTS_FILE, &weights[..])];
        if let Some(table) = &self.lexicon().table {
            contents.extend([(TABLE_FILE, &*table.file), (VOCABULARY_FILE, &*table.vocabulary)]);
        }
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            sha256: contents
                .iter()
                .map(|(name, bytes)| (name.to_string(), sha256(bytes)))
                .collect(),
            model: self.config().clone(),
        };
        let config = serde_json::to_string_pretty(&manifest)
            .map_err(|e| Error::file(folder.join(CONFIG_FILE), e))?
            + "\n";
        contents.push((CONFIG_FILE, config.as_bytes()));
        contents.into_iter().try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))
    }
}
