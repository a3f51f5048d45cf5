use std::sync::Arc;

use candle_core::{Device, Tensor};
use candle_nn::encoding::one_hot;
use coref_core::column::CATEGORIES;
use coref_features::{Combination, Passage};
use coref_ops::{Term, sum_terms};
use ndarray::Array2;

use super::categories::{self, Addition};
use super::characters::Characters;
use super::{Contextual, Reading};
use crate::config::{AddedInput, ModelConfig, WordConfig};
use crate::layers::{Ffnn, Input, dropout, indices, label_numbers, layer_norm, matrix, tensor};
use crate::model::column;
use crate::parameters::{Init, Scope};
use crate::ranker::RANKER;
use crate::{Error, Lexicon, Noise, Result, Tensors};

const SCHEMES: &str = "schemes";

/// Builds x from its parts.
pub(super) struct Inputs {
    config: WordConfig,
    lexicon: Arc<Lexicon>,
    contextual: Option<Contextual>,
    characters: Option<Characters>,
    /// A table for each surface feature, then one for the annotation schemes if there are several.
    surface: Vec<Tensor>,
    projection: Option<(Ffnn, Addition)>,
    inner_dropout: f32,
    size: usize,
}

impl Inputs {
    pub fn new(scope: Scope<'_>, model: &ModelConfig, lexicon: &Arc<Lexicon>) -> Result<Self> {
        let config = model.words.clone();
        let table = |name: &str, classes, bound| {
            scope.get(name, [classes, config.surface_size], Init::Uniform(bound))
        };
        let surface = config.surface.iter().enumerate();
        let surface =
            surface.map(|(at, feature)| table(&format!("surface{at}"), feature.classes(), 0.5));
        let schemes = (!config.other_schemes.is_empty())
            .then(|| table(SCHEMES, 1 + config.other_schemes.len(), 0.5));
        let surface: Vec<Tensor> = surface.chain(schemes).collect::<Result<_>>()?;

        // In the order that `embed` makes them.
        let mut parts: Vec<usize> = lexicon.table.iter().map(|table| table.size()).collect();
        parts.extend(lexicon.vectors.iter().map(|vectors| vectors.size()));
        let mut added = Vec::new();
        if let Some(categories) = &config.categories {
            if categories.added.is_some() { &mut added } else { &mut parts }
                .extend(lexicon.category_vectors.iter().map(|vectors| vectors.size()));
        }
        parts.extend(lexicon.transformer.iter().map(|transformer| transformer.size()));
        parts.extend(config.characters.iter().flat_map(|c| c.widths.iter().map(|_| c.filters)));
        parts.extend(surface.first().map(|_| config.surface_size));
        parts.extend(config.columns.iter().map(|column| column.labels.len()));
        if parts.is_empty() || parts.contains(&0) {
            return Err(Error::Invalid(
                "`words` needs some input, and each column some labels".into(),
            ));
        }

        let contextual = config.transformer.as_ref().zip(lexicon.transformer.as_ref());
        let contextual = contextual.map(|(config, transformer)| {
            Contextual::new(scope.scope("transformer"), config, transformer)
        });
        let characters = config
            .characters
            .as_ref()
            .map(|c| Characters::new(scope.scope("characters"), model, c));
        let projection = config.projection.map(|size| -> Result<_> {
            let projection = Ffnn::new(scope.scope("projection"), model, &parts, &[], size)?;
            Ok((projection, Addition::new(scope.scope("categories"), &added, size)?))
        });
        Ok(Self {
            lexicon: lexicon.clone(),
            contextual: contextual.transpose()?,
            characters: characters.transpose()?,
            surface,
            projection: projection.transpose()?,
            inner_dropout: model.dropout,
            size: config.projection.unwrap_or(parts.iter().chain(&added).sum()),
            config,
        })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// `[words, size]`.
    pub fn embed(&self, readings: &[Reading<'_>], noise: &mut Noise) -> Result<Tensor> {
        let passages: Vec<_> = readings.iter().map(|reading| &reading.passage).collect();
        let words: Vec<&str> = passages.iter().flat_map(|passage| passage.words()).collect();
        let (mut parts, added) = self.fixed_vectors(&passages, &words, noise)?;
        if let Some(contextual) = &self.contextual {
            parts.push(contextual.embed(&passages, noise)?);
        }
        if let Some(characters) = &self.characters {
            parts.extend(characters.embed(&words)?);
        }
        if !self.surface.is_empty() {
            let classes = self.config.surface.iter().map(|feature| {
                passages.iter().flat_map(|passage| feature.values(passage)).collect()
            });
            let schemes =
                readings.iter().flat_map(|each| each.passage.range().map(|_| each.scheme));
            let classes = classes.chain([indices(schemes)]);
            let terms = self
                .surface
                .iter()
                .zip(classes)
                .map(|(table, classes)| Term::gather(table, &classes));
            parts.push(sum_terms(terms.collect())?);
        }
        for config in &self.config.columns {
            let numbers = label_numbers(columns(&passages, &config.name)?, &config.labels);
            let numbers = numbers.into_iter().map(|number| number.map_or(-1, i64::from));
            parts.push(one_hot(
                Tensor::from_iter(numbers, &Device::Cpu)?,
                config.labels.len(),
                1f32,
                0.0,
            )?);
        }

        let parts = parts.iter().map(|part| dropout(part, self.config.dropout, noise));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        match &self.projection {
            Some((projection, addition)) => {
                let projected = projection.run(parts.iter().map(Input::of).collect(), noise)?;
                dropout(&addition.apply(projected, &added)?, self.inner_dropout, noise)
            }
            None => Ok(Tensor::cat(&[parts, added].concat(), 1)?.contiguous()?),
        }
    }

    /// The parts from tables and files; and those that are added on top, after their dropout.
    fn fixed_vectors(
        &self,
        passages: &[&Passage<'_>],
        words: &[&str],
        noise: &mut Noise,
    ) -> Result<(Vec<Tensor>, Vec<Tensor>)> {
        let (mut parts, mut added) = (Vec::new(), Vec::new());
        if let Some(table) = &self.lexicon.table {
            parts.push(table.embed(words)?);
        }
        for vectors in &self.lexicon.vectors {
            parts.push(vectors.combined(words.iter().map(|&word| [word]), Combination::Mean));
        }
        if let Some(config) = &self.config.categories {
            for vectors in &self.lexicon.category_vectors {
                let words = words.iter().copied().zip(columns(passages, CATEGORIES)?);
                let part = categories::vectors(config, vectors, words);
                match config.added {
                    Some(settings) => added.push((part, settings)),
                    None => parts.push(part),
                }
            }
        }

        let hidden = noise.dropout(self.config.word_dropout);
        let finish = |mut part: Array2<f32>| {
            let rows = part.rows_mut().into_iter().enumerate();
            rows.filter(|&(word, _)| hidden.factor(word) == 0.0)
                .for_each(|(_, mut row)| row.fill(0.0));
            if self.projection.is_none() {
                return tensor(part);
            }
            // The values are so small that the norm's epsilon would otherwise matter.
            layer_norm(&tensor(part * 16.0)?, None)
        };
        let mut aside = noise.aside();
        let add = |(part, settings): (_, AddedInput)| {
            let scaled = (finish(part)? * (f64::from(settings.scale_percent) / 100.0))?;
            dropout(&scaled, f32::from(settings.dropout_percent) / 100.0, &mut aside)
        };
        let added = added.into_iter().map(add).collect::<Result<_>>()?;
        Ok((parts.into_iter().map(finish).collect::<Result<_>>()?, added))
    }
}

/// A column's values in each passage in turn.
fn columns<'a>(passages: &[&Passage<'a>], name: &str) -> Result<impl Iterator<Item = &'a String>> {
    let parts = passages.iter().map(|passage| column(passage, name));
    Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten())
}

/// Makes a trained ranker know one more annotation scheme, which starts as the output's.
pub fn add_scheme(config: &mut ModelConfig, weights: &mut Tensors, name: &str) -> Result<()> {
    let words = &mut config.words;
    if words.other_schemes.iter().any(|known| known == name) {
        return Ok(());
    }
    if words.surface.is_empty() && words.other_schemes.is_empty() {
        return Err(Error::Invalid(format!(
            "a model with no `words.surface` cannot learn the new scheme `{name}`"
        )));
    }
    let zeros = matrix(vec![0.0; words.surface_size], words.surface_size)?;
    let table = weights.entry(format!("{RANKER}.words.{SCHEMES}")).or_insert(zeros);
    *table = Tensor::cat(&[&*table, &table.narrow(0, 0, 1)?], 0)?;
    words.other_schemes.push(name.to_owned());
    Ok(())
}
