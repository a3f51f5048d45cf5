//! The text, with an element around each mention.

use std::io::{self, Write};

use super::COLOURS;
use super::escape::Escaped;
use super::marks::Mark;
use crate::Annotated;

/// The text is cut into blocks that a browser lays out only when they are in view. A block ends at
/// the first line break after this many bytes.
const BLOCK_BYTES: usize = 2_000;

/// A text with no line breaks is cut at a sentence's end after this many.
const LONG_BLOCK_BYTES: usize = 10_000;

pub(super) fn write(out: &mut impl Write, annotated: &Annotated, marks: &[Mark]) -> io::Result<()> {
    let Annotated { text, document, word_ranges, .. } = *annotated;
    let mut waiting = marks.iter().peekable();
    let mut open: Vec<&Mark> = Vec::new();
    let (mut written, mut block_start) = (0, 0);
    write!(out, "<div class=\"text\"><div>")?;
    for (word, bytes) in word_ranges.iter().enumerate() {
        let mut gap = &text[written..bytes.start];
        let speaker = document.speaker(word);
        let is_new_turn = speaker != word.checked_sub(1).and_then(|word| document.speaker(word));
        let line_end = gap.rfind(['\n', '\r']).map(|at| at + 1);
        let opens_sentence =
            || document.sentences().binary_search_by_key(&word, |s| s.start).is_ok();
        let is_full = match bytes.start - block_start {
            ..BLOCK_BYTES => false,
            BLOCK_BYTES..LONG_BLOCK_BYTES => line_end.is_some(),
            _ => line_end.is_some() || opens_sentence(),
        };
        if open.is_empty() && (is_full || is_new_turn) {
            let (before, after) = gap.split_at(line_end.unwrap_or(gap.len()));
            write!(out, "{}</div><div", Escaped(before))?;
            if let Some(speaker) = speaker {
                write!(out, " data-speaker=\"{}\"", Escaped(speaker))?;
            }
            write!(out, ">")?;
            (gap, block_start) = (after, bytes.start);
        }
        write!(out, "{}", Escaped(gap))?;
        while let Some(mark) = waiting.next_if(|mark| mark.span.first() == word) {
            start_tag(out, mark, false)?;
            open.push(mark);
        }
        write!(out, "{}", Escaped(&text[bytes.clone()]))?;
        written = bytes.end;
        close_ended(out, &mut open, word)?;
    }
    write!(out, "{}</div></div>", Escaped(&text[written..]))
}

/// Elements cannot cross, so a mention that outlasts an earlier one is closed with it and goes on
/// as a further piece.
fn close_ended(out: &mut impl Write, open: &mut Vec<&Mark>, word: usize) -> io::Result<()> {
    let Some(outermost) = open.iter().position(|mark| mark.span.last() == word) else {
        return Ok(());
    };
    let closed = open.split_off(outermost);
    for mark in closed.iter().rev() {
        let cut = if mark.span.last() == word { "" } else { "<i class=\"cut\"></i>" };
        write!(out, "{cut}</span>")?;
    }
    for mark in closed.into_iter().filter(|mark| mark.span.last() != word) {
        start_tag(out, mark, true)?;
        open.push(mark);
    }
    Ok(())
}

fn start_tag(out: &mut impl Write, mark: &Mark, is_further_piece: bool) -> io::Result<()> {
    write!(out, "<span class=\"m")?;
    if is_further_piece {
        write!(out, " more")?;
    }
    match mark.cluster {
        Some(cluster) => write!(out, " c{}\" data-entity=\"{}\"", cluster % COLOURS, cluster + 1)?,
        None => write!(out, "\"")?,
    }
    if let Some(score) = mark.score {
        write!(out, " data-score=\"{score:.2}\"")?;
    }
    if let Some(cluster) = mark.key_cluster {
        write!(out, " data-key=\"{}\"", cluster + 1)?;
    }
    if let Some(fault) = mark.fault {
        write!(out, " data-error=\"{}\"", fault.code())?;
    }
    if let Some(index) = mark.antecedent {
        write!(out, " data-linked=\"{index}\"")?;
    }
    if let Some(index) = mark.key_antecedent {
        write!(out, " data-wanted=\"{index}\"")?;
    }
    write!(out, "{}>", if is_further_piece { "" } else { " tabindex=\"0\"" })
}
