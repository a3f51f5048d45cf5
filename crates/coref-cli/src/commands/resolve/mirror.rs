//! Where `--out-dir` puts each input's file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::target::To;

/// A folder that is laid out as the inputs are.
pub struct Mirror {
    /// Each input as it was given, and its place under `folder`.
    inputs: Vec<(PathBuf, PathBuf)>,
    folder: PathBuf,
}

impl Mirror {
    /// Places count from the nearest folder that holds every input, so no two files share one.
    pub fn new(inputs: &[PathBuf], folder: &Path) -> Result<Self> {
        let full = |input: &PathBuf| full_path(input).context(input.display().to_string());
        let paths = inputs.iter().map(full).collect::<Result<Vec<_>>>()?;
        let holds_all =
            |root: &&Path| root.is_dir() && paths.iter().all(|path| path.starts_with(root));
        let root = paths.first().and_then(|first| first.ancestors().find(holds_all));
        let root = root.context("--out-dir needs inputs that lie under one folder")?;
        let places = paths.iter().map(|path| path.components().skip(root.components().count()));
        let mut inputs: Vec<_> =
            inputs.iter().cloned().zip(places.map(Iterator::collect)).collect();
        inputs.sort();
        Ok(Self { inputs, folder: folder.to_owned() })
    }

    /// The input's own name, and the output's extension after it where that differs: `a.md` and
    /// `a.txt` give `a.md.json` and `a.txt.json`. A file that `keeps_format` keeps its name.
    pub fn path(&self, file: &Path, to: To, keeps_format: bool) -> Result<PathBuf> {
        let given =
            |input: &Path| self.inputs.binary_search_by(|(given, _)| (**given).cmp(input)).ok();
        let input = file.ancestors().find_map(given).context("it lies outside the inputs")?;
        let (input, place) = &self.inputs[input];
        let mut path = self.folder.join(place);
        path.extend(file.strip_prefix(input)?);
        let has = |path: &Path, extension: &str| {
            path.extension().is_some_and(|own: &OsStr| own.eq_ignore_ascii_case(extension))
        };
        let is_zipped = has(&path, "gz");
        let mut named = if is_zipped { path.with_extension("") } else { path.clone() };
        if keeps_format || has(&named, to.extension()) {
            return Ok(path);
        }
        named.add_extension(to.extension());
        Ok(if is_zipped { named.with_added_extension("gz") } else { named })
    }
}

/// A file that is a link keeps its own name and place.
fn full_path(input: &Path) -> std::io::Result<PathBuf> {
    let absolute = std::path::absolute(input)?;
    match absolute.parent().zip(absolute.file_name()).filter(|_| !input.is_dir()) {
        Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
        None => absolute.canonicalize(),
    }
}
