//! What must hold for any text and any clusters.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::page::{page, read};
use crate::*;

const PIECES: &str = "she her Her it its they them their I my that Mira Zoë İz ß Holt The the a A lot \
    of one two cat cats and or who is are gave bought all own in to uh Inc. Dr. 's ' ’s 're 'll n't \
    , , . ? : - — ( ) [ ] \" “ ” < & ` ``` * ** _ # > | $ --- \\ &amp; ](x) <code> http://x 🙂 5";

fn text(random: &mut ChaCha8Rng) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let gaps = [" ", " ", " ", " ", "", "\n", "\r\n\r\n", "\t"];
    let length = random.random_range(0..30);
    (0..length)
        .flat_map(|_| [pieces.choose(random), gaps.choose(random)])
        .flatten()
        .copied()
        .collect()
}

fn clusters(random: &mut ChaCha8Rng, words: usize) -> Vec<Cluster> {
    let mut span = || {
        let first = random.random_range(0..words);
        let extra = *[0, 0, 0, 1, 1, 2, 3, 6].choose(random).unwrap();
        Span::new(first, (first + extra).min(words - 1)).unwrap()
    };
    (0..words.min(4)).map(|size| Cluster::new((0..size + 2).map(|_| span()))).collect()
}

fn cases() -> impl Iterator<Item = Given> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    (0..2000).map(move |case| {
        let text = text(&mut random);
        let mut given = if case % 3 == 0 { Given::markdown(&text) } else { Given::new(&text) };
        given.clusters = clusters(&mut random, given.word_ranges.len());
        given.scores = given.clusters.iter().map(|c| vec![1.0; c.spans().len()]).collect();
        given
    })
}

#[test]
fn edits_account_for_every_change() {
    let mut edits = 0;
    for given in cases() {
        let rewritten = given.annotated().rewrite(RewriteOptions::default().nominals(true));
        let mut undone = rewritten.text().to_owned();
        for edit in rewritten.edits().iter().rev() {
            undone.replace_range(edit.rewritten.clone(), &given.text[edit.original.clone()]);
            assert_eq!(rewritten.to_original(edit.rewritten.clone()), Some(edit.original.clone()));
            assert_eq!(rewritten.to_rewritten(edit.original.clone()), Some(edit.rewritten.clone()));
            edits += 1;
        }
        assert_eq!(undone, given.text);
        assert!(rewritten.edits().windows(2).all(|e| e[0].original.end <= e[1].original.start));
    }
    assert!(edits > 100, "{edits}");
}

#[test]
fn the_page_has_the_whole_text_and_every_mention() {
    for given in cases() {
        let (text, mentions) =
            read(&page(&given, Some(&given.clusters[..given.clusters.len() / 2])));
        assert_eq!(text, given.text);
        for span in given.clusters.iter().flat_map(Cluster::spans) {
            let bytes = given.word_ranges[span.first()].start..given.word_ranges[span.last()].end;
            assert!(mentions.iter().any(|mention| mention.0 == text[bytes.clone()]));
        }
    }
}

#[test]
fn prose_keeps_every_offset() {
    for Given { text, .. } in cases() {
        let prose = markdown_prose(&text).unwrap();
        assert_eq!(prose.len(), text.len());
        for (old, new) in text.bytes().zip(prose.bytes()) {
            assert!(old == new || new.is_ascii_whitespace());
        }
    }
}
