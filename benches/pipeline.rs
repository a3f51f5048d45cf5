//! The stages of resolving, and the whole of it, on the toy corpus's text repeated to length.
//!
//!     cargo bench --bench pipeline

#![allow(missing_docs)]

use coref::Resolver;
use coref::corpus::read_documents;
use coref_features::{candidates, prune};
use coref_metrics::{Counts, Singletons};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn text(words: usize) -> String {
    let documents =
        read_documents(concat!(env!("CARGO_MANIFEST_DIR"), "/data-fixtures/corpus")).unwrap();
    let all = documents.iter().flat_map(|document| document.words()).map(String::as_str);
    all.cycle().take(words).collect::<Vec<_>>().join(" ")
}

fn spans(c: &mut Criterion) {
    let mut group = c.benchmark_group("spans");
    for (words, width) in [(1000, 10), (1000, 30), (16_000, 10), (16_000, 30)] {
        let sentences: Vec<_> = (0..words).step_by(25).map(|start| start..start + 25).collect();
        let (spans, mut rng) = (candidates(&sentences, width), ChaCha8Rng::seed_from_u64(1));
        let scores: Vec<f32> = spans.iter().map(|_| rng.random()).collect();
        let size = format!("{words} words, width {width}");
        group.throughput(Throughput::Elements(words as u64));
        group.bench_function(BenchmarkId::new("enumerate", &size), |b| {
            b.iter(|| candidates(&sentences, width))
        });
        group.bench_function(BenchmarkId::new("prune", &size), |b| {
            b.iter(|| prune(&spans, &scores, words * 3 / 10, None))
        });
    }
}

fn stages(c: &mut Criterion) {
    let (text, mut group) = (text(20_000), c.benchmark_group("20,000 words"));
    let found = Resolver::new().unwrap().resolve(&text).unwrap();
    let clusters = found.document().clusters();
    group.throughput(Throughput::Elements(20_000));
    group.bench_function("tokenize", |b| b.iter(|| coref_text::tokenize(&text).unwrap()));
    group.bench_function("metrics", |b| {
        b.iter(|| Counts::new(clusters, &clusters[1..], Singletons::Kept).scores())
    });
    group.bench_function("rewrite", |b| b.iter(|| found.rewrite(Default::default())));
}

fn whole(c: &mut Criterion) {
    let mut group = c.benchmark_group("resolve");
    group.sample_size(10).bench_function("start", |b| {
        b.iter(|| Resolver::new().unwrap().resolve("Mira sold her bike.").unwrap())
    });
    for threads in [1, 2] {
        let resolver = Resolver::builder().threads(threads).build().unwrap();
        for (documents, words) in [(400, 50), (20, 1000), (1, 20_000)] {
            let texts = vec![text(words); documents];
            let name = BenchmarkId::new(
                format!("{documents} × {words} words"),
                format!("{threads} threads"),
            );
            group
                .throughput(Throughput::Elements(20_000))
                .bench_function(name, |b| b.iter(|| resolver.resolve_batch(&texts)));
        }
    }
}

criterion_group!(benches, spans, stages, whole);
criterion_main!(benches);
