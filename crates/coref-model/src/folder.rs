//! The model folder: `config.json`, `weights.safetensors`, and the word table's two files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::DType;
use serde::{Deserialize, Serialize};

use crate::config::ModelConfig;
use crate::files::{self, decode_tensors, encode_tensors, parse_versioned, sha256};
use crate::word_table::{TABLE_FILE, VOCABULARY_FILE};
use crate::{Error, Lexicon, Model, Result, Sources, WordTable};

/// The newest version of the model folder that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 2;

const CONFIG_FILE: &str = "config.json";
const WEIGHTS_FILE: &str = "weights.safetensors";
const WAITING: &str = "coref-next";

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
            let waiting = hash.map(|hash| waiting(folder, name, hash)).filter(|path| path.exists());
            checked(
                &folder.join(name),
                files::read(&waiting.unwrap_or_else(|| folder.join(name)))?,
                hash,
            )
        })
    }

    /// The same for a folder's files in memory, by their names.
    pub fn from_bytes(contents: &BTreeMap<String, Arc<[u8]>>, sources: &Sources) -> Result<Self> {
        let file = |name: &str| {
            contents.get(name).ok_or_else(|| Error::file(name, "the model's files lack it"))
        };
        Self::assemble(Path::new(""), file(CONFIG_FILE)?, sources, |name, hash| {
            checked(Path::new(name), file(name)?.to_vec(), hash)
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
            Error::File { .. } | Error::Io { .. } | Error::Download(_) | Error::Index(_) => error,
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
    /// The new files wait beside the old ones until `config.json` has their hashes, so the folder
    /// holds a whole model wherever this is stopped.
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
        let waiting = |name: &str| waiting(folder, name, &manifest.sha256[name]);
        contents.iter().try_for_each(|(name, bytes)| files::write(&waiting(name), bytes))?;
        files::write(&folder.join(CONFIG_FILE), config.as_bytes())?;
        let settle = || -> std::io::Result<()> {
            contents
                .iter()
                .try_for_each(|(name, _)| fs::rename(waiting(name), folder.join(name)))?;
            for entry in folder.read_dir()? {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == WAITING) {
                    fs::remove_file(path)?;
                }
            }
            Ok(())
        };
        settle().map_err(|error| Error::io(folder, error))
    }
}

fn checked(path: &Path, bytes: Vec<u8>, hash: Option<&String>) -> Result<Cow<'static, [u8]>> {
    if hash != Some(&sha256(&bytes)) {
        let cause = format!("the file is damaged: its SHA-256 is not the one in {CONFIG_FILE}");
        return Err(Error::file(path, cause));
    }
    Ok(bytes.into())
}

/// Where a file with this hash lies until it replaces the one of its name.
fn waiting(folder: &Path, name: &str, hash: &str) -> PathBuf {
    folder.join(format!(".{name}.{hash}.{WAITING}"))
}
