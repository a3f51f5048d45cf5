//! The one training loop.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use candle_core::Tensor;
use candle_core::backprop::GradStore;
use coref_model::{Outcome, Tensors};
use coref_ops::{AdamStep, squared_norm};
use rand_chacha::ChaCha8Rng;

use crate::checkpoint::State;
use crate::error::{Error, Result};
use crate::schedule::{Purpose, generator, learning_rate, total_steps};
use crate::{Evaluation, Event, Stage, Training};

pub(crate) type Listener<'a> = &'a mut (dyn FnMut(Event<'_>) -> ControlFlow<()> + Send);

/// A network and its data.
pub(crate) trait Task {
    const STAGE: Stage;

    /// The steps in an epoch.
    fn epoch(&self) -> usize;

    /// The forward pass of one step.
    fn forward(&self, step: usize, progress: f32, rng: &mut ChaCha8Rng) -> Result<Outcome>;

    /// The score of these weights on dev; higher is better.
    fn evaluate(&self, weights: &Tensors) -> Result<f64>;

    /// Whether the starting weights are worth scoring, and keeping if nothing beats them.
    fn starts_trained(&self) -> bool {
        false
    }

    /// Called with weights that beat all before them.
    fn improved(&self, _weights: &Tensors) -> Result<()> {
        Ok(())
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

/// Trains to the end, from the checkpoint if there is one.
pub(crate) fn fit<T: Task>(
    task: &T,
    state: &mut State,
    checkpoint: &Path,
    listener: Listener<'_>,
) -> Result<()> {
    if checkpoint.exists() {
        state.restore(checkpoint)?;
    } else {
        // At once, so that a folder which a kill leaves behind is known to be ours.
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
        let outcome = task.forward(
            step,
            step as f32 / steps as f32,
            &mut generator(training.seed, Purpose::Step, step),
        )?;
        interval.loss += update(state, &outcome, &training, steps)?;
        interval.adversary.extend(outcome.adversary_accuracy);
        drop(outcome);
        interval.steps += 1;
        interval.seconds += started.elapsed().as_secs_f64();
        state.progress.step += 1;
        is_due =
            step + 1 == steps || (step + 1) % training.evaluate_every.unwrap_or(task.epoch()) == 0;
        flow = listener(Event::Stepped { step: step + 1 });
    }
}

/// The sum of the losses, and its gradients.
fn backward(first: &Tensor, rest: &[Tensor]) -> candle_core::Result<(f32, GradStore)> {
    let loss = rest.iter().try_fold(first.clone(), |sum, loss| sum + loss)?;
    Ok((loss.to_scalar()?, loss.backward()?))
}

/// One step of AdamW on the summed losses, which it returns.
fn update(state: &mut State, outcome: &Outcome, training: &Training, steps: usize) -> Result<f64> {
    let Some((first, rest)) = outcome.losses.split_first() else { return Ok(0.0) };
    let (loss, gradients) = backward(first, rest).map_err(Error::new)?;
    let tensors = state.variables.values().filter_map(|(variable, _)| gradients.get(variable));
    let squares = tensors.map(squared_norm).sum::<candle_core::Result<f64>>();
    let (norm, step) = (squares.map_err(Error::new)?.sqrt() as f32, state.progress.step);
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
    for (variable, moments) in state.variables.values_mut() {
        if let Some(gradient) = gradients.get(variable) {
            update.apply(variable, gradient, moments).map_err(Error::new)?;
        }
    }
    Ok(loss.into())
}

fn evaluate<T: Task>(task: &T, state: &mut State, interval: Interval) -> Result<Evaluation> {
    let weights = state.snapshot()?;
    let guesses = &interval.adversary;
    let evaluation = Evaluation {
        stage: T::STAGE,
        step: state.progress.step,
        loss: interval.loss / interval.steps.max(1) as f64,
        score: task.evaluate(&weights)?,
        adversary_accuracy: (!guesses.is_empty())
            .then(|| f64::from(guesses.iter().sum::<f32>()) / guesses.len() as f64),
        seconds: interval.seconds,
    };
    // A tie goes to the later weights, except against those that were given.
    let beats = |earlier: &Evaluation| {
        evaluation.score > earlier.score || evaluation.score == earlier.score && earlier.step > 0
    };
    if state.progress.history.iter().all(beats) {
        task.improved(&weights)?;
        (state.best, state.progress.best_step) = (weights, evaluation.step);
    }
    state.progress.history.push(evaluation.clone());
    Ok(evaluation)
}
