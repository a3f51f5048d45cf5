use std::str::FromStr;

use coref_core::english::PronounClass;
use serde::{Deserialize, Serialize};

use crate::Error;

/// An entity that the caller knows, such as one of a novel's characters.
///
/// It deserialises from `{"name", "aliases", "gender"}`, of which only the name is needed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = r#"an entity as {"name", "aliases", "gender"}"#)]
#[must_use]
pub struct KnownEntity {
    name: String,
    aliases: Option<Vec<String>>,
    gender: Option<Gender>,
}

/// Which pronouns an entity takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[non_exhaustive]
pub enum Gender {
    /// "He".
    Male,
    /// "She".
    Female,
    /// "It".
    Neuter,
    /// "They", for a group or for one person.
    They,
}

impl KnownEntity {
    /// An entity whose cluster will have this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), aliases: None, gender: None }
    }

    /// Sets what else the text may call it.
    pub fn with_aliases(self, aliases: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { aliases: Some(aliases.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets which pronouns it takes.
    pub fn with_gender(self, gender: Gender) -> Self {
        Self { gender: Some(gender), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its other names.
    pub fn aliases(&self) -> &[String] {
        self.aliases.as_deref().unwrap_or_default()
    }

    /// Which pronouns it takes, if that is known.
    pub fn gender(&self) -> Option<Gender> {
        self.gender
    }
}

impl Gender {
    pub(super) fn pronouns(self) -> PronounClass {
        match self {
            Self::Male => PronounClass::Masculine,
            Self::Female => PronounClass::Feminine,
            Self::Neuter => PronounClass::Neuter,
            Self::They => PronounClass::ThirdPlural,
        }
    }
}

/// `male`, `female`, `neuter` or `they` in any letter case, or a usual other word for one.
impl FromStr for Gender {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "male" | "masculine" | "man" | "m" | "he" => Ok(Self::Male),
            "female" | "feminine" | "woman" | "f" | "she" => Ok(Self::Female),
            "neuter" | "n" | "it" => Ok(Self::Neuter),
            "they" | "plural" | "nonbinary" | "non-binary" => Ok(Self::They),
            _ => Err(Error::invalid(format_args!(
                "the gender {:?} is none of male, female, neuter and they",
                &name[..name.floor_char_boundary(40)]
            ))),
        }
    }
}

impl TryFrom<String> for Gender {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}
