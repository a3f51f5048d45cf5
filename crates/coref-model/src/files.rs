//! Reading and writing the files that models and checkpoints are made of.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use safetensors::SafeTensors;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result, Tensors};

/// The hash of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub(crate) fn sha256_of_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
    copied.map_err(|error| Error::io(path, error))?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// A whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| Error::io(path, error))
}

/// The folder that holds a path.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

const TEMPORARY: &str = ".tmp";

/// Whether [`write()`] made this file, and was stopped before it could rename it.
pub fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_prefix(TEMPORARY));
    name.is_some_and(|rest| {
        rest.len() == 6 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// Writes a file under a temporary name, then renames it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        std::fs::create_dir_all(parent(path))?;
        // `File::create` honours the umask, where tempfile's own files are private.
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY)
            .make_in(parent(path), |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Error::io(path, error))
}

/// Parses JSON with a `format_version` key, refusing a version newer than `supported`.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, json: &[u8], supported: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let Versioned { format_version } =
        serde_json::from_slice(json).map_err(|e| Error::file(path, e))?;
    if !(1..=supported).contains(&format_version) {
        let cause = format!(
            "it has format version {format_version}, but this coref reads versions 1 to {supported}; upgrade coref"
        );
        return Err(Error::file(path, cause));
    }
    serde_json::from_slice(json).map_err(|error| Error::file(path, error))
}

const NOTE_KEY: &str = "coref";

/// A safetensors file of these tensors in one precision, with an optional note in its header.
pub fn encode_tensors(
    tensors: &Tensors,
    precision: DType,
    note: Option<String>,
) -> Result<Vec<u8>> {
    let converted = tensors.iter().map(|(name, tensor)| Ok((name, convert(tensor, precision)?)));
    let converted = converted.collect::<Result<Vec<_>>>()?;
    let header = note.map(|note| HashMap::from([(NOTE_KEY.to_owned(), note)]));
    Ok(safetensors::serialize(converted, header).map_err(candle_core::Error::from)?)
}

/// A safetensors file's tensors as `f32`, and its note.
pub fn decode_tensors(path: &Path, bytes: &[u8]) -> Result<(Tensors, Option<String>)> {
    let damaged = |error: &dyn std::fmt::Display| {
        Error::file(path, format!("not valid safetensors: {error}"))
    };
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
    let note = header.metadata().as_ref().and_then(|notes| notes.get(NOTE_KEY)).cloned();
    let tensors =
        candle_core::safetensors::load_buffer(bytes, &Device::Cpu).map_err(|e| damaged(&e))?;
    let tensors =
        tensors.into_iter().map(|(name, tensor)| Ok((name, convert(&tensor, DType::F32)?)));
    Ok((tensors.collect::<Result<_>>()?, note))
}

fn convert(tensor: &Tensor, precision: DType) -> Result<Tensor> {
    Ok(tensor.detach().to_dtype(precision)?)
}
