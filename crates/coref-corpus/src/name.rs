//! What a document's name says, and what a document with none is called.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::format::stem_and_extension;
use crate::{Format, Location};

const ONTONOTES_GENRES: [&str; 7] = ["bc", "bn", "mz", "nw", "pt", "tc", "wb"];

/// The genre that opens an OntoNotes name, such as `nw/wsj/00/wsj_0001_0`.
pub(crate) fn genre_of(id: &str) -> Option<&str> {
    id.split_once('/').map(|(genre, _)| genre).filter(|genre| ONTONOTES_GENRES.contains(genre))
}

/// The file's name, then the line if there is one.
pub(crate) fn from_file_name(location: &Location) -> String {
    let name = location.path().file_name().unwrap_or_default().to_string_lossy();
    location.line().map_or_else(|| name.to_string(), |line| format!("{name}:{line}"))
}

/// The file's name with no extension, which is how a corpus of one document a file names it in
/// its other formats. A later document in the file adds its line.
pub(crate) fn from_file_stem(location: &Location, is_first: bool) -> String {
    let (stem, _) = stem_and_extension(location.path());
    match location.line() {
        Some(line) if !is_first => format!("{stem}:{line}"),
        _ => stem,
    }
}

/// For each of a folder's files, what must go before the ids that its name gives to keep them
/// apart from another file's: its subfolders, as in `2024/may/`, or mostly nothing.
pub(crate) fn prefixes(folder: &Path, files: &[(PathBuf, Format)]) -> Vec<String> {
    let bare_id = |(path, format): &(PathBuf, Format)| match format {
        Format::Text | Format::JsonLines => from_file_name(&Location::new(path)),
        _ => stem_and_extension(path).0,
    };
    let mut counts: HashMap<String, usize> = HashMap::new();
    files.iter().for_each(|file| *counts.entry(bare_id(file)).or_default() += 1);
    let prefix = |file: &(PathBuf, Format)| {
        let inside = file.0.strip_prefix(folder).ok().and_then(Path::parent);
        let subfolders = inside.filter(|_| counts[&bare_id(file)] > 1).into_iter().flatten();
        subfolders.map(|name| name.to_string_lossy() + "/").collect()
    };
    files.iter().map(prefix).collect()
}
