//! How does a text get its clusters? Reached through `coref`, which documents [`Resolver`].
//!
//! ```
//! use coref_resolve::{ErrorKind, ModelSource, Resolver};
//!
//! let missing = Resolver::builder().model(ModelSource::Folder("no-such-model".into())).build();
//! assert_eq!(missing.unwrap_err().kind(), ErrorKind::Model);
//! ```

mod builder;
mod conversation;
pub mod decode;
mod error;
mod given;
mod input;
mod jobs;
mod models;
mod options;
mod prepared;
mod printable;
#[cfg(feature = "corpus")]
pub mod records;
mod resolution;
mod resolver;
mod transcript;
mod viewer;

pub use builder::{Builder, thread_pool};
pub use conversation::{Conversation, History};
pub use coref_model::Download;
pub use coref_ops::{Device, ParseDeviceError};
pub use coref_render::{Alignment, Edit, RewriteOptions, Rewritten};
pub use error::{Error, ErrorKind};
pub use given::{Gender, GivenMention, KnownEntity};
pub use input::{Cancellation, Input};
pub use models::{ModelFiles, ModelSource, load};
pub use options::ResolverOptions;
pub use resolution::{Change, Entity, Mention, Resolution, Resolved, Snapshot};
pub use resolver::Resolver;
pub use viewer::Viewer;
