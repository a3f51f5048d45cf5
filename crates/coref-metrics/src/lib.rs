//! How good are these clusters, and where are they wrong?
//!
//! The *key* is the right answer and the *response* is a system's. This crate scores one against
//! the other with the metrics of the CoNLL reference scorer 8.01, and with LEA.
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
//!
//! | To | Use |
//! |---|---|
//! | score one document's clusters | [`Counts`] |
//! | pair two corpora by name, and score them in total, by document or by genre | [`Comparison`] |
//! | put an interval on a score, or test whether two responses differ | [`Bootstrap`] |
//! | see which kinds of mention go wrong | [`Analysis`] |

mod analysis;
mod assignment;
mod blanc;
mod bootstrap;
mod comparison;
mod counts;
mod entities;
mod head;
mod metrics;
mod overlap;
mod problems;
mod scores;

pub use analysis::{Analysis, Decision, Form, Mention, Role, Verdict, WidthCount};
pub use bootstrap::{Bootstrap, Difference, Interval, PerMetric};
pub use comparison::Comparison;
pub use counts::{Counts, Ratio, Tally};
pub use entities::Singletons;
pub use problems::{Error, Side, Warning};
pub use scores::{Metric, Score, Scores};
