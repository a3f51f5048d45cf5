//! Coreference resolution for English: raw text in, clusters of mentions out.
//!
//! The model is built in, so this needs no network and no files:
//!
//! ```
//! let resolver = coref::Resolver::new()?;
//! let found = resolver.resolve("Mira sold her bike. She misses it.")?;
//! for cluster in found.clusters() {
//!     for mention in cluster.mentions() {
//!         println!("{:?} {}", mention.byte_range(), mention.text());
//!     }
//! }
//! assert_eq!(found.clusters()[0].name(), Some("Mira"));
//! # Ok::<(), coref::Error>(())
//! ```
//!
//! Make one [`Resolver`] and share it. It prints nothing, and has a thread pool of its own.
//!
//! | To | Use |
//! |---|---|
//! | pick the model, device, threads, a threshold or singletons | [`Resolver::builder`] |
//! | give it Markdown, a dialogue, a transcript or your own tokens | [`Input`] |
//! | give it mentions or entities that you know | [`Input::with_mentions`], [`Input::with_entities`] |
//! | make each turn of a chat stand alone | [`Conversation`] |
//! | resolve many documents in parallel | [`Resolver::resolve_batch`] |
//! | stop a long call | [`Cancellation`] |
//! | replace pronouns with names | [`Resolution::rewrite`], or [`Resolution::resolved`] for JSON |
//! | write a page that shows the clusters | [`Viewer`] |
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `small` (default) | The built-in model |
//! | `base` | The accurate model, [`ModelSource::Base`], which fetches RoBERTa on first use |
//! | `download` | Fetching a model's pretrained encoder from Hugging Face |
//! | `cuda` | [`Device::Cuda`]. Building needs `nvcc` |
//! | `corpus` | The modules `corpus`, which reads and writes corpus formats; `records`, which resolves what it reads as the command line does; and `metrics`, which scores |
//! | `train` | The module `train`: training, fine-tuning and the papers' experiments |

pub use coref_core::english::MentionKind;
pub use coref_core::{Cluster, Document, Error as DocumentError, Span, Turn, column, limits};
#[cfg(feature = "corpus")]
pub use coref_corpus as corpus;
#[cfg(feature = "corpus")]
pub use coref_metrics as metrics;
pub use coref_refine as refine;
#[cfg(feature = "corpus")]
pub use coref_resolve::records;
pub use coref_resolve::{
    Alignment, Builder, Cancellation, Change, Conversation, Device, Download, Edit, Entity, Error,
    ErrorKind, Gender, GivenMention, History, Input, KnownEntity, Mention, ModelFiles, ModelSource,
    ParseDeviceError, Resolution, Resolved, Resolver, ResolverOptions, RewriteOptions, Rewritten,
    Snapshot, Viewer,
};
#[cfg(feature = "train")]
pub use coref_train as train;
