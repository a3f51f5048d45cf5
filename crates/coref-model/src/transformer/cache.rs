//! The frozen layers' output on disk, in half precision: one file for each chunk.

use std::path::{Path, PathBuf};

use candle_core::Tensor;
use coref_ops::Precision;
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use crate::config::TransformerConfig;
use crate::layers::{matrix, values};
use crate::{Error, Result, files};

/// Part of every file's name, so that another version's files are simply not found.
const FORMAT_VERSION: u32 = 1;

pub(super) struct Cache {
    folder: PathBuf,
    /// All but the tokens that the output depends on.
    encoder: String,
}

impl Cache {
    pub fn new(folder: &Path, config: &TransformerConfig, precision: Precision) -> Self {
        let hashes: String = config.sha256.values().map(String::as_str).collect();
        let taps: Vec<String> = config.frozen_taps().iter().map(usize::to_string).collect();
        let int8 = if precision == Precision::Int8 { "int8 " } else { "" };
        Self { folder: folder.to_owned(), encoder: format!("{int8}{hashes} {} ", taps.join(",")) }
    }

    /// `taps` matrices of `[ids, size]`. They are rounded alike whether found or computed.
    pub fn get_or_insert(
        &self,
        ids: &[u32],
        taps: usize,
        size: usize,
        compute: impl FnOnce() -> Result<Vec<Tensor>>,
    ) -> Result<Vec<Tensor>> {
        let key: Vec<u8> =
            self.encoder.bytes().chain(ids.iter().flat_map(|id| id.to_le_bytes())).collect();
        let path = self.folder.join(format!("{}.v{FORMAT_VERSION}", files::sha256(&key)));
        if !path.exists() {
            let floats = values(&Tensor::cat(&compute()?, 0)?)?;
            let mut halves = vec![f16::ZERO; floats.len()];
            halves.convert_from_f32_slice(&floats);
            files::write(
                &path,
                halves.iter().map(|half| half.to_le_bytes()).collect::<Vec<_>>().as_flattened(),
            )?;
        }
        let bytes = files::read(&path)?;
        if bytes.len() != 2 * taps * ids.len() * size {
            return Err(Error::file(path, "this cached encoding is damaged; delete it"));
        }
        let bits: Vec<u16> =
            bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let tap = |bits: &[u16]| {
            let mut floats = vec![0.0; bits.len()];
            bits.reinterpret_cast::<f16>().convert_to_f32_slice(&mut floats);
            matrix(floats, size)
        };
        bits.chunks_exact(ids.len() * size).map(tap).collect()
    }
}
