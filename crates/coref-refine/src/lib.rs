//! Which span doesn't belong in this cluster?
//!
//! A span ranker links each span to one antecedent, so a cluster can chain together spans that the
//! model itself would never link. Cluster modification checks each span against all the earlier
//! ones, and drops the odd one out. It needs only [`PairScores`], so it works with any model.
//!
//! ```
//! use coref_refine::{Outcome, Settings};
//!
//! // Spans A, B and C, where B is linked to A and C to B, but C and A are a bad pair.
//! let antecedents = [None, Some(0), Some(1)];
//! let scores = |earlier, later| match (earlier, later) {
//!     (0, 1) => 3.0,
//!     (1, 2) => 1.0,
//!     _ => -6.0,
//! };
//! let outcomes = Settings::default().refine(&antecedents, &scores)?;
//! assert_eq!(outcomes, [Outcome::First, Outcome::Linked(0), Outcome::Dropped]);
//! # Ok::<(), coref_refine::Error>(())
//! ```
//!
//! # The method
//!
//! Spans are taken in text order. For each span `k` with at least two earlier spans left:
//!
//! 1. **Check.** Let `i` be its antecedent and `P` the other earlier spans. If
//!    `s(i, k)` plus the mean (or the minimum) of `s(p, k)` over `P` reaches the margin, keep all.
//! 2. **Drop.** Otherwise let `j` be the span of `P` with the lowest `s(j, k)`, and `Q` the earlier
//!    spans but `j`. If `k` scores less against `Q` than `j` does, drop `k`; otherwise drop `j`.
//!
//! The method comes from a poster that builds on Lee et al. 2017. It leaves `i`, `P` and `Q`
//! undefined, so this is our reading. Also ours: the earlier span of a pair is always the
//! antecedent; a dropped span takes no further part; and a span whose antecedent is dropped is
//! linked to the best-scoring earlier span that is left.

mod error;
mod modification;
mod settings;

pub use error::Error;
pub use modification::{Outcome, PairScores};
pub use settings::{Aggregate, Settings};
