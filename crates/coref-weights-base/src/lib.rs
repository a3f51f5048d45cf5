//! The weights of `base`: adapters for FacebookAI/roberta-base (MIT), and the ranker above it.
//! Reached through `coref`; data alone.
//!
//! They were trained only on text that allows commercial use. The project's `docs/models.md` gives
//! the data, its terms and the scores.

#![no_std]

/// `config.json`.
pub static CONFIG: &[u8] = include_bytes!("../data/config.json");

/// `weights.safetensors`.
pub static WEIGHTS: &[u8] = include_bytes!("../data/weights.safetensors");
