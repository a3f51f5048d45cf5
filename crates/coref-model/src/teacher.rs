//! A pretrained encoder whose vectors a cheaper model learns to predict (Romero et al. 2015).

use std::sync::Arc;

use candle_core::Tensor;
use coref_core::Document;
use coref_features::Passage;
use coref_ops::Precision;
use serde::{Deserialize, Serialize};

use crate::config::{Checkpoint, TransformerConfig};
use crate::encoder::Contextual;
use crate::{Noise, Parameters, Result, Sources, Transformer};

/// An encoder that is read in training alone: from x*, the model learns to predict its vector of each word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TeacherConfig {
    /// A BERT or RoBERTa checkpoint.
    pub checkpoint: Checkpoint,
    /// The layer whose output is predicted.
    pub layer: usize,
    /// The weight of the loss, which for each word is the mean squared error of its standardised vector.
    pub weight: f32,
}

impl Default for TeacherConfig {
    fn default() -> Self {
        Self {
            checkpoint: Checkpoint::Hub("FacebookAI/roberta-base".into()),
            layer: 6,
            weight: 2.0,
        }
    }
}

/// A teacher, opened.
pub struct Teacher {
    encoder: Contextual,
    size: usize,
}

impl Teacher {
    /// Opens the checkpoint, and standardises its vectors on a sample of the documents.
    pub fn open(
        config: &TeacherConfig,
        sources: &Sources,
        documents: &[&Document],
        window: usize,
    ) -> Result<Self> {
        let mut settings = TransformerConfig {
            layers: config.layer,
            taps: vec![config.layer],
            tuned_layers: 0,
            ..TransformerConfig::new(config.checkpoint.clone())
        };
        let sources = Sources { encoder: None, ..sources.clone() };
        let transformer = Arc::new(Transformer::open(&mut settings, &sources, Precision::Fast)?);
        let mix = Contextual::standard_mix("teacher", &settings, &transformer, documents, window)?;
        let encoder =
            Contextual::new(Parameters::frozen(mix).scope("teacher"), &settings, &transformer)?;
        Ok(Self { encoder, size: transformer.size() })
    }

    /// The size of a word's vector.
    pub fn size(&self) -> usize {
        self.size
    }

    /// `[words, size]`.
    pub fn vectors(&self, passage: &Passage<'_>) -> Result<Tensor> {
        self.encoder.embed(passage, &mut Noise::off())
    }
}
