use coref_core::english::{PronounClass, pronoun_class};

use super::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    /// A subject or an object.
    Plain,
    /// "His", and also "hers".
    Possessive,
    Reflexive,
    /// A "her" that could be an object or a possessive.
    Unclear,
}

/// A personal pronoun in its place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pronoun {
    pub class: PronounClass,
    pub case: Case,
}

impl Pronoun {
    pub fn is_third_person(self) -> bool {
        self.class.is_third_person()
    }
}

impl Words<'_> {
    pub fn pronoun(&self, word: usize) -> Option<Pronoun> {
        let folded = self.folded(word);
        let class = pronoun_class(folded).filter(|&class| class != PronounClass::Demonstrative)?;
        let is_noun = matches!(self.written(word), "US" | "IT")
            || (folded == "mine" && !matches!(self.near(word, -1), "of" | ""))
            || (folded == "i" && word > 0 && self.is_proper(word - 1) == Some(true));
        let case = match folded {
            _ if is_noun => return None,
            "her" => self.case_of_her(word),
            "my" | "mine" | "our" | "ours" | "your" | "yours" | "thy" | "thine" | "his"
            | "hers" | "its" | "their" | "theirs" => Case::Possessive,
            _ if folded.contains("sel") => Case::Reflexive,
            _ => Case::Plain,
        };
        Some(Pronoun { class, case })
    }
}
