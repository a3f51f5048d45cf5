//! Reached through `coref`: turns a text's clusters into rewritten text, or a page to read.
//!
//! Its input is plain data, an [`Annotated`] text, so the clusters may come from any model or corpus.
//!
//! ```
//! use coref_core::{Cluster, Span};
//! use coref_render::{Annotated, RewriteOptions};
//!
//! let text = "I fed a cat. It slept.";
//! let words = coref_text::tokenize(text)?;
//! let clusters = [Cluster::new([Span::new(2, 3)?, Span::new(5, 5)?])];
//! let annotated = Annotated::new(text, words.document(), words.word_ranges(), &clusters)?;
//!
//! let rewritten = annotated.rewrite(RewriteOptions::default());
//! assert_eq!(rewritten.text(), "I fed a cat. The cat slept.");
//! assert_eq!(rewritten.to_original(13..20), Some(13..15));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | name each cluster | [`Annotated::entities`] |
//! | replace pronouns by those names | [`Annotated::rewrite`] |
//! | write a page | [`HtmlWriter`] |

mod annotated;
mod error;
mod grammar;
mod html;
mod naming;
mod rewrite;

pub use annotated::Annotated;
pub use error::Error;
pub use html::HtmlWriter;
pub use naming::{Entity, KnownName, Terms, UNCALIBRATED};
pub use rewrite::{Alignment, Edit, RewriteOptions, Rewritten};
