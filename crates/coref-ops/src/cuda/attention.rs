use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor};

use super::kernels::Runs;
use super::rows::Rows;
use super::{Buffer, Gpu};
use crate::Ranges;
use crate::graph::record;

pub fn self_attention(
    gpu: Arc<Gpu>,
    input: &Tensor,
    chunks: &Ranges,
    heads: usize,
) -> Result<Tensor> {
    let (tokens, size) = (input.dim(0)?, input.dim(1)? / 3);
    let (packed, output) = (gpu.tensor(input)?, gpu.zeros(tokens * size)?);
    for tokens in chunks.iter().cloned() {
        Chunk { gpu: &gpu, tokens, heads, size }.forward(&packed, &output)?;
    }
    let (output, chunks) = (gpu.download(&output)?, chunks.clone());
    record(
        "self-attention",
        vec![input.clone()],
        output,
        (tokens, size),
        move |inputs, gradient| {
            let gradient = gpu.upload(gradient)?;
            let fill = |out: &_| {
                chunks.iter().cloned().try_for_each(|tokens| {
                    Chunk { gpu: &gpu, tokens, heads, size }.backward(&packed, &gradient, out)
                })
            };
            Ok(vec![gpu.gradient(&inputs[0], fill)?])
        },
    )
}

/// One chunk of tokens. Its heads are a batch of products.
struct Chunk<'a> {
    gpu: &'a Gpu,
    tokens: Range<usize>,
    heads: usize,
    size: usize,
}

impl Chunk<'_> {
    fn head_size(&self) -> usize {
        self.size / self.heads
    }

    /// The `PARTS` matrices that lie side by side in a buffer: `[tokens, head_size]` for each head.
    fn parts<'a, const PARTS: usize>(&self, buffer: &'a Buffer) -> [Rows<'a>; PARTS] {
        std::array::from_fn(|part| {
            let offset = (self.tokens.start * PARTS + part) * self.size;
            Rows::new(buffer, PARTS * self.size).batched(offset, self.head_size())
        })
    }

    /// The queries, which are scaled, the keys and the values.
    fn inputs<'a>(&self, packed: &'a Buffer) -> [Rows<'a>; 3] {
        let [queries, keys, values] = self.parts(packed);
        [queries.scaled((self.head_size() as f32).powf(-0.5)), keys, values]
    }

    /// `[tokens, tokens]` for each head.
    fn square<'a>(&self, buffer: &'a Buffer) -> Rows<'a> {
        Rows::new(buffer, self.tokens.len()).batched(0, self.tokens.len().pow(2))
    }

    /// `left × rightᵀ`.
    fn compare(&self, left: Rows<'_>, right: Rows<'_>) -> Result<Buffer> {
        let tokens = self.tokens.len();
        let (out, sizes) =
            (self.gpu.zeros(self.heads * tokens * tokens)?, [tokens, self.head_size(), tokens]);
        self.gpu.add_products(
            self.heads,
            (&out, self.square(&out)),
            [left, right.transposed()],
            sizes,
        )?;
        Ok(out)
    }

    fn mix(&self, to: (&Buffer, Rows<'_>), weights: Rows<'_>, rows: Rows<'_>) -> Result<()> {
        let sizes = [self.tokens.len(), self.tokens.len(), self.head_size()];
        self.gpu.add_products(self.heads, to, [weights, rows], sizes)
    }

    fn probabilities(&self, packed: &Buffer) -> Result<(Buffer, Runs)> {
        let ([queries, keys, _], tokens) = (self.inputs(packed), self.tokens.len());
        let runs =
            self.gpu.runs((0..self.heads * tokens).map(|row| row * tokens..(row + 1) * tokens))?;
        Ok((self.gpu.softmax(&self.compare(queries, keys)?, &runs)?, runs))
    }

    fn forward(&self, packed: &Buffer, out: &Buffer) -> Result<()> {
        let ((probabilities, _), [to]) = (self.probabilities(packed)?, self.parts(out));
        self.mix((out, to), self.square(&probabilities), self.inputs(packed)[2])
    }

    fn backward(&self, packed: &Buffer, gradient: &Buffer, out: &Buffer) -> Result<()> {
        let ([queries, keys, values], [gradient]) = (self.inputs(packed), self.parts(gradient));
        let (probabilities, runs) = self.probabilities(packed)?;
        let d_scores = self.gpu.zeros(runs.slots)?;
        self.gpu.softmax_back(
            &d_scores,
            &probabilities,
            &self.compare(gradient, values)?,
            &runs,
        )?;
        let d_scores = self.square(&d_scores);
        self.mix((out, queries), d_scores, keys)?;
        self.mix((out, keys), d_scores.transposed(), queries)?;
        self.mix((out, values), self.square(&probabilities).transposed(), gradient)
    }
}
