//! A mention, trimmed and made definite, that could stand in for a pronoun.

use coref_core::english::pronoun_class;

use super::Pronouns;
use super::trim::{MAX_WORDS, Trimmer};
use crate::annotated::Mention;
use crate::grammar::lexicon::*;
use crate::grammar::{Case, Words};

/// A longer word is an address or a hash. Copying it for each pronoun would only bloat the text.
const MAX_WORD_BYTES: usize = 64;

/// Room for a link's target between two words. The gap is read again for each pronoun.
const MAX_GAP_BYTES: usize = 1024;

/// "The mayor of Leeds's hat" reads well. A longer owner is cut at its "of".
const LONGEST_OWNER: usize = 5;

/// How a phrase that introduces something starts, and how it starts when it refers back.
const OPENINGS: [(&[&str], &str); 13] = [
    (&["a", "lot", "of"], "the"),
    (&["a", "number", "of"], "the"),
    (&["a", "couple", "of"], "the"),
    (&["lots", "of"], "the"),
    (&["a", "few"], "the"),
    (&["a", "certain"], "the"),
    (&["a"], "the"),
    (&["an"], "the"),
    (&["one"], "the"),
    (&["some"], "the"),
    (&["many"], "the"),
    (&["several"], "the"),
    (&["another"], "the other"),
];

#[derive(Debug, Clone)]
pub(crate) struct Phrase {
    pub mention: Mention,
    /// Put before the words, in place of an indefinite opening.
    pub article: Option<&'static str>,
    /// Indices of the words that are kept.
    pub words: Vec<usize>,
    /// How many of them a possessive can follow: "the man", of "the man in the park".
    pub core: usize,
    pub head: usize,
    pub is_name: bool,
    pub is_plural: bool,
    pub is_coordination: bool,
    /// The first word has a capital only for its place.
    pub lower_first: bool,
}

impl Phrase {
    /// `None` for a pronoun, a verb, a clause and whatever else names nothing.
    pub fn new(words: &Words, mention: Mention, pronouns: Pronouns) -> Option<Self> {
        let trimmer = Trimmer { words, pronouns };
        let mut kept = trimmer.trim(mention.span.range());
        if !can_name(words, &kept, pronouns) {
            return None;
        }
        let article = make_definite(words, &mut kept, pronouns)?;
        let before_modifiers = &kept[..trimmer.first_preposition(&kept).unwrap_or(kept.len())];
        let has_letters = |word: &&usize| words.folded(**word).starts_with(char::is_alphabetic);
        let head = *before_modifiers.iter().rfind(has_letters).or(before_modifiers.last())?;
        let is_coordination =
            before_modifiers.iter().any(|&word| words.folded(word) == "and") && !pronouns.singular;
        let head_word = words.folded(head);
        let is_empty = EMPTY_HEADS.has(head_word)
            || ADDRESSES.has(head_word)
            || NUMBERS.has(head_word)
            || !is_content(head_word);
        let is_pair = is_coordination && words.pronoun(head).is_some();
        let is_address = kept.len() == 1 && ADDRESSES.has(head_word);
        let is_proper = words.is_proper(head) == Some(true) && !is_address;
        if is_empty && !is_pair && !is_proper {
            return None;
        }

        let lower_first = is_first_common(words, &kept, pronouns);
        let is_name = match head == kept[0] {
            true => words.is_capitalised(head) && !lower_first,
            false => words.is_proper(head) != Some(false),
        };
        let is_plural = match words.tag(head) {
            _ if is_coordination => true,
            _ if pronouns.personal() => false,
            tag if tag.starts_with("NN") => tag.ends_with('S'),
            // "The Holts" and "Romans", but not "James".
            _ if is_name => {
                (is_plural(head_word) && (article.is_some() || !is_content(words.folded(kept[0]))))
                    || ["ans", "ats", "ers", "ists"].iter().any(|end| head_word.ends_with(end))
            }
            _ => is_plural(head_word),
        };
        let core = match trimmer.core_length(&kept) {
            long if long > LONGEST_OWNER && !is_name => before_modifiers.len(),
            core => core,
        };
        let words = kept;
        Some(Self {
            mention,
            article,
            words,
            core,
            head,
            is_name,
            is_plural,
            is_coordination,
            lower_first,
        })
    }

    /// A mention that the caller vouches for as a name.
    pub fn whole(mention: Mention, pronouns: Pronouns) -> Self {
        Self {
            mention,
            article: None,
            words: mention.span.range().collect(),
            core: mention.span.width(),
            head: mention.span.last(),
            is_name: true,
            is_plural: pronouns.plural() && !pronouns.singular,
            is_coordination: false,
            lower_first: false,
        }
    }
}

fn can_name(words: &Words, kept: &[usize], pronouns: Pronouns) -> bool {
    let Some(&first) = kept.first() else { return false };
    let opening = words.folded(first);
    let is_ordinary = words.is_proper(first) != Some(true);
    let is_unfit = match kept {
        // A caller's own token may be "she's".
        [word] => {
            let stem = words.written(*word).split(['\'', '’']).find(|stem| !stem.is_empty());
            pronoun_class(stem.unwrap_or_default()).is_some()
                || (!pronouns.personal() && words.may_be_verb(*word, pronouns.plural()))
                || (pronouns.personal() && !words.is_capitalised(*word) && !PEOPLE.has(opening))
        }
        _ => {
            let second = words.folded(kept[1]);
            let is_verb_phrase =
                words.tag(first).starts_with("VB") || is_gerund(opening) || is_past(opening);
            let is_pronoun_led = words.pronoun(first).is_some_and(|p| p.case != Case::Possessive);
            (is_ordinary && is_verb_phrase && !is_content(second))
                || (is_pronoun_led && second != "and")
        }
    };
    let has_verb = kept.windows(2).any(|pair| {
        let word = words.folded(pair[1]);
        let is_noun =
            matches!(word, "'s" | "will" | "can" | "might") || words.is_capitalised(pair[1]);
        is_auxiliary(word) && !is_noun
    });
    let is_choice = kept.iter().any(|&word| words.written(word) == "or");
    !(is_unfit || has_verb || is_choice)
        && !(is_ordinary && (QUANTIFIERS.has(opening) || PREPOSITIONS.has(opening)))
        && kept.len() <= MAX_WORDS
        && kept[1..].iter().all(|&word| words.gap_before(word).len() <= MAX_GAP_BYTES)
        && kept.iter().all(|&word| (1..=MAX_WORD_BYTES).contains(&words.written(word).len()))
}

/// Takes off an indefinite opening and returns the article for it, if any. `None` for a part such
/// as "one of the men", which cannot be made definite.
fn make_definite(
    words: &Words,
    kept: &mut Vec<usize>,
    pronouns: Pronouns,
) -> Option<Option<&'static str>> {
    let folded: Vec<&str> = kept.iter().map(|&word| words.folded(word)).collect();
    if words.is_proper(kept[0]) == Some(true) || folded.get(1) == Some(&"-") {
        return Some(None);
    }
    let is_count = NUMBERS.has(folded[0]) || folded[0].parse::<u16>().is_ok_and(|n| n < 1000);
    let (length, article) = match OPENINGS.iter().find(|(opening, _)| folded.starts_with(opening)) {
        Some(&(opening, article)) => (opening.len(), article),
        None if is_count && pronouns.plural() => (0, "the"),
        None => return Some(None),
    };
    let next = *folded.get(length.max(1))?;
    if next == "of" || DETERMINERS.has(next) {
        return None;
    }
    kept.drain(..length);
    // "A Dr. Bailey" needs no article.
    Some(
        (!matches!(next, "mr." | "mrs." | "ms." | "dr." | "mr" | "mrs" | "miss"))
            .then_some(article),
    )
}

fn is_first_common(words: &Words, kept: &[usize], pronouns: Pronouns) -> bool {
    let (first, folded) = (kept[0], words.folded(kept[0]));
    if !words.is_capitalised(first) {
        return false;
    }
    // "Rose left. She…" and "New York" keep their capitals though the text has "rose" and "new".
    let opens_name = match kept.get(1) {
        Some(&second) => words.is_capitalised(second),
        None => pronouns.personal(),
    };
    match words.is_proper(first) {
        Some(false) => !(opens_name && is_content(folded)),
        Some(true) => false,
        // "Cats purr. I like them", but "Romans".
        None => {
            kept.len() == 1 && pronouns.plural() && is_plural(folded) && !folded.ends_with("ans")
        }
    }
}
