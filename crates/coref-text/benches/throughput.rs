//! Speed on prose, and on text that would show a rule to be slower than linear.

use std::time::Instant;

const PROSE: &str = "Dr. Mira Holt (1901--1980) didn’t sell the well-known painting until the \
    spring of 1952, when her brother came home from the north and asked what had become of it. \
    “It’s in the attic,” she said. They carried it down together and took it to a dealer in town.\n\n";

const HARD: [&str; 14] = [
    "a",
    "é",
    "word ",
    "a.",
    "a-",
    "non-",
    "www.non-\n",
    "a's",
    "1,",
    ". ",
    "A. ",
    "a.[",
    "🇳",
    "a\n",
];

/// Nanoseconds a byte and words a second, at best of three.
fn measure(piece: &str, bytes: usize) -> Result<(f64, f64), coref_text::Error> {
    let text = piece.repeat(bytes / piece.len());
    let (mut seconds, mut words) = (f64::INFINITY, 0);
    for _ in 0..3 {
        let start = Instant::now();
        words = coref_text::tokenize(&text)?.word_ranges().len();
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    Ok((seconds * 1e9 / text.len() as f64, words as f64 / seconds))
}

fn main() -> Result<(), coref_text::Error> {
    println!("prose: {:.1} million words a second", measure(PROSE, 3 << 20)?.1 / 1e6);
    for piece in HARD {
        let (small, large) = (measure(piece, 1 << 18)?.0, measure(piece, 1 << 20)?.0);
        println!("{piece:?} repeated: {small:.0} ns a byte at 256 KiB, {large:.0} at 1 MiB");
    }
    Ok(())
}
