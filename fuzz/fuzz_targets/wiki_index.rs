//! A damaged index gives an error or the right answer, never a wrong one.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use coref_fuzz::check_message;
use coref_fuzz::scratch::Scratch;
use coref_wiki::{Builder, Index};

/// Enough for several blocks.
const PAGES: usize = 60;

static SOUND: LazyLock<(Vec<u8>, Index)> = LazyLock::new(|| {
    let page = |number| {
        let text = match number % 3 {
            0 => "[[Category:Poets]]".to_owned(),
            _ => format!("#REDIRECT [[Page {}]]", number / 2),
        };
        format!("<page><title>Page {number}</title><revision><text>{text}</text></revision></page>")
    };
    let dump = format!("<mediawiki>{}</mediawiki>", (0..PAGES).map(page).collect::<String>());
    let folder = Scratch::empty();
    let path = folder.path("wiki.index");
    Builder::new(&path).dump_stream(dump.as_bytes(), "dump.xml").unwrap();
    (fs::read(&path).unwrap(), Index::open(&path).unwrap())
});

libfuzzer_sys::fuzz_target!(|edits: Vec<(u8, u16, u16)>| {
    let (sound_bytes, sound) = &*SOUND;
    let mut bytes = sound_bytes.clone();
    // Flipping bits, and not setting them, keeps the fuzzer from pasting in a checksum that it saw.
    for (kind, place, value) in edits {
        let [at, other] = [place, value].map(|offset| usize::from(offset) % bytes.len());
        let length = usize::from(kind).min(bytes.len() - at.max(other));
        match kind % 8 {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, value as u8),
            2 => bytes.copy_within(other..other + length, at),
            3 => bytes[at..at + length].fill(0),
            _ => bytes[at] ^= value as u8,
        }
    }
    let folder = Scratch::empty();
    let index = match Index::open(folder.write("wiki.index", &bytes)) {
        Ok(index) => index,
        Err(error) => return check_message(&error),
    };
    for name in (0..=PAGES).step_by(4).map(|number| format!("Page {number}")) {
        match index.link(&name) {
            Ok(link) => assert_eq!(link, sound.link(&name).unwrap()),
            Err(error) => assert_ne!(&bytes, sound_bytes, "{error}"),
        }
    }
});
