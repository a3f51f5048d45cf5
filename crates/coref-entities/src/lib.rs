//! Does this mention belong with all that an entity holds? Reached through `coref`; not a stable interface.
//!
//! A span ranker scores pairs, so one bad link can join two people. `coref-refine` mends that
//! afterwards, from the same pair scores. This crate forestalls it: an [`Entity`] sums up its
//! names, pronouns and types, and a learned [`Scorer`] weighs the [`Evidence`] for each link.
//!
//! Stored models depend on the order and meaning of the evidence. To change it, add to its end.
//!
//! ```
//! use coref_entities::{Name, Relation};
//!
//! let name = |text: &str| Name::of(&text.split(' ').collect::<Vec<_>>()).unwrap();
//! assert_eq!(name("Ada Voss").relation(&name("Voss")), Relation::Part);
//! assert_eq!(name("Ada Voss").relation(&name("Tom Voss")), Relation::Rival);
//! ```

mod entity;
mod evidence;
mod name;
mod scorer;

pub use entity::{Entity, Mention};
pub use evidence::{EVIDENCE, Evidence, Support};
pub use name::{Name, Relation};
pub use scorer::Scorer;
