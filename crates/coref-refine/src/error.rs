/// Why a cluster could not be refined.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The margin is infinite or not a number.
    #[error("the margin must be a finite number")]
    Margin,
    /// A span's antecedent does not come before it.
    #[error("span {span} of the cluster has span {antecedent} as antecedent, which is not earlier")]
    #[non_exhaustive]
    Antecedent {
        /// The span's index in the cluster.
        span: usize,
        /// The index given for its antecedent.
        antecedent: usize,
    },
    /// A pair's score is infinite or not a number.
    #[error("the score of spans {earlier} and {later} of the cluster is not a finite number")]
    #[non_exhaustive]
    Score {
        /// The earlier span's index in the cluster.
        earlier: usize,
        /// The later span's index.
        later: usize,
    },
}
