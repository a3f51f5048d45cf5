//! The poster's cluster modification: each margin, function and size on dev, and the best on test.
//!
//!     cargo run --release --example cluster_modification -- [CORPUS [VARIANT]]

mod common;

fn main() -> anyhow::Result<()> {
    let (experiment, variant, _scratch) = common::from_arguments()?;
    print!("{}", experiment.poster(variant, &[], common::show)?);
    Ok(())
}
