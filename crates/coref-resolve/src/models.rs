use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use coref_model::{Model, Sources};

use crate::{Error, ErrorKind};

/// Which model to use. Each named model needs the cargo feature of its name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelSource {
    /// `small`: the built-in model, which needs no network and no files.
    #[default]
    Small,
    /// `base`: the accurate model. It fetches FacebookAI/roberta-base, 500 MB, on first use.
    Base,
    /// A folder that `coref train` wrote.
    Folder(PathBuf),
    /// Such a folder's files, in memory.
    Files(ModelFiles),
}

/// The bytes of a model folder's files, collected from pairs of a name and its bytes.
///
/// They are `config.json`, `weights.safetensors` and, for a model with a word table,
/// `words.safetensors` and `vocab.txt`. Their hashes are checked as a folder's are.
#[derive(Clone, PartialEq, Eq)]
pub struct ModelFiles(BTreeMap<String, Arc<[u8]>>);

impl<Name: Into<String>, Bytes: Into<Arc<[u8]>>> FromIterator<(Name, Bytes)> for ModelFiles {
    fn from_iter<I: IntoIterator<Item = (Name, Bytes)>>(files: I) -> Self {
        Self(files.into_iter().map(|(name, bytes)| (name.into(), bytes.into())).collect())
    }
}

impl fmt::Debug for ModelFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModelFiles").field(&self.0.keys()).finish()
    }
}

/// A model's name, or else a folder. Write `./small` for a folder that has a model's name.
impl FromStr for ModelSource {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name {
            "small" => Self::Small,
            "base" => Self::Base,
            folder => Self::Folder(folder.into()),
        })
    }
}

/// A feature's name, and its crate's configuration and weights if it is on.
macro_rules! shipped {
    ($feature:literal, $data:ident) => {{
        #[cfg(feature = $feature)]
        let files = Some([$data::CONFIG, $data::WEIGHTS]);
        #[cfg(not(feature = $feature))]
        let files = None;
        ($feature, files)
    }};
}

/// Opens a model.
pub fn load(source: &ModelSource, sources: &Sources) -> Result<Model, Error> {
    let (name, files): (&str, Option<[&[u8]; 2]>) = match source {
        ModelSource::Folder(folder) if !folder.is_dir() => {
            let cause = "it is no folder, and the named models are small and base";
            return Err(Error::new(
                ErrorKind::Model,
                format_args!("{}: {cause}", folder.display()),
            ));
        }
        ModelSource::Folder(folder) => return Ok(Model::open(folder, sources)?),
        ModelSource::Files(files) => return Ok(Model::from_bytes(&files.0, sources)?),
        ModelSource::Small => shipped!("small", coref_weights_small),
        ModelSource::Base => shipped!("base", coref_weights_base),
    };
    let absent = || {
        Error::new(ErrorKind::Model, format_args!("this build lacks the cargo feature `{name}`"))
    };
    let ([config, weights], [table, vocabulary]) = (files.ok_or_else(absent)?, WORDS);
    Ok(Model::embedded(config, weights, table, vocabulary, sources)?)
}

#[cfg(feature = "small")]
static WORDS: [&[u8]; 2] = [coref_weights_words::TABLE, coref_weights_words::VOCABULARY];
#[cfg(not(feature = "small"))]
static WORDS: [&[u8]; 2] = [&[], &[]];
