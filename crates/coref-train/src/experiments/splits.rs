//! Which documents a run trains on, and which it is scored on.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use coref_core::Document;
use coref_corpus::{Split, read_documents};
use coref_wiki::Index;

use super::gold_titles::GoldTitles;
use super::other_domain::{Hashed, Sample};
use super::sweep::Row;
use super::{Experiment, Variant};
use crate::error::Result;
use crate::{Dataset, Error, Example};

/// The most documents that are taken from a file of unlabelled text, for each training document.
const SAMPLE_RATIO: usize = 2;

/// What counts as the other domain.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// `original`: train on every genre, and score on the experiment's target.
    Original,
    /// `no-GENRE`: train without this genre, and score on it.
    HeldOut(String),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Original => f.write_str("original"),
            Self::HeldOut(genre) => write!(f, "no-{genre}"),
        }
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.strip_prefix("no-") {
            Some(genre) => Ok(Self::HeldOut(genre.to_owned())),
            None if name == "original" => Ok(Self::Original),
            None => Err(Error::new(format_args!(
                "there is no setting `{name}`; write `original` or `no-GENRE`"
            ))),
        }
    }
}

impl Experiment {
    /// The setting that holds out the first of these genres that the corpus has, for corpora
    /// that name their genres differently.
    pub fn holding_out(&self, genres: &[&str]) -> Result<Setting> {
        let dev = Example::read_split(&self.corpus, Split::Dev)?;
        let found = genres
            .iter()
            .find(|&&genre| dev.iter().any(|example| example.document.genre() == Some(genre)));
        let missing = || {
            Error::new(format_args!(
                "{}: dev has none of the genres {}",
                self.corpus.display(),
                genres.join(", ")
            ))
        };
        Ok(Setting::HeldOut(found.ok_or_else(missing)?.to_string()))
    }
}

/// An experiment's documents.
#[derive(Default)]
pub(super) struct Corpus {
    train: Vec<Example>,
    dev: Vec<Document>,
    test: Vec<Document>,
    target: Vec<Document>,
    more_targets: Vec<Hashed>,
    unlabelled: Vec<(Setting, Sample)>,
    titles: GoldTitles,
}

/// The documents of one setting.
#[derive(Clone)]
pub(super) struct Splits {
    pub setting: Setting,
    pub train: Vec<Example>,
    pub dev: Vec<Document>,
    /// The whole test split.
    pub test: Vec<Document>,
    /// The target corpus, or the held-out genre's train and dev documents (the thesis's dev2).
    pub outside: Vec<Document>,
    /// The same as they are scored.
    outside_key: Hashed,
    pub more_targets: Vec<Hashed>,
    /// The other domain's text, for the adversary.
    pub unlabelled: Vec<Document>,
    /// Its hash, unless it is part of `outside`.
    pub unlabelled_hash: Option<String>,
    /// More of that text, which no run reads.
    held_back: Hashed,
    titles: GoldTitles,
}

/// Some of a setting's documents that runs are scored on.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Dev,
    Test,
    Outside,
    /// One of the further targets.
    More(usize),
}

impl Corpus {
    pub fn read(experiment: &Experiment, settings: &[Setting]) -> Result<Self> {
        let [train, dev, test] = [Split::Train, Split::Dev, Split::Test]
            .map(|split| Example::read_split(&experiment.corpus, split));
        let (train, dev, test) = (train?, dev?, test?);
        let titles = GoldTitles::new(train.iter().chain(&dev).chain(&test));
        let [dev, test] = [dev, test].map(|split| split.into_iter().map(|e| e.document).collect());
        let target =
            experiment.target.as_ref().map(read_documents).transpose()?.unwrap_or_default();
        let more_targets =
            experiment.more_targets.iter().map(|path| Hashed::key(read_documents(path)?));
        let more_targets = more_targets.collect::<Result<_>>()?;
        let unlabelled = experiment.unlabelled.iter().map(|(setting, path)| {
            if !settings.contains(setting) {
                return Err(Error::new(format_args!(
                    "{}: it is unlabelled text for `{setting}`, which is not among the settings",
                    path.display()
                )));
            }
            Ok((setting.clone(), Sample::new(path, SAMPLE_RATIO * train.len())?))
        });
        let unlabelled = unlabelled.collect::<Result<_>>()?;
        Ok(Self { train, dev, test, target, more_targets, unlabelled, titles })
    }

    pub fn splits(&self, setting: &Setting) -> Result<Splits> {
        let (mut train, mut dev) = (self.train.clone(), self.dev.clone());
        let (mut outside, mut unlabelled) = (self.target.clone(), self.target.clone());
        if let Setting::HeldOut(genre) = setting {
            let is_held = |document: &Document| document.genre() == Some(genre);
            unlabelled = train
                .extract_if(.., |example| is_held(&example.document))
                .map(|example| example.document)
                .collect();
            if unlabelled.is_empty() {
                return Err(Error::new(format_args!(
                    "no training document has the genre `{genre}`"
                )));
            }
            // The name goes into paths and tables.
            if !genre.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                return Err(Error::new(format_args!(
                    "the genre `{genre}` must be letters, digits, - and _ to be held out"
                )));
            }
            outside = unlabelled
                .iter()
                .cloned()
                .chain(dev.extract_if(.., |document| is_held(document)))
                .collect();
        }
        let given =
            || self.unlabelled.iter().filter(|(of, _)| of == setting).map(|(_, sample)| sample);
        let read = Hashed::new(given().flat_map(|sample| sample.read.clone()).collect())?;
        let held_back = Hashed::new(given().flat_map(|sample| sample.held_back.clone()).collect())?;
        let unlabelled_hash = given().next().map(|_| read.hash);
        if unlabelled_hash.is_some() {
            unlabelled = read.documents;
        }
        let more_targets = self.more_targets.iter().filter(|_| *setting == Setting::Original);
        for document in &mut unlabelled {
            document.set_antecedents(Default::default())?;
            document.set_clusters(Vec::new())?;
        }
        Ok(Splits {
            setting: setting.clone(),
            train,
            dev,
            test: self.test.clone(),
            outside_key: match setting {
                Setting::Original => Hashed::key(outside.clone())?,
                Setting::HeldOut(_) => Hashed::new(outside.clone())?,
            },
            outside,
            held_back,
            more_targets: more_targets.cloned().collect(),
            unlabelled,
            unlabelled_hash,
            titles: self.titles.clone(),
        })
    }
}

impl Splits {
    pub fn key(&self, part: Part) -> &[Document] {
        match part {
            Part::Dev => &self.dev,
            Part::Test => &self.test,
            Part::Outside => &self.outside_key.documents,
            Part::More(at) => &self.more_targets[at].documents,
        }
    }

    /// The text that probes tell from `dev`: that which is scored, and that like the adversary's.
    pub fn probed(&self) -> [&Hashed; 2] {
        [&self.outside_key, &self.held_back]
    }

    /// These documents as a row reads them.
    pub fn for_row(&self, row: &Row) -> Result<Cow<'_, Self>> {
        let categories = row.config.model.words.categories.as_ref();
        let Some(categories) = categories.filter(|_| row.variant == Variant::WikipediaGold) else {
            return Ok(Cow::Borrowed(self));
        };
        if self.titles.is_empty() {
            return Err(Error::new(
                "`wikipedia-gold` needs a corpus with Wikipedia titles, such as GUM",
            ));
        }
        let (index, mut splits) =
            (Index::open(&categories.index.path).map_err(Error::new)?, self.clone());
        let Self { setting, train, dev, test, outside, .. } = &mut splits;
        let held_out = outside.iter_mut().filter(|_| *setting != Setting::Original);
        let train = train.iter_mut().map(|example| &mut example.document);
        for document in train.chain(dev).chain(test).chain(held_out) {
            self.titles.annotate(document, &index)?;
        }
        Ok(Cow::Owned(splits))
    }

    pub fn dataset(&self, has_adversary: bool) -> Dataset {
        let unlabelled = if has_adversary { self.unlabelled.clone() } else { Vec::new() };
        Dataset { unlabelled, ..Dataset::new(self.train.clone(), self.dev.clone()) }
    }
}

#[cfg(test)]
mod tests {
    use coref_core::{Cluster, Span};

    use super::*;

    #[test]
    fn a_held_out_genre_reaches_training_only_as_text() {
        let document = |id: &str| {
            let mut document = Document::new(id, [["Mira", "her"]]);
            document.set_genre(Some(id[..2].to_owned()));
            document
                .set_clusters(vec![Cluster::new([0, 1].map(|word| Span::new(word, word).unwrap()))])
                .unwrap();
            document
        };
        let corpus = Corpus {
            train: ["nw1", "pt1"].map(|id| document(id).into()).into(),
            dev: ["nw2", "pt2"].map(document).into(),
            test: ["nw3", "pt3"].map(document).into(),
            target: vec![document("wiki")],
            ..Corpus::default()
        };
        let ids = |documents: &[Document]| {
            documents.iter().map(Document::id).collect::<Vec<_>>().join(" ")
        };
        let splits = corpus.splits(&"no-pt".parse().unwrap()).unwrap();
        let data = splits.dataset(true);
        assert_eq!((data.train.len(), data.train[0].document.id()), (1, "nw1"));
        assert_eq!(
            [&data.dev, &data.unlabelled, &splits.outside].map(|d| ids(d)),
            ["nw2", "pt1", "pt1 pt2"]
        );
        assert!(data.unlabelled[0].clusters().is_empty());
        assert!(
            corpus.splits(&Setting::Original).unwrap().dataset(true).unlabelled[0]
                .clusters()
                .is_empty()
        );
        assert!(corpus.splits(&"no-wb".parse().unwrap()).is_err());
    }
}
