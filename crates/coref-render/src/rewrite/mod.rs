//! Replaces mentions by their cluster's name. Where the result might be wrong, it leaves them.

mod alignment;
mod edits;
mod nominals;
mod pronouns;

pub use alignment::Alignment;
pub use edits::{Edit, Rewritten};

use crate::Annotated;
use crate::annotated::Mention;
use crate::grammar::Words;
use crate::grammar::lexicon::COPULAS;
use crate::naming::Names;

/// What to replace. The default is every third-person pronoun that has a name.
///
/// It serialises as `{"nominals", "threshold"}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RewriteOptions {
    nominals: bool,
    threshold: Option<f32>,
}

impl RewriteOptions {
    /// Also replaces definite phrases such as "the painter", and a lone "this" or "those".
    pub fn nominals(self, nominals: bool) -> Self {
        Self { nominals, ..self }
    }

    /// A mention is replaced only if its name is this [likely](Edit::probability) to be right. The
    /// default is the model's own.
    pub fn threshold(self, threshold: f32) -> Self {
        Self { threshold: Some(threshold), ..self }
    }
}

/// New text for the words from a mention's first to `last`.
struct Replacement {
    text: String,
    last: usize,
    source: Mention,
}

impl Annotated<'_> {
    /// Replaces pronouns by their cluster's name, in time linear in the text and its mentions.
    pub fn rewrite(&self, options: RewriteOptions) -> Rewritten {
        let words = Words::new(*self);
        let names = Names::new(&words, options.threshold.unwrap_or(self.threshold));
        let (mut text, mut edits) = (String::with_capacity(self.text.len()), Vec::new());
        let (mut copied, mut next_word) = (0, 0);
        for &mention in &words.mentions {
            let first = mention.span.first();
            let Some((probability, terms)) = names.probability(mention) else { continue };
            if first < next_word || is_equated(&words, mention) {
                continue;
            }
            let replacement = match words.pronoun(first).filter(|_| mention.span.width() == 1) {
                Some(pronoun) => pronouns::replace(&names, mention, pronoun),
                None if options.nominals => nominals::replace(&names, mention),
                None => None,
            };
            let Some(Replacement { text: name, last, source }) = replacement else { continue };
            let original = self.word_ranges[first].start..self.word_ranges[last].end;
            let mut name = with_case_of(words.written(first), name);
            if name.ends_with('.') && self.text[original.end..].starts_with('.') {
                name.pop();
            }
            if name == self.text[original.clone()] {
                continue;
            }
            text.push_str(&self.text[copied..original.start]);
            let rewritten = text.len()..text.len() + name.len();
            text.push_str(&name);
            (copied, next_word) = (original.end, last + 1);
            edits.push(Edit {
                original,
                rewritten,
                cluster: mention.cluster,
                mention: mention.span,
                source: source.span,
                score: mention.confidence().min(source.confidence()),
                probability,
                terms,
            });
        }
        text.push_str(&self.text[copied..]);
        Rewritten::new(self.text, text, edits)
    }
}

/// Whether the mention is there to say who someone is: "she is Mira" must not become "Mira is Mira".
fn is_equated(words: &Words, mention: Mention) -> bool {
    let Mention { span, cluster, .. } = mention;
    let is_other = |other: &Mention| {
        other.cluster == cluster
            && (other.span.width() > 1 || words.pronoun(other.span.first()).is_none())
    };
    let is_said_to_be = COPULAS.has(words.near(span.last(), 1))
        && words.mentions_from(span.last() + 2).any(is_other);
    let is_predicate = span.first() >= 2
        && COPULAS.has(words.near(span.first(), -1))
        && words.near(span.first(), -1) != "as"
        && words.ends_mention_of(span.first() - 2, cluster);
    is_said_to_be || is_predicate
}

/// Gives the name the capitals of the word that it replaces, but leaves "iPhone" alone.
fn with_case_of(replaced: &str, name: String) -> String {
    let opening = name.split(' ').next().unwrap_or_default();
    if replaced.len() > 1 && replaced.chars().all(|c| c.is_ascii_uppercase()) {
        name.to_uppercase()
    } else if replaced.starts_with(char::is_uppercase) && !opening.contains(char::is_uppercase) {
        let mut rest = name.chars();
        rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
    } else {
        name
    }
}
