//! A checkout of the GUM corpus.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::input::Input;
use crate::{Error, Format, Location, Record, Split};

const SPLITS: &str = "splits.md";

/// OntoGUM's folder, if this is GUM's root, which has the same texts many times over.
pub(super) fn ontogum(folder: &Path, format: Option<Format>) -> Option<PathBuf> {
    let inside =
        folder.join("coref").join("ontogum").join(format.unwrap_or(Format::Conllu).to_string());
    (folder.join(SPLITS).is_file() && inside.is_dir()).then_some(inside)
}

/// The documents that `splits.md` lists under this split, if the folder lies in a checkout.
pub(super) fn names_in_split(
    folder: &Path,
    split: Split,
) -> Result<Option<HashSet<String>>, Error> {
    // The deepest folder of documents is `coref/ontogum/conllu`.
    let Some(path) = ["", "..", "../..", "../../.."]
        .iter()
        .map(|up| folder.join(up).join(SPLITS))
        .find(|path| path.is_file())
    else {
        return Ok(None);
    };
    let mut input = Input::open(&Location::new(&path))?;
    let mut names = HashSet::new();
    let mut is_wanted = false;
    while let Some(line) = input.line()? {
        let line = line.trim();
        if line.starts_with('#') {
            is_wanted = line.trim_matches('#').trim().parse().ok() == Some(split);
        } else if let Some(name) = line.strip_prefix(['*', '-']).filter(|_| is_wanted) {
            names.insert(name.trim().to_owned());
        }
    }
    Ok(Some(names).filter(|names| !names.is_empty()))
}

/// Whether this is one of the Reddit documents, which GUM ships with underscores for words.
pub(crate) fn is_masked(record: &Record) -> bool {
    let words = record.document().map_or(&[][..], |document| document.words());
    let masked = || words.iter().filter(|word| word.bytes().all(|byte| byte == b'_')).count();
    record.id().starts_with("GUM_reddit") && 2 * masked() > words.len()
}
