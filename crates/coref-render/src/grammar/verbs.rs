use super::lexicon::*;
use super::{Case, Words};

const NOUN_ENDINGS: [&str; 9] =
    ["tion", "sion", "ness", "ity", "ism", "ship", "ology", "ence", "ment"];

impl Words<'_> {
    /// Whether a mention of this one word may be a verb, as "bought" is in a cluster with "the
    /// deal". A lower-case word counts as one unless something shows that it is a noun.
    pub fn may_be_verb(&self, word: usize, has_plural_pronoun: bool) -> bool {
        let tag = self.tag(word);
        if tag.starts_with("VB") || tag.starts_with("NN") {
            return tag.starts_with("VB");
        }
        let [second_before, before, folded, next] = [-2, -1, 0, 1].map(|at| self.near(word, at));
        if self.is_capitalised(word) {
            // "Stir the soup", or "Running hurts".
            let takes_object =
                DETERMINERS.has(next) || matches!(next, "it" | "them" | "up" | "out");
            let is_verb_like = is_gerund(folded) && self.is_proper(word) == Some(false);
            return self.is_capital_forced(word) && (takes_object || is_verb_like);
        }
        if is_past(folded) || is_gerund(folded) || PREDICATES.has(folded) {
            return true;
        }
        let is_subject = |at| self.pronoun(at).is_some_and(|pronoun| pronoun.case == Case::Plain);
        let is_object = (PREPOSITIONS.has(before) && before != "to")
            || (is_content(before)
                && !is_adverb(before)
                && (is_past(before) || (!second_before.is_empty() && is_subject(word - 2))));
        let is_noun = is_object
            || (has_plural_pronoun && is_plural(folded))
            || (AGREEING.has(next) || MODALS.has(next))
            || (folded.len() > 7 && NOUN_ENDINGS.iter().any(|ending| folded.ends_with(ending)));
        !is_noun
    }

    /// Whether a phrase of the other number could stand from `first` to `last`, with no verb to
    /// change: it is an object, or its verb is a modal or in the past tense.
    pub fn is_number_free(&self, first: usize, last: usize) -> bool {
        let before = [-1, -2].map(|at| self.near(first, at));
        let helper = if matches!(before[0], "n't" | "not") { before[1] } else { before[0] };
        if is_auxiliary(helper) {
            return MODALS.has(helper);
        }
        let verb = (1..4).map(|at| self.near(last, at)).find(|word| !is_adverb(word)).unwrap_or("");
        let is_subject_form = matches!(self.folded(first), "he" | "she" | "they");
        let is_object = !is_subject_form && !is_content(verb) && !AGREEING.has(verb);
        is_object || MODALS.has(verb) || is_past(verb)
    }
}
