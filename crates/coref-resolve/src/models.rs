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
    /// `base`: the accurate model. It fetches FacebookAI/roberta-base, 500 MB, on first use.
    Base,
    /// A folder that `coref train` wrote.
    Folder(PathBuf),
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
