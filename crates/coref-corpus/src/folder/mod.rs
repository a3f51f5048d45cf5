//! Which of a folder's files are its corpus.

mod gum;
mod shared_task;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use gum::is_masked;
use walkdir::WalkDir;

use crate::error::and_more;
use crate::format::stem_and_extension;
use crate::{Error, Format, Location, ReadOptions, Split, Warning};

type File = (PathBuf, Format);

/// The files to read, in sorted order.
pub(crate) fn list(
    folder: &Path,
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<File>, Error> {
    let location = Location::new(folder);
    let root = gum::ontogum(folder, options.format).unwrap_or_else(|| folder.to_owned());
    let paths = walk(&root)?;
    let mut files: Vec<File> =
        paths.iter().filter_map(|path| Some((path.clone(), Format::from_path(path)?))).collect();
    let has = |files: &[File], wanted| files.iter().any(|&(_, format)| format == wanted);

    // An MMAX project keeps its own raw text and conversions beside it.
    if let Some(wanted) = options.format.or(has(&files, Format::Mmax).then_some(Format::Mmax)) {
        files.retain(|&(_, format)| format == wanted);
        if files.is_empty() && wanted != Format::Mmax {
            files.extend(
                paths
                    .iter()
                    .filter(|path| Format::from_path(path).is_none())
                    .map(|path| (path.clone(), wanted)),
            );
        }
    }
    if files.is_empty() {
        return Err(location.error(if paths.iter().any(|path| stem_and_extension(path).1.ends_with("_skel")) {
            "the folder has only CoNLL-2012's `*_skel` files, which hold no words; its skeleton2conll.sh adds them from OntoNotes"
        } else {
            "the folder has no .txt, .md, .jsonl, .jsonlines, .conll, *_conll, .conllu, .brackets or .mmax files to read"
        }));
    }
    shared_task::choose(&root, &mut files, options.auto_conll);
    if let Some(split) = options.split {
        keep_split(&root, &mut files, split)?;
    }
    if files.is_empty() {
        let what =
            options.split.map_or("English files".to_owned(), |split| format!("{split} split"));
        return Err(location.error(format_args!("the folder has no {what}")));
    }
    skip_text_beside_corpus(&mut files, warnings);
    skip_copies(&mut files, warnings);
    Ok(files)
}

/// Every file that is not hidden.
fn walk(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = entry.map_err(|error| {
            let location = Location::new(error.path().unwrap_or(root));
            error.into_io_error().map_or_else(
                || location.error("the link leads back to a folder above it"),
                |error| location.io_error(error),
            )
        })?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

/// The names of the folders between the root and a file.
fn subfolders<'a>(root: &Path, path: &'a Path) -> impl Iterator<Item = &'a str> + use<'a> {
    let inside = path.strip_prefix(root).ok().and_then(Path::parent);
    inside.into_iter().flatten().filter_map(|name| name.to_str())
}

fn keep_split(root: &Path, files: &mut Vec<File>, split: Split) -> Result<(), Error> {
    if let Some(names) = gum::names_in_split(root, split)? {
        files.retain(|(path, _)| names.contains(&stem_and_extension(path).0));
    } else {
        files.retain(|(path, _)| {
            let (stem, _) = stem_and_extension(path);
            subfolders(root, path).chain(stem.split(['.', '-'])).find_map(|name| name.parse().ok())
                == Some(split)
        });
    }
    Ok(())
}

/// Beside annotated files, a `.txt` is a licence, a README or the raw text of the same documents.
fn skip_text_beside_corpus(files: &mut Vec<File>, warnings: &mut Vec<Warning>) {
    if files.iter().any(|&(_, format)| format != Format::Text) {
        skip(
            files,
            |(_, format)| *format == Format::Text,
            "the folder has corpus files too",
            warnings,
        );
    }
}

/// Keeps the richest format of files that share a name, and one of a file and its gzipped copy.
fn skip_copies(files: &mut Vec<File>, warnings: &mut Vec<Warning>) {
    let rank = |format| {
        [Format::Conllu, Format::Conll].iter().position(|&rich| rich == format).unwrap_or(2)
    };
    let mut best: HashMap<String, usize> = HashMap::new();
    for (path, format) in files.iter() {
        let best = best.entry(stem_and_extension(path).0).or_insert(usize::MAX);
        *best = rank(*format).min(*best);
    }
    let is_copy = |(path, format): &File| {
        let is_zipped_copy = path.extension().is_some_and(|extension| extension == "gz")
            && path.with_extension("").is_file();
        is_zipped_copy || rank(*format) > best[&stem_and_extension(path).0]
    };
    skip(files, is_copy, "a file of the same name is read in another format", warnings);
}

fn skip(
    files: &mut Vec<File>,
    unwanted: impl Fn(&File) -> bool,
    reason: &str,
    warnings: &mut Vec<Warning>,
) {
    let skipped: Vec<File> = files.extract_if(.., |file| unwanted(file)).collect();
    if let Some((path, _)) = skipped.first() {
        warnings.push(
            Location::new(path)
                .warning(format_args!("skipped, as {reason}{}", and_more(skipped.len()))),
        );
    }
}
