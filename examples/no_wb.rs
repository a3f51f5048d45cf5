//! The thesis's `no-wb` setting: train without weblogs, and score on that genre. In GUM, vlog stands in.
//!
//!     cargo run --release --example no_wb -- [CORPUS [VARIANT]]

mod common;

fn main() -> anyhow::Result<()> {
    let (experiment, variant, _scratch) = common::from_arguments()?;
    let setting = experiment.holding_out(&["wb", "vlog"])?;
    print!("{}", experiment.grid(&[setting], &[variant], 1, common::show)?);
    Ok(())
}
