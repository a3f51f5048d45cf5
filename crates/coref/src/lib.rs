//! Coreference resolution for English: raw text in, clusters of mentions out.

pub use coref_core::english::MentionKind;
pub use coref_core::{Cluster, Document, Span, Turn, column, limits};
#[cfg(feature = "corpus")]
pub use coref_corpus as corpus;
#[cfg(feature = "corpus")]
pub use coref_metrics as metrics;
pub use coref_refine as refine;
pub use coref_resolve::{
    Builder, Cancellation, Download, Edit, Entity, Error, ErrorKind, Input, Mention, ModelSource, Resolution, Resolver, RewriteOptions, Rewritten, Viewer,
};
#[cfg(feature = "train")]
pub use coref_train as train;
