//! The weights of `small`. Reached through `coref`; data alone.
//!
//! They were trained on GUM (Zeldes 2017), five of whose genres are licensed for non-commercial
//! use only, on LitBank (Bamman, Lewke and Mansoor 2020), and on text that `base` labelled.
//! The project's `docs/models.md` gives the data, its terms and the scores.

#![no_std]

/// `config.json`.
pub static CONFIG: &[u8] = include_bytes!("../data/config.json");

/// `weights.safetensors`.
pub static WEIGHTS: &[u8] = include_bytes!("../data/weights.safetensors");
