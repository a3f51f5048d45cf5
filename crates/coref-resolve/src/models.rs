use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use coref_model::Model;

use crate::{Error, ErrorKind};

/// Which model to use.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelSource {
    /// The built-in model, which needs no network and no files.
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
pub fn load(source: &ModelSource) -> Result<Model, Error> {
    match source {
        ModelSource::Folder(folder) => Ok(Model::open(folder)?),
        ModelSource::Small => Err(Error::new(ErrorKind::Model, "this build has no `small` model")),
    }
}
