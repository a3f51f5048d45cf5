use std::sync::Arc;

use candle_core::{Result, Tensor};

use super::kernels::plain;
use super::rows::Rows;
use super::{Buffer, Gpu};
use crate::Term;
use crate::ffnn::Network;
use crate::graph::{Gradients, record};
use crate::term::Pick;

/// A term on the GPU.
struct Uploaded {
    source: Buffer,
    columns: usize,
    is_one_row: bool,
    picks: Vec<Buffer<u32>>,
    weights: Option<Arc<Buffer>>,
}

impl Uploaded {
    fn new(gpu: &Gpu, term: &Term) -> Result<Self> {
        Ok(Self {
            source: gpu.tensor(&term.source)?,
            columns: term.source.dim(1)?,
            is_one_row: matches!(term.pick, Pick::Only),
            picks: match &term.pick {
                Pick::Own | Pick::Only => Vec::new(),
                Pick::Row(rows) => vec![gpu.upload(rows)?],
                Pick::Product(left, right) => vec![gpu.upload(left)?, gpu.upload(right)?],
            },
            weights: term.weights.as_ref().map(|weights| gpu.weights(weights)).transpose()?,
        })
    }

    fn rows(&self) -> Rows<'_> {
        let rows = Rows::new(&self.source, if self.is_one_row { 0 } else { self.columns });
        match &self.picks[..] {
            [left, right] => rows.gathered(left).times(right),
            [left] => rows.gathered(left),
            _ => rows,
        }
    }
}

/// A forward pass, with all that its backward pass reads.
struct Pass {
    gpu: Arc<Gpu>,
    network: Network,
    terms: Vec<Uploaded>,
    /// Each layer's input before its activation, and its weights.
    layers: Vec<(Buffer, Arc<Buffer>)>,
}

pub fn ffnn(gpu: Arc<Gpu>, network: Network) -> Result<Tensor> {
    let terms = network.terms.iter().map(|term| Uploaded::new(&gpu, term));
    let mut pass = Pass { terms: terms.collect::<Result<_>>()?, layers: Vec::new(), gpu, network };
    let output = pass.forward()?;
    let (inputs, shape) = (pass.network.inputs(), (pass.network.rows, pass.network.output_width()));
    record("ffnn", inputs, output, shape, move |_, gradient| pass.backward(gradient))
}

impl Network {
    fn layer_input<'a>(&self, layer: usize, sum: &'a Buffer) -> Rows<'a> {
        Rows::new(sum, self.widths[layer]).activated(self.activation, self.dropout.stream(layer))
    }
}

impl Pass {
    fn forward(&mut self) -> Result<Vec<f32>> {
        let (gpu, network) = (&self.gpu, &self.network);
        let (rows, width) = (network.rows, network.widths[0]);
        let mut sum = gpu.zeros(rows * width)?;
        for term in &self.terms {
            match &term.weights {
                Some(weights) => {
                    let operands = [term.rows(), Rows::new(weights, width)];
                    gpu.add_product(plain(&sum, width), operands, [rows, term.columns, width])?;
                }
                None => gpu.add_rows(plain(&sum, width), term.rows(), [rows, width])?,
            }
        }
        for (at, layer) in network.layers.iter().enumerate() {
            let (inputs, outputs) = (network.widths[at], network.widths[at + 1]);
            let (weights, bias) = (gpu.weights(&layer.weights)?, gpu.tensor(&layer.bias)?);
            let next = gpu.zeros(rows * outputs)?;
            gpu.add_rows(plain(&next, outputs), Rows::new(&bias, 0), [rows, outputs])?;
            let operands = [network.layer_input(at, &sum), Rows::new(&weights, outputs)];
            gpu.add_product(plain(&next, outputs), operands, [rows, inputs, outputs])?;
            self.layers.push((std::mem::replace(&mut sum, next), weights));
        }
        gpu.download(&sum)
    }

    /// In the order of [`Network::inputs`], though they are found last to first.
    fn backward(&self, gradient: &[f32]) -> Result<Gradients> {
        let (gpu, network, rows) = (&self.gpu, &self.network, self.network.rows);
        let (mut gradients, mut current) = (Gradients::new(), gpu.upload(gradient)?);
        for (at, (layer, (sum, weights))) in
            network.layers.iter().zip(&self.layers).enumerate().rev()
        {
            let (inputs, outputs) = (network.widths[at], network.widths[at + 1]);
            let (input, d_output) = (network.layer_input(at, sum), Rows::new(&current, outputs));
            gradients.push(gpu.gradient(layer.weights.tensor(), |out| {
                let operands = [input.transposed(), d_output];
                gpu.add_product(plain(out, outputs), operands, [inputs, rows, outputs])
            })?);
            gradients.push(gpu.gradient(&layer.bias, |out| {
                gpu.add_rows(plain(out, 0), d_output, [rows, outputs])
            })?);
            let d_sum = gpu.zeros(rows * inputs)?;
            let operands = [d_output, Rows::new(weights, outputs).transposed()];
            gpu.add_product((&d_sum, input), operands, [rows, outputs, inputs])?;
            current = d_sum;
        }

        let width = network.widths[0];
        let d_sum = Rows::new(&current, width);
        for (term, uploaded) in network.terms.iter().zip(&self.terms).rev() {
            let (input, columns) = (uploaded.rows(), uploaded.columns);
            if let Some(weights) = &term.weights {
                gradients.push(gpu.gradient(weights.tensor(), |out| {
                    let operands = [input.transposed(), d_sum];
                    gpu.add_product(plain(out, width), operands, [columns, rows, width])
                })?);
            }
            gradients.push(gpu.gradient(&term.source, |out| match &uploaded.weights {
                Some(weights) => {
                    let operands = [d_sum, Rows::new(weights, width).transposed()];
                    gpu.add_product((out, input), operands, [rows, width, columns])
                }
                None => gpu.add_rows((out, input), d_sum, [rows, width]),
            })?);
        }
        gradients.reverse();
        Ok(gradients)
    }
}
