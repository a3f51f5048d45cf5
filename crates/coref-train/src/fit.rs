//! The one training loop.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use candle_core::Var;
use coref_model::Tensors;
use coref_ops::{AdamStep, squared_norm};
use rand_chacha::ChaCha8Rng;

use crate::checkpoint::State;
use crate::error::{Error, Result};
use crate::learner::{ADVERSARY, Outcome};
use crate::schedule::{Purpose, generator, learning_rate, total_steps};
use crate::{Evaluation, Event, Stage, Training};

pub(crate) type Listener<'a> = &'a mut (dyn FnMut(Event<'_>) -> ControlFlow<()> + Send);

/// A network and its data.
pub(crate) trait Task {
    const STAGE: Stage;

    /// The steps in an epoch.
    fn epoch(&self) -> usize;

    /// The gradients of one step, in parts that are to be summed.
    fn step(&self, step: usize, progress: f32, rng: &mut ChaCha8Rng) -> Result<Vec<Gradients>>;

    /// The scores of these weights on dev, by name. A higher mean is better.
    fn evaluate(&self, weights: &Tensors) -> Result<BTreeMap<String, f64>>;

    /// Whether the starting weights are worth scoring, and keeping if nothing beats them.
    fn starts_trained(&self) -> bool {
        false
    }

    /// Called with weights that beat all before them.
    fn improved(&self, _weights: &Tensors) -> Result<()> {
        Ok(())
    }
}

/// The summed losses of some texts, and their gradients.
#[derive(Default)]
pub(crate) struct Gradients {
    loss: f64,
    of_variables: Tensors,
    adversary_accuracy: Vec<f32>,
}

impl Gradients {
    pub fn of(
        Outcome { losses, adversary_accuracy }: Outcome,
        variables: &BTreeMap<String, Var>,
    ) -> Result<Self> {
        let Some((first, rest)) = losses.split_first() else { return Ok(Self::default()) };
        let backward = || -> candle_core::Result<_> {
            let loss = rest.iter().try_fold(first.clone(), |sum, loss| sum + loss)?;
            Ok((loss.to_scalar::<f32>()?, loss.backward()?))
        };
        let (loss, store) = backward().map_err(Error::new)?;
        let gradient =
            |(name, variable): (&String, &Var)| Some((name.clone(), store.get(variable)?.detach()));
        let of_variables = variables.iter().filter_map(gradient).collect();
        Ok(Self { loss: loss.into(), of_variables, adversary_accuracy })
    }

    fn plus(mut self, other: Self) -> Result<Self> {
        self.loss += other.loss;
        self.adversary_accuracy.extend(other.adversary_accuracy);
        for (name, gradient) in other.of_variables {
            let sum = match self.of_variables.remove(&name) {
                Some(earlier) => (earlier + gradient).map_err(Error::new)?,
                None => gradient,
            };
            self.of_variables.insert(name, sum);
        }
        Ok(self)
    }
}

/// Sums over the steps since the last evaluation.
#[derive(Default)]
struct Interval {
    steps: usize,
    loss: f64,
    adversary: Vec<f32>,
    seconds: f64,
}

/// Trains to the end, from wherever the state is.
pub(crate) fn fit<T: Task>(
    task: &T,
    state: &mut State,
    checkpoint: &Path,
    listener: Listener<'_>,
) -> Result<()> {
    if !checkpoint.exists() {
        // At once, so that the run can resume whenever it is killed.
        state.save(checkpoint)?;
    }
    let training = state.progress.run.config.training.clone();
    let steps = total_steps(&training, task.epoch());
    let mut flow = listener(Event::Started { stage: T::STAGE, step: state.progress.step, steps });
    let mut interval = Interval::default();
    let mut is_due = task.starts_trained() && state.progress.history.is_empty();
    loop {
        if is_due {
            let evaluation = evaluate(task, state, std::mem::take(&mut interval))?;
            state.save(checkpoint)?;
            if listener(Event::Evaluated(&evaluation)).is_break() {
                flow = ControlFlow::Break(());
            }
        }
        if state.progress.step >= steps {
            return Ok(());
        }
        if flow.is_break() {
            state.save(checkpoint)?;
            return Err(Error::stopped());
        }
        let (started, step) = (Instant::now(), state.progress.step);
        let parts = task.step(
            step,
            step as f32 / steps as f32,
            &mut generator(training.seed, Purpose::Step, step),
        )?;
        let gradients = parts.into_iter().try_fold(Gradients::default(), Gradients::plus)?;
        update(state, &gradients.of_variables, &training, steps)?;
        interval.loss += gradients.loss;
        interval.adversary.extend(gradients.adversary_accuracy);
        interval.steps += 1;
        interval.seconds += started.elapsed().as_secs_f64();
        state.progress.step += 1;
        is_due =
            step + 1 == steps || (step + 1) % training.evaluate_every.unwrap_or(task.epoch()) == 0;
        flow = listener(Event::Stepped { step: step + 1 });
    }
}

/// One step of AdamW. A separate adversary has a clip of its own.
fn update(state: &mut State, gradients: &Tensors, training: &Training, steps: usize) -> Result<()> {
    let step = state.progress.step;
    let is_separate = training.adversary.as_ref().is_some_and(|adversary| adversary.separate);
    let (adversary, rest): (Vec<_>, Vec<_>) =
        gradients.iter().partition(|(name, _)| is_separate && name.starts_with(ADVERSARY));
    for group in [rest, adversary] {
        let squares = group.iter().map(|(_, gradient)| squared_norm(gradient));
        let norm = squares.sum::<candle_core::Result<f64>>().map_err(Error::new)?.sqrt() as f32;
        if !norm.is_finite() {
            let advice = "lower the learning rate";
            return Err(Error::new(format_args!("training diverged at step {step}; {advice}")));
        }
        let update = AdamStep {
            number: step as u64 + 1,
            rate: learning_rate(training, step, steps),
            decay: training.weight_decay,
            gradient_scale: (training.clip / norm).min(1.0),
        };
        for (name, gradient) in group {
            if let Some((variable, moments)) = state.variables.get_mut(name) {
                update.apply(variable, gradient, moments).map_err(Error::new)?;
            }
        }
    }
    Ok(())
}

fn evaluate<T: Task>(task: &T, state: &mut State, interval: Interval) -> Result<Evaluation> {
    let weights = state.snapshot()?;
    let scores = task.evaluate(&weights)?;
    let guesses = &interval.adversary;
    let evaluation = Evaluation {
        stage: T::STAGE,
        step: state.progress.step,
        loss: interval.loss / interval.steps.max(1) as f64,
        score: scores.values().sum::<f64>() / scores.len().max(1) as f64,
        scores,
        adversary_accuracy: (!guesses.is_empty())
            .then(|| f64::from(guesses.iter().sum::<f32>()) / guesses.len() as f64),
        seconds: interval.seconds,
    };
    // A tie goes to the later weights, except against those that were given.
    let beats = |earlier: &Evaluation| {
        evaluation.score > earlier.score || evaluation.score == earlier.score && earlier.step > 0
    };
    if state.progress.run.config.training.keep_last || state.progress.history.iter().all(beats) {
        task.improved(&weights)?;
        (state.best, state.progress.best_step) = (weights, evaluation.step);
    }
    state.progress.history.push(evaluation.clone());
    Ok(evaluation)
}
