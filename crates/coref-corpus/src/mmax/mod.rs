//! MMAX2 projects: a file of words, and files of markables that point at them.

mod xml;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use xml::{Element, Xml};

use crate::error::{Tally, quote};
use crate::format::stem_and_extension;
use crate::input::Input;
use crate::{Cluster, Document, Error, Record, Span, Warning};

/// Reads the project whose `.mmax` file this is.
pub(crate) fn read(input: Input, warnings: &mut Vec<Warning>) -> Result<Record, Error> {
    let file = input.file().clone();
    let (name, _) = stem_and_extension(file.path());
    let root = file.path().parent().unwrap_or(Path::new(""));
    let words_file = Xml::read(input)?.elements("words")?.pop();
    let words_file = words_file.ok_or_else(|| file.error("the project names no `<words>` file"))?;
    let (basedata, markables) = folders(root)?;
    let words = Words::new(Xml::open(&basedata.join(words_file.text.trim()))?.elements("word")?)?;

    let level = |level: &str| markables.join(format!("{name}_{level}.xml"));
    let sentences = level("sentence_level");
    let sentences = if sentences.exists() {
        Xml::open(&sentences)?.elements("markable")?
    } else {
        warnings
            .push(file.warning("the project has no sentence level, so it is read as one sentence"));
        Vec::new()
    };
    let mut document = Document::new(&name, words.sentences(&sentences)?);

    // WikiCoref's key follows this scheme; its plain level also links copulas and appositions.
    let chains = Some(level("coref_level_OntoNotesScheme")).filter(|path| path.exists());
    let chains =
        Xml::open(&chains.unwrap_or_else(|| level("coref_level")))?.elements("markable")?;
    document.set_clusters(words.clusters(&chains, warnings)?).map_err(|error| file.error(error))?;
    Ok(Record { location: Some(file), ..document.into() })
}

/// The folders of words and of markables.
fn folders(root: &Path) -> Result<(PathBuf, PathBuf), Error> {
    let common = root.join("common_paths.xml");
    let common = common.exists().then(|| Xml::open(&common)).transpose()?;
    let folder = |element: &str, usual: &str| -> Result<PathBuf, Error> {
        let given = common
            .as_ref()
            .map(|xml| xml.elements(element))
            .transpose()?
            .and_then(|mut found| found.pop());
        Ok(root.join(given.map_or(usual.to_owned(), |given| given.text.trim().replace('\\', "/"))))
    };
    Ok((folder("basedata_path", "Basedata")?, folder("markable_path", "Markables")?))
}

struct Words {
    words: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Words {
    fn new(elements: Vec<Element>) -> Result<Self, Error> {
        let mut indices = HashMap::new();
        for (index, element) in elements.iter().enumerate() {
            let id = element.attribute("id")?;
            if indices.insert(id.to_owned(), index).is_some() {
                return Err(element
                    .location
                    .error(format_args!("two words have the id {}", quote(id))));
            }
        }
        Ok(Self {
            words: elements.iter().map(|element| element.text.trim_ascii().to_owned()).collect(),
            indices,
        })
    }

    /// The pieces of a markable's span, such as `word_1..word_4,word_7`, with adjacent ones joined.
    fn spans(&self, markable: &Element) -> Result<Vec<Span>, Error> {
        let index = |id: &str| {
            let unknown =
                || markable.location.error(format_args!("no word has the id {}", quote(id)));
            self.indices.get(id.trim()).copied().ok_or_else(unknown)
        };
        let mut spans: Vec<Span> = Vec::new();
        for piece in markable.attribute("span")?.split(',') {
            let (first, last) = piece.split_once("..").unwrap_or((piece, piece));
            let (first, last) = (index(first)?, index(last)?);
            let first = spans.pop_if(|span| span.last() + 1 == first).map_or(first, Span::first);
            let backward = |_| {
                markable
                    .location
                    .error(format_args!("the span {} ends before it starts", quote(piece)))
            };
            spans.push(Span::new(first, last).map_err(backward)?);
        }
        Ok(spans)
    }

    /// Cuts the words at each sentence's ends. So words that no sentence lists, as at the end of
    /// most of WikiCoref's documents, make a sentence too.
    fn sentences(&self, markables: &[Element]) -> Result<Vec<&[String]>, Error> {
        let mut cuts = BTreeSet::from([0, self.words.len()]);
        for markable in markables {
            cuts.extend(
                self.spans(markable)?.iter().flat_map(|span| [span.first(), span.last() + 1]),
            );
        }
        Ok(cuts
            .iter()
            .zip(cuts.iter().skip(1))
            .map(|(&start, &end)| &self.words[start..end])
            .collect())
    }

    fn clusters(
        &self,
        markables: &[Element],
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Cluster>, Error> {
        let mut sets: HashMap<&str, Vec<Span>> = HashMap::new();
        let mut clusters = Vec::new();
        let mut discontinuous = Tally::default();
        for markable in markables {
            match (&self.spans(markable)?[..], markable.attribute("coref_class")?) {
                (&[span], "empty" | "") => clusters.push(Cluster::new([span])),
                (&[span], set) => sets.entry(set).or_default().push(span),
                _ => discontinuous.add(markable.location.line().unwrap_or(1)),
            }
        }
        let warning = |markable: &Element| {
            discontinuous.warning(&markable.location, "left out a discontinuous mention")
        };
        warnings.extend(markables.first().and_then(warning));
        clusters.extend(sets.into_values().map(Cluster::new));
        clusters.sort_unstable();
        Ok(clusters)
    }
}
