//! Figures as the cells of Markdown tables.

use std::fmt::Display;

use coref_core::Document;
use coref_metrics::{Analysis, Comparison, Counts, Form, Role, Singletons};

use super::run::Prediction;
use crate::error::Result;

pub(super) const NOTHING: &str = "–";

/// A table under a title.
pub(super) fn table(
    title: impl Display,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let line = |cells: String| format!("| {cells} |\n");
    let rows: String = rows.into_iter().map(|row| line(row.join(" | "))).collect();
    format!(
        "### {title}\n\n{}{}|\n{rows}\n",
        line(headings.join(" | ")),
        "|---".repeat(headings.len())
    )
}

/// CoNLL F1 in points.
pub(super) fn conll(documents: &[Counts]) -> f64 {
    100.0 * documents.iter().copied().sum::<Counts>().scores().conll
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample's variance, if there are several values.
pub(super) fn variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (values.len() > 1).then(|| squares / (values.len() - 1) as f64)
}

/// The mean, and the sample's standard deviation if there are several values.
pub(super) fn spread(values: &[f64]) -> String {
    match variance(values) {
        Some(variance) => format!("{:.2} ± {:.2}", mean(values), variance.sqrt()),
        None => values.first().map_or(NOTHING.to_owned(), |value| format!("{value:.2}")),
    }
}

/// The thesis's error table: each cell's mentions, and the share that is right.
pub(super) fn errors(
    title: impl Display,
    key: &[Document],
    predictions: &[Prediction],
) -> Result<String> {
    let response = key
        .iter()
        .zip(predictions)
        .map(|(key, found)| found.response(key))
        .collect::<Result<Vec<_>>>()?;
    let analysis = Analysis::new(&Comparison::new(key, &response, Singletons::Kept)?);
    let row = |(role, label): (Role, &str)| {
        let cell = |form| {
            let accuracy = analysis.accuracy(role, form);
            format!("{}, {:.1}% right", accuracy.denominator, 100.0 * accuracy.value())
        };
        [label.to_owned(), cell(Form::NewHead), cell(Form::SeenHead), cell(Form::Pronoun)].into()
    };
    let rows = [(Role::StartsEntity, "Starts an entity"), (Role::Anaphoric, "Anaphoric")].map(row);
    Ok(table(title, &["", "New head", "Seen head", "Pronoun"], rows))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_spread_is_the_sample_standard_deviation() {
        assert_eq!(
            [&[][..], &[2.0], &[1.0, 2.0, 3.0]].map(super::spread),
            ["–", "2.00", "2.00 ± 1.00"]
        );
    }
}
