//! The thesis's `no-pt` setting: train without the New Testament, and score on that genre. In GUM, fiction stands in.
//!
//!     cargo run --release --example no_pt -- [CORPUS [VARIANT]]

mod common;

fn main() -> anyhow::Result<()> {
    let (experiment, variant, _scratch) = common::from_arguments()?;
    let setting = experiment.holding_out(&["pt", "fiction"])?;
    print!("{}", experiment.grid(&[setting], &[variant], 1, common::show)?);
    Ok(())
}
