use std::io;

use coref_render::{Error, HtmlWriter};

use crate::*;

pub fn page(given: &Given, key: Option<&[Cluster]>) -> String {
    let mut writer = HtmlWriter::new(Vec::new(), given.document.id()).unwrap();
    match key {
        Some(key) => writer.write_with_key(&given.annotated(), key).unwrap(),
        None => writer.write(&given.annotated()).unwrap(),
    }
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

/// The page's text, and the text of each mention with all its pieces, outer first, with its tag.
pub fn read(page: &str) -> (String, Vec<(String, String)>) {
    let start = page.find("<div class=\"text\">").unwrap();
    let (mut text, mut mentions) = (String::new(), Vec::<(String, String)>::new());
    let (mut open, mut cut) = (Vec::new(), Vec::new());
    for piece in page[start..page.find("\n<aside").unwrap()].split('<').skip(1) {
        let (tag, after) = piece.split_once('>').unwrap();
        match tag {
            "i class=\"cut\"" => cut.push(*open.last().unwrap()),
            "/span" => drop(open.pop().unwrap()),
            "/div" => assert!(open.is_empty()),
            _ if tag.starts_with("span class=\"m more") => open.push(cut.pop().unwrap()),
            _ if tag.starts_with("span") => {
                open.push(mentions.len());
                mentions.push((String::new(), tag.to_owned()));
            }
            _ => {}
        }
        let after = after.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"");
        let after = after.replace("&amp;", "&");
        open.iter().for_each(|&index: &usize| mentions[index].0 += &after);
        text += &after;
    }
    (text, mentions)
}

#[test]
fn nested_and_crossing_mentions_cover_their_words() {
    let mut given = Given::new("one two  three\nfour five");
    given.clusters = vec![cluster(&[(0, 2), (1, 1)]), cluster(&[(1, 3), (2, 4)])];
    given.scores = vec![vec![1.0; 2]; 2];
    let (text, mentions) = read(&page(&given, None));
    assert_eq!(text, given.text);
    let texts: Vec<_> = mentions.into_iter().map(|mention| mention.0).collect();
    assert_eq!(texts, ["one two  three", "two  three\nfour", "two", "three\nfour five"]);
}

#[test]
fn each_kind_of_error_is_marked() {
    let key = Given::new("{1 Mira} met {2 Ann}. {1 She} fed {2 her} cat. {2 Ann} saw it.");
    let given = Given::new("{1 Mira} met Ann. {1 She} fed {1 her} cat. {2 Ann} saw {2 it}.");
    let errors: Vec<String> = (read(&page(&given, Some(&key.clusters))).1.into_iter())
        .filter_map(|(text, tag)| {
            Some(format!("{text} {}", tag.split_once("data-error=\"")?.1.split('"').next()?))
        })
        .collect();
    assert_eq!(errors, ["Ann missed", "her link", "Ann split", "it extra"]);
    assert!(!page(&given, None).contains("<h3>Errors"));
}

#[test]
fn an_error_names_its_antecedent_and_the_keys() {
    let key = Given::new("{1 Mira} met {2 Ann}. {1 She} fed {2 her} cat.");
    let given = Given::new("{1 Mira} met Ann. {1 She} fed {1 her} cat.");
    let mentions = read(&page(&given, Some(&key.clusters))).1;
    let named = |attribute: &str| {
        let index = mentions[3].1.split_once(attribute).unwrap().1.split('"').nth(1).unwrap();
        &*mentions[index.parse::<usize>().unwrap()].0
    };
    assert_eq!([named("data-linked"), named("data-wanted")], ["She", "Ann"]);
}

#[test]
fn a_users_text_stays_text() {
    let mut given = Given::new("{1 <u>Mira</u>} & \"x\" &lt; \0 {1 she}");
    given.document.set_id("</title><u>");
    let speakers = vec![Some("\"><u>"); given.word_ranges.len()];
    given.document.set_speakers(speakers).unwrap();
    let page = page(&given, None);
    assert!(!page.contains("<u>") && !page.contains('\0'));
    assert_eq!(read(&page).0, given.text.replace('\0', "\u{FFFD}"));
}

#[test]
fn a_long_text_is_cut_into_blocks_and_loses_nothing() {
    for separator in ["\n", "\r", " "] {
        let given = Given::new(&format!("{{1 Mira}} sold {{1 her}} bike.{separator}").repeat(1500));
        let page = page(&given, None);
        assert!(page.matches("</div><div>").count() >= 2);
        assert_eq!(read(&page).0, given.text);
    }
}

#[test]
fn a_refused_document_leaves_the_page_whole() {
    let mut deep = Given::new(&"word ".repeat(65));
    deep.clusters = vec![Cluster::new((0..65).map(|first| Span::new(first, 64).unwrap()))];
    deep.scores = vec![vec![1.0; 65]];
    let empty = Given::new("");
    let mut writer = HtmlWriter::new(Vec::new(), "").unwrap();
    assert!(matches!(writer.write(&deep.annotated()), Err(Error::TooDeep { word: 64, .. })));
    let outside = writer.write_with_key(&empty.annotated(), &[cluster(&[(0, 0)])]);
    assert!(matches!(outside, Err(Error::Span { .. })));
    writer.write(&empty.annotated()).unwrap();
    assert_eq!(String::from_utf8(writer.finish().unwrap()).unwrap(), page(&empty, None));
}

#[test]
fn a_failed_write_is_reported() {
    let mut full = [0; 100];
    let finished = HtmlWriter::new(&mut full[..], "").and_then(HtmlWriter::finish);
    assert!(matches!(finished, Err(Error::Io(error)) if error.kind() == io::ErrorKind::WriteZero));
}
