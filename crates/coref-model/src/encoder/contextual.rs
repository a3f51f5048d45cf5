use std::sync::Arc;

use candle_core::Tensor;
use coref_features::Passage;
use coref_ops::{Ranges, Term, scale_columns, span_pool, sum_terms};
use ndarray::{Array1, Axis};

use super::shifted;
use crate::config::TransformerConfig;
use crate::layers::{array, end_to_end, matrix};
use crate::parameters::{Init, Scope};
use crate::transformer::{Transformer, Tuned};
use crate::{Noise, Parameters, Result, Tensors};

/// A word's vector from a transformer: the mean of its tokens in a learned mix of layers.
pub(crate) struct Contextual {
    config: TransformerConfig,
    transformer: Arc<Transformer>,
    tuned: Vec<Tuned>,
    /// For each tap, a gain and a bias for each dimension.
    mix: Vec<Tensor>,
}

impl Contextual {
    pub fn new(
        scope: Scope<'_>,
        config: &TransformerConfig,
        transformer: &Arc<Transformer>,
    ) -> Result<Self> {
        let mix = config.taps.iter().map(|tap| {
            scope.get(&format!("tap{tap}"), [2, transformer.size()], Init::Rows(&[1.0, 0.0]))
        });
        Ok(Self {
            config: config.clone(),
            transformer: transformer.clone(),
            tuned: transformer.tuned_layers(&scope)?,
            mix: mix.collect::<Result<_>>()?,
        })
    }

    /// `[words, size]`.
    pub fn embed(&self, passages: &[&Passage<'_>], noise: &mut Noise) -> Result<Tensor> {
        let taps = self.taps(passages, noise)?;
        let terms = taps
            .iter()
            .zip(&self.mix)
            .map(|(tap, affine)| Ok(Term::rows(&scale_columns(tap, affine)?)));
        Ok(sum_terms(terms.collect::<Result<_>>()?)?)
    }

    /// `[words, size]` for each tap.
    fn taps(&self, passages: &[&Passage<'_>], noise: &mut Noise) -> Result<Vec<Tensor>> {
        let parts = self.transformer.encode_frozen(passages)?;
        let each = || parts.iter().flat_map(|part| &part.chunks);
        let chunks: Ranges = end_to_end(each().map(|chunk| chunk.ids.len())).collect();
        let words = each()
            .zip(chunks.iter())
            .flat_map(|(chunk, rows)| chunk.words.iter().map(|word| shifted(word, rows.start)));
        let words: Ranges = words.collect();
        let shares = matrix(
            words.iter().flat_map(|word| word.clone().map(|_| 1.0 / word.len() as f32)).collect(),
            1,
        )?;

        let mut taps = Vec::new();
        let mut tap = |layer: usize, tokens: Tensor| -> Result<Tensor> {
            if self.config.taps.contains(&layer) {
                taps.push(span_pool(&shares, &tokens, &words)?);
            }
            Ok(tokens)
        };
        let frozen = self.config.frozen_taps().into_iter().enumerate().map(|(at, layer)| {
            tap(
                layer,
                Tensor::cat(&parts.iter().map(|part| &part.outputs[at]).collect::<Vec<_>>(), 0)?,
            )
        });
        let mut state = frozen
            .reduce(|earlier, later| earlier.and(later))
            .expect("the last frozen layer is always kept")?;
        let numbers = self.config.frozen_layers() + 1..;
        for (Tuned { layer, adapters }, number) in self.tuned.iter().zip(numbers) {
            state = tap(number, layer.run(&state, &chunks, adapters.as_ref(), noise)?)?;
        }
        Ok(taps)
    }

    /// The gains and biases, by their names under `prefix`, that standardise each tap on these
    /// passages. A few of a transformer's dimensions are otherwise many times the size of the rest.
    pub fn standard_mix(
        prefix: &str,
        config: &TransformerConfig,
        transformer: &Arc<Transformer>,
        passages: &[Passage<'_>],
    ) -> Result<Tensors> {
        let untrained =
            Self::new(Parameters::trainable(Tensors::new(), 0).scope(prefix), config, transformer)?;
        // For each tap, every dimension's sum and sum of squares.
        let zeros = Array1::<f64>::zeros(transformer.size());
        let mut sums = vec![[zeros.clone(), zeros]; config.taps.len()];
        for passage in passages {
            let taps = untrained.taps(&[passage], &mut Noise::off())?;
            for (tap, [sums, squares]) in taps.iter().zip(&mut sums) {
                let values = array(tap)?.mapv(f64::from);
                *sums += &values.sum_axis(Axis(0));
                *squares += &values.pow2().sum_axis(Axis(0));
            }
        }
        let count = passages.iter().map(|passage| passage.range().len()).sum::<usize>() as f64;
        let affine = |(tap, [sums, squares]): (&usize, [Array1<f64>; 2])| {
            let means = sums / count;
            let variances = squares / count - means.pow2() + 1e-4;
            let gains = (variances * config.taps.len() as f64).powf(-0.5);
            let biases = -&gains * means;
            let values = gains.iter().chain(&biases).map(|&value| value as f32).collect();
            Ok((format!("{prefix}.tap{tap}"), matrix(values, gains.len())?))
        };
        config.taps.iter().zip(sums).map(affine).collect()
    }
}
