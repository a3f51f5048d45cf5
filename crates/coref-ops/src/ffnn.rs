//! A whole feed-forward network as one op. It scores spans, pairs and words.
//!
//! Rows go through every layer in blocks that fit the cache.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::cpu::math::{add, add_rows, write_sum};
use crate::cpu::matmul::{Packed, View, add_matmul};
use crate::cpu::vectorized;
use crate::graph::{Gradients, any_tracked, read, record};
use crate::term::{OpenTerm, Pick, Term, sized, zeroed};
use crate::weights::{Weights, expect_shape, width};
use crate::{Activation, Dropout};

/// The most rows in a block.
const BLOCK_ROWS: usize = 168;

/// A layer after the first.
#[derive(Clone)]
pub struct Layer {
    /// `[inputs, outputs]`.
    pub weights: Weights,
    /// `[1, outputs]`.
    pub bias: Tensor,
}

/// The sum of the terms, `[rows, width]`.
pub fn sum_terms(terms: Vec<Term>) -> Result<Tensor> {
    ffnn(terms, &[], Activation::Identity, Dropout::NONE)
}

/// The sum of the terms, then for each layer the activation, dropout and that layer.
///
/// Layer `n` takes `dropout.stream(n)`, indexed over its whole input.
pub fn ffnn(
    terms: Vec<Term>,
    layers: &[Layer],
    activation: Activation,
    dropout: Dropout,
) -> Result<Tensor> {
    let network = Network::new(terms, layers.to_vec(), activation, dropout)?;
    // With no product there is only copying, often from a large table.
    #[cfg(feature = "cuda")]
    if let Some(gpu) =
        crate::cuda::Gpu::current().filter(|_| network.parts().any(|part| part.1.is_some()))
    {
        return crate::cuda::ffnn(gpu, network);
    }
    let inputs = network.inputs();
    let (output, saved) = network.forward(any_tracked(&inputs))?;
    let shape = (network.rows, network.output_width());
    record("ffnn", inputs, output, shape, move |_, gradient| network.backward(&saved, gradient))
}

pub(crate) struct Network {
    pub terms: Vec<Term>,
    pub layers: Vec<Layer>,
    pub activation: Activation,
    pub dropout: Dropout,
    pub rows: usize,
    /// The width of the terms' sum, then of each layer's output.
    pub widths: Vec<usize>,
}

/// For one block, each layer's input before its activation.
type Saved = Vec<Vec<f32>>;

/// The gradients of one term or layer. An empty one is not needed.
struct Partial {
    /// Of a term's source or a layer's bias.
    source: Vec<f32>,
    weights: Vec<f32>,
}

impl Network {
    fn new(
        terms: Vec<Term>,
        layers: Vec<Layer>,
        activation: Activation,
        dropout: Dropout,
    ) -> Result<Self> {
        let shapes = terms.iter().map(Term::shape).collect::<Result<Vec<_>>>()?;
        let Some((rows, first)) = shapes.iter().find_map(|&(rows, width)| Some((rows?, width)))
        else {
            bail!("a network needs a term with rows")
        };
        if shapes.iter().any(|&(other, width)| other.unwrap_or(rows) != rows || width != first) {
            bail!("terms differ in shape: {shapes:?}");
        }
        let mut widths = vec![first];
        for (index, Layer { weights, bias }) in layers.iter().enumerate() {
            let outputs = width(weights.tensor())?;
            expect_shape("a layer's weights", weights.tensor(), &[widths[index], outputs])?;
            expect_shape("a layer's bias", bias, &[1, outputs])?;
            widths.push(outputs);
        }
        Ok(Self { terms, layers, activation, dropout, rows, widths })
    }

    pub fn output_width(&self) -> usize {
        self.widths[self.layers.len()]
    }

    /// Blocks are even, since a short one reads all the weights for little work.
    fn block_rows(&self) -> usize {
        self.rows.div_ceil(self.rows.div_ceil(BLOCK_ROWS).max(1)).max(1).next_multiple_of(6)
    }

    fn block(&self, index: usize) -> Range<usize> {
        index * self.block_rows()..self.rows.min((index + 1) * self.block_rows())
    }

    /// Each term's source and each layer's bias, with its weights.
    fn parts(&self) -> impl Iterator<Item = (&Tensor, Option<&Weights>)> {
        let terms = self.terms.iter().map(|term| (&term.source, term.weights.as_ref()));
        terms.chain(self.layers.iter().map(|layer| (&layer.bias, Some(&layer.weights))))
    }

    pub fn inputs(&self) -> Vec<Tensor> {
        let tensors =
            self.parts().map(|(source, weights)| [Some(source), weights.map(Weights::tensor)]);
        tensors.flatten().flatten().cloned().collect()
    }

    /// Calls `work` with every part's source open for reading; a layer's bias is one more term.
    fn with_open<R>(&self, work: impl FnOnce(&[OpenTerm<'_>]) -> R) -> Result<R> {
        let sources = self.parts().map(|(source, _)| read(source)).collect::<Result<Vec<_>>>()?;
        let picks = self.terms.iter().map(|term| &term.pick).chain(std::iter::repeat(&Pick::Only));
        let open: Vec<_> = (sources.iter().zip(picks).zip(self.parts()))
            .map(|((source, pick), (tensor, _))| OpenTerm {
                source,
                columns: tensor.dims()[1],
                pick,
            })
            .collect();
        Ok(work(&open))
    }

    #[inline(always)]
    fn activate(&self, layer: usize, rows: &Range<usize>, values: &mut [f32]) {
        self.activation.apply(values);
        self.dropout.stream(layer).apply(values, rows.start * self.widths[layer]);
    }

    fn forward(&self, save: bool) -> Result<(Vec<f32>, Vec<Saved>)> {
        let packed = self.parts().map(|(_, weights)| weights.map(Weights::packed).transpose());
        let packed = packed.collect::<Result<Vec<Option<Arc<Packed>>>>>()?;
        let mut output = vec![0.0; self.rows * self.output_width()];
        let saved = self.with_open(|open| {
            let blocks = output.par_chunks_mut(self.block_rows() * self.output_width()).enumerate();
            let run = |buffers: &mut [Vec<f32>; 2], (block, out): (usize, &mut [f32])| {
                vectorized(
                    #[inline(always)]
                    || self.forward_block(open, &packed, self.block(block), save, buffers, out),
                )
            };
            blocks.map_init(Default::default, run).collect()
        })?;
        Ok((output, saved))
    }

    #[inline(always)]
    fn forward_block(
        &self,
        open: &[OpenTerm<'_>],
        packed: &[Option<Arc<Packed>>],
        rows: Range<usize>,
        save: bool,
        [current, spare]: &mut [Vec<f32>; 2],
        out: &mut [f32],
    ) -> Saved {
        let (terms, last) = (self.terms.len(), self.layers.len());
        let len = |layer: usize| rows.len() * self.widths[layer];
        let sum = if last == 0 { &mut *out } else { sized(current, len(0)) };
        self.sum_block(&open[..terms], packed, rows.clone(), spare, sum);
        let mut saved = Saved::new();
        for (layer, (bias, weights)) in open.iter().zip(packed).skip(terms).enumerate() {
            let weights = weights.as_deref().expect("a layer has weights");
            let input = &mut current[..len(layer)];
            if save {
                saved.push(input.to_vec());
            }
            self.activate(layer, &rows, input);
            let next = if layer + 1 == last { &mut *out } else { sized(spare, len(layer + 1)) };
            next.chunks_exact_mut(bias.columns).for_each(|row| row.copy_from_slice(bias.source));
            add_matmul(next, View::new(input, weights.depth()), weights);
            std::mem::swap(current, spare);
        }
        saved
    }

    /// Writes the sum of the terms. Those that are only looked up take one pass between them.
    #[inline(always)]
    fn sum_block(
        &self,
        terms: &[OpenTerm<'_>],
        packed: &[Option<Arc<Packed>>],
        rows: Range<usize>,
        scratch: &mut Vec<f32>,
        out: &mut [f32],
    ) {
        let (looked_up, computed): (Vec<_>, Vec<_>) =
            (terms.iter().zip(packed)).partition(|(term, weights)| {
                weights.is_none() && !matches!(term.pick, Pick::Product(..))
            });
        let mut summands = vec![&[][..]; looked_up.len()];
        for (at, out) in rows.clone().zip(out.chunks_exact_mut(self.widths[0])) {
            for (summand, (term, _)) in summands.iter_mut().zip(&looked_up) {
                *summand = term.row(at).expect("it is no product");
            }
            write_sum(out, &summands);
        }
        for (term, weights) in computed {
            let picked = term.picked(rows.clone(), scratch);
            match weights {
                Some(weights) => add_matmul(out, View::new(picked, term.columns), weights),
                None => add(out, picked),
            }
        }
    }

    fn backward(&self, saved: &[Saved], gradient: &[f32]) -> Result<Gradients> {
        let transposes = self.parts().enumerate().map(|(part, (source, weights))| {
            let needed = part >= self.terms.len() || source.track_op();
            weights.filter(|_| needed).map(Weights::packed_transpose).transpose()
        });
        let transposes = transposes.collect::<Result<Vec<_>>>()?;

        // Each shard sums its own blocks in order, so the result does not depend on timing.
        let shards = rayon::current_num_threads().min(saved.len()).max(1);
        let shard = |open: &[OpenTerm<'_>], shard: usize| {
            let mut partials = self.empty_partials(open);
            let mut buffers = Default::default();
            let blocks = saved.len() * shard / shards..saved.len() * (shard + 1) / shards;
            for (block, saved) in blocks.clone().zip(&saved[blocks]) {
                let (rows, width) = (self.block(block), self.output_width());
                let gradient = &gradient[rows.start * width..rows.end * width];
                let block = Block { rows, saved, gradient };
                vectorized(
                    #[inline(always)]
                    || self.backward_block(open, &transposes, block, &mut buffers, &mut partials),
                );
            }
            partials
        };
        let totals = self.with_open(|open| {
            let mut all: Vec<_> = (0..shards).into_par_iter().map(|at| shard(open, at)).collect();
            let mut totals = all.remove(0);
            for partials in all {
                for ((total, partial), term) in totals.iter_mut().zip(partials).zip(open) {
                    match term.pick {
                        Pick::Own => total.source.extend(partial.source),
                        _ => add(&mut total.source, &partial.source),
                    }
                    add(&mut total.weights, &partial.weights);
                }
            }
            totals
        })?;
        let gradients = totals.into_iter().zip(self.parts());
        let gradients = gradients
            .map(|(total, (_, weights))| [Some(total.source), weights.map(|_| total.weights)]);
        Ok(gradients.flatten().flatten().collect())
    }

    fn empty_partials(&self, open: &[OpenTerm<'_>]) -> Vec<Partial> {
        let zeros =
            |tensor: &Tensor| vec![0.0; if tensor.track_op() { tensor.elem_count() } else { 0 }];
        (self.parts().zip(open))
            .map(|((source, weights), term)| Partial {
                source: if let Pick::Own = term.pick { Vec::new() } else { zeros(source) },
                weights: weights.map(|weights| zeros(weights.tensor())).unwrap_or_default(),
            })
            .collect()
    }

    #[inline(always)]
    fn backward_block(
        &self,
        open: &[OpenTerm<'_>],
        transposes: &[Option<Arc<Packed>>],
        Block { rows, saved, gradient }: Block<'_>,
        [current, spare]: &mut [Vec<f32>; 2],
        partials: &mut [Partial],
    ) {
        current.clear();
        current.extend_from_slice(gradient);
        for layer in (0..self.layers.len()).rev() {
            let part = self.terms.len() + layer;
            let (inputs, outputs) = (self.widths[layer], self.widths[layer + 1]);
            let Partial { source: bias, weights } = &mut partials[part];
            if !bias.is_empty() {
                add_rows(bias, current);
            }
            if !weights.is_empty() {
                spare.clone_from(&saved[layer]);
                self.activate(layer, &rows, spare);
                let packed =
                    Packed::new(View::new(current, outputs), self.layers[layer].weights.precision);
                add_matmul(weights, View::new(spare, inputs).transposed(), &packed);
            }
            let transpose = transposes[part].as_ref().expect("a layer has weights");
            add_matmul(zeroed(spare, rows.len() * inputs), View::new(current, outputs), transpose);
            self.dropout.stream(layer).apply(spare, rows.start * inputs);
            self.activation.apply_slope(spare, &saved[layer]);
            std::mem::swap(current, spare);
        }

        let sum_gradient = View::new(current, self.widths[0]);
        let mut packed = None;
        for (part, term) in self.terms.iter().enumerate() {
            let (open, partial) = (&open[part], &mut partials[part]);
            if let Some(weights) = term.weights.as_ref().filter(|_| !partial.weights.is_empty()) {
                let packed =
                    packed.get_or_insert_with(|| Packed::new(sum_gradient, weights.precision));
                let picked = View::new(open.picked(rows.clone(), spare), open.columns);
                add_matmul(&mut partial.weights, picked.transposed(), packed);
            }
            if let Some(transpose) = &transposes[part] {
                add_matmul(zeroed(spare, rows.len() * open.columns), sum_gradient, transpose);
                open.scatter(rows.clone(), spare, &mut partial.source);
            } else if term.source.track_op() {
                open.scatter(rows.clone(), current, &mut partial.source);
            }
        }
    }
}

struct Block<'a> {
    rows: Range<usize>,
    saved: &'a Saved,
    gradient: &'a [f32],
}
