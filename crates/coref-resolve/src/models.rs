use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use coref_model::{Model, Sources};

use crate::{Error, ErrorKind};

/// Which model to use. Each named model needs the cargo feature of its name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelSource {
    /// `small`: the built-in model, which needs no network and no files.
    #[default]
    Small,
    /// A folder that `coref train` wrote.
    Folder(PathBuf),
}

/// A model's name, or else a folder. Write `./small` for a folder that has a model's name.
impl FromStr for ModelSource {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name {
            "small" => Self::Small,
            folder => Self::Folder(folder.into()),
        })
    }
}

/// Opens a model.
pub fn load(source: &ModelSource, sources: &Sources) -> Result<Model, Error> {
    let absent = |name: &str| {
        Error::new(ErrorKind::Model, format_args!("this build lacks the cargo feature `{name}`"))
    };
    let shipped: Result<[&'static [u8]; 2], Error> = match source {
        ModelSource::Folder(folder) => return Ok(Model::open(folder, sources)?),
        #[cfg(feature = "small")]
        ModelSource::Small => Ok([coref_weights_small::CONFIG, coref_weights_small::WEIGHTS]),
        #[allow(unreachable_patterns)]
        ModelSource::Small => Err(absent("small")),
    };
    let ([config, weights], [table, vocabulary]) = (shipped?, WORDS);
    Ok(Model::embedded(config, weights, table, vocabulary, sources)?)
}

#[cfg(feature = "words")]
static WORDS: [&[u8]; 2] = [coref_weights_words::TABLE, coref_weights_words::VOCABULARY];
#[cfg(not(feature = "words"))]
static WORDS: [&[u8]; 2] = [&[], &[]];
