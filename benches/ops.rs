//! Each fused op at the sizes that the shipped models use, forward and with its backward pass.
//!
//!     cargo bench --bench ops
//!
//! With `--features cuda` they run on the GPU too.

#![allow(missing_docs)]

use candle_core::{Device, Result, Tensor, Var};
use coref_ops::*;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const WORDS: usize = 1000;
const SPANS: usize = 300;
const PAIRS: usize = 40 * SPANS;

/// Times an op on constants, and on variables with their gradients. `operations` is that of its forward pass.
fn time<F: Fn() -> Result<Tensor> + Sync>(
    c: &mut Criterion,
    name: &str,
    operations: usize,
    shapes: &[[usize; 2]],
    build: impl Fn(Vec<Tensor>) -> F,
) {
    let tensor = |shape: &[usize; 2]| Tensor::randn(0f32, 0.1, shape, &Device::Cpu).unwrap();
    let constants: Vec<Tensor> = shapes.iter().map(tensor).collect();
    let variables =
        constants.iter().map(|tensor| Var::from_tensor(tensor).unwrap().into_inner()).collect();
    let (forward, tracked) = (build(constants), build(variables));
    let mut group = c.benchmark_group(name);
    let gpu = cfg!(feature = "cuda").then_some(coref::Device::Cuda(0));
    for device in [coref::Device::Cpu].into_iter().chain(gpu) {
        let pool = threads_on(device).unwrap().build().unwrap();
        group.throughput(Throughput::Elements(operations as u64));
        group.bench_function(format!("forward/{device}"), |b| {
            b.iter(|| pool.install(&forward).unwrap())
        });
        group.throughput(Throughput::Elements(3 * operations as u64));
        group.bench_function(format!("backward/{device}"), |b| {
            b.iter(|| pool.install(|| tracked()?.backward()).unwrap())
        });
    }
}

fn fast(tensor: &Tensor) -> Weights {
    Weights::with_precision(tensor.clone(), Precision::Fast)
}

fn scattered(count: usize, below: usize, step: usize) -> Indices {
    (0..count).map(|at| (at * step / 40 % below) as u32).collect()
}

fn runs(length: usize) -> Ranges {
    (0..WORDS).step_by(length).map(|start| start..WORDS.min(start + length)).collect()
}

fn products(c: &mut Criterion) {
    let (operations, shapes) = (2 * WORDS * 768 * 768, [[WORDS, 768], [768, 768]]);
    // Candle's own product is the `gemm` crate's.
    time(c, "matmul/gemm", operations, &shapes, |t| move || t[0].matmul(&t[1]));
    let precisions = [("f32", Precision::Exact), ("i16", Precision::Fast), ("i8", Precision::Int8)];
    for (name, precision) in precisions {
        time(c, &format!("matmul/{name}"), operations, &shapes, |t| {
            let weights = Weights::with_precision(t[1].clone(), precision);
            move || sum_terms(vec![Term::dense(&t[0], &weights)])
        });
    }
}

fn encoders(c: &mut Criterion) {
    let shapes = [[WORDS, 256], [256, 512], [128, 512], [1, 512], [2, 128]];
    time(c, "bilstm", 2 * 2 * WORDS * 384 * 512, &shapes, |t| {
        let direction = LstmDirection {
            input: fast(&t[1]),
            recurrent: fast(&t[2]),
            bias: t[3].clone(),
            initial: t[4].clone(),
        };
        let (directions, sentences) = ([direction.clone(), direction], runs(20));
        move || bilstm(&t[0], &sentences, &directions, Gates::Separate, Dropout::NONE)
    });
    time(c, "self-attention", 4 * WORDS * 334 * 768, &[[WORDS, 3 * 768]], |t| {
        move || self_attention(&t[0], &runs(334), 12, Precision::Fast)
    });
    time(c, "layer-norm", 8 * WORDS * 256, &[[WORDS, 256], [2, 256]], |t| {
        move || layer_norm(&t[0], Some(&t[1]), 1e-5)
    });
}

fn scorers(c: &mut Criterion) {
    let candidates = 15 * WORDS;
    time(c, "span-scores", 4 * candidates * 96, &[[WORDS, 96], [96, 1], [1, 1]], |t| {
        let (first, last) = (scattered(candidates, WORDS, 3), scattered(candidates, WORDS, 43));
        let layers = [Layer { weights: fast(&t[1]), bias: t[2].clone() }];
        move || {
            ffnn(
                vec![Term::gather(&t[0], &first), Term::gather(&t[0], &last)],
                &layers,
                Activation::Gelu,
                Dropout::NONE,
            )
        }
    });
    time(c, "span-attention", 2 * WORDS * 256, &[[WORDS, 1], [WORDS, 256]], |t| {
        let spans = runs(3);
        move || span_pool(&span_softmax(&t[0], &spans)?, &t[1], &spans)
    });
    let (later, earlier) = (&scattered(PAIRS, SPANS, 1), &scattered(PAIRS, SPANS, 43));
    time(
        c,
        "pair-scores",
        2 * PAIRS * 128 * (192 + 64),
        &[[SPANS, 192], [192, 128], [128, 64], [1, 64]],
        |t| {
            let (weights, layers) =
                (fast(&t[1]), [Layer { weights: fast(&t[2]), bias: t[3].clone() }]);
            move || {
                ffnn(
                    vec![Term::product(&t[0], later, earlier).times(&weights)],
                    &layers,
                    Activation::Gelu,
                    Dropout::NONE,
                )
            }
        },
    );
    time(c, "pair-dot", 2 * PAIRS * 192, &[[SPANS, 192]], |t| {
        move || pair_dot(&t[0], later, &t[0], earlier, 1.0)
    });
}

criterion_group!(benches, products, encoders, scorers);
criterion_main!(benches);
