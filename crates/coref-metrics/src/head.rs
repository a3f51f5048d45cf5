//! A mention's head word, by Penn tags where a document has them and by its words otherwise.

use coref_core::english::{self, MentionKind};

/// No real head lies further into its mention. The cap keeps nested mentions from costing their square.
const WORDS_SEARCHED: usize = 128;

/// The head in lower case, or `None` for a pronoun. `tags` has one for each word.
pub(crate) fn nominal_head(words: &[String], tags: Option<&[String]>) -> Option<String> {
    let searched = words.len().min(WORDS_SEARCHED);
    let (words, tags) = (&words[..searched], tags.map(|tags| &tags[..searched]));
    let by_words = english::mention_kind(words) == MentionKind::Pronoun;
    let pronoun = match tags {
        Some([tag]) => tag.starts_with("PRP") || (by_words && !is_noun(tag)),
        _ => by_words,
    };
    if pronoun {
        return None;
    }
    let head = tags.and_then(head_noun).unwrap_or_else(|| english::head_index(words));
    words.get(head).map(|word| english::normalize(word).to_lowercase())
}

fn is_noun(tag: &str) -> bool {
    tag.starts_with("NN")
}

/// The last noun before whatever modifies it from the right.
fn head_noun(tags: &[String]) -> Option<usize> {
    let mut head = None;
    for (index, tag) in tags.iter().enumerate() {
        let previous = index.checked_sub(1).map(|previous| tags[previous].as_str());
        let opens_modifier = match tag.as_str() {
            "IN" | "TO" | "WDT" | "WP" | "WP$" | "WRB" => previous.is_some_and(|tag| tag != "HYPH"),
            "," | ":" | "-LRB-" | "(" => head.is_some(),
            // "The book she wrote" and "the man sitting there", but not "a broken bike".
            tag => (tag == "PRP" || tag.starts_with("VB")) && previous.is_some_and(is_noun),
        };
        if opens_modifier {
            break;
        }
        if is_noun(tag) {
            head = Some(index);
        }
    }
    head
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heads(tagged: &str) -> [String; 2] {
        let split = tagged.split(' ').map(|word| word.split_once('/').unwrap());
        let (words, tags): (Vec<_>, Vec<_>) = split.map(|(w, t)| (w.into(), t.into())).unzip();
        [Some(&tags[..]), None].map(|tags| nominal_head(&words, tags).unwrap_or("pronoun".into()))
    }

    #[test]
    fn the_search_stops_in_a_mention_of_any_length() {
        let mention = "a/NN ".repeat(WORDS_SEARCHED - 1) + "last/NN far/NN";
        assert_eq!(heads(&mention), ["last", "last"]);
    }

    #[test]
    fn tags_correct_the_word_rules() {
        for (mention, with_and_without_tags) in [
            ("the/DT Mayor/NNP of/IN Leeds/NNP", ["mayor", "mayor"]),
            ("the/DT book/NN she/PRP wrote/VBD", ["book", "wrote"]),
            ("the/DT man/NN selling/VBG fish/NN", ["man", "fish"]),
            ("a/DT big/JJ ,/, broken/VBN bike/NN", ["bike", "big"]),
            ("a/DT built/VBN -/HYPH in/IN oven/NN", ["oven", "oven"]),
            ("those/DT who/WP keep/VBP cats/NNS", ["those", "those"]),
            ("mine/NN", ["mine", "pronoun"]),
            ("'s/PRP", ["pronoun", "'s"]),
            ("that/DT", ["pronoun", "pronoun"]),
            ("she/PRON", ["pronoun", "pronoun"]),
            ("the/- mayor/- of/- Leeds/-", ["mayor", "mayor"]),
        ] {
            assert_eq!(heads(mention), with_and_without_tags, "{mention}");
        }
    }
}
