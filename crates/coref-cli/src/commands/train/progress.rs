use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;

use coref::train::{Evaluation, Event, Stage};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar where standard error is a terminal, and a line for each evaluation in any case.
pub struct Progress(ProgressBar);

impl Default for Progress {
    fn default() -> Self {
        Self(ProgressBar::hidden())
    }
}

impl Progress {
    pub fn show(&mut self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Started { step, steps, .. } => {
                let style =
                    ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {eta} left");
                self.0 = (ProgressBar::new(steps as u64).with_position(step as u64))
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                    .with_finish(ProgressFinish::AndClear);
                self.0.reset_eta();
                if step > 0 {
                    self.line(&format!("resuming at step {step} of {steps}"));
                }
            }
            Event::Stepped { step, .. } => self.0.set_position(step as u64),
            Event::Evaluated(evaluation) => {
                self.line(&describe(evaluation, self.0.length().unwrap_or(0)))
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    pub fn line(&self, text: &str) {
        // A closed standard error is no reason to lose a run.
        let _ = self.0.suspend(|| writeln!(std::io::stderr(), "{text}"));
    }
}

fn describe(evaluation: &Evaluation, steps: u64) -> String {
    let Evaluation { stage, step, loss, score, scores, adversary_accuracy, seconds, .. } =
        evaluation;
    let measure = if *stage == Stage::Tagger { "tagger's dev accuracy" } else { "dev CoNLL F1" };
    let adversary =
        adversary_accuracy.map(|share| format!(", adversary's accuracy {:.1}", 100.0 * share));
    let adversary = adversary.unwrap_or_default();
    format!(
        "step {step}/{steps}: {measure} {:.2}{}, loss {loss:.1}{adversary}, {seconds:.1} s",
        100.0 * score,
        each_set(scores)
    )
}

/// The scores in brackets, if there are several.
pub fn each_set(scores: &BTreeMap<String, f64>) -> String {
    let each: Vec<_> =
        scores.iter().map(|(name, score)| format!("{name} {:.2}", 100.0 * score)).collect();
    if each.len() > 1 { format!(" ({})", each.join(", ")) } else { String::new() }
}
