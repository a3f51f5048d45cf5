//! The CoNLL-2012 tree: `v4/data/train/data/english/annotations/nw/wsj/00/wsj_0001.v4_gold_conll`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{File, subfolders};
use crate::format::stem_and_extension;

/// One of the several files that the tree has for a document.
struct Edition {
    /// The path below `annotations`, with no extension.
    document: PathBuf,
    version: u32,
    is_gold: bool,
}

impl Edition {
    fn of(path: &Path) -> Option<Self> {
        let (stem, extension) = stem_and_extension(path);
        let kind = extension.strip_suffix("_conll")?;
        let version = kind.strip_prefix('v').and_then(|rest| rest.split('_').next()?.parse().ok());
        let folder = path.parent()?;
        let top = folder.ancestors().find(|above| above.ends_with("annotations"));
        let document =
            top.and_then(|top| folder.strip_prefix(top).ok()).unwrap_or(folder).join(stem);
        Some(Self {
            document,
            version: version.unwrap_or(u32::MAX),
            is_gold: kind.ends_with("gold"),
        })
    }
}

/// Keeps one English file for each document, and every file that is not the shared task's.
pub(super) fn choose(root: &Path, files: &mut Vec<File>, prefer_auto: bool) {
    let is_foreign =
        |path: &Path| subfolders(root, path).any(|name| matches!(name, "arabic" | "chinese"));
    files.retain(|(path, _)| Edition::of(path).is_none() || !is_foreign(path));

    let editions: Vec<_> =
        files.iter().filter_map(|(path, _)| Some((Edition::of(path)?, path.clone()))).collect();
    let gold_only = !prefer_auto && editions.iter().any(|(edition, _)| edition.is_gold);
    let mut best = HashMap::new();
    for (edition, path) in editions.into_iter().filter(|(edition, _)| edition.is_gold || !gold_only)
    {
        // The version comes first: v4 is the shared task's, and v9's test files have no clusters.
        let candidate = (edition.version, edition.is_gold == prefer_auto, path);
        let best = best.entry(edition.document).or_insert_with(|| candidate.clone());
        *best = candidate.min(best.clone());
    }
    files.retain(|(path, _)| {
        Edition::of(path).is_none_or(|edition| {
            best.get(&edition.document).is_some_and(|(.., best)| best == path)
        })
    });
}
