//! The thesis's tables.

use super::Variant;
use super::cell::Cell;
use super::splits::{Part, Splits};
use super::tables::{NOTHING, errors, mean, spread, table};
use crate::error::Result;

/// How often the domain is found: in the end of training, and by fresh probes.
const DOMAIN_HEADINGS: [&str; 3] =
    ["Adversary, %", "Probe on scored text, %", "Probe on unlabelled text, %"];

fn domain_figures(splits: &Splits, cell: &Cell) -> [String; 3] {
    let adversary = cell.percentages(|run| run.history.last()?.adversary_accuracy);
    let [scored, unlabelled] =
        splits.probed().map(|other| cell.percentages(|run| run.probes.get(&other.hash).copied()));
    [adversary, scored, unlabelled].map(|percentages| spread(&percentages))
}

fn drop_between(inside: &[f64], outside: &[f64]) -> String {
    if inside.is_empty() || outside.is_empty() {
        NOTHING.to_owned()
    } else {
        format!("{:.2}", mean(inside) - mean(outside))
    }
}

fn each_row(
    cells: &[Cell],
    figures: impl Fn(&Cell) -> Result<Vec<String>>,
) -> Result<Vec<Vec<String>>> {
    cells.iter().map(|cell| Ok([vec![cell.name.clone()], figures(cell)?].concat())).collect()
}

pub(super) fn original(splits: &Splits, cells: &[Cell]) -> Result<String> {
    let on_target = |cell: &Cell, part| {
        let (test, target) = (cell.scores(splits, Part::Test), cell.scores(splits, part));
        Ok(vec![spread(&target), cell.gain(&cells[0], splits, part)?, drop_between(&test, &target)])
    };
    let rows = each_row(cells, |cell| {
        let inside = [Part::Dev, Part::Test].map(|part| spread(&cell.scores(splits, part)));
        let time = format!("{:.0}", cell.milliseconds_a_step());
        let target: Result<Vec<_>> = on_target(cell, Part::Outside);
        Ok([&inside[..], &target?, &domain_figures(splits, cell), &[time]].concat())
    })?;
    let target = ["Target", "Gain on target", "Drop"];
    let headings = [&["Variant", "Dev", "Test"][..], &target, &DOMAIN_HEADINGS, &["ms a step"]];
    let mut report = table("CoNLL F1, original", &headings.concat(), rows);
    for at in 0..splits.more_targets.len() {
        report += &table(
            format_args!("CoNLL F1, original, on target {}", at + 2),
            &[&["Variant"][..], &target].concat(),
            each_row(cells, |cell| on_target(cell, Part::More(at)))?,
        );
    }
    Ok(report + &taggers(cells) + &error_tables(splits, cells)?)
}

fn taggers(cells: &[Cell]) -> String {
    let tagged = cells.iter().flat_map(|cell| {
        cell.runs[0].tagger_accuracy.iter().map(|accuracy| (&cell.name, accuracy))
    });
    let rows: Vec<_> = tagged
        .map(|(name, (column, share))| {
            vec![
                name.clone(),
                format!("{column:?}").replace('|', "\\|"),
                format!("{:.2}%", 100.0 * share),
            ]
        })
        .collect();
    match rows.is_empty() {
        true => String::new(),
        false => table("The tagger on dev", &["Variant", "Column", "Words right"], rows),
    }
}

fn error_tables(splits: &Splits, cells: &[Cell]) -> Result<String> {
    let (place, part) = match splits.outside.is_empty() {
        true => ("test", Part::Test),
        false => ("the target", Part::Outside),
    };
    let dev = |cell: &Cell| mean(&cell.scores(splits, Part::Dev));
    let is_fair = |cell: &&Cell| !cell.name.starts_with(Variant::WikipediaGold.name());
    let best = cells[1..].iter().filter(is_fair).max_by(|a, b| dev(a).total_cmp(&dev(b)));
    let shown =
        [(&cells[0], "")].into_iter().chain(best.map(|cell| (cell, ", the best addition on dev")));
    let one = |(cell, why): (&Cell, &str)| {
        let predictions = cell.runs[0].predictions(splits, part);
        errors(format_args!("Errors on {place}: {}{why}", cell.name), splits.key(part), predictions)
    };
    shown.map(one).collect()
}

pub(super) fn held_out(
    splits: &Splits,
    genre: &str,
    cells: &[Cell],
    original: Option<&[Cell]>,
) -> Result<String> {
    let on_genre = |cell: &Cell| cell.scores_in_genre(splits, Part::Test, Some(genre));
    let rows = each_row(cells, |cell| {
        let twin = original.and_then(|cells| cells.iter().find(|twin| twin.name == cell.name));
        let (unseen, seen) = (on_genre(cell), twin.map(on_genre).unwrap_or_default());
        let scores = [
            spread(&cell.scores(splits, Part::Dev)),
            spread(&cell.scores(splits, Part::Outside)),
            cell.gain(&cells[0], splits, Part::Outside)?,
            spread(&seen),
            spread(&unseen),
            drop_between(&seen, &unseen),
        ];
        Ok([&scores[..], &domain_figures(splits, cell)].concat())
    })?;
    let headings =
        ["Variant", "Dev", "Dev2", "Gain on dev2", "Genre's test, seen", "Unseen", "Drop"];
    let title = format_args!("CoNLL F1, {}", splits.setting);
    Ok(table(title, &[&headings[..], &DOMAIN_HEADINGS].concat(), rows))
}
