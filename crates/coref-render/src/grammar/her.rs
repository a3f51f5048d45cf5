//! Is this "her" an object or a possessive?

use super::lexicon::*;
use super::{Case, Words};

impl Words<'_> {
    pub(super) fn case_of_her(&self, her: usize) -> Case {
        match self.tag(her) {
            "PRP$" => return Case::Possessive,
            "PRP" => return Case::Plain,
            _ => {}
        }
        let gap = self.gap_before(her + 1);
        let opens_quote = matches!(self.near(her, 1), "\"" | "'" | "$" | "£" | "€")
            && !gap.is_empty()
            && self.touches_previous(her + 2);
        // Plain text marks stress as in "_her_ book".
        let skip = isize::from(opens_quote || matches!(self.near(her, 1), "_" | "*"));
        let [before, next, second] = [-1, 1 + skip, 2 + skip].map(|at| self.near(her, at));

        let opens_mention = self.mentions_from(her).any(|mention| mention.span.width() > 1);
        let opens_compound = second == "-" && self.touches_previous(her + 2);
        // Bounded, since a "her" inside a name is read again for each pronoun that it replaces.
        let opens_code = gap.chars().take(64).find(|c| !c.is_whitespace()) == Some('`');
        if (opens_mention && !matches!(next, "and" | "or" | ",")) || next == "own" {
            return Case::Possessive;
        }
        if matches!(next, "will" | "might" | "every") && PREPOSITIONS.has(before) {
            return Case::Possessive;
        }
        let is_closed_class = !is_content(next) || (QUANTIFIERS.has(next) && next != "most");
        if !opens_code && !opens_compound && is_closed_class {
            return Case::Plain;
        }
        // "Part of her died with it", or "her beloved in town".
        if is_past(next) && !is_content(second) && !matches!(next, "thought" | "left") {
            return Case::Unclear;
        }
        if !opens_code && !opens_compound && is_adverb(next) {
            // "Her newly painted room", but "thanked her warmly".
            let modifies = is_content(second) && !is_adverb(second) && next.ends_with("ly");
            return if modifies || (is_content(second) && matches!(before, "" | ",")) {
                Case::Unclear
            } else {
                Case::Plain
            };
        }
        // An object follows its verb, and never refers to that verb's subject.
        let is_own_subject = her >= 2
            && self.mentions_from(her).any(|own| self.ends_mention_of(her - 2, own.cluster));
        let is_title = opens_quote && !GIVING.has(before) && !SHOWING.has(before);
        if !is_content(before) || is_own_subject || is_title || PEOPLE.has(next) {
            return Case::Possessive;
        }
        self.case_after_verb(her, [before, next, second])
    }

    /// For a "her" between a verb and a word that may start a noun phrase.
    fn case_after_verb(&self, her: usize, [verb, next, second]: [&str; 3]) -> Case {
        let ends_phrase = !is_content(second) || is_adverb(second);
        if NOUNS_OR_ADVERBS.has(next) {
            let is_degree = matches!(next, "very" | "more" | "most" | "much" | "less");
            let is_time = matches!(second, "night" | "week" | "month" | "year" | "time");
            return match (is_degree, ends_phrase) {
                (true, true) => Case::Plain,
                (true, false) if second == "much" => Case::Plain,
                (false, false) if !is_time && !GIVING.has(verb) => Case::Possessive,
                _ => Case::Unclear,
            };
        }
        // In "gave her flowers to Tom" and "gave her dog a bone", another phrase is the receiver.
        let follower = (2..6).map(|at| self.near(her, at)).find(|word| !is_content(word));
        let has_receiver = matches!(follower, Some("to" | "a" | "an" | "the" | "some"));
        if RESULTING.has(verb) || matches!(next, "goodbye" | "goodnight" | "hello") {
            Case::Unclear
        } else if GIVING.has(verb) {
            if has_receiver { Case::Unclear } else { Case::Plain }
        } else if SHOWING.has(verb) {
            if has_receiver { Case::Possessive } else { Case::Unclear }
        } else if CAUSING.has(verb) {
            let is_adjective =
                ["less", "ful", "ous", "ble", "ent", "ant"].iter().any(|end| next.ends_with(end));
            let may_describe = is_gerund(next) || is_past(next) || (is_adjective && ends_phrase);
            let needs_verb = verb.starts_with("let") || verb.starts_with("help");
            if PREDICATES.has(next) && (ends_phrase || needs_verb || verb.starts_with("ma")) {
                Case::Plain
            } else if may_describe || needs_verb || PREDICATES.has(next) || verb.starts_with("ma") {
                Case::Unclear
            } else {
                Case::Possessive
            }
        } else {
            Case::Possessive
        }
    }
}
