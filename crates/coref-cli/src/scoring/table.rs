//! Tables for a terminal.

use std::fmt::{self, Display};

/// Rows of a label and its figures, in aligned columns. The first row is the heading.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(label: impl Display, headings: impl IntoIterator<Item = impl Display>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(label, headings);
        table
    }

    pub fn row(&mut self, label: impl Display, figures: impl IntoIterator<Item = impl Display>) {
        let figures = figures.into_iter().map(|figure| figure.to_string());
        self.rows.push([printable(&label.to_string())].into_iter().chain(figures).collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One very long name shouldn't push every row's figures off the screen.
        const WIDEST: usize = 60;
        let widest = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(WIDEST)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(widest).collect();
        for row in &self.rows {
            write!(f, "{:<1$}", row[0], widths[0])?;
            for (figure, width) in row.iter().zip(&widths).skip(1) {
                write!(f, "  {figure:>width$}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}

/// The text with its control characters escaped, so that it can't break a line or drive a terminal.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { printable.extend(c.escape_default()) } else { printable.push(c) }
    }
    printable
}
