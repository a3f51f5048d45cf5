//! The slow and obvious versions, from candle's own ops.

use candle_core::{Device, Result, Tensor};
use coref_ops::{Activation, Dropout, Gates, Indices, LstmDirection, Ranges};

pub fn gather(table: &Tensor, indices: &Indices) -> Result<Tensor> {
    table.index_select(&Tensor::new(&indices[..], &Device::Cpu)?, 0)
}

fn mask(input: &Tensor, dropout: Dropout, offset: usize) -> Result<Tensor> {
    let factors = (0..input.elem_count()).map(|index| dropout.factor(offset + index));
    input * Tensor::from_vec(factors.collect(), input.shape(), &Device::Cpu)?
}

pub fn activate(input: &Tensor, activation: Activation, dropout: Dropout) -> Result<Tensor> {
    let activated = match activation {
        Activation::Identity => input.clone(),
        Activation::Relu => input.relu()?,
        Activation::Gelu => input.gelu()?,
        Activation::GeluErf => input.gelu_erf()?,
    };
    mask(&activated, dropout, 0)
}

pub fn standardize(input: &Tensor) -> Result<Tensor> {
    let centred = input.broadcast_sub(&input.mean_keepdim(1)?)?;
    centred.broadcast_div(&(centred.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)
}

pub fn self_attention(input: &Tensor, chunks: &Ranges, heads: usize) -> Result<Tensor> {
    let mut rows = Vec::new();
    for chunk in chunks.iter() {
        let parts = input.narrow(0, chunk.start, chunk.len())?.chunk(3 * heads, 1)?;
        let head = |at: usize| {
            let [queries, keys, values] =
                [0, 1, 2].map(|part| parts[part * heads + at].contiguous());
            let (keys, values) = (keys?, values?);
            let weights = (queries?.matmul(&keys.t()?)? / (keys.dim(1)? as f64).sqrt())?.exp()?;
            weights.broadcast_div(&weights.sum_keepdim(1)?)?.matmul(&values)
        };
        rows.push(Tensor::cat(&(0..heads).map(head).collect::<Result<Vec<_>>>()?, 1)?);
    }
    Tensor::cat(&rows, 0)
}

pub fn bilstm(
    input: &Tensor,
    sentences: &Ranges,
    directions: &[LstmDirection; 2],
    gates: Gates,
    dropout: Dropout,
) -> Result<Tensor> {
    let sigmoid = |x: &Tensor| (x.neg()?.exp()? + 1.0)?.recip();
    let mut halves = Vec::new();
    for (direction, weights) in directions.iter().enumerate() {
        let mut rows = vec![input.clone(); input.dim(0)?];
        for (sentence, words) in sentences.iter().enumerate() {
            let (mut h, mut c) =
                (weights.initial.narrow(0, 0, 1)?, weights.initial.narrow(0, 1, 1)?);
            let mut words: Vec<usize> = words.clone().collect();
            if direction == 1 {
                words.reverse();
            }
            for word in words {
                let fed = mask(&h, dropout.stream(direction), sentence * h.dim(1)?)?;
                let sum = input.narrow(0, word, 1)?.matmul(weights.input.tensor())?;
                let sum = ((sum + fed.matmul(weights.recurrent.tensor())?)? + &weights.bias)?;
                let gate = sum.chunk(gates.count(), 1)?;
                let forget = match gates {
                    Gates::Separate => sigmoid(&gate[3])?,
                    Gates::Coupled => (1.0 - sigmoid(&gate[0])?)?,
                };
                c = ((forget * c)? + (sigmoid(&gate[0])? * gate[1].tanh()?)?)?;
                h = (sigmoid(&gate[2])? * c.tanh()?)?;
                rows[word] = h.clone();
            }
        }
        halves.push(Tensor::cat(&rows, 0)?);
    }
    Tensor::cat(&halves, 1)
}
