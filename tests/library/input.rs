use coref::{Cancellation, Document, ErrorKind, Turn, limits};

use super::*;

#[test]
fn the_readme_example() {
    assert_eq!(
        texts(&resolve("Mira sold her bike. She misses it.")),
        [&["Mira", "her", "She"][..], &["her bike", "it"]]
    );
}

#[test]
fn offsets_count_characters_and_bytes() {
    let found = resolve("🙂 Zoë left. She waved.");
    let she = mentions(&found).find(|mention| mention.text() == "She").unwrap();
    assert_eq!((she.char_range(), she.byte_range()), (12..15, 16..19));
}

#[test]
fn slicing_the_original_gives_each_mention() {
    let dashes = "Mira (1901--1980) wrote poems. She sold her books herself.".to_owned();
    for text in [
        dashes,
        STORY.replace(' ', "\t"),
        STORY.replace(' ', "  "),
        format!("\u{feff}{}", STORY.replace(". ", ".\r\n")),
    ] {
        let found = resolve(&text);
        assert!(mentions(&found).count() > 2);
        for mention in mentions(&found) {
            let by_characters: String = text
                .chars()
                .take(mention.char_range().end)
                .skip(mention.char_range().start)
                .collect();
            assert_eq!([&text[mention.byte_range()], &by_characters], [mention.text(); 2]);
        }
    }
}

#[test]
fn curly_quotes_and_wrapping_change_no_cluster() {
    let curly = STORY.replace("\"I", "“I").replace(",\"", ",”").replace('\'', "’");
    let (mut wrapped, mut column) = (String::new(), 0);
    for word in STORY.split(' ') {
        column += word.len() + 1;
        if column > 70 {
            column = word.len();
        }
        wrapped.extend([if column == word.len() { "\n" } else { " " }, word]);
    }
    let plain = resolve(STORY);
    assert!(plain.clusters().len() > 1 && wrapped.lines().count() > 3);
    for text in [curly, wrapped] {
        assert_eq!(resolve(text).document().clusters(), plain.document().clusters());
    }
}

#[test]
fn next_to_no_text_has_no_clusters() {
    for input in [
        "".into(),
        " \n\t".into(),
        "Hi".into(),
        Input::turns([]),
        Input::tokens([[""]]),
        Input::markdown("```\nshe her\n```"),
    ] {
        assert!(resolve(input).clusters().is_empty());
    }
}

#[test]
fn spans_count_the_callers_tokens() {
    let found = resolve(Input::tokens([["New York", "grew", ";", "it", "thrives"]]));
    assert_eq!(found.document().words().len(), 5);
    let found = resolve(Input::tokens([
        vec!["Mary Ann", "sold", "her", "bike", "."],
        vec!["She", "left", "."],
    ]));
    let spans = found.clusters()[0]
        .mentions()
        .iter()
        .map(|mention| (mention.text(), mention.span().first()));
    assert_eq!(spans.collect::<Vec<_>>(), [("Mary Ann", 0), ("her", 2), ("She", 5)]);
}

#[test]
fn words_may_come_with_their_places_in_a_text() {
    let (text, words) =
        ("Mira  sold her bike.", Document::new("d", [["Mira", "sold", "her", "bike", "."]]));
    let found =
        resolve(Input::aligned(text, words.clone(), vec![0..4, 6..10, 11..14, 15..19, 19..20]));
    assert_eq!(mentions(&found).map(Mention::byte_range).collect::<Vec<_>>(), [0..4, 11..14]);
    for ranges in [
        vec![0..4, 6..10],
        vec![0..4, 3..10, 11..14, 15..19, 19..20],
        vec![0..4, 6..10, 11..14, 15..19, 19..21],
    ] {
        assert_eq!(
            RESOLVER.resolve(Input::aligned(text, words.clone(), ranges)).unwrap_err().kind(),
            ErrorKind::Input
        );
    }
}

#[test]
fn i_follows_the_speaker_whatever_the_name() {
    let chat = |a: &str, b: &str| {
        resolve(Input::turns([Turn::new(a, "I cooked."), Turn::new(b, "So I ate.")]))
    };
    for (a, b) in [("A", "B"), ("-", ""), ("Zoë K.", "zoë k.")] {
        assert!(chat(a, b).clusters().is_empty());
        let alone = chat(b, b);
        assert_eq!(
            mentions(&alone).map(|m| (m.turn(), m.char_range())).collect::<Vec<_>>(),
            [(Some(0), 0..1), (Some(1), 3..4)]
        );
    }
}

#[test]
fn code_and_skipped_ranges_hold_no_mentions() {
    let text = "Mira wrote `she = her` and then she left.";
    for input in [Input::markdown(text), Input::text(text).skipping(Some(11..22))] {
        assert_eq!(
            mentions(&resolve(input)).map(|mention| mention.byte_range().start).collect::<Vec<_>>(),
            [0, 32]
        );
    }
    assert_eq!(
        RESOLVER.resolve(Input::text("é").skipping(Some(0..1))).unwrap_err().kind(),
        ErrorKind::Input
    );
}

#[test]
fn a_bad_document_leaves_the_rest_of_its_batch() {
    let huge = "a".repeat(limits::MAX_TEXT_BYTES + 1);
    let results = RESOLVER.resolve_batch([
        STORY.into(),
        Input::text(&huge).with_id("huge"),
        "Hi".into(),
        Input::markdown(huge),
    ]);
    assert_eq!(
        [results[0].as_ref().unwrap(), results[2].as_ref().unwrap()],
        [&resolve(STORY), &resolve("Hi")]
    );
    for (result, name) in [(&results[1], "document `huge`"), (&results[3], "document 3")] {
        let message = result.as_ref().unwrap_err().to_string();
        assert!(message.starts_with(name) && message.contains("limit"), "{message}");
    }
}

#[test]
fn a_result_does_not_depend_on_its_batch() {
    let sentences: Vec<&str> = STORY.split_inclusive(". ").collect();
    let runs = (1..=3).flat_map(|length| sentences.windows(length).map(<[&str]>::concat));
    let odd = ["", "?!", "Oh", &[STORY; 6].join(" ")].map(String::from);
    let texts: Vec<String> = odd.into_iter().chain(runs).collect();
    for (threads, singletons) in [(1, false), (3, true)] {
        let resolver = RESOLVER.with_threads(threads).unwrap().with_singletons(singletons);
        let alone: Vec<_> = texts.iter().map(|text| resolver.resolve(text).unwrap()).collect();
        let together = resolver.resolve_batch(texts.iter().rev()).into_iter().rev();
        assert_eq!(together.map(Result::unwrap).collect::<Vec<_>>(), alone);
    }
}

#[test]
fn a_cancelled_document_leaves_the_rest_of_its_batch() {
    let cancellation = Cancellation::new();
    cancellation.cancel();
    let results =
        RESOLVER.resolve_batch([Input::text(STORY).cancelled_by(&cancellation), STORY.into()]);
    assert_eq!(results[0].as_ref().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(results[1].as_ref().unwrap(), &resolve(STORY));
}

#[test]
fn a_cancelled_call_stops() {
    let cancellation = Cancellation::new();
    let input = Input::text([STORY; 20_000].join(" ")).cancelled_by(&cancellation);
    let call = std::thread::spawn(|| Resolver::builder().threads(1).build()?.resolve(input));
    cancellation.cancel();
    assert_eq!(call.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
}
