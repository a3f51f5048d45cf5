//! A bidirectional LSTM over many sentences as one op.

use std::ops::Range;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use crate::cpu::math::{Fused, add, add_rows, fusing, map, row, row_mut};
use crate::cpu::matmul::{Packed, View, add_matmul};
use crate::cpu::vectorized;
use crate::graph::{Gradients, any_tracked, read, record};
use crate::spans::expect_cover;
use crate::term::zeroed;
use crate::weights::{Weights, expect_shape, width};
use crate::{Dropout, Ranges};

/// Rows that stay in the cache while each panel of weights passes over them.
const BLOCK_ROWS: usize = 192;

/// The gates of a cell, in the order of the weights' columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gates {
    /// Input, candidate, output and forget.
    Separate,
    /// Input, candidate and output; forget is 1 − input.
    Coupled,
}

impl Gates {
    /// How many there are.
    pub fn count(self) -> usize {
        match self {
            Self::Separate => 4,
            Self::Coupled => 3,
        }
    }
}

/// The weights of one direction.
#[derive(Clone)]
pub struct LstmDirection {
    /// `[inputs, gates × hidden]`.
    pub input: Weights,
    /// `[hidden, gates × hidden]`.
    pub recurrent: Weights,
    /// `[1, gates × hidden]`.
    pub bias: Tensor,
    /// The first h and the first c, `[2, hidden]`.
    pub initial: Tensor,
}

impl LstmDirection {
    fn tensors(&self) -> [&Tensor; 4] {
        [self.input.tensor(), self.recurrent.tensor(), &self.bias, &self.initial]
    }
}

/// Runs each sentence of `input`, `[words, inputs]`, forwards and backwards: `[words, 2 × hidden]`.
///
/// The sentences must cover the words in order. The h that is fed back is masked by
/// `dropout.stream(direction)` at `sentence × hidden + unit`, the same at every step.
pub fn bilstm(
    input: &Tensor,
    sentences: &Ranges,
    directions: &[LstmDirection; 2],
    gates: Gates,
    dropout: Dropout,
) -> Result<Tensor> {
    let (words, inputs, hidden) = (input.dim(0)?, width(input)?, width(&directions[0].initial)?);
    expect_cover(sentences, words)?;
    let columns = gates.count() * hidden;
    let shapes = [[inputs, columns], [hidden, columns], [1, columns], [2, hidden]];
    let mut tensors = vec![input.clone()];
    for (tensor, shape) in directions.iter().flat_map(|d| d.tensors().into_iter().zip(&shapes)) {
        expect_shape("an LSTM weight", tensor, shape)?;
        tensors.push(tensor.clone());
    }

    #[cfg(feature = "cuda")]
    if let Some(gpu) = crate::cuda::Gpu::current() {
        return crate::cuda::bilstm(gpu, tensors, sentences, directions, dropout);
    }
    let cell = Cell { inputs, hidden, gates };
    let groups = rayon::current_num_threads().div_ceil(2).min(sentences.len());
    let save = any_tracked(&tensors);
    let runs = (0..2 * groups).into_par_iter().map(|task| {
        let (group, direction) = (task / 2, task % 2);
        let order = Order::new(sentences, (group..sentences.len()).step_by(groups), direction);
        Run::forward(cell, order, input, &directions[direction], dropout.stream(direction), save)
    });
    let mut runs = runs.collect::<Result<Vec<Run>>>()?;

    let mut output = vec![0.0; words * 2 * hidden];
    for run in &mut runs {
        for (&word, h) in run.order.words.iter().zip(std::mem::take(&mut run.h).chunks(hidden)) {
            row_mut(&mut output, hidden, 2 * word + run.order.direction).copy_from_slice(h);
        }
    }
    let directions = directions.clone();
    record("bilstm", tensors, output, (words, 2 * hidden), move |tensors, gradient| {
        let parts = runs.par_iter().map(|run| {
            run.backward(&directions[run.order.direction], gradient, tensors[0].track_op())
        });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let mut totals: Gradients = vec![Vec::new(); tensors.len()];
        totals[0] = vec![0.0; words * inputs];
        for (run, (of_input, of_weights)) in runs.iter().zip(parts) {
            for (&word, gradient) in run.order.words.iter().zip(of_input.chunks(inputs)) {
                add(row_mut(&mut totals[0], inputs, word), gradient);
            }
            for (total, part) in totals[1 + 4 * run.order.direction..].iter_mut().zip(of_weights) {
                if total.is_empty() { *total = part } else { add(total, &part) }
            }
        }
        Ok(totals)
    })
}

/// Some sentences' words by time step, longest sentence first, so that a step is one product.
struct Order {
    direction: usize,
    /// The sentence in each lane of a step.
    lanes: Vec<usize>,
    /// The rows of each step. Lanes drop off the end as their sentences finish.
    steps: Vec<Range<usize>>,
    /// The word in each row.
    words: Vec<usize>,
}

impl Order {
    fn new(all: &[Range<usize>], chosen: impl Iterator<Item = usize>, direction: usize) -> Self {
        let mut lanes: Vec<usize> = chosen.collect();
        lanes.sort_by_key(|&sentence| std::cmp::Reverse(all[sentence].len()));
        let (mut steps, mut words) = (Vec::new(), Vec::new());
        for step in 0..all[lanes[0]].len() {
            let start = words.len();
            let running = lanes.iter().map(|&lane| &all[lane]).take_while(|s| step < s.len());
            words.extend(running.map(|s| [s.start + step, s.end - 1 - step][direction]));
            steps.push(start..words.len());
        }
        Self { direction, lanes, steps, words }
    }

    /// Runs of steps, with their rows, whose gates stay in the cache until they are used.
    fn blocks(&self) -> impl Iterator<Item = (&[Range<usize>], Range<usize>)> {
        let blocks = self.steps.chunk_by(|a, b| a.start / BLOCK_ROWS == b.start / BLOCK_ROWS);
        blocks.map(|steps| (steps, steps[0].start..steps[steps.len() - 1].end))
    }
}

#[derive(Clone, Copy)]
struct Cell {
    inputs: usize,
    hidden: usize,
    gates: Gates,
}

impl Cell {
    fn columns(self) -> usize {
        self.gates.count() * self.hidden
    }

    /// Activates `gates` in place, and moves `c` and `h` on one step.
    #[inline(always)]
    fn step(self, fused: Fused, gates: &mut [f32], c: &mut [f32], h: &mut [f32]) {
        let n = self.hidden;
        let (input, rest) = gates.split_at_mut(n);
        let (candidate, rest) = rest.split_at_mut(n);
        map(
            input,
            #[inline(always)]
            |value| fused.sigmoid(value),
        );
        map(
            candidate,
            #[inline(always)]
            |value| fused.tanh(value),
        );
        map(
            rest,
            #[inline(always)]
            |value| fused.sigmoid(value),
        );
        let (output, forget) = rest.split_at(n);
        let (forget, offset, sign) = self.forget_gate(input, forget);
        let (c, h) = (&mut c[..n], &mut h[..n]);
        for unit in 0..n {
            c[unit] = (offset + sign * forget[unit]) * c[unit] + input[unit] * candidate[unit];
            h[unit] = output[unit] * fused.tanh(c[unit]);
        }
    }

    /// The forget gate as `offset + sign × values`, which keeps branches out of the loops.
    #[inline(always)]
    fn forget_gate<'a>(self, input: &'a [f32], forget: &'a [f32]) -> (&'a [f32], f32, f32) {
        match self.gates {
            Gates::Separate => (&forget[..self.hidden], 0.0, 1.0),
            Gates::Coupled => (&input[..self.hidden], 1.0, -1.0),
        }
    }

    /// From the gradients of this step's h and c, writes the gates' and leaves the last c's in `dc`.
    #[inline(always)]
    fn step_back(
        self,
        fused: Fused,
        [gates, last_c, dh]: [&[f32]; 3],
        dc: &mut [f32],
        out: &mut [f32],
    ) {
        let n = self.hidden;
        let (input, candidate, output) = (row(gates, n, 0), row(gates, n, 1), row(gates, n, 2));
        let (forget, offset, sign) = self.forget_gate(input, &gates[3 * n..]);
        let (last_c, dh, dc) = (&last_c[..n], &dh[..n], &mut dc[..n]);
        let (d_input, rest) = out.split_at_mut(n);
        let (d_candidate, rest) = rest.split_at_mut(n);
        let (d_output, d_forget) = rest.split_at_mut(n);
        for unit in 0..n {
            let (i, g, o) = (input[unit], candidate[unit], output[unit]);
            let squashed = fused.tanh((offset + sign * forget[unit]) * last_c[unit] + i * g);
            dc[unit] += dh[unit] * o * (1.0 - squashed * squashed);
            d_output[unit] = dh[unit] * squashed * o * (1.0 - o);
            d_input[unit] = dc[unit] * g * i * (1.0 - i);
            d_candidate[unit] = dc[unit] * i * (1.0 - g * g);
        }
        let d_forget = if d_forget.is_empty() { d_input } else { &mut d_forget[..n] };
        for unit in 0..n {
            let gate = forget[unit];
            d_forget[unit] += sign * dc[unit] * last_c[unit] * gate * (1.0 - gate);
            dc[unit] *= offset + sign * gate;
        }
    }
}

/// One direction over some sentences. Matrices have the rows of `order`.
struct Run {
    cell: Cell,
    order: Order,
    dropout: Dropout,
    h: Vec<f32>,
    // The rest is kept for the backward pass.
    x: Vec<f32>,
    gates: Vec<f32>,
    last_h: Vec<f32>,
    last_c: Vec<f32>,
}

impl Run {
    fn forward(
        cell: Cell,
        order: Order,
        input: &Tensor,
        weights: &LstmDirection,
        dropout: Dropout,
        save: bool,
    ) -> Result<Self> {
        let (n, columns, rows) = (cell.hidden, cell.columns(), order.words.len());
        let (input, initial, bias) = (read(input)?, read(&weights.initial)?, read(&weights.bias)?);
        let (projection, recurrent) = (weights.input.packed()?, weights.recurrent.packed()?);
        let mut fed = row(&initial, n, 0).repeat(order.lanes.len());
        let mut c = row(&initial, n, 1).repeat(order.lanes.len());
        let mut h = Vec::with_capacity(rows * n);
        let [mut x, mut gates, mut last_h, mut last_c] = [cell.inputs, columns, n, n]
            .map(|width| Vec::with_capacity(if save { rows * width } else { 0 }));
        for (steps, block) in order.blocks() {
            if !save {
                x.clear();
                gates.clear();
            }
            let (first_x, first_gate) = (x.len(), gates.len());
            for &word in &order.words[block.clone()] {
                x.extend_from_slice(row(&input, cell.inputs, word));
                gates.extend_from_slice(&bias);
            }
            let gates = &mut gates[first_gate..];
            add_matmul(gates, View::new(&x[first_x..], cell.inputs), &projection);
            for step in steps {
                let (fed, c) = (&mut fed[..step.len() * n], &mut c[..step.len() * n]);
                let gates =
                    &mut gates[(step.start - block.start) * columns..][..step.len() * columns];
                vectorized(
                    #[inline(always)]
                    || {
                        for (fed, &sentence) in fed.chunks_exact_mut(n).zip(&order.lanes) {
                            dropout.apply(fed, sentence * n);
                        }
                        if save {
                            last_h.extend_from_slice(fed);
                            last_c.extend_from_slice(c);
                        }
                        add_matmul(gates, View::new(fed, n), &recurrent);
                        for (lane, gates) in gates.chunks_exact_mut(columns).enumerate() {
                            let (c, h) = (row_mut(c, n, lane), row_mut(fed, n, lane));
                            fusing(
                                #[inline(always)]
                                |fused| cell.step(fused, gates, c, h),
                            );
                        }
                    },
                );
                h.extend_from_slice(fed);
            }
        }
        Ok(Self { cell, order, dropout, h, x, gates, last_h, last_c })
    }

    /// The gradients of `x` and of the direction's tensors.
    fn backward(
        &self,
        weights: &LstmDirection,
        gradient: &[f32],
        input_is_tracked: bool,
    ) -> Result<(Vec<f32>, [Vec<f32>; 4])> {
        let Self { cell, order, dropout, .. } = self;
        let (n, columns, rows) = (cell.hidden, cell.columns(), order.words.len());
        let recurrent = weights.recurrent.packed_transpose()?;
        let mut d_gates = vec![0.0; rows * columns];
        let (mut dh, mut dc) = (vec![0.0; order.lanes.len() * n], vec![0.0; order.lanes.len() * n]);
        let (mut d_bias, mut d_initial) = (vec![0.0; columns], vec![0.0; 2 * n]);
        vectorized(
            #[inline(always)]
            || {
                for step in order.steps.iter().rev() {
                    for (lane, at) in step.clone().enumerate() {
                        let dh = row_mut(&mut dh, n, lane);
                        add(dh, row(gradient, n, 2 * order.words[at] + order.direction));
                        let (gates, last_c) =
                            (row(&self.gates, columns, at), row(&self.last_c, n, at));
                        let out = row_mut(&mut d_gates, columns, at);
                        let dc = row_mut(&mut dc, n, lane);
                        fusing(
                            #[inline(always)]
                            |fused| cell.step_back(fused, [gates, last_c, dh], dc, out),
                        );
                    }
                    let d_gates = &d_gates[step.start * columns..step.end * columns];
                    add_rows(&mut d_bias, d_gates);
                    let dh = &mut dh[..step.len() * n];
                    dh.fill(0.0);
                    add_matmul(dh, View::new(d_gates, columns), &recurrent);
                    for (dh, &sentence) in dh.chunks_exact_mut(n).zip(&order.lanes) {
                        dropout.apply(dh, sentence * n);
                    }
                }
            },
        );
        add_rows(&mut d_initial[..n], &dh);
        add_rows(&mut d_initial[n..], &dc);

        let (mut d_input, mut d_recurrent) =
            (vec![0.0; cell.inputs * columns], vec![0.0; n * columns]);
        let mut dx = Vec::new();
        let projection = input_is_tracked.then(|| weights.input.packed_transpose()).transpose()?;
        zeroed(&mut dx, if input_is_tracked { rows * cell.inputs } else { 0 });
        for start in (0..rows).step_by(BLOCK_ROWS) {
            let block = |width: usize| start * width..rows.min(start + BLOCK_ROWS) * width;
            let d_gates = View::new(&d_gates[block(columns)], columns);
            let packed = Packed::new(d_gates, weights.input.precision);
            let x = View::new(&self.x[block(cell.inputs)], cell.inputs);
            add_matmul(&mut d_input, x.transposed(), &packed);
            add_matmul(
                &mut d_recurrent,
                View::new(&self.last_h[block(n)], n).transposed(),
                &packed,
            );
            if let Some(projection) = &projection {
                add_matmul(&mut dx[block(cell.inputs)], d_gates, projection);
            }
        }
        Ok((dx, [d_input, d_recurrent, d_bias, d_initial]))
    }
}
