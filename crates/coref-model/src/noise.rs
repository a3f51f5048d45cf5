use coref_ops::Dropout;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The source of a forward pass's dropout masks. Candle's generator cannot be seeded.
pub struct Noise(Option<ChaCha8Rng>);

impl Noise {
    /// No dropout, for inference.
    pub fn off() -> Self {
        Self(None)
    }

    /// Dropout that follows from the seed.
    pub fn seeded(seed: u64) -> Self {
        Self(Some(ChaCha8Rng::seed_from_u64(seed)))
    }

    /// Noise for a part that only some runs have, so that the other parts' masks stay the same.
    pub fn aside(&self) -> Self {
        let mut rng = self.0.clone();
        rng.iter_mut().for_each(|rng| rng.set_stream(rng.get_stream() + 1));
        Self(rng)
    }

    /// A number under `limit`; 0 where there is no noise.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.as_mut().map_or(0, |rng| rng.random_range(0..limit))
    }

    pub(crate) fn dropout(&mut self, rate: f32) -> Dropout {
        self.0.as_mut().map_or(Dropout::NONE, |rng| Dropout::new(rate, rng.random()))
    }
}
