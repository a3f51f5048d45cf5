use candle_core::Tensor;
use coref_ops::{Gates, LstmDirection, Ranges, add_branch, bilstm};

use super::context_size;
use crate::config::ModelConfig;
use crate::layers::{dropout, layer_norm};
use crate::parameters::{Init, Scope};
use crate::{Noise, Result};

/// An LSTM's outputs are small beside its normalised input.
const BRANCH_SCALE: f32 = 2.0;

struct Layer {
    directions: [LstmDirection; 2],
    /// The gain and bias of a residual layer.
    norm: Option<Tensor>,
}

/// The stack of BiLSTM layers.
pub(super) struct Context {
    layers: Vec<Layer>,
    gates: Gates,
    dropout: f32,
    recurrent_dropout: f32,
}

impl Context {
    pub fn new(scope: Scope<'_>, model: &ModelConfig, word_size: usize) -> Result<Self> {
        let config = &model.context;
        let gates = if config.coupled_gates { Gates::Coupled } else { Gates::Separate };
        let (hidden, columns) = (config.hidden, gates.count() * config.hidden);
        let direction = |scope: Scope<'_>, inputs: usize| -> Result<_> {
            let bound = Init::Uniform((2.0 / inputs as f32).sqrt());
            Ok(LstmDirection {
                input: scope.weights("input", [inputs, columns], bound)?,
                recurrent: scope.weights("recurrent", [hidden, columns], Init::Orthonormal)?,
                bias: scope.get("bias", [1, columns], Init::Rows(&[0.0]))?,
                initial: scope.get("initial", [2, hidden], Init::Rows(&[0.0]))?,
            })
        };
        let layer = |at: usize| {
            let (scope, inputs) =
                (scope.scope(at), if at == 0 { word_size } else { context_size(model) });
            let norm = || scope.get("norm", [2, context_size(model)], Init::Rows(&[1.0, 0.0]));
            Ok(Layer {
                directions: [
                    direction(scope.scope("forward"), inputs)?,
                    direction(scope.scope("backward"), inputs)?,
                ],
                norm: config.residual.then(norm).transpose()?,
            })
        };
        let layers = (0..config.layers).map(layer).collect::<Result<_>>()?;
        Ok(Self {
            layers,
            gates,
            dropout: model.dropout,
            recurrent_dropout: config.recurrent_dropout,
        })
    }

    pub fn read(&self, words: &Tensor, sentences: &Ranges, noise: &mut Noise) -> Result<Tensor> {
        let mut state = words.clone();
        for Layer { directions, norm } in &self.layers {
            let masks = noise.dropout(self.recurrent_dropout);
            let output = bilstm(&state, sentences, directions, self.gates, masks)?;
            state = match norm {
                Some(norm) => {
                    let sum =
                        add_branch(&state, &output, BRANCH_SCALE, noise.dropout(self.dropout))?;
                    layer_norm(&sum, Some(norm))?
                }
                None => dropout(&output, self.dropout, noise)?,
            };
        }
        Ok(state)
    }
}
