use std::fs;
use std::io::{self, Read};

use coref_wiki::{Builder, Error, Index};

use crate::{Site, bzip, dump, dump_of, linked, numbered_dump};

#[test]
fn a_dump_cut_anywhere_leaves_no_index() {
    let (site, dump) = (Site::new(), dump());
    let whole = dump.trim_end().as_bytes();
    for bytes in [whole.to_vec(), bzip(whole)] {
        for len in (0..bytes.len()).rev().step_by(7) {
            assert!(site.build(&bytes[..len]).is_err(), "{len}");
            assert!(site.is_empty());
        }
    }
}

#[test]
fn a_damaged_dump_is_named_with_its_cause_and_the_old_index_stays() {
    let site = Site::new();
    site.build(dump()).unwrap();
    let old = site.bytes();
    let mut flipped = bzip(dump().as_bytes());
    let checksum = flipped.len() - 2;
    flipped[checksum] ^= 1;
    let not_utf8 = dump().bytes().map(|byte| if byte == b'J' { 0xE9 } else { byte }).collect();
    let cases: [(Vec<u8>, &str); 9] = [
        (flipped, "the file is damaged"),
        (not_utf8, "dump.xml:10: the XML is damaged"),
        (dump().replace("</title>", "</id>").into(), "dump.xml:10: the XML is damaged"),
        (dump().replace("<ns>0", "<ns>x").into(), "dump.xml:11: <ns> is not a number"),
        (dump().replace("</mediawiki>", "").into(), "cut short"),
        (dump_of([("A", "<b>".repeat(40))]).into(), "nest"),
        (dump_of([("Talk:A", "")]).into(), "no articles"),
        (b"<html></html>".into(), "not a Wikipedia dump"),
        (b"{}".into(), "not a Wikipedia dump"),
    ];
    for (bytes, cause) in cases {
        let error = site.build(bytes).unwrap_err().to_string();
        assert!(error.starts_with("dump.xml") && error.contains(cause), "{error}");
        assert_eq!(site.bytes(), old);
    }
}

#[test]
fn an_endless_page_is_refused() {
    let endless = b"<mediawiki><page><revision><text>".chain(io::repeat(b'a'));
    let error = Site::new().builder().dump_stream(endless, "dump.xml").unwrap_err();
    assert!(error.to_string().contains("longer than the limit of 64 MiB"), "{error}");
}

#[test]
fn a_bad_place_for_the_index_is_refused_before_reading() {
    let site = Site::new();
    for out in [site.0.path().to_owned(), site.path().join("missing/wiki.index")] {
        assert_eq!(
            Builder::new(&out).dump_stream(io::empty(), "dump.xml").unwrap_err().path(),
            out
        );
    }
}

#[test]
fn damage_to_any_byte_of_an_index_is_an_error_and_never_a_wrong_link() {
    let site = Site::new();
    site.build(numbered_dump(50)).unwrap();
    let sound = site.bytes();
    assert!(sound.len() > 3 * 400, "several blocks");
    let link_all = || -> Result<(), Error> {
        let index = Index::open(site.path())?;
        for title in (0..50).step_by(3).map(|page| format!("Page {page}")) {
            let link = index.link(&title)?.unwrap();
            assert_eq!((link.title(), link.categories()), (&*title, &["poet"][..]));
        }
        Ok(())
    };
    link_all().unwrap();
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped[..], &sound[..at]] {
            fs::write(site.path(), damaged).unwrap();
            assert_eq!(link_all().unwrap_err().path(), site.path(), "byte {at}");
        }
    }
}

#[test]
fn a_newer_index_says_so() {
    let site = Site::new();
    assert_eq!(linked(&site.build(numbered_dump(1)).unwrap(), "Page 0"), "Page 0: poet");
    let mut bytes = site.bytes();
    bytes[8] = 2;
    fs::write(site.path(), bytes).unwrap();
    assert!(Index::open(site.path()).unwrap_err().to_string().contains("format version 2"));
}
