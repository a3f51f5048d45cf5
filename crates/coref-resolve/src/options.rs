use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Builder, Device};

/// A [`Builder`]'s choices as plain data, for a settings file or another language.
///
/// A missing key deserialises to its default, and an unknown key is an error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ResolverOptions {
    /// `small`, `base`, or a folder.
    pub model: String,
    /// See [`Builder::encoder`].
    pub encoder: Option<PathBuf>,
    /// See [`Builder::threads`].
    pub threads: usize,
    /// As `cpu`, `cuda` or `cuda:N`.
    #[serde(serialize_with = "write_device", deserialize_with = "read_device")]
    pub device: Device,
    /// See [`Builder::threshold`].
    pub threshold: f32,
    /// See [`Builder::singletons`].
    pub singletons: bool,
    /// See [`Builder::refinement`].
    pub refinement: Option<coref_refine::Settings>,
}

impl Default for ResolverOptions {
    fn default() -> Self {
        Self {
            model: "small".into(),
            encoder: None,
            threads: 0,
            device: Device::default(),
            threshold: 0.0,
            singletons: false,
            refinement: None,
        }
    }
}

impl From<ResolverOptions> for Builder {
    fn from(options: ResolverOptions) -> Self {
        let Ok(model) = options.model.parse();
        let builder = Self::default()
            .model(model)
            .threads(options.threads)
            .device(options.device)
            .threshold(options.threshold)
            .singletons(options.singletons)
            .refinement(options.refinement);
        options.encoder.into_iter().fold(builder, Self::encoder)
    }
}

fn write_device<S: Serializer>(device: &Device, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(device)
}

fn read_device<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Device, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
}
