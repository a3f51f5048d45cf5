use coref_core::english::PronounClass;

use super::Replacement;
use crate::annotated::Mention;
use crate::grammar::lexicon::*;
use crate::grammar::{Case, Pronoun, Words};
use crate::naming::Names;

pub(super) fn replace(names: &Names, mention: Mention, pronoun: Pronoun) -> Option<Replacement> {
    let (words, word) = (names.words, mention.span.first());
    // "I am" and "you are" would need another verb, and say who speaks.
    if !pronoun.is_third_person()
        || matches!(pronoun.case, Case::Reflexive | Case::Unclear)
        || is_joined(words, word)
        || is_set_phrase(words, word)
    {
        return None;
    }
    let possessive = pronoun.case == Case::Possessive;
    let (phrase, mut text) = names.name(mention.cluster, Some(word), possessive)?;

    let agrees = match pronoun.class {
        PronounClass::ThirdPlural => phrase.is_plural,
        // "The United States" is an "it".
        _ => !phrase.is_plural || phrase.is_name,
    };
    let is_object = matches!(words.folded(word), "him" | "her" | "them" | "'em");
    if !(agrees || possessive || is_object || words.is_number_free(word, word)) {
        return None;
    }
    let is_part = words.near(word, -1) == "of" && is_amount(words.near(word, -2));
    if is_part && words.folded(word) == "them" && (phrase.is_coordination || !agrees) {
        return None;
    }

    // Nobody writes "the cats're". "'s" and "'d" are each short for two verbs, so cannot be written out.
    let verb = match words.near(word, 1) {
        _ if !words.touches_previous(word + 1) => None,
        "'re" => Some(" are"),
        "'ve" => Some(" have"),
        "'ll" => Some(" will"),
        "'d" => return None,
        "'s" if text.ends_with(['"', '”', 's', 'x', 'z']) => return None,
        _ => None,
    };
    text.extend(verb);
    Some(Replacement { text, last: word + usize::from(verb.is_some()), source: phrase.mention })
}

/// "She-wolf", "s/he", "get'em", "he or she".
fn is_joined(words: &Words, word: usize) -> bool {
    let joins = |distance: isize, boundary: usize| {
        let (link, other) = (words.near(word, distance), words.near(word, 2 * distance));
        let is_alternative = matches!(link, "or" | "/")
            && matches!(other, "he" | "she" | "him" | "her" | "his" | "hers" | "they" | "their")
            && other != words.folded(word);
        let is_glued = words.touches_previous(boundary)
            && (matches!(link, "-" | "/") || link.starts_with(char::is_alphanumeric));
        is_alternative || is_glued
    };
    joins(-1, word) || joins(1, word + 1)
}

/// Places where only a pronoun will do.
fn is_set_phrase(words: &Words, word: usize) -> bool {
    let near = |distance| words.near(word, distance);
    let helper = if near(-1) == "n't" { -2 } else { -1 };
    let is_question_tag = is_auxiliary(near(helper))
        && near(helper - 1) == ","
        && matches!(near(1), "?" | "." | "," | "!" | "not");
    let is_on_own = near(1) == "own" && matches!(near(-1), "on" | "of") && !is_content(near(2));
    let is_counted = near(0) == "them"
        && (matches!(near(1), "all" | "both") && !is_content(near(2)) && near(2) != "the"
            || near(-1) == "of" && NUMBERS.has(near(-2)) && near(-3) == "the");
    let is_all = near(0) == "it" && near(1) == "all";
    let is_relative = matches!(near(0), "he" | "she" | "they") && near(1) == "who";
    let is_style = matches!(near(0), "his" | "her" | "their") && STYLES.has(near(1));
    is_question_tag || is_on_own || is_counted || is_all || is_relative || is_style
}

fn is_amount(word: &str) -> bool {
    EMPTY_HEADS.has(word) || NUMBERS.has(word) || QUANTIFIERS.has(word)
}
