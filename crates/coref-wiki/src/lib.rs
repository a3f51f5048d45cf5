//! Links a name to a Wikipedia title and its category words, as Lestari (2018) does.
//!
//! A [`Builder`] makes an index file from a Wikipedia dump, or from the tables of the Berkeley
//! Entity system (Durrett and Klein 2014). An [`Index`] maps that file into memory and links names.
//!
//! ```
//! use coref_wiki::{Builder, Index};
//!
//! let dump = "<mediawiki><page><title>Jane Doe</title><revision><text>
//!     [[Category:French novelists]] [[Category:People from Paris]] [[Category:1812 births]]
//! </text></revision></page></mediawiki>";
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("wiki.index");
//! Builder::new(&path).dump_stream(dump.as_bytes(), "dump.xml")?;
//!
//! let index = Index::open(&path)?;
//! let link = index.link("Jane Doe")?.unwrap();
//! assert_eq!(link.title(), "Jane Doe");
//! assert_eq!(link.categories(), ["novelist", "person"]);
//! assert_eq!(index.link("John Doe")?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod dump;
mod error;
mod fact;
mod index;
mod input;
mod sorter;
mod tables;

pub use builder::{Builder, Progress, Stage, Summary};
pub use error::Error;
pub use index::{Index, Link};
