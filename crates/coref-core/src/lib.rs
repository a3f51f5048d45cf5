//! Documents, spans and clusters: the values that every part of `coref` passes around.
//!
//! ```
//! use coref_core::{Cluster, Document, Span};
//!
//! let mut document = Document::new("note", [["Mira", "left", "."], ["She", "waved", "."]]);
//! document.set_clusters(vec![Cluster::new([Span::new(0, 0)?, Span::new(3, 3)?])])?;
//!
//! let last = document.clusters()[0].spans()[1];
//! assert_eq!(document.span_text(last).as_deref(), Some("She"));
//! # Ok::<(), coref_core::Error>(())
//! ```

mod cluster;
pub mod column;
mod document;
pub mod english;
mod error;
pub mod limits;
mod span;
mod turn;

pub use cluster::Cluster;
pub use document::Document;
pub use error::Error;
pub use span::Span;
pub use turn::Turn;
