use std::fmt::Debug;
use std::ops::RangeBounds;

use super::ModelConfig;
use crate::{Error, Result};

/// The widest layer, and the most of anything that is counted in ones.
const MAX_SIZE: usize = 4096;

fn within<T: PartialOrd + Debug>(
    key: &str,
    value: T,
    range: impl RangeBounds<T> + Debug,
) -> Result<()> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(Error::Invalid(format!("`{key}` is {value:?}, but must be in {range:?}")))
    }
}

impl ModelConfig {
    /// Checks that every setting is in range and that they agree.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        let Self { words, context, spans, pairs, decoding, .. } = self;
        let characters = words.characters.iter();
        let characters: Vec<usize> = characters
            .flat_map(|c| c.widths.iter().copied().chain([c.size, c.filters, c.widths.len()]))
            .collect();
        for (key, sizes) in [
            ("feature_size", &[self.feature_size][..]),
            ("words.characters", &characters),
            ("words.surface_size", &[words.surface_size]),
            ("words.projection", words.projection.as_slice()),
            ("context.hidden", &[context.hidden]),
            ("spans.head_hidden", &spans.head_hidden),
            ("spans.mention_hidden", &spans.mention_hidden),
            ("spans.projection", spans.projection.as_slice()),
            ("pairs.antecedents", &[pairs.antecedents]),
            ("pairs.hidden", &pairs.hidden),
        ] {
            within(&format!("the length of {key}"), sizes.len(), 0..=16)?;
            sizes.iter().try_for_each(|&size| within(key, size, 1..=MAX_SIZE))?;
        }
        for (key, rate) in [
            ("dropout", self.dropout),
            ("words.dropout", words.dropout),
            ("words.word_dropout", words.word_dropout),
            ("context.recurrent_dropout", context.recurrent_dropout),
        ] {
            within(key, rate, 0.0..1.0)?;
        }
        within("context.layers", context.layers, 1..=16)?;
        within("spans.max_width", spans.max_width, 1..=coref_features::MAX_SENTENCE_WORDS)?;
        within("spans.keep_ratio", spans.keep_ratio, 0.01..=2.0)?;
        within("spans.keep_extra", spans.keep_extra, 0..=MAX_SIZE)?;
        within("spans.least_score", spans.least_score.unwrap_or(0.0), -100.0..=100.0)?;
        within("context.run_words", context.run_words, 0..=coref_features::MAX_SENTENCE_WORDS)?;
        within("decoding.dummy_score", decoding.dummy_score, -100.0..=100.0)?;
        within("decoding.opening_discount", decoding.opening_discount, -100.0..=100.0)?;
        within("decoding.calibration", decoding.calibration[0], 0.0..=100.0)?;
        within("decoding.calibration", decoding.calibration[1], -100.0..=100.0)?;
        within("decoding.rewrite_support", decoding.rewrite_support, -100.0..=100.0)?;
        for number in decoding.rewrite_evidence.into_iter().flatten() {
            within("decoding.rewrite_evidence", number, -100.0..=100.0)?;
        }
        for number in decoding.rewrite_calibration.into_iter().flatten() {
            within("decoding.rewrite_calibration", number, -100.0..=100.0)?;
        }
        if decoding.entities.as_ref().is_some_and(|scorer| !scorer.is_valid()) {
            return Err(Error::Invalid(
                "`decoding.entities` has weights of the wrong number or size".into(),
            ));
        }
        within("decoding.window", decoding.window, 1..=65_536)?;
        within("decoding.memory", decoding.memory, 0..=65_536)?;
        if let Some(column) = &pairs.entity_types {
            within("the length of pairs.entity_types.labels", column.labels.len(), 0..=64)?;
        }
        if let Some(categories) = &words.categories {
            within("the length of words.categories.vectors", categories.vectors.len(), 1..=16)?;
            let dropout = categories.added.map_or(0, |added| added.dropout_percent);
            within("words.categories.added.dropout_percent", dropout, 0..=99)?;
        }
        within("decoding.rewrite_threshold", decoding.rewrite_threshold, 0.0..=1.0)?;
        if let Some(transformer) = &words.transformer {
            within(
                "words.transformer.tuned_layers",
                transformer.tuned_layers,
                0..=transformer.layers,
            )?;
            within("words.transformer.rank", transformer.rank, 1..=MAX_SIZE)?;
            within(
                "words.transformer.max_tokens",
                transformer.max_tokens,
                2 + coref_features::MAX_WORD_TOKENS..=MAX_SIZE,
            )?;
            if !transformer.taps.is_sorted_by(|a, b| a < b)
                || transformer.taps.last() != Some(&transformer.layers)
            {
                return Err(Error::Invalid(
                    "`words.transformer.taps` must ascend, and end with the last of `layers`"
                        .into(),
                ));
            }
        }
        if context.residual && words.projection != Some(2 * context.hidden) {
            let cause = "`context.residual` needs `words.projection` to be twice `context.hidden`";
            return Err(Error::Invalid(cause.into()));
        }
        Ok(())
    }
}
