use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use coref_features::WordPieces;
use ndarray::{Array2, ArrayView2, Axis};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

pub(crate) const TABLE_FILE: &str = "words.safetensors";
pub(crate) const VOCABULARY_FILE: &str = "vocab.txt";

/// Frozen int8 embeddings of word pieces, each row with its own scale.
pub struct WordTable {
    pub(crate) file: Cow<'static, [u8]>,
    pub(crate) vocabulary: Cow<'static, [u8]>,
    pieces: WordPieces,
    /// Where the rows start in `file`.
    start: usize,
    scales: Vec<f32>,
    size: usize,
}

impl WordTable {
    /// Opens a table's two files. Errors name them as lying in `folder`.
    pub fn new(
        folder: &Path,
        file: Cow<'static, [u8]>,
        vocabulary: Cow<'static, [u8]>,
    ) -> Result<Self> {
        let pieces = WordPieces::new(&vocabulary)
            .map_err(|e| Error::file(folder.join(VOCABULARY_FILE), e))?;
        let damaged = |cause: String| Error::file(folder.join(TABLE_FILE), cause);
        let tensors =
            SafeTensors::deserialize(&file).map_err(|error| damaged(error.to_string()))?;
        let tensor = |name: &str, dtype: Dtype| match tensors.tensor(name) {
            Ok(view)
                if view.dtype() == dtype
                    && matches!(view.shape(), &[rows, size] if rows == pieces.rows() && size > 0) =>
            {
                Ok(view)
            }
            _ => Err(damaged(format!(
                "expected `{name}`, of {dtype:?}, with {} rows",
                pieces.rows()
            ))),
        };
        let (rows, scales) = (tensor("rows", Dtype::I8)?, tensor("scales", Dtype::F32)?);
        let scales =
            scales.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        let (start, size) = (rows.data().as_ptr().addr() - file.as_ptr().addr(), rows.shape()[1]);
        Ok(Self { file, vocabulary, pieces, start, scales, size })
    }

    /// Quantises rows of `size` values, one for each line of the vocabulary.
    pub fn quantize(values: &[f32], size: usize, vocabulary: Vec<u8>) -> Result<Self> {
        let (mut rows, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
        for row in values.chunks_exact(size) {
            let scale =
                row.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs())) / 127.0;
            rows.extend(row.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()));
            scales.extend(scale.to_le_bytes());
        }
        let count = values.len() / size;
        let encode = || {
            let rows = TensorView::new(Dtype::I8, vec![count, size], &rows)?;
            let scales = TensorView::new(Dtype::F32, vec![count, 1], &scales)?;
            safetensors::serialize([("rows", rows), ("scales", scales)], None)
        };
        Self::new(
            Path::new(""),
            encode().map_err(candle_core::Error::from)?.into(),
            vocabulary.into(),
        )
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The mean of each word's pieces: `[words, size]`.
    pub(crate) fn embed(&self, words: &[&str]) -> Result<Array2<f32>> {
        let table =
            ArrayView2::from_shape((self.scales.len(), self.size), &self.file[self.start..])
                .expect("the shape was checked on opening");
        let mut out = Array2::zeros((words.len(), self.size));
        let mut seen = HashMap::with_capacity(words.len());
        for (at, word) in words.iter().enumerate() {
            let first = *seen.entry(word).or_insert(at);
            if first < at {
                let (earlier, mut rest) = out.view_mut().split_at(Axis(0), at);
                rest.row_mut(0).assign(&earlier.row(first));
                continue;
            }
            let pieces =
                self.pieces.split(word).map_err(|error| Error::Invalid(error.to_string()))?;
            for &piece in &pieces {
                let scale = self.scales[piece as usize] / pieces.len() as f32;
                out.row_mut(at).zip_mut_with(&table.row(piece as usize), |out, byte| {
                    *out += scale * f32::from(byte.cast_signed());
                });
            }
        }
        Ok(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_the_mean_of_its_pieces() {
        let values = [0.0, 0.0, 127.0, -10.0, -1.0, 127.0];
        let table = WordTable::quantize(&values, 2, b"[UNK]\nbike\n##s\n".to_vec()).unwrap();
        let embedded = table.embed(&["Bikes", "zebra", "Bikes"]).unwrap();
        assert_eq!(embedded, ndarray::arr2(&[[63.0, 58.5], [0.0, 0.0], [63.0, 58.5]]));
    }

    #[test]
    fn a_vocabulary_of_another_length_is_an_error() {
        assert!(WordTable::quantize(&[1.0], 1, b"[UNK]\nbike\n".to_vec()).is_err());
    }
}
