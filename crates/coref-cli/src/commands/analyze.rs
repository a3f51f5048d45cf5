//! `coref analyze`

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use clap::ValueEnum;
use coref_metrics::{Analysis, Comparison, Decision, Form, Mention, Role, Verdict};
use serde_json::{Value, json};

use crate::output::OutputArgs;
use crate::scoring::{PairArgs, ScoringArgs, Table, percent, printable, scope};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: PairArgs,

    #[command(flatten)]
    scoring: ScoringArgs,

    /// List the mentions behind one cell of the table, or the missed ones, in context
    #[arg(long, value_name = "CELL")]
    show: Option<Listing>,

    /// List only the wrong decisions
    #[arg(long, requires = "show")]
    wrong: bool,

    /// The words to show on each side of a mention
    #[arg(long, value_name = "WORDS", default_value_t = 6, requires = "show")]
    context: usize,

    /// Write the tables as one JSON object, or with --show a line of JSON for each mention
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Listing {
    StartsNewHead,
    StartsSeenHead,
    StartsPronoun,
    AnaphoricNewHead,
    AnaphoricSeenHead,
    AnaphoricPronoun,
    Missed,
}

impl Listing {
    fn cell(self) -> Option<(Role, Form)> {
        Some(match self {
            Self::StartsNewHead => (Role::StartsEntity, Form::NewHead),
            Self::StartsSeenHead => (Role::StartsEntity, Form::SeenHead),
            Self::StartsPronoun => (Role::StartsEntity, Form::Pronoun),
            Self::AnaphoricNewHead => (Role::Anaphoric, Form::NewHead),
            Self::AnaphoricSeenHead => (Role::Anaphoric, Form::SeenHead),
            Self::AnaphoricPronoun => (Role::Anaphoric, Form::Pronoun),
            Self::Missed => return None,
        })
    }
}

const ROWS: [(Role, &str); 2] =
    [(Role::StartsEntity, "Starts entity"), (Role::Anaphoric, "Anaphoric")];
const COLUMNS: [(Form, &str); 3] =
    [(Form::NewHead, "New head"), (Form::SeenHead, "Seen head"), (Form::Pronoun, "Pronoun")];

pub fn run(args: Args) -> Result<()> {
    let mut out = args.output.create()?;
    let (key, response) = args.files.read()?;
    let comparison = (args.scoring.compare(key.documents(), response.documents()))
        .map_err(|error| key.locate(&response, error))?;
    let analysis = Analysis::new(&comparison);

    match args.show.map(Listing::cell) {
        None if args.json => writeln!(out, "{}", tables_json(&analysis, &comparison))?,
        None => {
            let tables = (error_table(&analysis), width_table(&analysis));
            writeln!(out, "{}\n{}\n{}", tables.0, tables.1, scope(&comparison))?;
        }
        Some(None) => {
            for &mention in analysis.missed() {
                writeln!(out, "{}", args.missed(mention))?;
            }
        }
        Some(Some((role, form))) => {
            let is_listed =
                |decision: &&Decision| !args.wrong || decision.verdict != Verdict::Right;
            for decision in analysis.cell(role, form).filter(is_listed) {
                writeln!(out, "{}", args.decision(decision))?;
            }
        }
    }
    out.finish()
}

fn share(part: f64, whole: f64) -> String {
    if whole == 0.0 { "-".to_owned() } else { format!("{}%", percent(part / whole)) }
}

fn error_table(analysis: &Analysis) -> Table {
    let mut table = Table::new("", COLUMNS.iter().flat_map(|&(_, heading)| [heading, "Right"]));
    for (role, label) in ROWS {
        let cells = COLUMNS.iter().map(|&(form, _)| analysis.accuracy(role, form));
        let figures = cells.flat_map(|cell| {
            [cell.denominator.to_string(), share(cell.numerator, cell.denominator)]
        });
        table.row(label, figures);
    }
    table
}

fn width_table(analysis: &Analysis) -> Table {
    let mut table = Table::new("Width", ["Key mentions", "Missed", "Share"]);
    let mut row = |label: &str, widths: RangeInclusive<usize>| {
        let counts =
            analysis.missed_by_width().iter().filter(|count| widths.contains(&count.width));
        let (all, missed) = counts.fold((0, 0), |sum, c| (sum.0 + c.mentions, sum.1 + c.missed));
        if all > 0 {
            table.row(
                label,
                [all.to_string(), missed.to_string(), share(missed as f64, all as f64)],
            );
        }
    };
    for width in 1..=10 {
        row(&width.to_string(), width..=width);
    }
    row("11-20", 11..=20);
    row("21-30", 21..=30);
    row("31+", 31..=usize::MAX);
    row("All", 1..=usize::MAX);
    table
}

fn tables_json(analysis: &Analysis, comparison: &Comparison) -> Value {
    let cell = |role: Role, form: Form| {
        let ratio = analysis.accuracy(role, form);
        let (count, right) = (ratio.denominator as usize, ratio.numerator as usize);
        json!({ "role": role, "form": form, "count": count, "right": right })
    };
    let cells: Vec<Value> =
        ROWS.iter().flat_map(|&(role, _)| COLUMNS.map(|(form, _)| cell(role, form))).collect();
    json!({
        "cells": cells,
        "widths": analysis.missed_by_width(),
        "singletons": comparison.singletons(),
    })
}

impl Args {
    fn missed(&self, mention: Mention) -> String {
        if self.json {
            let id = mention.document().id();
            return json!({ "id": id, "mention": self.mention_json(mention) }).to_string();
        }
        format!("{}: missed\n{}", place(mention), self.line("mention", mention))
    }

    fn decision(&self, decision: &Decision) -> String {
        let Decision { mention, antecedent, key_antecedent, verdict, .. } = *decision;
        if self.json {
            let line = json!({
                "id": mention.document().id(),
                "verdict": verdict,
                "mention": self.mention_json(mention),
                "antecedent": antecedent.map(|other| self.mention_json(other)),
                "key_antecedent": key_antecedent.map(|other| self.mention_json(other)),
            });
            return line.to_string();
        }
        let correction = key_antecedent.filter(|_| verdict != Verdict::Right);
        let lines: String =
            [("mention", Some(mention)), ("linked to", antecedent), ("key has", correction)]
                .into_iter()
                .filter_map(|(label, mention)| Some(self.line(label, mention?)))
                .collect();
        format!("{}: {verdict}\n{lines}", place(mention))
    }

    fn line(&self, label: &str, mention: Mention) -> String {
        let marked = [format!("[{}]", mention.text())];
        let words = [mention.before(self.context), &marked, mention.after(self.context)].concat();
        format!("  {label:<9}  {}\n", printable(&words.join(" ")))
    }

    fn mention_json(&self, mention: Mention) -> Value {
        json!({
            "span": mention.span(),
            "text": mention.text(),
            "before": mention.before(self.context).join(" "),
            "after": mention.after(self.context).join(" "),
        })
    }
}

fn place(mention: Mention) -> String {
    format!("{} {}", printable(mention.document().id()), mention.span())
}
