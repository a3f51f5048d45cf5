//! What holds for any text.

use std::ops::Range;

use coref_core::english::normalize;
use coref_text::{CharOffsets, tokenize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Between them, these reach every rule.
const PIECES: &str = "a I A. y n't 's 'em s The she Mr St No non ups gonna km 1 000 555-0134 www. \
    http:// x.org @ # . ... ? ! , : ; - -- — / & _ + $ ( ) [ ] (s) ' \" ``` | * é \u{301} \u{AD} \
    \u{200D} \u{600} ﬁ ﬄ Oakes 🙂 🇳 。";

fn pieces() -> Vec<&'static str> {
    PIECES.split(' ').chain([" ", " ", " ", ". ", "\n", "-\n", "\n\n", "\t", "\u{FEFF}"]).collect()
}

fn any_text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces()), 0..40).prop_map(|parts| parts.concat())
}

fn sentences(text: &str) -> Vec<Vec<String>> {
    let (document, _) = tokenize(text).unwrap().into_parts();
    let straight = |word: &String| normalize(&word.replace(['‘', '’'], "'")).into_owned();
    let words =
        |sentence: &Range<usize>| document.words()[sentence.clone()].iter().map(straight).collect();
    document.sentences().iter().map(words).collect()
}

/// Greedy wrapping at spaces, as editors and mail programs do it.
fn wrap(text: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

const PROSE: [&str; 8] = [
    "Mira Holt sold her bike to Tom Lee Jones in 1997.",
    "\"Why didn't you ask Dr. Ann Park?\" Tom asked.",
    "The U.S. Navy band - all 12 of them - played on.",
    "She counted to 12.",
    "It was a well-known, non-profit shop near New York City Hall.",
    "Nobody knew why (or when) it closed. [4]",
    "I waited... and waited!",
    "They wrote to J. R. Finch, who never answered them.",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn words_are_all_that_is_visible_in_order(text in any_text()) {
        let (document, ranges) = tokenize(&text).unwrap().into_parts();
        let visible = |text: &str| text.replace([' ', '\n', '\t', '\u{FEFF}'], "");
        let printed = |text: String| text.replace('\u{AD}', "");
        prop_assert_eq!(printed(document.words().concat()), printed(visible(&text)));
        prop_assert_eq!(document.words().len(), ranges.len());
        prop_assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
        for (word, range) in document.words().iter().zip(ranges) {
            prop_assert!(!word.is_empty());
            prop_assert_eq!(word, &visible(&text[range]));
        }
    }

    #[test]
    fn quote_style_line_ends_and_a_bom_change_nothing(text in any_text()) {
        let plain = sentences(&text);
        prop_assert_eq!(&plain, &sentences(&text.replace('\'', "’").replace('"', "“")));
        prop_assert_eq!(&plain, &sentences(&text.replace('\'', "‘").replace('"', "”")));
        prop_assert_eq!(&plain, &sentences(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))));
    }

    #[test]
    fn wrapping_changes_nothing(
        chosen in prop::collection::vec(prop::sample::select(&PROSE[..]), 1..12),
        width in 60..100_usize,
    ) {
        let text = chosen.join(" ");
        prop_assert_eq!(sentences(&text), sentences(&wrap(&text, width)));
    }

    #[test]
    fn typesetting_changes_nothing(
        chosen in prop::collection::vec(prop::sample::select(&PROSE[..]), 1..6),
        every in 1..9_usize,
    ) {
        let text = chosen.join(" ") + " The first office is in fig. 3.";
        let letters: Vec<char> = text.replace("fi", "ﬁ").replace("st", "ﬆ").chars().collect();
        let pieces: Vec<String> = letters.chunks(every).map(String::from_iter).collect();
        prop_assert_eq!(sentences(&text), sentences(&pieces.join("\u{AD}")));
    }

    #[test]
    fn offsets_count_characters(text in ".{0,100}") {
        let offsets = CharOffsets::new(&text);
        for byte in 0..text.len() + 2 {
            prop_assert_eq!(offsets.offset(byte), text.get(..byte).map(|head| head.chars().count()));
        }
    }
}

/// A rule that made no progress would never return, or would give an empty word.
fn assert_is_cut(text: &str) {
    let (_, ranges) = tokenize(text).unwrap().into_parts();
    assert!(ranges.iter().all(|range| !range.is_empty()), "{text:?}");
    assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
}

#[test]
fn every_pair_of_pieces_is_cut() {
    for first in pieces() {
        for second in pieces() {
            let pair = format!("{first}{second}");
            assert_is_cut(&pair);
            assert_is_cut(&pair.repeat(3));
        }
    }
}

/// Parts come off a word's end one by one, and what is left, as "y'" is of "y'all", is tried again.
#[test]
fn every_word_of_up_to_four_parts_is_cut() {
    const PARTS: [&str; 12] = ["", "y", "all", "'", "n", "t", "s", "10", "km", "gonna", ".", "-"];
    let words = (0..4).fold(vec![String::new()], |stems, _| {
        stems.iter().flat_map(|stem| PARTS.map(|part| format!("{stem}{part}"))).collect()
    });
    words.iter().for_each(|word| assert_is_cut(word));
}
