use std::sync::Arc;

use candle_core::Tensor;
use coref_core::Document;
use coref_features::{Passage, windows};

use crate::config::{Column, ModelConfig};
use crate::encoder::{Encoder, context_size};
use crate::layers::{Ffnn, Input, best_classes};
use crate::{Error, Lexicon, Noise, Parameters, Result};

/// The prefix of the tagger's weights.
pub(crate) const TAGGER: &str = "tagger";

/// Predicts the columns that a ranker reads, with an encoder like the ranker's but its own weights.
pub struct Tagger {
    encoder: Encoder,
    heads: Vec<(Column, Ffnn)>,
    window: usize,
}

impl Tagger {
    /// The tagger of `config.tagged_columns`.
    pub fn new(
        parameters: &Parameters,
        config: &ModelConfig,
        lexicon: &Arc<Lexicon>,
    ) -> Result<Self> {
        let config = Self::settings(config);
        config.validate()?;
        let scope = parameters.scope(TAGGER);
        let head = |(at, column): (usize, &Column)| {
            if column.labels.is_empty() {
                return Err(Error::Invalid(format!(
                    "the tagged column `{}` has no labels",
                    column.name
                )));
            }
            let inputs = [context_size(&config)];
            Ok((
                column.clone(),
                Ffnn::new(scope.scope(at), &config, &inputs, &[], column.labels.len())?,
            ))
        };
        Ok(Self {
            encoder: Encoder::new(&scope, &config, lexicon)?,
            heads: config.tagged_columns.iter().enumerate().map(head).collect::<Result<_>>()?,
            window: config.decoding.window,
        })
    }

    /// The ranker's configuration without the inputs that depend on tags.
    pub fn settings(config: &ModelConfig) -> ModelConfig {
        let mut config = config.clone();
        config.words.columns.clear();
        config.words.other_schemes.clear();
        config.words.categories = None;
        config.pairs.entity_types = None;
        config
    }

    /// The columns that a model of this configuration needs a tagger for.
    pub fn columns_for(config: &ModelConfig) -> Vec<Column> {
        config.needed_columns().into_iter().map(Column::new).collect()
    }

    /// `[words, labels]` for each column.
    pub fn logits(&self, passage: Passage<'_>, noise: &mut Noise) -> Result<Vec<Tensor>> {
        let context = self.encoder.encode(&[passage.into()], noise)?.context;
        self.heads.iter().map(|(_, head)| head.run(vec![Input::of(&context)], noise)).collect()
    }

    /// Each column's name, with a label for each word.
    pub fn tag(&self, document: &Document) -> Result<Vec<(&str, Vec<String>)>> {
        let mut columns: Vec<_> =
            self.heads.iter().map(|(column, _)| (column.name.as_str(), Vec::new())).collect();
        for window in windows(document, self.window) {
            let logits = self.logits(Passage::new(document, window), &mut Noise::off())?;
            for ((logits, (config, _)), (_, tags)) in
                logits.iter().zip(&self.heads).zip(&mut columns)
            {
                tags.extend(
                    best_classes(logits)?
                        .into_iter()
                        .map(|best| config.labels[best as usize].clone()),
                );
            }
        }
        Ok(columns)
    }
}
