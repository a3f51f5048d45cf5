//! Any text with any clusters, rewritten and shown: as plain text, as Markdown, and in a caller's
//! own words.

#![no_main]

use std::ops::Range;

use coref_core::{Cluster, Document};
use coref_fuzz::marked::Marked;
use coref_render::{Annotated, Error, HtmlWriter, RewriteOptions, Rewritten};
use coref_text::markdown_prose;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let marked = Marked::parse(&String::from_utf8_lossy(bytes));
    let text = marked.text.as_str();
    let prose = checked_prose(text);
    let cut = |text| coref_text::tokenize(text).unwrap().into_parts();
    for (document, words) in [cut(text), cut(&prose), callers_words(text)] {
        let clusters = marked.clusters(&words);
        let score = |span: &coref_core::Span| if span.last() % 7 == 6 { 0.25 } else { 1.0 };
        let scores: Vec<Vec<f32>> =
            clusters.iter().map(|cluster| cluster.spans().iter().map(score).collect()).collect();
        let annotated = Annotated::new(text, &document, &words, &clusters).unwrap();
        let annotated = annotated.with_scores(&scores).unwrap();
        let options = RewriteOptions::default();
        for options in [options.threshold(0.5), options.nominals(true)] {
            let rewritten = annotated.rewrite(options);
            check_edits(text, &rewritten);
            check_replaced_words(text, &words, &clusters, &rewritten);
        }
        // The mentions fall on other words, so the key is partly right.
        let shifted: Vec<_> = words.iter().map(|word| word.start + 2..word.end + 2).collect();
        check_page(text, &annotated, &marked.clusters(&shifted));
    }
});

/// Markdown's prose is the text with some of it blanked.
fn checked_prose(text: &str) -> String {
    let prose = markdown_prose(text).unwrap_or_else(|_| text.to_owned());
    assert_eq!(prose.len(), text.len());
    for (old, new) in text.bytes().zip(prose.bytes()) {
        assert!(old == new || new.is_ascii_whitespace());
    }
    prose
}

/// Words that the tokeniser would never give: cut at spaces alone, so even empty, with any tags
/// and speakers.
fn callers_words(text: &str) -> (Document, Vec<Range<usize>>) {
    const TAGS: [&str; 7] = ["NN", "PRP$", "PRP", "NNP", "VBD", "NNS", "JJ"];
    let words: Vec<&str> = text.split(' ').collect();
    let mut document = Document::new(
        text,
        words.split_inclusive(|word| word.ends_with('.')).map(<[&str]>::to_vec),
    );
    let tags = words.iter().map(|word| TAGS[word.len() % TAGS.len()].to_owned());
    document.set_column("pos_tags", tags.collect()).unwrap();
    document.set_speakers((0..words.len()).map(|word| Some(words[word / 8]))).unwrap();
    let ranges = words.iter().scan(0, |start, word| {
        let range = *start..*start + word.len();
        *start = range.end + 1;
        Some(range)
    });
    (document, ranges.collect())
}

/// Edits are in order, all between them is unchanged, and ranges map both ways.
fn check_edits(text: &str, rewritten: &Rewritten) {
    let check_maps = |old: Range<usize>, new: Range<usize>| {
        assert_eq!(rewritten.to_rewritten(old.clone()), Some(new.clone()));
        assert_eq!(rewritten.to_original(new), Some(old));
    };
    let (mut old_end, mut new_end) = (0, 0);
    for edit in rewritten.edits() {
        let (old, new) = (old_end..edit.original.start, new_end..edit.rewritten.start);
        assert_eq!(text[old.clone()], rewritten.text()[new.clone()]);
        check_maps(old, new);
        check_maps(edit.original.clone(), edit.rewritten.clone());
        let last_byte = edit.rewritten.end - 1..edit.rewritten.end;
        assert_eq!(rewritten.to_original(last_byte), Some(edit.original.clone()));
        (old_end, new_end) = (edit.original.end, edit.rewritten.end);
    }
    assert_eq!(text[old_end..], rewritten.text()[new_end..]);
    check_maps(old_end..text.len(), new_end..rewritten.text().len());
}

/// An edit takes a mention and at most its clitic, with no markup, and puts a name of its cluster.
fn check_replaced_words(
    text: &str,
    words: &[Range<usize>],
    clusters: &[Cluster],
    rewritten: &Rewritten,
) {
    for edit in rewritten.edits() {
        let spans = clusters[edit.cluster].spans();
        assert!(spans.contains(&edit.mention) && spans.contains(&edit.source));
        assert_eq!(edit.original.start, words[edit.mention.first()].start);
        let mut ends = edit.mention.last()..edit.mention.last() + 2;
        let last = ends.find(|&word| words[word].end == edit.original.end).unwrap();
        for pair in words[edit.mention.first()..=last].windows(2) {
            assert_eq!(text[pair[0].end..pair[1].start].trim(), "");
        }
        let name = &rewritten.text()[edit.rewritten.clone()];
        assert!(!name.trim().is_empty() && !name.contains(['\n', '\r']), "{name:?}");
    }
}

/// The page has only its own elements, they are balanced, and between them is the whole text.
fn check_page(text: &str, annotated: &Annotated, key: &[Cluster]) {
    const ELEMENTS: &str = "section header h2 h3 p a div span i aside button b bdi small input";
    let mut writer = HtmlWriter::new(Vec::new(), text).unwrap();
    match writer.write_with_key(annotated, key) {
        Err(Error::TooDeep { .. }) => return,
        outcome => outcome.unwrap(),
    }
    let page = String::from_utf8(writer.finish().unwrap()).unwrap();
    let section = &page[page.rfind("<section").unwrap()..page.rfind("</main>").unwrap()];
    let (mut open, mut shown) = (Vec::new(), String::new());
    for piece in section.split('<').skip(1) {
        let (tag, after) = piece.split_once('>').unwrap();
        assert!(tag.matches('"').count() % 2 == 0 && !after.contains('>'), "{piece}");
        match tag.split(' ').next().unwrap() {
            "input" => {}
            name if name.starts_with('/') => assert_eq!(open.pop(), Some(&name[1..])),
            name => open.push(ELEMENTS.split(' ').find(|known| *known == name).unwrap()),
        }
        if open.starts_with(&["section", "div"]) {
            shown += after;
        }
    }
    assert!(open.is_empty());
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    let shown = escapes.iter().fold(shown, |shown, (escape, c)| shown.replace(escape, c));
    assert_eq!(shown, text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{FFFD}"));
}
