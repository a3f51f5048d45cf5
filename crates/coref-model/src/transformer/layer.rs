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

impl Layer {
    /// `[tokens, size]`, in and out.
    pub fn run(
        &self,
        input: &Tensor,
        chunks: &Ranges,
        adapters: Option<&Adapters>,
        noise: &mut Noise,
    ) -> Result<Tensor> {
        let terms = |rows: &Tensor, linear: &Linear, slot: usize| -> Result<Vec<Term>> {
            let mut terms = vec![Term::bias(&linear.bias), Term::dense(rows, &linear.weights)];
            if let Some(Adapter { down, up }) = adapters.map(|adapters| &adapters.0[slot]) {
                terms.push(Term::dense(&project(rows, down)?.affine(ADAPTER_SCALE, 0.0)?, up));
            }
            Ok(terms)
        };
        let mut join = |rows: &Tensor, branch: &Tensor, norm: &Tensor| -> Result<Tensor> {
            let sum = add_branch(rows, branch, 1.0, noise.dropout(BRANCH_DROPOUT))?;
            Ok(layer_norm(&sum, Some(norm), self.architecture.layer_norm_eps)?)
        };
        let projected = sum_terms(terms(input, &self.attention_input, 0)?)?; // [tokens, 3 × size]
        let attended = self_attention(
            &projected,
            chunks,
            self.architecture.num_attention_heads,
            self.precision,
        )?;
        let middle = join(
            input,
            &sum_terms(terms(&attended, &self.attention_output, 1)?)?,
            &self.attention_norm,
        )?;
        let narrow = std::slice::from_ref(&self.narrow);
        join(
            &middle,
            &ffnn(terms(&middle, &self.widen, 2)?, narrow, Activation::GeluErf, Dropout::NONE)?,
            &self.norm,
        )
    }
}
