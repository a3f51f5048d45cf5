//! The weights of `small`. Reached through `coref`; data alone.
//!
//! They were trained on the ten genres of GUM (Zeldes 2017) whose licences allow commercial use,
//! and on LitBank (Bamman, Lewke and Mansoor 2020). The project's `docs/models.md` gives the data,
//! its terms and the scores.

#![no_std]

/// `config.json`.
pub static CONFIG: &[u8] = include_bytes!("../data/config.json");

/// `weights.safetensors`.
pub static WEIGHTS: &[u8] = include_bytes!("../data/weights.safetensors");
