//! Times all metrics on one document of 100,000 mentions, in shapes that are hard for CEAF and BLANC.
//!
//!     cargo bench -p coref-metrics

use std::time::Instant;

use coref_core::{Cluster, Span};
use coref_metrics::{Counts, Singletons};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const MENTIONS: usize = 100_000;

fn clusters(mut cluster_of: impl FnMut(usize) -> usize) -> Vec<Cluster> {
    let mut clusters = vec![Vec::new(); MENTIONS];
    for mention in 0..MENTIONS {
        clusters[cluster_of(mention)].push(Span::new(mention, mention).unwrap());
    }
    clusters.into_iter().filter(|spans| !spans.is_empty()).map(Cluster::new).collect()
}

fn time(shape: &str, key: &[Cluster], response: &[Cluster]) {
    let start = Instant::now();
    let conll = Counts::new(key, response, Singletons::Kept).scores().conll;
    println!("{:6.2} s  CoNLL {:6.2}  {shape}", start.elapsed().as_secs_f64(), 100.0 * conll);
}

fn main() {
    time("one cluster against singletons", &clusters(|_| 0), &clusters(|m| m));
    time("one chain of pairs", &clusters(|m| m / 2), &clusters(|m| m.div_ceil(2)));
    time("a grid: all clusters overlap", &clusters(|m| m / 316), &clusters(|m| m % 316));

    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut random = |count: usize| clusters(|_| rng.random_range(0..count));
    for (key, response) in [
        (1_000, 1_000),
        (5_000, 5_000),
        (10_000, 10_000),
        (20_000, 20_000),
        (40_000, 40_000),
        (10_000, 30_000),
        (30_000, 10_000),
    ] {
        let shape = format!("random: {key} clusters against {response}");
        time(&shape, &random(key), &random(response));
    }
}
