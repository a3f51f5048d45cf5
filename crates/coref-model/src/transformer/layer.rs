use candle_core::Tensor;
use coref_ops::{Activation, Dropout, Layer as Linear, Precision, Ranges, Term, Weights};
use coref_ops::{add_branch, ffnn, layer_norm, self_attention, sum_terms};

use super::Architecture;
use crate::layers::project;
use crate::parameters::{Init, Scope};
use crate::{Noise, Result};

/// The dropout that BERT and RoBERTa were pretrained with.
const BRANCH_DROPOUT: f32 = 0.1;
/// Slows the adapters, which share the learning rate of layers that start from nothing.
const ADAPTER_SCALE: f64 = 0.25;

/// One pretrained encoder layer.
pub(crate) struct Layer {
    /// The queries, keys and values.
    pub(super) attention_input: Linear,
    pub(super) attention_output: Linear,
    pub(super) attention_norm: Tensor,
    pub(super) widen: Linear,
    pub(super) narrow: Linear,
    pub(super) norm: Tensor,
    pub(super) architecture: Architecture,
    pub(super) precision: Precision,
}

/// A low-rank change to a matrix (Hu et al. 2021), which starts at zero.
struct Adapter {
    down: Weights,
    up: Weights,
}

/// The adapters of the attention's input and output, and of the widening layer.
pub(crate) struct Adapters([Adapter; 3]);

impl Adapters {
    pub fn new(scope: Scope<'_>, layer: &Layer, rank: usize) -> Result<Self> {
        let adapter = |name: &str, linear: &Linear| -> Result<Adapter> {
            let (scope, (inputs, outputs)) = (scope.scope(name), linear.weights.tensor().dims2()?);
            Ok(Adapter {
                down: scope.weights(
                    "down",
                    [inputs, rank],
                    Init::Uniform((3.0 / inputs as f32).sqrt()),
                )?,
                up: scope.weights("up", [rank, outputs], Init::Rows(&[0.0]))?,
            })
        };
        Ok(Self([
            adapter("attention_input", &layer.attention_input)?,
            adapter("attention_output", &layer.attention_output)?,
            adapter("widen", &layer.widen)?,
        ]))
    }
}

impl Adapter {
    /// The matrix with this change made to it. It stays transposed, as checkpoints have it.
    fn merged(&self, matrix: &Tensor) -> Result<Tensor> {
        let up = self.up.tensor().t()?.affine(ADAPTER_SCALE, 0.0)?; // [outputs, rank]
        let down = Weights::new(self.down.tensor().t()?); // [rank, inputs]
        Ok(sum_terms(vec![Term::rows(&matrix.t()?), Term::dense(&up, &down)])?.t()?)
    }
}

fn terms(rows: &Tensor, linear: &Linear, adapter: Option<&Adapter>) -> Result<Vec<Term>> {
    let mut terms = vec![Term::bias(&linear.bias), Term::dense(rows, &linear.weights)];
    if let Some(Adapter { down, up }) = adapter {
        terms.push(Term::dense(&project(rows, down)?.affine(ADAPTER_SCALE, 0.0)?, up));
    }
    Ok(terms)
}

fn round(linear: &mut Linear, adapter: Option<&Adapter>, sample: Option<&Tensor>) -> Result<()> {
    let matrix = linear.weights.tensor();
    let matrix = adapter.map_or_else(|| Ok(matrix.clone()), |adapter| adapter.merged(matrix))?;
    linear.weights = Weights::rounded(matrix, sample)?;
    Ok(())
}

fn each(adapters: Option<&Adapters>) -> [Option<&Adapter>; 3] {
    adapters.map_or([None; 3], |Adapters(all)| all.each_ref().map(Some))
}

impl Layer {
    /// `[tokens, size]`, in and out.
    pub fn run(
        &self,
        input: &Tensor,
        chunks: &Ranges,
        adapters: Option<&Adapters>,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let [of_input, of_output, of_widen] = each(adapters);
        let attended = self.attend(input, chunks, of_input)?;
        let middle = self.add_attended(input, &attended, of_output, noise)?;
        self.feed_forward(&middle, of_widen, noise)
    }

    /// The layer in 8 bits with its adapters merged in. Each matrix is rounded to suit what reaches
    /// it from `sample`, one chunk of input, which becomes the layer's output.
    pub(super) fn rounded(
        mut self,
        adapters: Option<&Adapters>,
        sample: &mut Tensor,
    ) -> Result<Self> {
        let ([of_input, of_output, of_widen], noise) = (each(adapters), &mut Noise::off());
        round(&mut self.attention_input, of_input, Some(sample))?;
        let attended = self.attend(sample, &std::iter::once(0..sample.dim(0)?).collect(), None)?;
        round(&mut self.attention_output, of_output, Some(&attended))?;
        let middle = self.add_attended(sample, &attended, None, noise)?;
        round(&mut self.widen, of_widen, Some(&middle))?;
        // Its inputs are mostly zero, so a short sample says little of them.
        round(&mut self.narrow, None, None)?;
        *sample = self.feed_forward(&middle, None, noise)?;
        Ok(self)
    }

    fn attend(&self, input: &Tensor, chunks: &Ranges, adapter: Option<&Adapter>) -> Result<Tensor> {
        let projected = sum_terms(terms(input, &self.attention_input, adapter)?)?; // [tokens, 3 × size]
        Ok(self_attention(
            &projected,
            chunks,
            self.architecture.num_attention_heads,
            self.precision,
        )?)
    }

    fn add_attended(
        &self,
        input: &Tensor,
        attended: &Tensor,
        adapter: Option<&Adapter>,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let branch = sum_terms(terms(attended, &self.attention_output, adapter)?)?;
        self.join(input, &branch, &self.attention_norm, noise)
    }

    fn feed_forward(
        &self,
        input: &Tensor,
        adapter: Option<&Adapter>,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let (widened, narrow) =
            (terms(input, &self.widen, adapter)?, std::slice::from_ref(&self.narrow));
        let branch = ffnn(widened, narrow, Activation::GeluErf, Dropout::NONE)?;
        self.join(input, &branch, &self.norm, noise)
    }

    fn join(
        &self,
        rows: &Tensor,
        branch: &Tensor,
        norm: &Tensor,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let sum = add_branch(rows, branch, 1.0, noise.dropout(BRANCH_DROPOUT))?;
        Ok(layer_norm(&sum, Some(norm), self.architecture.layer_norm_eps)?)
    }
}
