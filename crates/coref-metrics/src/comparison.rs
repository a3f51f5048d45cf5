use std::collections::{BTreeMap, HashMap};

use coref_core::english::normalize;
use coref_core::{Cluster, Document, Span};

use crate::entities::Entities;
use crate::{Counts, Error, Side, Singletons, Warning};

/// A response's documents, paired by name with a key's and scored.
///
/// ```
/// use coref_core::{Cluster, Document, Span};
/// use coref_metrics::{Comparison, Singletons};
///
/// let mut first = Document::new("first", [["Mira", "said", "she", "won"]]);
/// first.set_clusters(vec![Cluster::new([Span::new(0, 0)?, Span::new(2, 2)?])])?;
/// let mut second = first.clone();
/// second.set_id("second");
///
/// let (key, response) = ([first.clone(), second], [first]);
/// let comparison = Comparison::new(&key, &response, Singletons::Kept)?;
/// assert_eq!(comparison.total().scores().muc.recall, 0.5);
/// assert_eq!(
///     comparison.warnings()[0].to_string(),
///     r#"the response lacks document "second", which is scored as empty"#
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Comparison<'a> {
    pairs: Vec<Pair<'a>>,
    counts: Vec<Counts>,
    singletons: Singletons,
    warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub key: &'a Document,
    pub response: Option<&'a Document>,
}

impl Pair<'_> {
    /// The key's clusters and the response's, as they are scored.
    pub fn entities(self, singletons: Singletons) -> (Entities, Entities) {
        let response = self.response.map_or(&[][..], Document::clusters);
        let key = Entities::of_key(self.key.clusters(), singletons);
        (key, Entities::of_response(response, singletons))
    }
}

impl<'a> Comparison<'a> {
    /// Scores every document of the key against the response's document of the same name.
    ///
    /// It is an error if a side has no documents or two of one name, or if no names are in common.
    /// Lesser mismatches become [`warnings`](Self::warnings).
    pub fn new(
        key: &'a [Document],
        response: &'a [Document],
        singletons: Singletons,
    ) -> Result<Self, Error> {
        let key_names = by_name(key, Side::Key)?;
        let response_names = by_name(response, Side::Response)?;
        let pair =
            |key: &'a Document| Pair { key, response: response_names.get(key.id()).copied() };
        let pairs: Vec<Pair> = key.iter().map(pair).collect();
        if pairs.iter().all(|pair| pair.response.is_none()) {
            let (key, response) = (key[0].id().to_owned(), response[0].id().to_owned());
            return Err(Error::NoCommonNames { key, response });
        }

        let mut warnings = Vec::new();
        let mut counts = Vec::with_capacity(pairs.len());
        for &pair in &pairs {
            let (key, response) = pair.entities(singletons);
            warnings.extend(warnings_of(pair, &key));
            counts.push(Counts::of_entities(&key, &response));
        }
        for extra in response.iter().filter(|document| !key_names.contains_key(document.id())) {
            warnings.push(Warning::ExtraDocument { document: extra.id().to_owned() });
        }
        let mentions = counts.iter().copied().sum::<Counts>().mentions;
        for (side, ratio) in [(Side::Key, mentions.recall), (Side::Response, mentions.precision)] {
            if ratio.denominator == 0.0 {
                warnings.push(Warning::NoMentions(side));
            }
        }
        Ok(Self { pairs, counts, singletons, warnings })
    }

    /// What a reader of these scores should be told.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Whether singletons were scored.
    pub fn singletons(&self) -> Singletons {
        self.singletons
    }

    /// The sum over all documents.
    pub fn total(&self) -> Counts {
        self.counts.iter().copied().sum()
    }

    /// Each document's counts in the key's order, which is what a [`Bootstrap`](crate::Bootstrap) takes.
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }

    /// Each of the key's documents, in order, with its counts.
    pub fn by_document(&self) -> impl Iterator<Item = (&'a Document, Counts)> {
        self.pairs.iter().zip(&self.counts).map(|(pair, &counts)| (pair.key, counts))
    }

    /// The sum for each genre. A document's genre is the key's, else the response's.
    pub fn by_genre(&self) -> BTreeMap<Option<&'a str>, Counts> {
        let mut genres: BTreeMap<_, Counts> = BTreeMap::new();
        for (pair, &counts) in self.pairs.iter().zip(&self.counts) {
            let genre = pair.key.genre().or(pair.response.and_then(Document::genre));
            *genres.entry(genre).or_default() += counts;
        }
        genres
    }

    pub(crate) fn pairs(&self) -> &[Pair<'a>] {
        &self.pairs
    }
}

fn by_name(documents: &[Document], side: Side) -> Result<HashMap<&str, &Document>, Error> {
    let mut names = HashMap::with_capacity(documents.len());
    for document in documents {
        if names.insert(document.id(), document).is_some() {
            return Err(Error::DuplicateName { side, document: document.id().to_owned() });
        }
    }
    if names.is_empty() { Err(Error::NoDocuments(side)) } else { Ok(names) }
}

fn warnings_of(pair: Pair, key_entities: &Entities) -> Vec<Warning> {
    let document = || pair.key.id().to_owned();
    let mut warnings = Vec::new();

    let within_clusters = pair.key.clusters().iter().flat_map(|cluster| repeated(cluster.spans()));
    let mut repeats = vec![(Side::Key, distinct(within_clusters))];
    match pair.response {
        None => warnings.push(Warning::MissingDocument { document: document() }),
        Some(response) => {
            warnings.extend(different_words(pair.key, response));
            let all = Cluster::new(response.clusters().iter().flat_map(Cluster::spans).copied());
            repeats.push((Side::Response, distinct(repeated(all.spans()))));
        }
    }
    for (side, spans) in repeats.into_iter().filter(|(_, spans)| !spans.is_empty()) {
        warnings.push(Warning::RepeatedMentions { side, document: document(), spans });
    }
    let spans =
        distinct(key_entities.mentions().filter(|&span| key_entities.clusters_of(span).len() > 1));
    if !spans.is_empty() {
        warnings.push(Warning::SharedMentions { document: document(), spans });
    }
    warnings
}

fn repeated(sorted: &[Span]) -> impl Iterator<Item = Span> {
    sorted.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

fn distinct(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.collect();
    spans.sort_unstable();
    spans.dedup();
    spans
}

fn different_words(key: &Document, response: &Document) -> Option<Warning> {
    let (ours, theirs) = (key.words(), response.words());
    let index = (ours.iter().zip(theirs))
        .position(|(a, b)| a != b && normalize(a) != normalize(b))
        .or((ours.len() != theirs.len()).then(|| ours.len().min(theirs.len())))?;
    Some(Warning::DifferentWords {
        document: key.id().to_owned(),
        index,
        key: ours.get(index).cloned(),
        response: theirs.get(index).cloned(),
    })
}
