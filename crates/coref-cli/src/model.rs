//! The options of every command that runs a model.

use std::path::PathBuf;

use anyhow::Result;
use coref::refine::{Aggregate, Settings};
use coref::{Builder, Device, Resolver, ResolverOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// `small`, `base`, or a folder that `coref train` wrote
    #[arg(long, default_value = "small", value_name = "NAME|DIR")]
    model: String,

    /// Read the model's pretrained encoder from this folder instead of fetching it
    #[arg(long, value_name = "DIR")]
    encoder: Option<PathBuf>,

    #[command(flatten)]
    hardware: HardwareArgs,

    /// Drop links whose probability is below this
    #[arg(long, default_value_t = 0.0, value_name = "P", value_parser = probability)]
    threshold: f32,

    /// Also give the entities that are mentioned only once
    #[arg(long)]
    singletons: bool,

    /// Check each small cluster, and drop the mention that fits it worst
    #[arg(long)]
    refine: bool,

    /// A check that comes to less than this drops a mention
    #[arg(long, requires = "refine", default_value_t = Settings::default().margin, allow_negative_numbers = true, value_name = "SCORE")]
    refine_margin: f32,

    /// Refine only clusters of fewer mentions than this
    #[arg(long, requires = "refine", default_value_t = 7, value_name = "N")]
    refine_size: usize,

    /// How a mention's scores against the earlier ones become one
    #[arg(long, requires = "refine", default_value = "mean", value_parser = ["mean", "min"])]
    refine_function: String,
}

#[derive(clap::Args)]
pub struct HardwareArgs {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// `cpu`, `cuda` or `cuda:N`. A GPU needs a build with the `cuda` feature
    #[arg(long, default_value_t)]
    pub device: Device,
}

impl HardwareArgs {
    /// As the library takes it: 0 is one for each core.
    pub fn threads(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }
}

pub fn probability(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1".into())
}

impl ModelArgs {
    pub fn resolver(&self) -> Result<Resolver> {
        let function = if self.refine_function == "min" { Aggregate::Min } else { Aggregate::Mean };
        let refinement = Settings::new(function, self.refine_margin, Some(self.refine_size));
        let mut options = ResolverOptions::default();
        options.model = self.model.clone();
        options.encoder = self.encoder.clone();
        options.threads = self.hardware.threads();
        options.device = self.hardware.device;
        options.threshold = self.threshold;
        options.singletons = self.singletons;
        options.refinement = self.refine.then_some(refinement);
        Ok(Builder::from(options).on_download(crate::download::progress()).build()?)
    }
}
