//! Which numbers describe a word, a span and a pair? Reached through `coref`; not a stable interface.
//!
//! Stored models depend on every hash, bucket and word list here. To change a feature, add a new
//! variant beside it.
//!
//! ```
//! use coref_core::Document;
//! use coref_features::{Passage, SurfaceFeature};
//!
//! let document = Document::new("note", [["Rain", "and", "more", "rain"]]);
//! let passage = Passage::new(&document, 0..4);
//! assert_eq!(SurfaceFeature::Frequency.values(&passage), [1, 0, 0, 1]);
//! ```

mod candidates;
mod entities;
mod gender;
mod pair;
mod passage;
mod profile;
mod subwords;
mod surface;
mod vectors;
mod wordpiece;

pub use candidates::{candidates, prune};
pub use entities::{category_column, entity_column, entity_type, title_column};
pub use gender::{Gender, word_gender};
pub use pair::{Compared, Comparison, PairCategory, distance_bucket};
pub use passage::{MAX_SENTENCE_WORDS, Passage, key, windows};
pub use profile::{PRONOUN_CLASSES, Profile, anchor_index};
pub use subwords::{Chunk, MAX_WORD_TOKENS, Subwords};
pub use surface::SurfaceFeature;
pub use vectors::{Combination, VectorError, Vectors};
pub use wordpiece::WordPieces;
