//! Makes a word table from a BERT checkpoint's input embeddings.

use candle_core::Tensor;
use coref_model::config::Checkpoint;
use coref_model::{Sources, WordTable, files};
use coref_ops::{Term, Weights, dot_table, sum_terms};
use nalgebra::DMatrix;

use crate::error::{Error, Result};

/// The dimensions that are kept.
const SIZE: usize = 192;

/// Centres the embeddings in a checkpoint's `model.safetensors`, and keeps their principal components.
pub(crate) fn word_table(checkpoint: &Checkpoint, sources: &Sources) -> Result<WordTable> {
    let folder = sources.fetch(checkpoint, &["model.safetensors", "vocab.txt"])?;
    let path = folder.join("model.safetensors");
    let (tensors, _) = files::decode_tensors(&path, &files::read(&path)?)?;
    let Some((_, rows)) = tensors.iter().find(|(name, _)| name.ends_with("word_embeddings.weight"))
    else {
        return Err(Error::new(format_args!(
            "{}: it has no `word_embeddings.weight`",
            path.display()
        )));
    };
    let reduced = principal_components(rows, SIZE).map_err(Error::new)?;
    let (values, size) = (reduced.flatten_all().and_then(|flat| flat.to_vec1()), reduced.dims()[1]);
    let vocabulary = files::read(&folder.join("vocab.txt"))?;
    let table = WordTable::quantize(&values.map_err(Error::new)?, size, vocabulary);
    table.map_err(|error| Error::new(format_args!("{}: {error}", folder.display())))
}

fn principal_components(rows: &Tensor, size: usize) -> candle_core::Result<Tensor> {
    let width = rows.dims2()?.1;
    let centred = rows.broadcast_sub(&rows.mean_keepdim(0)?)?;
    let columns = centred.t()?.contiguous()?;
    let eigen = DMatrix::from_vec(width, width, dot_table(&columns, &columns)?)
        .cast::<f64>()
        .symmetric_eigen();
    let mut order: Vec<usize> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.truncate(size);
    let axes: Vec<f32> =
        eigen.eigenvectors.select_columns(&order).cast::<f32>().as_slice().to_vec();
    let axes = Tensor::from_vec(axes, (order.len(), width), rows.device())?.t()?;
    sum_terms(vec![Term::dense(&centred, &Weights::new(axes))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_on_a_line_keep_their_distances_in_one_dimension() -> candle_core::Result<()> {
        let points =
            Tensor::new(&[[1f32, 7., 1.], [4., 7., 5.], [7., 7., 9.]], &candle_core::Device::Cpu)?;
        let reduced: Vec<f32> =
            principal_components(&points, 1)?.abs()?.round()?.flatten_all()?.to_vec1()?;
        assert_eq!(reduced, [5.0, 0.0, 5.0]);
        Ok(())
    }
}
