//! The poster's tables: cluster modification, span width and head attention.

use std::ops::ControlFlow;

use coref_core::Document;
use coref_metrics::Counts;
use coref_model::files;
use coref_refine::{Aggregate, Settings};
use coref_resolve::ModelSource;

use super::grid::{Cell, gain_of, run_name};
use super::run::{Listener, counts, predict};
use super::splits::{Corpus, Splits};
use super::tables::{NOTHING, conll, gain, spread, table};
use super::{Experiment, Setting, Variant, curves};
use crate::error::Result;
use crate::{Error, Event};

const MARGINS: [f32; 6] = [2.0, 0.0, -2.0, -4.0, -6.0, -8.0];
const SIZES: [Option<usize>; 4] = [Some(5), Some(7), Some(10), None];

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
        let splits = Corpus::read(self)?.splits(&Setting::Original)?;
        let model = match &self.refined_model {
            Some(model) => model.clone(),
            None => {
                let name = run_name(&splits.setting, variant.name(), 1);
                self.finish(&splits, &name, &variant.config(self, 1)?, &mut listener)?;
                ModelSource::Folder(self.out.join(name))
            }
        };
        let mut report = self.modification_tables(&splits, &model)?;
        if !widths.is_empty() {
            report += &self.span_table(&splits, variant, widths, &mut listener)?;
        }
        files::write(&self.out.join("poster.md"), report.as_bytes())?;
        Ok(report)
    }

    fn modification_tables(&self, splits: &Splits, model: &ModelSource) -> Result<String> {
        let plain = self.resolver(model.clone()).build()?;
        let score = |settings: Option<Settings>, key: &[Document]| -> Result<Vec<Counts>> {
            Ok(counts(key, &predict(&plain.with_refinement(settings)?, key)?))
        };
        let (mut rows, mut best) = (Vec::new(), (f64::NEG_INFINITY, Settings::default()));
        for aggregate in [Aggregate::Mean, Aggregate::Min] {
            for size in SIZES {
                let mut row = vec![describe(aggregate, size)];
                for margin in MARGINS {
                    let settings = Settings::new(aggregate, margin, size);
                    let found = conll(&score(Some(settings), &splits.dev)?);
                    best = if found > best.0 { (found, settings) } else { best };
                    row.push(format!("{found:.2}"));
                }
                rows.push(row);
            }
        }
        let margins = MARGINS.map(|margin| format!("Margin {margin}"));
        let headings: Vec<&str> =
            ["Function and size"].into_iter().chain(margins.iter().map(String::as_str)).collect();
        let report = table("Cluster modification on dev", &headings, rows);

        let unmodified = score(None, &splits.test)?;
        let row = |(label, settings): (&str, Option<Settings>)| {
            let test = score(settings, &splits.test)?;
            Ok(vec![
                settings.map_or(label.to_owned(), |s| {
                    format!("{label}: {}, margin {}", describe(s.aggregate, s.max_size), s.margin)
                }),
                format!("{:.2}", conll(&score(settings, &splits.dev)?)),
                format!("{:.2}", conll(&test)),
                if settings.is_some() { gain(&test, &unmodified)? } else { NOTHING.to_owned() },
            ])
        };
        let rows = [
            ("None", None),
            ("Best on dev", Some(best.1)),
            ("The poster's", Some(Settings::default())),
        ]
        .map(row);
        let headings = ["Modification", "Dev", "Test", "Gain on test"];
        Ok(report
            + &table(
                "Cluster modification on test",
                &headings,
                rows.into_iter().collect::<Result<Vec<_>>>()?,
            ))
    }

    fn span_table(
        &self,
        splits: &Splits,
        variant: Variant,
        widths: &[usize],
        listener: Listener<'_>,
    ) -> Result<String> {
        let given = variant.config(self, 1)?;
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
            let folder = if config == given {
                variant.to_string()
            } else {
                format!("{variant}-width-{width}-{kind}")
            };
            let run =
                self.finish(splits, &run_name(&splits.setting, &folder, 1), &config, listener)?;
            cells.push((
                width,
                Cell { name: format!("{width} words, {kind} head"), runs: vec![run] },
            ));
        }
        let (widths, cells): (Vec<usize>, Vec<Cell>) = cells.into_iter().unzip();
        curves::write(
            &self.out.join("poster.svg"),
            "span width and head attention",
            &cells.iter().map(Cell::curve).collect::<Vec<_>>(),
        )?;

        let mentions =
            || splits.test.iter().flat_map(Document::clusters).flat_map(|cluster| cluster.spans());
        let row = |(at, cell): (usize, &Cell)| {
            Ok(vec![
                cell.name.clone(),
                spread(&cell.scores(&splits.dev, |run| &run.dev, |_| true)),
                spread(&cell.scores(&splits.test, |run| &run.test, |_| true)),
                gain_of(&cells, at, &splits.test, |run| &run.test)?,
                format!(
                    "{} of {}",
                    mentions().filter(|span| span.width() > widths[at]).count(),
                    mentions().count()
                ),
            ])
        };
        let headings = ["Widest span", "Dev", "Test", "Gain on test", "Test mentions too wide"];
        Ok(table(
            "Span width and head attention",
            &headings,
            cells.iter().enumerate().map(row).collect::<Result<Vec<_>>>()?,
        ))
    }
}

fn describe(aggregate: Aggregate, size: Option<usize>) -> String {
    let function = if aggregate == Aggregate::Min { "min" } else { "mean" };
    size.map_or(format!("{function}, any size"), |size| format!("{function}, under {size}"))
}
