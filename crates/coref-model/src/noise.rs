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

    /// A number under `limit`; 0 where there is no noise.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.as_mut().map_or(0, |rng| rng.random_range(0..limit))
    }

    pub(crate) fn dropout(&mut self, rate: f32) -> Dropout {
        self.0.as_mut().map_or(Dropout::NONE, |rng| Dropout::new(rate, rng.random()))
    }
}
