//! Reached through `coref`: fetches a model's files into the usual Hugging Face cache.
//!
//! The cache has the layout of Python's `huggingface_hub`, so each finds the other's copy. Where
//! the cache has every file, the network is not touched, not even to look for a newer commit.
//!
//! ```
//! use std::ops::ControlFlow;
//! use coref_hub::{Hub, Request};
//!
//! let request = Request::new("FacebookAI/roberta-base").file("config.json").file("tokenizer.json");
//! let hub = Hub::from_env();
//! # let empty = tempfile::tempdir()?;
//! # let hub = hub.with_cache(empty.path()).with_offline(true);
//! let fetched = hub.fetch(&request, |progress| {
//!     eprintln!("{}: {} bytes", progress.file, progress.bytes);
//!     ControlFlow::Continue(())
//! });
//! match fetched {
//!     Ok(folder) => println!("{}", folder.join("config.json").display()),
//!     Err(error) => eprintln!("{error}"),
//! }
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A file gets its name only after its size and hash are checked, so an interrupted or wrong
//! download leaves nothing that looks whole. Processes that want the same file take turns, and it
//! is downloaded once. A connection that drops is resumed.

mod cache;
mod client;
mod download;
mod error;
mod fetch;
mod hash;
mod request;
mod settings;

pub use download::Progress;
pub use error::Error;
pub use request::Request;
pub use settings::Hub;
