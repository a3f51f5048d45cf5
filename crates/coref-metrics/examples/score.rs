//! Scores a response against a key, and shows the decisions that it got wrong.
//!
//!     cargo run -p coref-metrics --example score

use std::error::Error;

use coref_core::{Cluster, Document, Span};
use coref_metrics::{Analysis, Comparison, Metric, Singletons, Verdict};

const TEXT: &str = "Mira sold her bike to Ana . She rides it to work , and Mira misses it .";

fn document(clusters: &[&[(usize, usize)]]) -> Result<Document, coref_core::Error> {
    let cluster = |spans: &&[(usize, usize)]| {
        let spans: Result<Vec<Span>, _> = spans.iter().copied().map(Span::try_from).collect();
        spans.map(Cluster::new)
    };
    let mut document = Document::new("bike", [TEXT.split(' ')]);
    document.set_clusters(clusters.iter().map(cluster).collect::<Result<_, _>>()?)?;
    Ok(document)
}

fn main() -> Result<(), Box<dyn Error>> {
    let bike = [(2, 3), (9, 9), (16, 16)];
    let key = [document(&[&[(0, 0), (2, 2), (14, 14)], &bike, &[(5, 5), (7, 7)]])?];
    let response = [document(&[&[(0, 0), (2, 2), (7, 7), (14, 14)], &bike])?];

    let comparison = Comparison::new(&key, &response, Singletons::Kept)?;
    for warning in comparison.warnings() {
        eprintln!("warning: {warning}");
    }
    let scores = comparison.total().scores();
    for &metric in Metric::ALL {
        println!("{metric:<9}{:6.2}", 100.0 * scores.get(metric).f1);
    }
    println!("{:<9}{:6.2}\n", "CoNLL", 100.0 * scores.conll);

    let analysis = Analysis::new(&comparison);
    for wrong in analysis.decisions().iter().filter(|decision| decision.verdict != Verdict::Right) {
        let antecedent = wrong.antecedent.map_or("nothing".to_owned(), |mention| mention.text());
        println!("{} is linked to {antecedent}: {}", wrong.mention.text(), wrong.verdict);
    }
    for missed in analysis.missed() {
        println!("{} is missed", missed.text());
    }
    Ok(())
}
