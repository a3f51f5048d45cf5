//! A document's rows, and which column is which in its dialect.

use super::is_placeholder;
use crate::Error;
use crate::input::Passage;

/// CoNLL-2012 has this many columns, and one more for each predicate of the sentence.
const FULL_WIDTH: usize = 12;

pub(super) struct Row<'a> {
    pub number: usize,
    pub line: &'a str,
    /// The cells, up to the last that holds anything.
    pub cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// The row on this line, unless that is a comment.
    fn new(number: usize, line: &'a str) -> Option<Self> {
        let text = line.trim_ascii();
        let cells = if text.contains('\t') {
            text.split('\t').map(str::trim_ascii).collect()
        } else {
            text.split_ascii_whitespace().collect()
        };
        let row = Self { number, line, cells };
        // Where the word comes first, it may be `#`.
        let is_word = || {
            row.cells.len() == 2
                && text.contains('\t')
                && (row.has_brackets() || is_placeholder(row.last()))
        };
        (!text.starts_with('#') || is_word()).then_some(row)
    }

    pub fn last(&self) -> &'a str {
        self.cells.last().unwrap_or(&"")
    }

    fn has_brackets(&self) -> bool {
        let cell = self.last();
        cell.contains(['(', ')'])
            && cell.contains(|c: char| c.is_ascii_digit())
            && cell.bytes().all(|byte| byte.is_ascii_digit() || b"()|".contains(&byte))
    }
}

/// The indices of the columns that a dialect has.
#[derive(Default)]
pub(super) struct Layout {
    pub word: Option<usize>,
    pub pos: Option<usize>,
    pub speaker: Option<usize>,
    pub named_entity: Option<usize>,
}

pub(super) struct Table<'a> {
    pub sentences: Vec<Vec<Row<'a>>>,
    /// Whether the last column is empty where there is no mention, as in LitBank.
    pub leaves_blank: bool,
}

impl<'a> Table<'a> {
    pub fn new(passage: &'a Passage) -> Result<Self, Error> {
        let mut sentences = vec![Vec::new()];
        for (number, line) in passage.lines() {
            let Some(sentence) = sentences.last_mut() else { continue };
            if !line.trim_ascii().is_empty() {
                sentence.extend(Row::new(number, line));
            } else if !sentence.is_empty() {
                sentences.push(Vec::new());
            }
        }
        sentences.pop_if(|sentence| sentence.is_empty());
        let table = Self { leaves_blank: leaves_blank(&sentences), sentences };
        table.check_widths(passage)?;
        Ok(table)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row<'a>> {
        self.sentences.iter().flatten()
    }

    /// The row's coreference cell, unless the dialect leaves it blank.
    pub fn coreference(&self, row: &Row<'a>) -> Option<&'a str> {
        (!self.leaves_blank || row.has_brackets()).then(|| row.last())
    }

    fn width(&self, row: &Row<'a>) -> usize {
        row.cells.len() + usize::from(self.coreference(row).is_none())
    }

    fn check_widths(&self, passage: &Passage) -> Result<(), Error> {
        let Some(first) = self.rows().next() else { return Ok(()) };
        for sentence in &self.sentences {
            let may_differ = self.width(first).min(self.width(&sentence[0])) >= FULL_WIDTH;
            let model = if may_differ { &sentence[0] } else { first };
            if let Some(row) = sentence.iter().find(|row| self.width(row) != self.width(model)) {
                let (found, line, expected) = (self.width(row), model.number, self.width(model));
                let cause = format_args!(
                    "the row has {found} columns, but the one on line {line} has {expected}"
                );
                return Err(passage.start().at(row.number).error(cause));
            }
        }
        Ok(())
    }

    pub fn layout(&self) -> Layout {
        let counts =
            |column: usize| self.rows().all(|row| row.cells[column].parse::<usize>().is_ok());
        let word = match self.rows().next().map_or(0, |row| self.width(row)) {
            0 | 1 => None,
            2 => Some(0),
            3 => Some(1),
            // A row that opens with the word's number, as in SemEval-2010, has the word next.
            _ if counts(0) && !counts(1) => Some(1),
            4 => Some(2),
            5..FULL_WIDTH => Some(3),
            _ => {
                return Layout {
                    word: Some(3),
                    pos: Some(4),
                    speaker: Some(9),
                    named_entity: Some(10),
                };
            }
        };
        Layout { word, ..Layout::default() }
    }
}

/// Editors strip the tab before an empty last cell, so the sure sign of one is that rows without
/// a mention are a cell shorter than their neighbours with one.
fn leaves_blank(sentences: &[Vec<Row>]) -> bool {
    let by_neighbours = sentences.iter().find_map(|sentence| {
        let width = sentence.iter().find(|row| row.has_brackets())?.cells.len();
        let mut plain = sentence.iter().filter(|row| !row.has_brackets()).peekable();
        plain.peek()?;
        let (short, full): (Vec<_>, Vec<_>) = plain.partition(|row| row.cells.len() < width);
        Some(short.len() > full.len())
    });
    by_neighbours.unwrap_or_else(|| {
        let mut plain = sentences.iter().flatten().filter(|row| !row.has_brackets()).peekable();
        let ends_empty = |row: &Row| {
            row.line.ends_with('\t')
                && (row.cells.len() + 1 >= FULL_WIDTH || !is_placeholder(row.last()))
        };
        plain.peek().is_some() && plain.all(ends_empty)
    })
}
