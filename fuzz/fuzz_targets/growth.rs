//! Time grows in step with length. A fuzzer's inputs are too short to show that, so here each
//! piece between two `§` is repeated. The first byte picks what reads the result.

#![no_main]

use std::io;
use std::time::{Duration, Instant};

use coref_corpus::{Format, Reader, Writer};
use coref_fuzz::marked::Marked;
use coref_fuzz::scratch::Scratch;
use coref_render::{Annotated, HtmlWriter, RewriteOptions};
use coref_text::markdown_prose;
use coref_wiki::Builder;

const SHORT_BYTES: usize = 2 << 10;
const LONG_BYTES: usize = 16 << 10;
/// Linear time reads this well inside the timeout, and quadratic time does not.
const HUGE_BYTES: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((subject, pattern)) = bytes.split_first() else { return };
    let read: fn(&str) = match subject {
        b'c' => |text| copy(text, Format::Conll),
        b'u' => |text| copy(text, Format::Conllu),
        b'j' => |text| copy(text, Format::JsonLines),
        b't' => |text| drop(coref_text::tokenize(text)),
        b'm' => |text| drop(markdown_prose(text)),
        b'r' => render,
        b'w' => build_index,
        _ => return,
    };
    let pattern = String::from_utf8_lossy(pattern);
    let time = |bytes: usize| -> Duration {
        let text = stretched(&pattern, bytes);
        let start = Instant::now();
        read(&text);
        start.elapsed()
    };
    // Timings are noisy, so they only pick suspects. The fuzzer's timeout is the judge.
    let is_suspect =
        || time(LONG_BYTES) > time(SHORT_BYTES) * 2 * (LONG_BYTES / SHORT_BYTES) as u32;
    if (0..3).all(|_| is_suspect()) {
        time(HUGE_BYTES);
    }
});

/// The pattern, with its repeated pieces sharing about this many bytes.
fn stretched(pattern: &str, bytes: usize) -> String {
    let share = bytes / (pattern.split('§').count() / 2).max(1);
    let pieces = pattern.split('§').enumerate().map(|(index, piece)| {
        piece.repeat(if index % 2 == 1 { share.div_ceil(piece.len().max(1)) } else { 1 })
    });
    pieces.collect()
}

/// In its own format, since another may rightly repeat a long name on every row.
fn copy(text: &str, format: Format) {
    let mut writer = Writer::new(io::sink(), format).unwrap();
    for record in Reader::new(text.as_bytes(), "input", format).flatten() {
        record.running_text();
        writer.write(&record).unwrap();
    }
}

fn render(source: &str) {
    let marked = Marked::parse(source);
    let (document, words) = coref_text::tokenize(&marked.text).unwrap().into_parts();
    let clusters = marked.clusters(&words);
    let annotated = Annotated::new(&marked.text, &document, &words, &clusters).unwrap();
    annotated.rewrite(RewriteOptions::default().nominals(true));
    let key = &clusters[clusters.len() / 2..];
    HtmlWriter::new(io::sink(), "").unwrap().write_with_key(&annotated, key).ok();
}

fn build_index(pages: &str) {
    let folder = Scratch::empty();
    let dump = format!("<mediawiki><page><title>{pages}</text></revision></page></mediawiki>");
    Builder::new(folder.path("wiki.index")).dump_stream(dump.as_bytes(), "dump.xml").ok();
}
