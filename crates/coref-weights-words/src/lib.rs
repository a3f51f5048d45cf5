//! The word table of the built-in model. Reached through `coref`; data alone.
//!
//! It is the input embeddings of sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0), centred,
//! reduced to 192 dimensions and rounded to 8 bits, with that model's vocabulary.

#![no_std]

/// `words.safetensors`.
pub static TABLE: &[u8] = include_bytes!("../data/words.safetensors");

/// `vocab.txt`.
pub static VOCABULARY: &[u8] = include_bytes!("../data/vocab.txt");
