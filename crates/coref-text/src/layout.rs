//! Which line breaks end a sentence, and which are only wrapping?

use std::ops::Range;

use coref_core::english::plain_letters;
use coref_core::limits::MAX_WORDS;

use crate::Error;
use crate::chars::{
    SOFT_HYPHEN, is_closer, is_hyphen, is_line_break, is_space, is_terminal, prefix,
    starts_in_lower_case,
};
use crate::lexicon::DANGLING;

/// A line shorter than this says nothing about where the text is wrapped.
const NARROWEST_MARGIN: usize = 25;

/// The margins that we assume of a text too short to show its own.
const USUAL_MARGINS: Range<usize> = 66..101;

/// Wrapped text does not break this often without once breaking where a sentence plainly runs on.
const TELLING_BREAKS: usize = 5;

/// A line that is not blank, without the space around it.
struct Line<'a> {
    text: &'a str,
    start: usize,
    /// In characters, with the indent.
    width: usize,
    after_blank: bool,
}

/// The stretches of text that no sentence crosses: paragraphs, headings and list items.
pub(crate) fn blocks(text: &str) -> Result<Vec<Range<usize>>, Error> {
    let lines = lines(text)?;
    let text_margin = shown_margin(&lines).or_else(|| assumed_margin(&lines));
    let mut blocks = Vec::new();
    for paragraph in lines.chunk_by(|_, next| !next.after_blank) {
        let layout = Layout {
            margin: shown_margin(paragraph).or(text_margin),
            is_prose: paragraph.iter().any(Line::ends_with_stop),
        };
        let mut first = &paragraph[0];
        for (index, line) in paragraph.iter().enumerate() {
            let next = paragraph.get(index + 1);
            if next.is_none_or(|next| layout.ends_block(first, line, next)) {
                blocks.push(first.start..line.start + line.text.len());
                first = next.unwrap_or(first);
            }
        }
    }
    Ok(blocks)
}

fn lines(text: &str) -> Result<Vec<Line<'_>>, Error> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut after_blank = true;
    for raw in text.split_inclusive(is_line_break) {
        let unindented = raw.trim_start_matches(is_space);
        let trimmed = unindented.trim_end_matches(is_space);
        if !trimmed.is_empty() {
            if lines.len() == MAX_WORDS {
                return Err(Error::TooManyWords);
            }
            let indent = &raw[..raw.len() - unindented.len()];
            let width = indent.matches(char::is_whitespace).count()
                + plain_letters(trimmed).chars().count();
            lines.push(Line { text: trimmed, start: start + indent.len(), width, after_blank });
            after_blank = raw.ends_with('\u{2029}');
        } else if raw != "\n" || !text[..start].ends_with('\r') {
            after_blank = true;
        }
        start += raw.len();
    }
    Ok(lines)
}

/// Each line with the next, where no blank line parts them.
fn breaks<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = (&'a Line<'a>, &'a Line<'a>)> {
    lines.iter().zip(lines.iter().skip(1)).filter(|(_, next)| !next.after_blank)
}

/// The usual width of the lines that stop in mid-sentence, unless far longer lines outnumber them.
fn shown_margin(lines: &[Line]) -> Option<usize> {
    let mut widths: Vec<usize> = breaks(lines)
        .filter(|(line, next)| line.width >= NARROWEST_MARGIN && line.runs_on_to(next))
        .map(|(line, _)| line.width)
        .collect();
    let count = widths.len();
    let median = *(count > 0).then(|| widths.select_nth_unstable(count / 2).1)?;
    let longer = lines.iter().filter(|line| line.width > median * 3 / 2 && line.text.contains(' '));
    (longer.count() < count).then_some(median)
}

/// The margin of a text with no line that plainly stops in mid-sentence, if it may yet be wrapped.
fn assumed_margin(lines: &[Line]) -> Option<usize> {
    let widest =
        lines.iter().filter(|line| line.text.contains(' ')).map(|line| line.width).max()?;
    let open = breaks(lines).filter(|(line, _)| !line.ends_with_stop()).count();
    (widest < USUAL_MARGINS.end && open < TELLING_BREAKS).then(|| widest.max(USUAL_MARGINS.start))
}

/// What a paragraph shows about its own line breaks.
struct Layout {
    margin: Option<usize>,
    /// Some line ends as a sentence does, so this is no bare list.
    is_prose: bool,
}

impl Layout {
    /// Whether the block that began at `first` ends between `line` and `next`.
    fn ends_block(&self, first: &Line, line: &Line, next: &Line) -> bool {
        let full = self.is_full(line, next);
        if line.is_markup() || next.is_markup() {
            true
        } else if list_marker(next.text).is_some() {
            // Wrapping can leave a dash or a number at the start of a line, too.
            !full || list_marker(first.text).is_some() || line.text.ends_with(':')
        } else {
            !(full || line.dangles() || (self.is_prose && line.runs_on_to(next)))
        }
    }

    /// Whether the next word would have passed the margin, give or take a tenth for ragged lines.
    fn is_full(&self, line: &Line, next: &Line) -> bool {
        let next_word = plain_letters(prefix(next.text, |c| c != ' ')).chars().count();
        self.margin.is_some_and(|margin| line.width + 1 + next_word > margin * 9 / 10)
    }
}

impl Line<'_> {
    fn ends_with_stop(&self) -> bool {
        self.text.trim_end_matches(is_closer).ends_with(is_terminal)
    }

    /// Whether the line ends as only the middle of a sentence can.
    fn dangles(&self) -> bool {
        let written = self.text.rsplit(is_space).next().unwrap_or_default();
        let broken_word = written.strip_suffix(|c| is_hyphen(c) || c == SOFT_HYPHEN);
        let last_word = &*plain_letters(written);
        (last_word.ends_with(',') && self.width >= NARROWEST_MARGIN)
            || broken_word.is_some_and(|word| word.ends_with(char::is_alphabetic))
            || (starts_in_lower_case(last_word) && DANGLING.has(last_word))
    }

    fn runs_on_to(&self, next: &Line) -> bool {
        let continues = starts_in_lower_case(next.text) && list_marker(next.text).is_none();
        self.dangles() || (continues && !self.ends_with_stop())
    }

    /// A Markdown heading, table row, fence, rule or underline.
    fn is_markup(&self) -> bool {
        let is_rule = self.text.len() >= 3 && self.text.chars().all(|c| "-=*_~".contains(c));
        let is_heading =
            self.text.starts_with('#') && self.text.trim_start_matches('#').starts_with(' ');
        let is_row = self.text.starts_with('|') && self.text.ends_with('|');
        is_rule || is_heading || is_row || self.text.starts_with("```")
    }
}

/// The bullet or number that opens a list item: `-`, `•`, `3.`, `2.1.`, `b)` or `(b)`.
pub(crate) fn list_marker(text: &str) -> Option<&str> {
    // Bounded, since a block's first line is read again for each later one.
    let end = text.char_indices().take(32).find(|&(_, c)| is_space(c))?.0;
    let marker = &text[..end];
    let is_number = |label: &str| {
        (1..=2).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_marker = if let Some(label) = marker.strip_suffix(')') {
        let label = label.strip_prefix('(').unwrap_or(label);
        is_number(label) || matches!(label.as_bytes(), [b'a'..=b'z'])
    } else if let Some(label) = marker.strip_suffix('.') {
        label.split('.').all(is_number)
    } else {
        matches!(marker, "-" | "*" | "+" | "•" | "◦" | "▪" | "‣" | "●" | "·")
    };
    is_marker.then_some(marker)
}
