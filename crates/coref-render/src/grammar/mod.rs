//! The English that rewriting needs. Each rule reads Penn tags where there are any, and the words
//! around it otherwise.

mod capitals;
mod her;
pub(crate) mod lexicon;
mod pronoun;
mod quotations;
mod verbs;
mod words;

pub(crate) use pronoun::{Case, Pronoun};
pub(crate) use words::Words;
