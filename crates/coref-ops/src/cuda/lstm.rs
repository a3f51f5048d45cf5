use std::sync::Arc;

use candle_core::{Result, Tensor};

use super::Gpu;
use super::kernels::{Lstm, plain};
use super::rows::Rows;
use crate::graph::record;
use crate::{Dropout, LstmDirection, Ranges};

/// `tensors` are the input, then those of each direction.
pub fn bilstm(
    gpu: Arc<Gpu>,
    tensors: Vec<Tensor>,
    sentences: &Ranges,
    directions: &[LstmDirection; 2],
    dropout: Dropout,
) -> Result<Tensor> {
    let ((words, inputs), count) = (tensors[0].dims2()?, sentences.len());
    let (hidden, columns) = directions[0].recurrent.tensor().dims2()?;
    let (x, output) = (gpu.tensor(&tensors[0])?, gpu.zeros(words * 2 * hidden)?);
    let mut runs = Vec::new();
    for (direction, weights) in directions.iter().enumerate() {
        let lstm = Lstm {
            sentences: gpu.runs(sentences.iter().cloned())?,
            gates: gpu.zeros(words * columns)?,
            last_h: gpu.zeros(words * hidden)?,
            last_c: gpu.zeros(words * hidden)?,
            hidden,
            columns,
            direction,
            mask: dropout.stream(direction).into(),
        };
        let (projection, recurrent) =
            (gpu.weights(&weights.input)?, gpu.weights(&weights.recurrent)?);
        let (gates, bias) = (plain(&lstm.gates, columns), gpu.tensor(&weights.bias)?);
        gpu.add_rows(gates, Rows::new(&bias, 0), [words, columns])?;
        let operands = [Rows::new(&x, inputs), Rows::new(&projection, columns)];
        gpu.add_product(gates, operands, [words, inputs, columns])?;
        gpu.lstm_forward(&output, &lstm, &recurrent, &gpu.tensor(&weights.initial)?)?;
        runs.push((lstm, projection, recurrent));
    }

    let output = gpu.download(&output)?;
    record("bilstm", tensors, output, (words, 2 * hidden), move |tensors, gradient| {
        let (gradient, dx) = (gpu.upload(gradient)?, gpu.zeros(words * inputs)?);
        let mut gradients = vec![Vec::new()];
        for ((lstm, projection, recurrent), own) in runs.iter().zip(tensors[1..].chunks(4)) {
            let (transposed, flipped) =
                (gpu.zeros(columns * hidden)?, Rows::new(recurrent, columns));
            gpu.add_rows(plain(&transposed, hidden), flipped.transposed(), [columns, hidden])?;
            let (d_gates, carried) = (gpu.zeros(words * columns)?, gpu.zeros(count * 2 * hidden)?);
            gpu.lstm_back([&d_gates, &carried], lstm, &transposed, &gradient)?;

            let d_gates = Rows::new(&d_gates, columns);
            for (weights, read, width) in [(&own[0], &x, inputs), (&own[1], &lstm.last_h, hidden)] {
                gradients.push(gpu.gradient(weights, |out| {
                    let operands = [Rows::new(read, width).transposed(), d_gates];
                    gpu.add_product(plain(out, columns), operands, [width, words, columns])
                })?);
            }
            let carried = Rows::new(&carried, 2 * hidden);
            for (row, parts, shape) in
                [(&own[2], d_gates, [words, columns]), (&own[3], carried, [count, 2 * hidden])]
            {
                gradients.push(gpu.gradient(row, |out| gpu.add_rows(plain(out, 0), parts, shape))?);
            }
            if tensors[0].track_op() {
                let operands = [d_gates, Rows::new(projection, columns).transposed()];
                gpu.add_product(plain(&dx, inputs), operands, [words, columns, inputs])?;
            }
        }
        gradients[0] = gpu.download(&dx)?;
        Ok(gradients)
    })
}
