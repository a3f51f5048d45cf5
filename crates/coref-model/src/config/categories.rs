//! The settings of Wikipedia categories.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Combination, OutsideFile};

/// The vector of the categories of the named entity that a word lies in, else of the word itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CategoryConfig {
    /// The index from `coref wiki build` or `coref wiki import`.
    pub index: OutsideFile,
    /// The vector files to look category words up in. Each gives one part of x.
    pub vectors: Vec<OutsideFile>,
    /// How the categories' vectors become one.
    pub combination: Combination,
    /// Which of the index's links are believed.
    #[serde(default)]
    pub links: TrustedLinks,
    /// Whether a word with no categories gets zeros, in place of its own vector.
    #[serde(default)]
    pub names_only: bool,
    /// With it, the vector comes on top of a model that is otherwise as it would be without.
    #[serde(default)]
    pub added: Option<AddedInput>,
}

/// Cuts through the links of an index, from the most links to the surest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TrustedLinks {
    /// Every link.
    #[default]
    All,
    /// Those of a name that is itself the title.
    Titles,
    /// Those of such a name of several words.
    LongTitles,
}

impl TrustedLinks {
    pub(crate) fn include(self, name: &str, title: &str) -> bool {
        match self {
            Self::All => true,
            Self::Titles => name == title,
            Self::LongTitles => name == title && name.contains(' '),
        }
    }
}

/// An input that leaves the others' starting weights and dropout masks alone. Where `words.projection`
/// is set, its own weights start at zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AddedInput {
    /// The size of its values, in hundredths of those of the word's own vector.
    pub scale_percent: u16,
    /// Its dropout, in hundredths.
    pub dropout_percent: u8,
}

impl AddedInput {
    /// An input with this scale and dropout.
    pub fn new(scale_percent: u16, dropout_percent: u8) -> Self {
        Self { scale_percent, dropout_percent }
    }
}

impl CategoryConfig {
    /// The mean of the categories' vectors in one file.
    pub fn new(index: impl Into<PathBuf>, vectors: impl Into<PathBuf>) -> Self {
        let (index, vectors) = (OutsideFile::new(index), vec![OutsideFile::new(vectors)]);
        Self {
            index,
            vectors,
            combination: Combination::Mean,
            links: TrustedLinks::All,
            names_only: false,
            added: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TrustedLinks::*;

    #[test]
    fn each_cut_keeps_fewer_links() {
        let links = [("Doe", "Jane Doe"), ("Wick", "Wick"), ("Jane Doe", "Jane Doe")];
        let kept = [All, Titles, LongTitles]
            .map(|cut| links.map(|(name, title)| cut.include(name, title)));
        assert_eq!(kept, [[true, true, true], [false, true, true], [false, false, true]]);
    }
}
