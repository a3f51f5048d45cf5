//! Attention over spans, and the dot products of pairs.

use std::sync::Arc;

use candle_core::{Result, Tensor};

use super::Gpu;
use super::rows::Rows;
use crate::Ranges;
use crate::graph::record;
use crate::spans::slots;

pub fn span_softmax(gpu: Arc<Gpu>, scores: &Tensor, spans: &Ranges) -> Result<Tensor> {
    let runs = gpu.runs(spans.iter().cloned())?;
    let attention = gpu.softmax(&gpu.tensor(scores)?, &runs)?;
    let (values, shape) = (gpu.download(&attention)?, (runs.slots, 1));
    record("span-softmax", vec![scores.clone()], values, shape, move |inputs, gradient| {
        let fill = |out: &_| gpu.softmax_back(out, &attention, &gpu.upload(gradient)?, &runs);
        Ok(vec![gpu.gradient(&inputs[0], fill)?])
    })
}

pub fn span_pool(
    gpu: Arc<Gpu>,
    attention: &Tensor,
    values: &Tensor,
    spans: &Ranges,
) -> Result<Tensor> {
    let (owners, words): (Vec<u32>, Vec<u32>) =
        slots(spans).map(|(span, word)| (span as u32, word as u32)).unzip();
    let shape @ [_, width] = [words.len(), values.dim(1)?];
    let (owners, words) = (gpu.upload(&owners)?, gpu.upload(&words)?);
    let (weights, rows) = (gpu.tensor(attention)?, gpu.tensor(values)?);
    let pooled = gpu.zeros(spans.len() * width)?;
    let weighted = Rows::new(&rows, width).gathered(&words).weighted(&weights);
    gpu.add_rows((&pooled, Rows::new(&pooled, width).gathered(&owners)), weighted, shape)?;

    let (inputs, pooled) = (vec![attention.clone(), values.clone()], gpu.download(&pooled)?);
    record("span-pool", inputs, pooled, (spans.len(), width), move |inputs, gradient| {
        let gradient = gpu.upload(gradient)?;
        let gradient = Rows::new(&gradient, width).gathered(&owners);
        let rows = Rows::new(&rows, width).gathered(&words);
        let fill = |out: &_| gpu.add_rows((out, rows.weighted(&weights)), gradient, shape);
        Ok(vec![
            gpu.download(&gpu.dot_rows(gradient, rows, shape)?)?,
            gpu.gradient(&inputs[1], fill)?,
        ])
    })
}

pub fn pair_dot(
    gpu: Arc<Gpu>,
    tensors: [&Tensor; 2],
    [left, right]: [&[u32]; 2],
    scale: f32,
) -> Result<Tensor> {
    let shape @ [pairs, width] = [left.len(), tensors[0].dim(1)?];
    let sides = [
        (gpu.tensor(tensors[0])?, gpu.upload(left)?),
        (gpu.tensor(tensors[1])?, gpu.upload(right)?),
    ];
    let [a, b] = sides.each_ref().map(|(table, rows)| Rows::new(table, width).gathered(rows));
    let dots = gpu.download(&gpu.dot_rows(a.scaled(scale), b, shape)?)?;
    record(
        "pair-dot",
        tensors.map(Tensor::clone).into(),
        dots,
        (pairs, 1),
        move |inputs, gradient| {
            let gradient = gpu.upload(gradient)?;
            let rows = sides.each_ref().map(|(table, rows)| Rows::new(table, width).gathered(rows));
            let side = |this: usize| {
                let other = rows[1 - this].weighted(&gradient).scaled(scale);
                gpu.gradient(&inputs[this], |out| gpu.add_rows((out, rows[this]), other, shape))
            };
            Ok(vec![side(0)?, side(1)?])
        },
    )
}
