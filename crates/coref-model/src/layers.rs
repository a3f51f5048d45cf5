//! The feed-forward network that every scorer is, and small tensor helpers.

use candle_core::{Device, Tensor};
use coref_ops::{Indices, Layer, Term, Weights, sum_terms};
use ndarray::Array2;

use crate::config::{Activation, ModelConfig};
use crate::parameters::{Init, Scope};
use crate::{Noise, Result};

/// One of the inputs whose concatenation a network reads.
pub enum Input<'a> {
    /// Rows that are projected one by one.
    Rows(Term),
    /// Rows of a table, which is projected first. Cheaper where rows repeat.
    Lookup(&'a Tensor, &'a Indices),
    /// Rows that the caller has already multiplied by [`Ffnn::input_weights`].
    Projected(Term),
}

impl Input<'_> {
    /// A matrix's own rows.
    pub fn of(rows: &Tensor) -> Self {
        Self::Rows(Term::rows(rows))
    }
}

/// A feed-forward network.
pub struct Ffnn {
    inputs: Vec<Weights>,
    bias: Tensor,
    layers: Vec<Layer>,
    activation: coref_ops::Activation,
    dropout: f32,
}

impl Ffnn {
    /// A network from inputs of these sizes, through the hidden layers, to a linear output.
    pub fn new(
        scope: Scope<'_>,
        config: &ModelConfig,
        inputs: &[usize],
        hidden: &[usize],
        outputs: usize,
    ) -> Result<Self> {
        let widths = [hidden, &[outputs]].concat();
        let matrix = |name: String, shape: [usize; 2], fan_in: usize| {
            scope.weights(&name, shape, Init::Uniform((1.5 / fan_in as f32).sqrt()))
        };
        let bias = |layer: usize| {
            scope.get(&format!("bias{layer}"), [1, widths[layer]], Init::Rows(&[0.0]))
        };
        let input =
            |(at, &size)| matrix(format!("input{at}"), [size, widths[0]], inputs.iter().sum());
        let layer = |at: usize| {
            let weights =
                matrix(format!("layer{at}"), [widths[at - 1], widths[at]], widths[at - 1])?;
            Ok(Layer { weights, bias: bias(at)? })
        };
        Ok(Self {
            inputs: inputs.iter().enumerate().map(input).collect::<Result<_>>()?,
            bias: bias(0)?,
            layers: (1..widths.len()).map(layer).collect::<Result<_>>()?,
            activation: activation(config),
            dropout: config.dropout,
        })
    }

    /// The first layer's matrix for one input.
    pub fn input_weights(&self, input: usize) -> &Weights {
        &self.inputs[input]
    }

    /// `[rows, outputs]`.
    pub fn run(&self, inputs: Vec<Input<'_>>, noise: &mut Noise) -> Result<Tensor> {
        assert_eq!(inputs.len(), self.inputs.len(), "a network was built for other inputs");
        let mut terms = vec![Term::bias(&self.bias)];
        for (input, weights) in inputs.into_iter().zip(&self.inputs) {
            terms.push(match input {
                Input::Rows(rows) => rows.times(weights),
                Input::Lookup(table, indices) => Term::gather(&project(table, weights)?, indices),
                Input::Projected(rows) => rows,
            });
        }
        Ok(coref_ops::ffnn(terms, &self.layers, self.activation, noise.dropout(self.dropout))?)
    }
}

pub(crate) fn activation(config: &ModelConfig) -> coref_ops::Activation {
    match config.activation {
        Activation::Relu => coref_ops::Activation::Relu,
        Activation::Gelu => coref_ops::Activation::Gelu,
    }
}

pub(crate) fn project(input: &Tensor, weights: &Weights) -> Result<Tensor> {
    Ok(sum_terms(vec![Term::dense(input, weights)])?)
}

pub(crate) fn layer_norm(input: &Tensor, gain_and_bias: Option<&Tensor>) -> Result<Tensor> {
    Ok(coref_ops::layer_norm(input, gain_and_bias, 1e-5)?)
}

pub(crate) fn gather(table: &Tensor, indices: &Indices) -> Result<Tensor> {
    Ok(sum_terms(vec![Term::gather(table, indices)])?)
}

pub(crate) fn dropout(input: &Tensor, rate: f32, noise: &mut Noise) -> Result<Tensor> {
    Ok(coref_ops::activate(input, coref_ops::Activation::Identity, noise.dropout(rate))?)
}

/// A constant matrix with rows of this width.
pub(crate) fn matrix(values: Vec<f32>, width: usize) -> Result<Tensor> {
    let rows = values.len() / width;
    Ok(Tensor::from_vec(values, (rows, width), &Device::Cpu)?)
}

pub(crate) fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    Ok(tensor.flatten_all()?.to_vec1()?)
}

pub(crate) fn array(matrix: &Tensor) -> Result<Array2<f32>> {
    Ok(Array2::from_shape_vec(matrix.dims2()?, values(matrix)?)
        .expect("a tensor has as many values as its shape"))
}

/// Takes the values of an array that was never sliced or transposed, without a copy.
pub(crate) fn tensor(array: Array2<f32>) -> Result<Tensor> {
    assert!(array.is_standard_layout(), "an array's rows are out of order");
    let shape = array.dim();
    Ok(Tensor::from_vec(array.into_raw_vec_and_offset().0, shape, &Device::Cpu)?)
}

pub(crate) fn indices(numbers: impl IntoIterator<Item = usize>) -> Indices {
    numbers.into_iter().map(|number| number as u32).collect()
}

/// The column of each row's greatest value.
pub fn best_classes(logits: &Tensor) -> Result<Vec<u32>> {
    Ok(logits.detach().argmax(1)?.to_vec1()?)
}

/// Each value's place among the labels.
pub fn label_numbers<'a>(
    values: impl IntoIterator<Item = &'a String>,
    labels: &[String],
) -> Vec<Option<u32>> {
    let numbers: std::collections::HashMap<&String, u32> = labels.iter().zip(0..).collect();
    values.into_iter().map(|value| numbers.get(value).copied()).collect()
}

/// Runs of these lengths, each starting where the last one ends.
pub(crate) fn end_to_end(
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
}
