//! The few rules of English that several crates share. They read words alone, never tags.

use std::borrow::Cow;

/// A word as the models see it: with [plain letters](plain_letters) and [marks](plain_marks).
///
/// ```
/// use coref_core::english::normalize;
/// assert_eq!(normalize("-LRB-"), "(");
/// assert_eq!(normalize("’s"), "'s");
/// assert_eq!(normalize("ofﬁce"), "office");
/// ```
pub fn normalize(word: &str) -> Cow<'_, str> {
    match plain_letters(word) {
        Cow::Borrowed(word) => plain_marks(word),
        Cow::Owned(word) => Cow::Owned(plain_marks(&word).into_owned()),
    }
}

/// The letters that a typesetter's character stands for: those of a ligature, and none for a soft
/// hyphen. It is `None` for any other character.
pub fn letters_of(typeset: char) -> Option<&'static str> {
    Some(match typeset {
        '\u{AD}' => "",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        'ﬅ' | 'ﬆ' => "st",
        _ => return None,
    })
}

/// A word with its ligatures spelt out, and without its soft hyphens unless it has nothing else.
pub fn plain_letters(word: &str) -> Cow<'_, str> {
    if word.is_ascii() || word.chars().all(|c| letters_of(c).is_none()) {
        return Cow::Borrowed(word);
    }
    let mut plain = String::with_capacity(word.len());
    for c in word.chars() {
        match letters_of(c) {
            Some(letters) => plain.push_str(letters),
            None => plain.push(c),
        }
    }
    if plain.is_empty() { Cow::Borrowed(word) } else { Cow::Owned(plain) }
}

/// A word with straight quotes and hyphens, and with Treebank escapes undone.
pub fn plain_marks(word: &str) -> Cow<'_, str> {
    let whole = match word {
        "-LRB-" => "(",
        "-RRB-" => ")",
        "-LSB-" => "[",
        "-RSB-" => "]",
        "-LCB-" => "{",
        "-RCB-" => "}",
        "``" | "''" => "\"",
        "`" => "'",
        "/." => ".",
        "/?" => "?",
        "--" | "---" => "—",
        "…" => "...",
        _ if word.is_ascii() && !word.contains('\\') => word,
        _ => {
            let unescaped = word.replace("\\/", "/").replace("\\*", "*");
            return Cow::Owned(unescaped.chars().map(straighten).collect());
        }
    };
    Cow::Borrowed(whole)
}

fn straighten(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' => '"',
        '‐' | '‑' => '-',
        _ => c,
    }
}

/// Pronouns that can refer to the same entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PronounClass {
    /// I, me, my, mine, myself.
    FirstSingular,
    /// We, us, our, ours, ourselves.
    FirstPlural,
    /// You, your, yours, yourself, yourselves, and thou.
    Second,
    /// He, him, his, himself.
    Masculine,
    /// She, her, hers, herself.
    Feminine,
    /// It, its, itself.
    Neuter,
    /// They, them, their, theirs, themselves.
    ThirdPlural,
    /// This, that, these, those.
    Demonstrative,
}

impl PronounClass {
    /// Whether it is a class of he, she, it or they, which lean on an antecedent.
    pub fn is_third_person(self) -> bool {
        matches!(self, Self::Masculine | Self::Feminine | Self::Neuter | Self::ThirdPlural)
    }
}

/// The word's pronoun class, in any letter case, except that `US` and `IT` are names.
pub fn pronoun_class(word: &str) -> Option<PronounClass> {
    use PronounClass::*;
    if word.len() > "yourselves".len() || matches!(word, "US" | "IT") {
        return None;
    }
    Some(match word.to_ascii_lowercase().as_str() {
        "i" | "me" | "my" | "mine" | "myself" => FirstSingular,
        "we" | "us" | "our" | "ours" | "ourselves" => FirstPlural,
        "you" | "your" | "yours" | "yourself" | "yourselves" | "ya" | "y'all" | "thou" | "thee"
        | "thy" | "thine" | "thyself" => Second,
        "he" | "him" | "his" | "himself" => Masculine,
        "she" | "her" | "hers" | "herself" => Feminine,
        "it" | "its" | "itself" => Neuter,
        "they" | "them" | "their" | "theirs" | "themselves" | "themself" | "'em" => ThirdPlural,
        "this" | "that" | "these" | "those" => Demonstrative,
        _ => return None,
    })
}

/// Words that open a phrase or clause which modifies the noun before it.
const AFTER_HEAD: &[&str] = &[
    "about",
    "above",
    "across",
    "after",
    "against",
    "along",
    "among",
    "around",
    "as",
    "at",
    "before",
    "behind",
    "below",
    "between",
    "by",
    "during",
    "for",
    "from",
    "in",
    "including",
    "inside",
    "into",
    "like",
    "near",
    "of",
    "on",
    "over",
    "since",
    "through",
    "to",
    "toward",
    "towards",
    "under",
    "until",
    "upon",
    "with",
    "within",
    "without",
    "that",
    "when",
    "where",
    "which",
    "who",
    "whom",
    "whose",
    ",",
    "(",
    "[",
];

/// Index of a mention's head among its words: the last word before the first preposition,
/// relative pronoun, comma or bracket, passing over a closing possessive or punctuation.
/// It is 0 for no words.
///
/// ```
/// use coref_core::english::head_index;
/// assert_eq!(head_index(&["the", "mayor", "of", "Leeds"]), 1);
/// assert_eq!(head_index(&["Mira", "Holt", "'s"]), 1);
/// ```
pub fn head_index(words: &[impl AsRef<str>]) -> usize {
    let word = |index: usize| normalize(words[index].as_ref());
    let inside_compound = |index: usize| word(index - 1) == "-";
    let end = (1..words.len())
        .find(|&index| AFTER_HEAD.contains(&&*word(index)) && !inside_compound(index))
        .unwrap_or(words.len());
    (0..end)
        .rfind(|&index| word(index) != "'s" && word(index).chars().any(char::is_alphanumeric))
        .unwrap_or(0)
}

/// How a mention refers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MentionKind {
    /// Its head is capitalised: "Mira Holt".
    Name,
    /// Any other phrase: "the painter".
    Nominal,
    /// One pronoun: "she".
    Pronoun,
}

/// The kind of the mention with these words.
pub fn mention_kind(words: &[impl AsRef<str>]) -> MentionKind {
    match words.get(head_index(words)).map(|head| plain_letters(head.as_ref())).as_deref() {
        Some(head) if pronoun_class(head).is_some() && words.len() == 1 => MentionKind::Pronoun,
        Some(head) if head.starts_with(char::is_uppercase) => MentionKind::Name,
        _ => MentionKind::Nominal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        text.split_whitespace().collect()
    }

    #[test]
    fn every_spelling_of_a_mark_normalises_alike() {
        for spellings in ["\" `` '' “ ”", "' ` ‘ ’", "( -LRB-", "— --", "n't n’t", "1/2 1\\/2"]
        {
            let spellings = words(spellings);
            assert!(spellings.iter().all(|word| normalize(word) == spellings[0]), "{spellings:?}");
        }
    }

    #[test]
    fn typesetting_changes_no_word() {
        let typeset = words("oﬀ Soﬁa’s ﬂy oﬃce baﬄe ﬅar ﬆar paint\u{AD}er \u{AD}");
        let plain: Vec<_> = typeset.into_iter().map(normalize).collect();
        assert_eq!(plain, words("off Sofia's fly office baffle star star painter \u{AD}"));
        assert_eq!(mention_kind(&["her\u{AD}self"]), MentionKind::Pronoun);
    }

    #[test]
    fn heads() {
        for (text, head) in [
            ("that dog", "dog"),
            ("the dog that barked", "dog"),
            ("Mira Holt -LRB- born 1950 -RRB-", "Holt"),
            ("a built - in oven", "oven"),
            ("the “ Swan ”", "Swan"),
            ("?", "?"),
        ] {
            assert_eq!(words(text)[head_index(&words(text))], head);
        }
    }

    #[test]
    fn kinds() {
        use MentionKind::*;
        for (text, kind) in
            [("Her", Pronoun), ("her bike", Nominal), ("the US", Name), ("US", Name), ("", Nominal)]
        {
            assert_eq!(mention_kind(&words(text)), kind, "{text}");
        }
    }
}
