//! How well rewriting does against a key.

use std::collections::{HashMap, HashSet};
use std::iter::Sum;

use coref_core::english::{PronounClass, normalize, pronoun_class};
use coref_core::{Cluster, Document, Span};
use coref_resolve::{Edit, Resolution, RewriteOptions, Rewritten};
use serde::Serialize;

use super::cluster_numbers;

/// Counts of replacements. Sum them over documents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replacements {
    /// The mentions that were replaced.
    pub made: usize,
    /// Those whose name came from words that are a mention of the same cluster in the key.
    pub right: usize,
    /// The key's third-person pronouns that are not reflexive and whose cluster has more than pronouns.
    pub pronouns: usize,
    /// Those of them whose replacement is `right`.
    pub covered: usize,
    /// The replacements that are [right by their words](Judge::is_right).
    pub right_by_words: usize,
    /// The `pronouns` whose replacement is right by its words.
    pub covered_by_words: usize,
}

/// Which mentions are counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counted {
    /// Every one.
    #[default]
    All,
    /// Only forms of "he" and "she", for a key such as LitBank's that leaves most things unmarked.
    HeAndShe,
}

/// Judges replacements in a document that was resolved from a key's own words.
#[derive(Debug)]
pub struct Judge<'a> {
    key: &'a Document,
    cluster_of: HashMap<Span, usize>,
    /// For each cluster, the distinct wordings of its mentions.
    wordings: Vec<HashSet<Vec<String>>>,
}

impl<'a> Judge<'a> {
    /// A judge by this key's clusters.
    pub fn new(key: &'a Document) -> Self {
        let wording = |&span: &Span| runs(&key.span_text(span).unwrap_or_default());
        let wordings = key.clusters().iter().map(|c| c.spans().iter().map(wording).collect());
        Self { key, cluster_of: cluster_numbers(key), wordings: wordings.collect() }
    }

    /// Whether the words of one of `rewritten`'s edits, less articles and any possessor, all stand
    /// in one mention of the replaced mention's entity in the key.
    pub fn is_right(&self, rewritten: &Rewritten, edit: &Edit) -> bool {
        let text = rewritten.text().get(edit.rewritten.clone());
        let (Some(&cluster), Some(text)) = (self.cluster_of.get(&edit.mention), text) else {
            return false;
        };
        let next = self.key.words().get(edit.mention.last() + 1).map(|word| normalize(word));
        let has_verb =
            next.is_some_and(|next| matches!(&*next.to_lowercase(), "'re" | "'ve" | "'ll"));
        let name = naming_words(text, has_verb);
        self.wordings[cluster].iter().any(|mention| name.iter().all(|word| mention.contains(word)))
    }

    /// Whether the mention is of the kind that is counted.
    pub fn counts(&self, mention: Span, counted: Counted) -> bool {
        use PronounClass::{Feminine, Masculine};
        counted == Counted::All || matches!(self.class(mention), Some(Masculine | Feminine))
    }

    fn class(&self, span: Span) -> Option<PronounClass> {
        pronoun_class(self.key.words().get(span.first())?).filter(|_| span.width() == 1)
    }

    fn is_replaceable(&self, span: Span) -> bool {
        let is_reflexive =
            |word: String| ["self", "selves"].iter().any(|ending| word.ends_with(ending));
        self.class(span).is_some_and(PronounClass::is_third_person)
            && !is_reflexive(self.key.words()[span.first()].to_lowercase())
    }
}

/// The runs of letters and digits, in lower case, which do not depend on how words were cut.
fn runs(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
    runs.map(str::to_lowercase).collect()
}

/// `["aunt"]` for "Mira's aunt's", and `["cats"]` for "The cats are" in place of "They're".
fn naming_words(replacement: &str, has_verb: bool) -> Vec<String> {
    let text = replacement.to_lowercase().replace('’', "'");
    let name = text.rsplit_once(' ').filter(|_| has_verb).map_or(&*text, |(name, _)| name);
    let name = name.strip_suffix("'s").unwrap_or(name);
    let owners = ["'s ", "s' "].map(|end| name.rfind(end).map_or(0, |at| at + end.len()));
    let mut words = runs(&name[owners[0].max(owners[1])..]);
    if words.len() > 1 && pronoun_class(&words[0]).is_some_and(|c| c != PronounClass::Demonstrative)
    {
        words.remove(0);
    }
    if !words.iter().all(|word| is_article(word)) {
        words.retain(|word| !is_article(word));
    }
    words
}

fn is_article(word: &str) -> bool {
    matches!(word, "a" | "an" | "the")
}

impl Replacements {
    /// Counts for one document, which was resolved from the key's own words.
    pub fn new(key: &Document, found: &Resolution, options: RewriteOptions) -> Self {
        Self::counting(key, &found.rewrite(options), Counted::All)
    }

    /// The same for a text that is already rewritten, and for some of its mentions.
    pub fn counting(key: &Document, rewritten: &Rewritten, counted: Counted) -> Self {
        let judge = Judge::new(key);
        let words = |span: Span| key.words().get(span.range());
        let sources: HashSet<_> =
            judge.cluster_of.iter().map(|(&span, &cluster)| (cluster, words(span))).collect();
        let named = key
            .clusters()
            .iter()
            .filter(|cluster| cluster.spans().iter().any(|&span| judge.class(span).is_none()));
        let pronouns = (named.flat_map(Cluster::spans))
            .filter(|&&span| judge.is_replaceable(span) && judge.counts(span, counted));
        let mut counts = Self { pronouns: pronouns.count(), ..Self::default() };
        for edit in rewritten.edits().iter().filter(|edit| judge.counts(edit.mention, counted)) {
            let cluster = judge.cluster_of.get(&edit.mention);
            let by_source = cluster.is_some_and(|&at| sources.contains(&(at, words(edit.source))));
            let by_words = judge.is_right(rewritten, edit);
            let is_pronoun = judge.is_replaceable(edit.mention);
            counts.made += 1;
            counts.right += usize::from(by_source);
            counts.covered += usize::from(by_source && is_pronoun);
            counts.right_by_words += usize::from(by_words);
            counts.covered_by_words += usize::from(by_words && is_pronoun);
        }
        counts
    }

    /// The share of the replacements that are `right`; 0 if there are none.
    pub fn precision(self) -> f64 {
        share(self.right, self.made)
    }

    /// The share of the pronouns that are `covered`.
    pub fn coverage(self) -> f64 {
        share(self.covered, self.pronouns)
    }

    /// The share of the replacements that are right by their words; 0 if there are none.
    pub fn precision_by_words(self) -> f64 {
        share(self.right_by_words, self.made)
    }

    /// The share of the pronouns whose replacement is right by its words.
    pub fn coverage_by_words(self) -> f64 {
        share(self.covered_by_words, self.pronouns)
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Sum for Replacements {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            made: a.made + b.made,
            right: a.right + b.right,
            pronouns: a.pronouns + b.pronouns,
            covered: a.covered + b.covered,
            right_by_words: a.right_by_words + b.right_by_words,
            covered_by_words: a.covered_by_words + b.covered_by_words,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn articles_possessors_and_verbs_are_no_part_of_a_name() {
        for (replacement, has_verb, expected) in [
            ("Mira Holt’s", false, "mira holt"),
            ("The cats'", false, "cats"),
            ("The cats are", true, "cats"),
            ("Tom's aunt's dog", false, "dog"),
            ("the cats' food", false, "food"),
            ("Her old aunt", false, "old aunt"),
            ("A", false, "a"),
        ] {
            assert_eq!(naming_words(replacement, has_verb).join(" "), expected);
        }
    }
}
