//! Which documents a run trains on, and which it is scored on.

use std::fmt;
use std::str::FromStr;

use coref_core::Document;
use coref_corpus::{Split, read_documents};

use super::Experiment;
use crate::error::Result;
use crate::{Dataset, Error, Example};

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
pub(super) struct Corpus {
    train: Vec<Example>,
    dev: Vec<Document>,
    test: Vec<Document>,
    target: Vec<Document>,
}

/// The documents of one setting.
pub(super) struct Splits {
    pub setting: Setting,
    pub train: Vec<Example>,
    pub dev: Vec<Document>,
    /// The whole test split.
    pub test: Vec<Document>,
    /// The target corpus, or the held-out genre's train and dev documents (the thesis's dev2).
    pub outside: Vec<Document>,
    /// The other domain's text, for the adversary.
    unlabelled: Vec<Document>,
}

impl Corpus {
    pub fn read(experiment: &Experiment) -> Result<Self> {
        let Dataset { train, dev, .. } = Dataset::from_corpus(&experiment.corpus)?;
        let test = Example::read_split(&experiment.corpus, Split::Test)?
            .into_iter()
            .map(|example| example.document);
        let target =
            experiment.target.as_ref().map(read_documents).transpose()?.unwrap_or_default();
        Ok(Self { train, dev, test: test.collect(), target })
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
        for document in &mut unlabelled {
            document.set_antecedents(Default::default())?;
            document.set_clusters(Vec::new())?;
        }
        Ok(Splits {
            setting: setting.clone(),
            train,
            dev,
            test: self.test.clone(),
            outside,
            unlabelled,
        })
    }
}

impl Splits {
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
