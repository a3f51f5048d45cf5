//! The poster's runs: cluster modification, span width and head attention.

use std::borrow::Cow;
use std::ops::ControlFlow;

use coref_core::Document;
use coref_model::{Model, files};
use coref_resolve::ModelSource;

use super::cell::Cell;
use super::modification::Decoded;
use super::modification_tables::{self, Subject};
use super::run::{Listener, run_name};
use super::splits::{Corpus, Part, Splits};
use super::sweep::Row;
use super::tables::{spread, table};
use super::{Experiment, Setting, Variant, curves};
use crate::error::Result;
use crate::{Error, Event};

impl Experiment {
    /// Tries each margin, function and size on dev and the best on test, and returns the tables as Markdown.
    ///
    /// It then trains the variant with each of `widths` as the widest span, and with the other
    /// kind of head attention, unless there are no widths. It writes the tables to `poster.md`,
    /// and those runs' learning curves to `poster.svg`.
    pub fn poster(
        &self,
        variant: Variant,
        widths: &[usize],
        mut listener: impl FnMut(&str, Event<'_>) -> ControlFlow<()> + Send,
    ) -> std::result::Result<String, Error> {
        if self.poster_seeds == 0 {
            return Err(Error::new("the poster needs a seed"));
        }
        let splits = Corpus::read(self, &[Setting::Original])?.splits(&Setting::Original)?;
        let (models, scored) = match &self.refined_model {
            Some(model) => (vec![model.clone()], Cow::Borrowed(&splits)),
            None => {
                let row = variant.row(self, &splits, self.is_untuned()?)?;
                self.cell(&splits, &row, self.poster_seeds, &mut listener)?;
                let folder = |seed| self.out.join(run_name(&splits.setting, &row.name, seed));
                let models = (1..=self.poster_seeds).map(folder).map(ModelSource::Folder);
                (models.collect(), splits.for_row(&row)?)
            }
        };
        let decode = |model: &Model| {
            Ok(Subject {
                dev: Decoded::new(model, &scored.dev)?,
                test: Decoded::new(model, &scored.test)?,
            })
        };
        let subjects = models.iter().map(|source| self.with_model(source, decode));
        let mut report = modification_tables::tables(&subjects.collect::<Result<Vec<_>>>()?)?;
        if !widths.is_empty() {
            report += &self.span_table(&splits, variant, widths, &mut listener)?;
        }
        files::write(&self.out.join("poster.md"), report.as_bytes())?;
        Ok(report)
    }

    fn span_table(
        &self,
        splits: &Splits,
        variant: Variant,
        widths: &[usize],
        listener: Listener<'_>,
    ) -> Result<String> {
        let given = variant.row(self, splits, self.is_untuned()?)?.config;
        let spans = &given.model.spans;
        let other_head =
            if spans.head_hidden.is_empty() { spans.mention_hidden.clone() } else { Vec::new() };
        let others = widths
            .iter()
            .filter(|&&width| width != spans.max_width)
            .map(|&width| (width, spans.head_hidden.clone()));
        let mut cells = Vec::new();
        for (width, head) in [(spans.max_width, spans.head_hidden.clone())]
            .into_iter()
            .chain(others)
            .chain([(spans.max_width, other_head)])
        {
            let kind = if head.is_empty() { "linear" } else { "ffnn" };
            let mut config = given.clone();
            (config.model.spans.max_width, config.model.spans.head_hidden) = (width, head);
            let name = if config == given {
                variant.to_string()
            } else {
                format!("{variant}-width-{width}-{kind}")
            };
            let cell =
                self.cell(splits, &Row { name, variant, config }, self.poster_seeds, listener)?;
            cells.push((width, Cell { name: format!("{width} words, {kind} head"), ..cell }));
        }
        curves::write(
            &self.out.join("poster.svg"),
            "span width and head attention",
            &cells.iter().map(|(_, cell)| cell.curve()).collect::<Vec<_>>(),
        )?;

        let mentions =
            || splits.test.iter().flat_map(Document::clusters).flat_map(|cluster| cluster.spans());
        let row = |(width, cell): &(usize, Cell)| {
            Ok(vec![
                cell.name.clone(),
                spread(&cell.scores(splits, Part::Dev)),
                spread(&cell.scores(splits, Part::Test)),
                cell.gain(&cells[0].1, splits, Part::Test)?,
                format!(
                    "{} of {}",
                    mentions().filter(|span| span.width() > *width).count(),
                    mentions().count()
                ),
            ])
        };
        let headings = ["Widest span", "Dev", "Test", "Gain on test", "Test mentions too wide"];
        Ok(table(
            "Span width and head attention",
            &headings,
            cells.iter().map(row).collect::<Result<Vec<_>>>()?,
        ))
    }
}
