//! What happens at each step. All of it follows from the seed and the step, so a run can resume anywhere.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Decay, Length, Training};

/// The uses of randomness, which each get their own generator.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Step,
    Epoch,
    Extra,
}

pub(crate) fn generator(seed: u64, purpose: Purpose, number: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream((number as u64) << 2 | purpose as u64);
    rng
}

/// One of an endless series of shuffles of `0..len`.
pub(crate) fn shuffle(seed: u64, purpose: Purpose, len: usize, number: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.shuffle(&mut generator(seed, purpose, number));
    order
}

pub(crate) fn total_steps(training: &Training, epoch: usize) -> usize {
    match training.length {
        Length::Epochs(epochs) => epochs * epoch,
        Length::Steps(steps) => steps,
    }
}

/// The learning rate of the update that follows `step` others.
pub(crate) fn learning_rate(training: &Training, step: usize, steps: usize) -> f32 {
    let warm = ((step + 1) as f32 / training.warm_up.max(1) as f32).min(1.0);
    let left = match training.decay {
        Decay::Linear => 1.0 - step as f32 / steps as f32,
        Decay::Staircase => 0.999f32.powf((step / 100) as f32),
    };
    training.learning_rate * warm * left
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[test]
    fn every_epoch_is_a_new_order_of_all_documents() {
        let epoch = |n: usize| shuffle(1, Purpose::Epoch, 9, n);
        assert_ne!(epoch(0), epoch(1));
        let mut second = epoch(1);
        second.sort_unstable();
        assert_eq!(second, (0..9).collect::<Vec<_>>());
    }

    #[test]
    fn rates_follow_their_schedules() {
        let micros =
            |config: Config, step| (learning_rate(&config.training, step, 1000) * 1e6).round();
        assert_eq!(
            [0, 99, 100, 250].map(|step| micros(Config::lee2017(), step)),
            [1000.0, 1000.0, 999.0, 998.0]
        );
        assert_eq!([0, 500, 999].map(|step| micros(Config::quick(), step)), [80.0, 2000.0, 4.0]);
    }
}
