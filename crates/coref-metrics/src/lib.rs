//! How good are these clusters? The CoNLL reference scorer's metrics, and LEA.
//!
//! ```
//! use coref_core::{Cluster, Span};
//! use coref_metrics::{Counts, Singletons};
//!
//! let (mira, she, her) = (Span::new(0, 0)?, Span::new(3, 3)?, Span::new(5, 5)?);
//! let key = [Cluster::new([mira, she, her])];
//! let response = [Cluster::new([mira, she])];
//!
//! // Counts add up over documents; scores don't.
//! let mut total = Counts::default();
//! total += Counts::new(&key, &response, Singletons::Kept);
//! assert_eq!(total.scores().muc.recall, 0.5);
//! # Ok::<(), coref_core::Error>(())
//! ```

mod assignment;
mod blanc;
mod counts;
mod entities;
mod metrics;
mod overlap;
mod scores;

pub use counts::{Counts, Ratio, Tally};
pub use entities::Singletons;
pub use scores::{Metric, Score, Scores};
