use std::collections::BTreeMap;

use coref_core::{Cluster, Document, Span};

/// A document from words such as `(1 her bike )`, where a number names a cluster.
pub fn document(id: &str, marked: &str) -> Document {
    let (mut words, mut open) = (Vec::new(), Vec::new());
    let mut clusters: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for word in marked.split_whitespace() {
        if let Some(cluster) = word.strip_prefix('(') {
            open.push((cluster, words.len()));
        } else if word == ")" {
            let (cluster, first) = open.pop().unwrap();
            clusters.entry(cluster).or_default().push(Span::new(first, words.len() - 1).unwrap());
        } else {
            words.push(word);
        }
    }
    let mut document = Document::new(id, [words]);
    document.set_clusters(clusters.into_values().map(Cluster::new).collect()).unwrap();
    document
}
