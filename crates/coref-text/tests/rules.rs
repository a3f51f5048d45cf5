//! Each rule, on text written for it.

use coref_core::Span;
use coref_core::limits::{MAX_TEXT_BYTES, MAX_WORDS};
use coref_text::{CharOffsets, Error, tokenize};

/// Words parted by spaces and sentences by ` | `.
fn cut(text: &str) -> String {
    let (document, _) = tokenize(text).unwrap().into_parts();
    let sentences = document.sentences().iter().map(|s| document.words()[s.clone()].join(" "));
    sentences.collect::<Vec<_>>().join(" | ")
}

fn check(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases.iter().filter(|(text, want)| cut(text) != *want).collect();
    let found: Vec<_> = wrong.iter().map(|(text, _)| cut(text)).collect();
    assert!(wrong.is_empty(), "{wrong:#?} gave {found:#?}");
}

#[test]
fn clitics() {
    check(&[
        ("She's sure we can't, won’t and cannot", "She 's sure we ca n't , wo n’t and can not"),
        ("I shouldn't've, I'M gonna", "I should n't 've , I 'M gon na"),
        ("the dogs' bowls, O'Neil's, six o'clock", "the dogs ' bowls , O'Neil 's , six o'clock"),
        ("y'all told 'em of '71 and the 1960's", "y' all told 'em of '71 and the 1960's"),
        ("Acme Inc.'s 'd' grade", "Acme Inc. 's ' d ' grade"),
    ]);
}

#[test]
fn hyphens_and_dashes() {
    check(&[
        ("a well-known 9-year-old", "a well - known 9 - year - old"),
        ("the co-founder's e-mail, Kafka-esque", "the co-founder 's e-mail , Kafka-esque"),
        ("pre- and post-war, th- the", "pre- and post-war , th- the"),
        ("Mira (1901--1980) wrote—twice", "Mira ( 1901 -- 1980 ) wrote — twice"),
        ("ring 555-0134 for 500-1000 of 1–2", "ring 555-0134 for 500 - 1000 of 1 – 2"),
    ]);
}

#[test]
fn numbers_and_symbols() {
    check(&[
        ("$1,250.50, 3/4 or .5%", "$ 1,250.50 , 3/4 or .5 %"),
        ("12km at 6:30pm, 24°C, 21st, 1990s", "12 km at 6:30 pm , 24 ° C , 21st , 1990s"),
        ("AT&T and/or C++ fan(s) [1,2]", "AT&T and / or C++ fan(s) [ 1 , 2 ]"),
        ("ask @mira_h about #rust :)", "ask @mira_h about #rust :)"),
    ]);
}

#[test]
fn addresses() {
    check(&[
        ("(see https://example.org/a-b_(c)?d=1).", "( see https://example.org/a-b_(c)?d=1 ) ."),
        ("Try www.my-site.org, example.com/a-b.", "Try www.my-site.org , example.com/a-b ."),
        (
            "Ask jo-ann.lee+x@my-host.org. She knows.",
            "Ask jo-ann.lee+x@my-host.org . | She knows .",
        ),
        ("[it](http://example.org/a)", "[ it ] ( http://example.org/a )"),
    ]);
}

#[test]
fn what_a_reader_sees_as_one_character_stays_whole() {
    check(&[
        ("Zoe\u{308}'s cafe\u{301}", "Zoe\u{308} 's cafe\u{301}"),
        ("hi👩‍👩‍👧👍🏽🇳🇿🇫🇷", "hi 👩‍👩‍👧 👍🏽 🇳🇿 🇫🇷"),
        ("हिन्दी co\u{AD}operate", "हिन्दी co\u{AD}operate"),
        ("\u{FEFF}a\u{A0}b\tc\u{200B}d\0", "a b c d"),
    ]);
}

#[test]
fn abbreviations() {
    check(&[
        ("Dr. Holt met J. A. Lee. He left.", "Dr. Holt met J. A. Lee . | He left ."),
        ("The U.S. Navy left the U.S. It sailed.", "The U.S. Navy left the U.S. | It sailed ."),
        (
            "See No. 5, e.g. The Owl. I said no. Go.",
            "See No. 5 , e.g. The Owl . | I said no . | Go .",
        ),
        ("So did I. Mira took plan B. It failed.", "So did I . | Mira took plan B . | It failed ."),
        ("Mira (b. May 1950) left.She waved.", "Mira ( b. May 1950 ) left . | She waved ."),
        ("Is it in the U.K.? Mira asked.", "Is it in the U.K. ? | Mira asked ."),
    ]);
}

#[test]
fn a_forgotten_space_after_a_full_stop_changes_nothing() {
    for text in [
        "Police held Tim Oakes on Friday.|Oakes denied it.",
        "They met in 2016.|Émile, her aunt's friend, left.",
        "It was sold by the BBC.|Prices rose.",
        "He said he didn't.|McKay's men did.",
        "It was well-known.|O'Neil knew it.",
        "Tom left.|I stayed.",
        "She met J.|Oakes in St.|Albans with the U.S.|Navy band.",
    ] {
        assert_eq!(cut(&text.replace('|', "")), cut(&text.replace('|', " ")));
    }
}

#[test]
fn dotted_names_stay_whole() {
    for name in [
        "Node.js",
        "Node.Js",
        "config.toml",
        "README.TXT",
        "ASP.NET",
        "Fiction.Net",
        "www.Example.org",
        "java.util.List",
        "System.Console.Out",
        "typing.NamedTuple",
        "my_module.Thing",
        "Mira.Holt@example.org",
        "M.Phil",
    ] {
        assert_eq!(cut(&format!("Use {name} for it")), format!("Use {name} for it"));
    }
    assert_eq!(cut("Call fmt.Println() on `io.Reader`"), "Call fmt.Println ( ) on ` io.Reader `");
}

#[test]
fn typeset_words_are_cut_as_plain_ones_and_keep_their_spelling() {
    check(&[
        ("See ﬁg. 3 of Soﬁa's ofﬁce.", "See ﬁg. 3 of Soﬁa 's ofﬁce ."),
        ("A Kafka-es\u{AD}que wall\u{AD} \u{AD}", "A Kafka-es\u{AD}que wall"),
        ("In the U.S. How\u{AD}ever, no.", "In the U.S. | How\u{AD}ever , no ."),
        ("Mira Grif\u{AD}\r\n  ﬁth left", "Mira Grif\u{AD}ﬁth left"),
    ]);
    let text = "Oﬀ the ﬂoor of\u{AD}ﬁce Mira ran.";
    assert_eq!(&text[tokenize(text).unwrap().word_ranges()[4].clone()], "Mira");
}

#[test]
fn sentence_ends() {
    check(&[
        (
            "\"Go.\" \"Why?\" Mira asked. \"No!\" She ran.",
            "\" Go . \" | \" Why ? \" Mira asked . | \" No ! \" | She ran .",
        ),
        (
            "It fell. [3][4] It rose.[citation needed] Yes.",
            "It fell . [ 3 ] [ 4 ] | It rose . [ citation needed ] | Yes .",
        ),
        ("It was sold.12 Tom wept.", "It was sold . 12 | Tom wept ."),
        (
            "Well... maybe. Wait… It works?! Good.",
            "Well ... maybe . | Wait … | It works ? ! | Good .",
        ),
        ("(It rained.) We left. 🙂 Tom stayed.", "( It rained . ) | We left . 🙂 | Tom stayed ."),
        ("i saw tom. he ran. why? no idea", "i saw tom . | he ran . | why ? | no idea"),
        ("Oh! what a bad perf. review", "Oh ! what a bad perf . review"),
    ]);
}

#[test]
fn headings_and_list_items_end_sentences() {
    check(&[
        ("Early life\nMira was born here.", "Early life | Mira was born here ."),
        ("Early life\r\n \r\nshe was born", "Early life | she was born"),
        ("Dear Tom,\nI am well.", "Dear Tom , | I am well ."),
        (
            "Buy:\n- eggs\n- milk\n1. Mix it.\nb) bake",
            "Buy : | - eggs | - milk | 1. Mix it . | b) bake",
        ),
        ("eggs\nmilk\nflour", "eggs | milk | flour"),
        ("# Use\nrun it.\n\nNotes\n-----\nnone.", "# Use | run it . | Notes | ----- | none ."),
    ]);
}

#[test]
fn a_paragraph_on_each_line_is_not_wrapping() {
    let heading = "How the painters of the northern valleys came to be known abroad too";
    let paragraph =
        "They sent their work to every fair that would have it, year upon year. ".repeat(3);
    let found = cut(&format!("{heading}\n{paragraph}\n{heading}\n{paragraph}"));
    assert_eq!(found.matches("too | They").count(), 2, "{found}");
    assert_eq!(cut(&format!("{heading}\n").repeat(6)).matches(" | ").count(), 5);
}

#[test]
fn wrapped_lines_run_on() {
    for (wrapped, joint) in [
        ("Mira sold\nher bike.", " "),
        ("Mira sold the\nRaleigh.", " "),
        ("Last week the committee gave its regional painting prize to old Mira\nHolt.", " "),
        ("Last week the committee gave its regional painting prize to old Mira\n- again.", " "),
        ("Last week the committee gave\nits painting prize to old Mira\nHolt.", " "),
        ("She is a well-\nknown non-\nsmoker at http://example.org/a-\nb today.", ""),
    ] {
        assert_eq!(cut(wrapped), cut(&wrapped.replace('\n', joint)));
    }
}

#[test]
fn spans_slice_the_text_as_given() {
    let text = "\u{FEFF}Mira\t Holt (1901--1980)\r\nwrote.";
    let tokenized = tokenize(text).unwrap();
    let range = |first, last| tokenized.byte_range(Span::new(first, last).unwrap());
    assert_eq!(&text[range(0, 1).unwrap()], "Mira\t Holt");
    assert_eq!(CharOffsets::new(text).range(range(7, 7).unwrap()), Some(26..31));
    assert_eq!(range(7, 9), None);
}

#[test]
fn empty_text_has_no_sentences() {
    for text in ["", " \r\n\t", "\u{FEFF}"] {
        assert!(tokenize(text).unwrap().document().sentences().is_empty());
    }
}

#[test]
fn text_past_the_limits_is_refused() {
    let error = tokenize(&"a".repeat(MAX_TEXT_BYTES + 1)).unwrap_err();
    assert!(matches!(error, Error::TooManyBytes { .. }));
    assert_eq!(tokenize(&",".repeat(MAX_WORDS + 1)), Err(Error::TooManyWords));
}
