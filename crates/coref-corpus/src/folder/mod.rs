//! Which of a folder's files are its corpus.

mod gum;
mod shared_task;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

pub(crate) use gum::is_masked;
use walkdir::WalkDir;

use crate::error::{and_more, quote};
use crate::format::stem_and_extension;
use crate::{Error, Format, Location, ReadOptions, Split, Warning};

type File = (PathBuf, Format);

/// The files to read, in sorted order. What cannot be listed goes to `errors`, and spares the rest.
pub(crate) fn list(
    folder: &Path,
    options: &ReadOptions,
    errors: &mut VecDeque<Error>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<File>, Error> {
    let location = Location::new(folder);
    let root = gum::ontogum(folder, options.format).unwrap_or_else(|| folder.to_owned());
    let paths = walk(&root, errors);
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
        if let Some(error) = errors.pop_front() {
            return Err(error);
        }
        return Err(location.error(if paths.iter().any(|path| stem_and_extension(path).1.ends_with("_skel")) {
            "the folder has only CoNLL-2012's `*_skel` files, which hold no words; its skeleton2conll.sh adds them from OntoNotes"
        } else {
            "the folder has no .txt, .md, .jsonl, .jsonlines, .conll, *_conll, .conllu, .brackets or .mmax files to read"
        }));
    }
    let mut unknown = unknown_files(&paths, &files);
    shared_task::choose(&root, &mut files, options.auto_conll);
    if let Some(split) = options.split {
        let is_in_split = split_filter(&root, split)?;
        files.retain(|(path, _)| is_in_split(path));
        unknown.retain(|path| is_in_split(path));
    }
    if files.is_empty() {
        let what =
            options.split.map_or("English files".to_owned(), |split| format!("{split} split"));
        let missing = || location.error(format_args!("the folder has no {what}"));
        return Err(errors.pop_front().unwrap_or_else(missing));
    }
    skip_text_beside_corpus(&mut files, warnings);
    skip_copies(&mut files, warnings);
    warnings.extend(count_unknown(&unknown).map(|cause| location.warning(cause)));
    Ok(files)
}

/// Every file that is not hidden.
fn walk(root: &Path, errors: &mut VecDeque<Error>) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = |path: &Path| {
        path != root
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => paths.push(entry.into_path()),
            Ok(_) => {}
            // An editor's lock, such as `.#notes.txt`, is a link to nothing.
            Err(error) if error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let location = Location::new(error.path().unwrap_or(root));
                errors.push_back(match error.into_io_error() {
                    Some(error) if location.path().is_symlink() => {
                        let cause = format!("the link cannot be followed: {error}");
                        location.io_error(std::io::Error::new(error.kind(), cause))
                    }
                    Some(error) => location.io_error(error),
                    None => location.error("the link leads back to a folder above it"),
                });
            }
        }
    }
    paths
}

/// The files in no format that is read, unless they are the other parts of a known corpus.
fn unknown_files<'a>(paths: &'a [PathBuf], files: &[File]) -> Vec<&'a Path> {
    let has_other_parts = |(path, format): &File| {
        *format == Format::Mmax || stem_and_extension(path).1.ends_with("_conll")
    };
    if files.iter().any(has_other_parts) {
        return Vec::new();
    }
    let read: HashSet<&PathBuf> = files.iter().map(|(path, _)| path).collect();
    let is_unknown = |path: &&PathBuf| Format::from_path(path).is_none() && !read.contains(path);
    paths.iter().filter(is_unknown).map(PathBuf::as_path).collect()
}

/// How many files are skipped, and how many have each of the commonest extensions.
fn count_unknown(paths: &[&Path]) -> Option<String> {
    const SHOWN: usize = 5;
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    paths.iter().for_each(|path| *counts.entry(stem_and_extension(path).1).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let describe = |(extension, count): &(String, usize)| match extension.as_str() {
        "" => format!("{count} with no extension"),
        _ => format!("{count} {}", quote(&format!(".{extension}"))),
    };
    let mut kinds = Vec::from_iter(counts.iter().take(SHOWN).map(describe));
    kinds.extend((counts.len() > SHOWN).then(|| "and others".to_owned()));
    let files = if paths.len() == 1 { "file" } else { "files" };
    (!paths.is_empty()).then(|| {
        format!("skipped {} {files} in no format that is read: {}", paths.len(), kinds.join(", "))
    })
}

/// The names of the folders between the root and a file.
fn subfolders<'a>(root: &Path, path: &'a Path) -> impl Iterator<Item = &'a str> + use<'a> {
    let inside = path.strip_prefix(root).ok().and_then(Path::parent);
    inside.into_iter().flatten().filter_map(|name| name.to_str())
}

/// Says whether a file belongs to the split.
fn split_filter(root: &Path, split: Split) -> Result<impl Fn(&Path) -> bool, Error> {
    let listed = gum::names_in_split(root, split)?;
    Ok(move |path: &Path| {
        let (stem, _) = stem_and_extension(path);
        if let Some(names) = &listed {
            return names.contains(&stem);
        }
        subfolders(root, path).chain(stem.split(['.', '-'])).find_map(|name| name.parse().ok())
            == Some(split)
    })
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
