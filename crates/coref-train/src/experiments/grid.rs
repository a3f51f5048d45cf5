//! The thesis's runs: variants by settings.

use std::ops::ControlFlow;

use coref_model::files;

use super::cell::Cell;
use super::splits::Corpus;
use super::{Experiment, Setting, Sweep, Variant, curves, grid_tables};
use crate::error::Result;
use crate::{Error, Event};

impl Experiment {
    /// Runs each variant in each setting with `seeds` seeds, and returns the tables as Markdown.
    ///
    /// Gains are over the first row. It writes the tables to `grid.md` and each setting's learning
    /// curves beside it. Every variant's files and columns are checked before any training starts.
    pub fn grid(
        &self,
        settings: &[Setting],
        variants: &[Variant],
        seeds: u64,
        mut listener: impl FnMut(&str, Event<'_>) -> ControlFlow<()> + Send,
    ) -> std::result::Result<String, Error> {
        if settings.is_empty() || variants.is_empty() || seeds == 0 {
            return Err(Error::new("a grid needs a setting, a variant and a seed"));
        }
        let (corpus, mut plans) = (Corpus::read(self, settings)?, Vec::new());
        let is_untuned = self.is_untuned()?;
        for setting in settings {
            let splits = corpus.splits(setting)?;
            let rows = variants.iter().map(|variant| variant.row(self, &splits, is_untuned));
            let rows = Sweep::apply_all(&self.sweeps, rows.collect::<Result<_>>()?)?;
            for row in &rows {
                self.trainer(&*splits.for_row(row)?, &row.config).check()?;
            }
            plans.push((splits, rows));
        }

        let mut results = Vec::new();
        for (splits, rows) in &plans {
            let cells = rows.iter().map(|row| self.cell(splits, row, seeds, &mut listener));
            let (cells, title) = (cells.collect::<Result<Vec<_>>>()?, splits.setting.to_string());
            curves::write(
                &self.out.join(format!("{title}.svg")),
                &title,
                &cells.iter().map(Cell::curve).collect::<Vec<_>>(),
            )?;
            results.push(cells);
        }

        let original = settings
            .iter()
            .position(|setting| *setting == Setting::Original)
            .map(|at| &results[at][..]);
        let mut report = String::new();
        for ((splits, _), cells) in plans.iter().zip(&results) {
            report += &match &splits.setting {
                Setting::Original => grid_tables::original(splits, cells)?,
                Setting::HeldOut(genre) => grid_tables::held_out(splits, genre, cells, original)?,
            };
        }
        files::write(&self.out.join("grid.md"), report.as_bytes())?;
        Ok(report)
    }
}
