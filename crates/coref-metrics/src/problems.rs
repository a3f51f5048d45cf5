//! What can be wrong with a key and a response: errors stop the scoring, warnings don't.

use std::fmt;

use coref_core::Span;

use crate::Bootstrap;

/// One of the two things compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    /// The right answer.
    Key,
    /// A system's answer.
    Response,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Key => "key",
            Self::Response => "response",
        })
    }
}

/// Why there is no score.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One side has no documents.
    #[error("the {0} has no documents")]
    NoDocuments(Side),
    /// One side has two documents of one name.
    #[error("the {side} has two documents named {document:?}")]
    #[non_exhaustive]
    DuplicateName {
        /// Where they are.
        side: Side,
        /// Their name.
        document: String,
    },
    /// No document of the response has the name of one in the key.
    #[error(
        "the key and the response have no document names in common: \
         the key starts with {key:?} and the response with {response:?}"
    )]
    #[non_exhaustive]
    NoCommonNames {
        /// The name of the key's first document.
        key: String,
        /// The name of the response's first document.
        response: String,
    },
    /// There is nothing to resample.
    #[error("a bootstrap resamples documents, so it needs at least two")]
    TooFewDocuments,
    /// The two responses of a paired bootstrap were scored on different numbers of documents.
    #[error("a paired bootstrap needs both responses' counts for the same documents")]
    Unpaired,
    /// The number of samples is 0 or too large.
    #[error("the number of samples must be from 1 to {}", Bootstrap::MAX_SAMPLES)]
    Samples,
    /// The confidence is not a fraction.
    #[error("the confidence must be above 0 and below 1, such as 0.95")]
    Confidence,
}

/// Something that a reader of the scores should know.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The response lacks a document of the key. It is scored as empty.
    #[non_exhaustive]
    MissingDocument {
        /// Its name.
        document: String,
    },
    /// The key lacks a document of the response. It is ignored.
    #[non_exhaustive]
    ExtraDocument {
        /// Its name.
        document: String,
    },
    /// A document's words differ, beyond the spelling of quotes and brackets. It is scored by position.
    #[non_exhaustive]
    DifferentWords {
        /// The document's name.
        document: String,
        /// Index of the first word that differs.
        index: usize,
        /// The key's word there, unless it has ended.
        key: Option<String>,
        /// The response's word there, unless it has ended.
        response: Option<String>,
    },
    /// Mentions are given more than once. Each counts once.
    #[non_exhaustive]
    RepeatedMentions {
        /// Where they are. For the key, these are only repeats within one cluster.
        side: Side,
        /// The document's name.
        document: String,
        /// The mentions, in text order.
        spans: Vec<Span>,
    },
    /// The key has mentions in more than one cluster, so no response can score 100.
    #[non_exhaustive]
    SharedMentions {
        /// The document's name.
        document: String,
        /// The mentions, in text order.
        spans: Vec<Span>,
    },
    /// One side has no mentions to score in any document, so every score is 0.
    NoMentions(Side),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingDocument { document } => {
                write!(f, "the response lacks document {document:?}, which is scored as empty")
            }
            Self::ExtraDocument { document } => {
                write!(f, "the key lacks document {document:?}, which is ignored")
            }
            Self::DifferentWords { document, index, key, response } => {
                let show = |word: &Option<String>| match word {
                    Some(word) => format!("{word:?}"),
                    None => "the end".to_owned(),
                };
                write!(
                    f,
                    "document {document:?} is scored by position, but its words differ: \
                     word {index} is {} in the key and {} in the response",
                    show(key),
                    show(response)
                )
            }
            Self::RepeatedMentions { side, document, spans } => write!(
                f,
                "document {document:?} of the {side} has repeated mentions, \
                 each counted once: words {}",
                listed(spans)
            ),
            Self::SharedMentions { document, spans } => write!(
                f,
                "document {document:?} of the key has mentions in more than one cluster, \
                 so no response can score 100: words {}",
                listed(spans)
            ),
            Self::NoMentions(side) => write!(f, "the {side} has no mentions to score"),
        }
    }
}

fn listed(spans: &[Span]) -> String {
    const SHOWN: usize = 3;
    let shown = spans.iter().take(SHOWN).map(Span::to_string).collect::<Vec<_>>().join(", ");
    if spans.len() > SHOWN { format!("{shown} and {} more", spans.len() - SHOWN) } else { shown }
}
