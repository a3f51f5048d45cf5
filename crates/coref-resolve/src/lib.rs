//! How does a text get its clusters? Reached through `coref`, which documents [`Resolver`].
//!
//! ```
//! use coref_resolve::{ErrorKind, ModelSource, Resolver};
//!
//! let missing = Resolver::builder().model(ModelSource::Folder("no-such-model".into())).build();
//! assert_eq!(missing.unwrap_err().kind(), ErrorKind::Model);
//! ```

mod builder;
pub mod decode;
mod error;
mod input;
mod models;
mod prepared;
mod resolution;
mod resolver;
mod viewer;

pub use builder::{Builder, thread_pool};
pub use coref_model::Download;
pub use coref_ops::{Device, ParseDeviceError};
pub use coref_render::{Edit, RewriteOptions, Rewritten};
pub use error::{Error, ErrorKind};
pub use input::{Cancellation, Input};
pub use models::{ModelSource, load};
pub use resolution::{Entity, Mention, Resolution};
pub use resolver::Resolver;
pub use viewer::Viewer;
