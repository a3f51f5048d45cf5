use super::Replacement;
use crate::annotated::Mention;
use crate::grammar::Words;
use crate::grammar::lexicon::{DETERMINERS, is_content};
use crate::naming::{Names, Phrase};

pub(super) fn replace(names: &Names, mention: Mention) -> Option<Replacement> {
    let (words, first, end) = (names.words, mention.span.first(), mention.span.last());
    let opening = words.folded(first);
    let is_pointer = matches!(opening, "this" | "that" | "these" | "those");
    let is_lone_pointer = is_pointer && first == end;
    // A possessive may lie inside the mention or just after it.
    let last = end + usize::from(!is_lone_pointer && is_possessive(words, end + 1));
    let possessive = last > first && is_possessive(words, last);
    let own_words = first..last + 1 - usize::from(possessive);

    let own = if is_lone_pointer { None } else { Some(names.phrase(mention)?) };
    if let Some(own) = &own {
        let is_definite = own.article.is_none() && DETERMINERS.has(opening) && opening != "both";
        // A trimmed word would be lost, and so would markup between the words.
        let is_whole = own.words.iter().copied().eq(own_words.clone())
            && (first + 1..=last).all(|word| words.gap_before(word).trim().is_empty());
        if own.is_name || !is_definite || !is_whole {
            return None;
        }
    }

    let (name, text) = names.name(mention.cluster, Some(first), possessive)?;
    // One description replaces another only if that has nothing of its own to lose.
    let is_bare = own_words.len() <= 2 && (is_pointer || opening == "the");
    let is_new =
        |word: &str| is_content(word) && own_words.clone().all(|own| words.folded(own) != word);
    let says_more = (name.is_name || (is_bare && name.mention.span.last() < first))
        && name.words.iter().any(|&word| is_new(words.folded(word)));
    let is_plural = own.map_or(matches!(opening, "these" | "those"), |own| own.is_plural);
    let agrees = is_plural == name.is_plural
        || (name.is_name && (possessive || words.is_number_free(first, last)));
    let replacement = Replacement { text, last, source: name.mention };
    (says_more && agrees && !is_apposed(words, mention, name)).then_some(replacement)
}

fn is_possessive(words: &Words, word: usize) -> bool {
    words.touches_previous(word)
        && match words.folded(word) {
            "'" => words.folded(word - 1).ends_with('s'),
            other => other == "'s",
        }
}

/// "Mira, the painter" and "the painter (Mira)" would name her twice.
fn is_apposed(words: &Words, Mention { span, cluster, .. }: Mention, name: &Phrase) -> bool {
    let is_link = |word| matches!(word, "," | "(" | ":" | "—");
    let follows = is_link(words.near(span.first(), -1))
        && span.first().checked_sub(2).is_some_and(|word| words.ends_mention_of(word, cluster));
    let precedes = is_link(words.near(span.last(), 1))
        && words.mentions_from(span.last() + 2).any(|other| other.span == name.mention.span);
    follows || precedes || name.mention.span.contains(span) || span.contains(name.mention.span)
}
