//! A checkpoint's `model.safetensors`, read a part at a time.

use std::fs::File;
use std::ops::Range;
use std::path::PathBuf;

use candle_core::{DType, Device, Tensor};
use coref_ops::{Layer as Linear, Precision, Weights};
use half::f16;
use half::slice::HalfFloatSliceExt;
use memmap2::Mmap;
use rayon::prelude::*;
use safetensors::SafeTensors;
use safetensors::tensor::{Metadata, TensorInfo};

use super::Layer;
use super::checkpoint::{Architecture, CONFIG_FILE};
use crate::layers::values;
use crate::{Error, Result};

/// The rows of a large table that are read at once.
const BLOCK_ROWS: usize = 512;

pub(super) struct WeightFile {
    path: PathBuf,
    file: File,
    /// Where the tensors start, after the header.
    start: usize,
    header: Metadata,
    architecture: Architecture,
    precision: Precision,
}

#[allow(unsafe_code)]
fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: a map lives only while a part is copied out of it, and downloads replace a checkpoint
    // by renaming, never in place. A lasting map would count the whole file as memory in use.
    unsafe { Mmap::map(file) }
}

impl WeightFile {
    pub fn open(path: PathBuf, architecture: Architecture, precision: Precision) -> Result<Self> {
        let failed = |error| Error::file(&path, error);
        let file = File::open(&path).map_err(failed)?;
        let (length, header) = SafeTensors::read_metadata(&map(&file).map_err(failed)?)
            .map_err(|error| Error::file(&path, format!("not valid safetensors: {error}")))?;
        Ok(Self { path, file, start: size_of::<u64>() + length, header, architecture, precision })
    }

    /// A tensor whose last dimension is `columns`, and its number of rows. Task heads put a prefix on
    /// its name, and old checkpoints call a norm's tensors gamma and beta.
    fn find(
        &self,
        name: &str,
        rows: Option<usize>,
        columns: usize,
    ) -> Result<(&TensorInfo, usize)> {
        let damaged = |cause: String| Error::file(&self.path, cause);
        let old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let mut names = ["", "bert.", "roberta."]
            .into_iter()
            .flat_map(|prefix| [name, &old_name].map(|name| format!("{prefix}{name}")));
        let tensor = names.find_map(|name| self.header.info(&name));
        let tensor = tensor.ok_or_else(|| damaged(format!("it has no `{name}`")))?;
        let found_rows = tensor.shape.iter().product::<usize>() / columns.max(1);
        if tensor.shape.last() != Some(&columns)
            || found_rows == 0
            || rows.is_some_and(|rows| rows != found_rows)
        {
            return Err(damaged(format!(
                "`{name}` has the shape {:?}, which does not fit {CONFIG_FILE}",
                tensor.shape
            )));
        }
        Ok((tensor, found_rows))
    }

    fn rows(&self, tensor: &TensorInfo, rows: Range<usize>, columns: usize) -> Result<Tensor> {
        let dtype =
            DType::try_from(tensor.dtype).map_err(|error| Error::file(&self.path, error))?;
        let offset =
            |row| self.start + tensor.data_offsets.0 + row * columns * dtype.size_in_bytes();
        let whole = map(&self.file).map_err(|error| Error::file(&self.path, error))?;
        let bytes = whole.get(offset(rows.start)..offset(rows.end));
        let bytes = bytes.ok_or_else(|| Error::file(&self.path, "it was cut short while open"))?;
        let stored = Tensor::from_raw_buffer(bytes, dtype, &[rows.len(), columns], &Device::Cpu)?;
        Ok(stored.to_dtype(DType::F32)?)
    }

    fn matrix(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Tensor> {
        let (tensor, rows) = self.find(name, rows, columns)?;
        self.rows(tensor, 0..rows, columns)
    }

    fn half_matrix(&self, name: &str, columns: usize) -> Result<Tensor> {
        let (tensor, rows) = self.find(name, None, columns)?;
        let mut halves = vec![f16::ZERO; rows * columns];
        halves.par_chunks_mut(BLOCK_ROWS * columns).enumerate().try_for_each(|(at, halves)| {
            let block = at * BLOCK_ROWS..at * BLOCK_ROWS + halves.len() / columns;
            halves.convert_from_f32_slice(&values(&self.rows(tensor, block, columns)?)?);
            Ok::<_, Error>(())
        })?;
        Ok(Tensor::from_vec(halves, (rows, columns), &Device::Cpu)?)
    }

    /// Those of tokens, of positions and of the first segment. The first may be in half precision.
    pub fn embeddings(&self, halved: bool) -> Result<[Tensor; 3]> {
        let Architecture { hidden_size: size, max_position_embeddings: positions, .. } =
            self.architecture;
        let name = |kind: &str| format!("embeddings.{kind}_embeddings.weight");
        let tokens = match halved {
            true => self.half_matrix(&name("word"), size)?,
            false => self.matrix(&name("word"), None, size)?,
        };
        let segments = self.matrix(&name("token_type"), None, size)?;
        Ok([
            tokens,
            self.matrix(&name("position"), Some(positions), size)?,
            segments.narrow(0, 0, 1)?,
        ])
    }

    /// The gain and the bias.
    pub fn norm(&self, owner: &str) -> Result<Tensor> {
        let part = |part: &str| {
            self.matrix(
                &format!("{owner}.LayerNorm.{part}"),
                Some(1),
                self.architecture.hidden_size,
            )
        };
        Ok(Tensor::cat(&[part("weight")?, part("bias")?], 0)?)
    }

    /// Linear layers of one shape, side by side.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let all = |part: &str, rows, columns| {
            names
                .iter()
                .map(|name| self.matrix(&format!("{name}.{part}"), Some(rows), columns))
                .collect::<Result<Vec<_>>>()
        };
        let matrix = Tensor::cat(&all("weight", outputs, inputs)?, 0)?.t()?;
        Ok(Linear {
            weights: Weights::with_precision(matrix, self.precision),
            bias: Tensor::cat(&all("bias", 1, outputs)?, 1)?,
        })
    }

    pub fn layer(&self, index: usize) -> Result<Layer> {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let Architecture { hidden_size: size, intermediate_size: inner, .. } = self.architecture;
        let projections =
            ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            attention_input: self.linear(&projections, size, size)?,
            attention_output: self.linear(&[name("attention.output.dense")], size, size)?,
            attention_norm: self.norm(&name("attention.output"))?,
            widen: self.linear(&[name("intermediate.dense")], size, inner)?,
            narrow: self.linear(&[name("output.dense")], inner, size)?,
            norm: self.norm(&name("output"))?,
            architecture: self.architecture,
            precision: self.precision,
        })
    }
}
