//! The thesis's `original` setting: train on every genre, and score in and out of domain.
//!
//!     cargo run --release --example original -- [CORPUS [VARIANT]] [--target WIKICOREF]

mod common;

use coref::train::experiments::Setting;

fn main() -> anyhow::Result<()> {
    let (experiment, variant, _scratch) = common::from_arguments()?;
    print!("{}", experiment.grid(&[Setting::Original], &[variant], 1, common::show)?);
    Ok(())
}
