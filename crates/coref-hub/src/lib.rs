//! Reached through `coref`: fetches a model's files into the usual Hugging Face cache.
//!
//! The cache has the layout of Python's `huggingface_hub`, so each finds the other's copy. Where
//! the cache has every file, the network is not touched, not even to look for a newer commit.
//!
//! The `hf-hub` crate (1.0) is not used: it checks no download against a hash, which is how a model
//! names its encoder, and it would bring tokio, reqwest and a Xet client into a blocking library.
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
//!     Ok(fetched) => println!("{}", fetched.paths[0].display()),
//!     Err(error) => eprintln!("{error}"),
//! }
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A file gets its name only after its size and hash are checked, so an interrupted or wrong
//! download leaves nothing that looks whole. Processes that want the same file take turns, and it
//! is downloaded once. A download that breaks off is resumed, by this process or by the next.

mod cache;
mod client;
mod download;
mod error;
mod fetch;
mod hash;
mod progress;
mod proxy;
mod request;
mod retry;
mod settings;
mod verified;

pub use error::Error;
pub use fetch::Fetched;
pub use progress::{Pause, Progress};
pub use request::Request;
pub use settings::Hub;
