//! Gathers a run's documents from files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use coref_core::{Cluster, Document};
use coref_corpus::{ReadOptions, Record, Split};
use coref_resolve::records::cut_raw_text;

use crate::dataset::has_link;
use crate::error::Result;
use crate::{Corpus, Dataset, Error, Example, Marks};

/// Without dev documents, one training document in this many is held out.
const HELD_OUT: usize = 5;
/// A corpus with fewer singletons is not taken to mark every mention.
const LEAST_SINGLETONS: usize = 5;

/// The files and folders of a training run.
///
/// Each is a corpus, whose name is that of its file without the extension, or of its folder.
/// A folder with splits gives only the split that is wanted of it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DataFiles {
    /// Labelled text. Its dev splits choose the model, unless `dev` or `dev_sets` is given.
    pub train: Vec<PathBuf>,
    /// More, of which each epoch reads a sample.
    pub extra: Vec<PathBuf>,
    /// The same, for corpora that follow other guidelines than the output should. A model knows
    /// each scheme by its corpus's name.
    pub other_schemes: Vec<PathBuf>,
    /// Raw text that the [teacher](crate::Trainer::teacher) labels.
    pub taught: Vec<PathBuf>,
    /// Raw text of the target domain, for the domain adversary.
    pub unlabelled: Vec<PathBuf>,
    /// The documents to choose the model on. Without any, every fifth training document is held out.
    pub dev: Vec<PathBuf>,
    /// More dev sets, each of which counts as much as `dev`.
    pub dev_sets: Vec<PathBuf>,
    /// How often an epoch reads the corpora of these names.
    pub weights: BTreeMap<String, f64>,
    /// How much the labels of these corpora say. Any other marks every mention if singletons are
    /// a third of its entities or more, and otherwise every chain.
    pub marks: BTreeMap<String, Marks>,
    /// Whether the labels of `train` are [partial](Marks::Partial).
    pub partial: bool,
    /// Genres that are not trained on.
    pub skip_genres: Vec<String>,
    /// How the files are opened.
    pub options: ReadOptions,
}

/// Hears of each warning.
type Warn<'a> = &'a mut dyn FnMut(String);

/// Each path with its name. One that would share its name with another is known by the whole path.
fn named(paths: &[PathBuf]) -> impl Iterator<Item = (&Path, String)> {
    fn short(path: &Path) -> Option<&std::ffi::OsStr> {
        if path.is_dir() { path.file_name() } else { path.file_stem() }
    }
    let mut counts = HashMap::new();
    paths.iter().for_each(|path| *counts.entry(short(path)).or_insert(0) += 1);
    paths.iter().map(move |path| {
        let name = short(path).filter(|&name| counts[&Some(name)] == 1).unwrap_or(path.as_os_str());
        (path.as_path(), name.to_string_lossy().into_owned())
    })
}

fn has_splits(path: &Path) -> bool {
    let opens = |split| ReadOptions::new().split(split).open(path).is_ok();
    path.is_dir() && opens(Split::Train) && opens(Split::Dev)
}

/// Whether these are the clusters of a corpus that marks entities that are mentioned once.
pub(crate) fn marks_singletons<'a>(clusters: impl Iterator<Item = &'a Cluster> + Clone) -> bool {
    let singletons = clusters.clone().filter(|cluster| cluster.spans().len() == 1).count();
    // Most entities are mentioned once, so a few singletons are only what deleted links left.
    singletons >= LEAST_SINGLETONS && 3 * singletons >= clusters.count()
}

/// A record's words, which raw text gets as it would for resolving.
pub(crate) fn words(mut record: Record) -> Result<Document> {
    cut_raw_text(&mut record)?;
    Ok(record.into_document()?)
}

impl DataFiles {
    /// Reads them all. `warn` hears of whatever was left out or changed.
    pub fn read(&self, mut warn: impl FnMut(String)) -> std::result::Result<Dataset, Error> {
        let (mut data, warn) = (Dataset::default(), &mut warn);
        self.check_names()?;
        for (path, name) in named(&self.train) {
            let mut examples = self.marked(path, &name, warn)?;
            examples.iter_mut().filter(|_| self.partial).for_each(|e| e.marks = Marks::Partial);
            self.place(name.clone(), examples, &mut data.train, &mut data.corpora);
        }
        for (path, name) in named(&self.extra) {
            self.place(
                name.clone(),
                self.marked(path, &name, warn)?,
                &mut data.extra,
                &mut data.corpora,
            );
        }
        for (path, name) in named(&self.other_schemes) {
            let mut examples = self.marked(path, &name, warn)?;
            examples.iter_mut().for_each(|example| example.scheme = Some(name.clone()));
            self.place(name.clone(), examples, &mut data.extra, &mut data.corpora);
        }
        for (path, name) in named(&self.taught) {
            let raw = |document: Document| Example { marks: Marks::Nothing, ..document.into() };
            let options =
                if has_splits(path) { self.options.split(Split::Train) } else { self.options };
            let examples = documents(options, path, words, warn)?.into_iter().map(raw);
            let weight = self.weights.get(&name).copied().unwrap_or(1.0);
            data.corpora.push(Corpus::new(name, weight, examples));
        }
        for path in &self.unlabelled {
            data.unlabelled.extend(documents(self.options, path, words, warn)?);
        }
        self.skip_genres(&mut data)?;
        self.add_dev(&mut data, warn)?;
        Ok(data)
    }

    fn check_names(&self) -> Result<()> {
        let paths = [&self.train, &self.extra, &self.other_schemes, &self.taught];
        let names: Vec<String> =
            paths.into_iter().flat_map(|paths| named(paths)).map(|(_, name)| name).collect();
        match self.weights.keys().chain(self.marks.keys()).find(|name| !names.contains(name)) {
            Some(name) => Err(Error::new(format_args!(
                "no corpus is called `{name}`; there are {}",
                names.join(", ")
            ))),
            None => Ok(()),
        }
    }

    /// Makes a corpus of examples that have a weight, and adds others to `unweighted`.
    fn place(
        &self,
        name: String,
        examples: Vec<Example>,
        unweighted: &mut Vec<Example>,
        corpora: &mut Vec<Corpus>,
    ) {
        match self.weights.get(&name) {
            Some(&weight) => corpora.push(Corpus::new(name, weight, examples)),
            None => unweighted.extend(examples),
        }
    }

    fn skip_genres(&self, data: &mut Dataset) -> Result<()> {
        for genre in &self.skip_genres {
            let is_skipped = |example: &Example| example.document.genre() == Some(genre);
            if !data.main_examples().any(is_skipped) {
                return Err(Error::new(format_args!(
                    "no training document has the genre `{genre}`"
                )));
            }
            data.lists_mut().for_each(|list| list.retain(|example| !is_skipped(example)));
        }
        Ok(())
    }

    fn add_dev(&self, data: &mut Dataset, warn: Warn<'_>) -> Result<()> {
        let is_chosen = !(self.dev.is_empty() && self.dev_sets.is_empty());
        let corpora = self.train.iter().filter(|path| !is_chosen && has_splits(path));
        for path in corpora.chain(&self.dev) {
            data.dev.extend(self.examples(path, Split::Dev, warn)?.into_iter().map(|e| e.document));
        }
        for (path, name) in named(&self.dev_sets) {
            let documents = self.examples(path, Split::Dev, warn)?.into_iter().map(|e| e.document);
            data.dev_sets.entry(name).or_default().extend(documents);
        }
        if data.all_dev().next().is_some() {
            return Ok(());
        }
        data.dev_is_partial = self.partial;
        let mut rest = data.clone();
        let weighted = rest
            .corpora
            .iter_mut()
            .filter(|corpus| named(&self.train).any(|(_, name)| name == corpus.name));
        for list in [&mut rest.train].into_iter().chain(weighted.map(|corpus| &mut corpus.examples))
        {
            for at in (1..list.len()).rev().step_by(HELD_OUT) {
                rest.dev.push(list.remove(at).document);
            }
        }
        if !(rest.dev.iter().any(has_link) && rest.main_examples().any(|e| has_link(&e.document))) {
            let labelled = data.main_examples().filter(|example| example.marks != Marks::Nothing);
            data.dev = labelled.map(|example| example.document.clone()).collect();
            warn(
                "no --dev, and too few links to hold some out: the scores are on the training text"
                    .into(),
            );
            return Ok(());
        }
        *data = rest;
        let (held, kept) = (data.dev.len(), data.main_examples().count());
        warn(format!("no --dev: holding out {held} and training on {kept} of the documents"));
        Ok(())
    }

    /// A corpus's training documents, which say how much they mark.
    fn marked(&self, path: &Path, name: &str, warn: Warn<'_>) -> Result<Vec<Example>> {
        let mut examples = self.examples(path, Split::Train, warn)?;
        let clusters =
            examples.iter().flat_map(|e| e.document.clusters().iter().chain(&e.mentions));
        let found = if marks_singletons(clusters) { Marks::Mentions } else { Marks::Chains };
        let marks = self.marks.get(name).copied().unwrap_or(found);
        examples.iter_mut().for_each(|example| example.marks = marks);
        Ok(examples)
    }

    /// One split of a folder that has splits, and otherwise all that the path holds.
    fn examples(&self, path: &Path, split: Split, warn: Warn<'_>) -> Result<Vec<Example>> {
        if has_splits(path) {
            return Example::read_split(path, split);
        }
        let documents = documents(self.options, path, |record| Ok(record.into_document()?), warn)?;
        Ok(documents.into_iter().map(Example::from).collect())
    }
}

fn documents(
    options: ReadOptions,
    path: &Path,
    take: fn(Record) -> Result<Document>,
    warn: Warn<'_>,
) -> Result<Vec<Document>> {
    let mut reader = options.open(path)?;
    let read = |record: std::result::Result<Record, _>| {
        let mut record = record?;
        record.read_labels()?.iter().for_each(|warning| warn(warning.to_string()));
        take(record)
    };
    let documents = (&mut reader).map(read).collect();
    reader.take_warnings().iter().for_each(|warning| warn(warning.to_string()));
    documents
}
