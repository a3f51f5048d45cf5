//! Lets a run go on whose checkpoint an earlier release wrote.

use coref_resolve::ModelSource;

use crate::checkpoint::Stored;
use crate::{Config, Dataset, Marks};

/// The [hashes](crate::fingerprint::weights) of the shipped models that version 1 fine-tuned.
const FIRST_SMALL: &str = "9c410dfe5f45cd848a530132249b25df5d927cd536880f39a199d5f625ddd956";
const FIRST_BASE: &str = "099a209fb559e87983ce456063dcac2223b7c50ab2db58dadf91eab620754313";

/// What stands for a shipped model in a fingerprint. A later release may ship another under its
/// name, and a run needs only its checkpoint to go on.
pub(crate) fn shipped(source: &ModelSource, stored: Option<&Stored>) -> Option<&'static str> {
    match (source, stored.is_some_and(Stored::is_first_run)) {
        (ModelSource::Small, true) => Some(FIRST_SMALL),
        (ModelSource::Base, true) => Some(FIRST_BASE),
        (ModelSource::Small, false) => Some("small"),
        (ModelSource::Base, false) => Some("base"),
        _ => None,
    }
}

/// Makes the data what version 1 took it for: every mention marked, and schemes known by their order.
pub(crate) fn as_version_1(data: &mut Dataset, stored: &Config) {
    let (known, mut seen) = (&stored.model.words.other_schemes, Vec::new());
    for example in data.lists_mut().flatten() {
        if example.marks == Marks::Chains {
            example.marks = Marks::Mentions;
        }
        if let Some(name) = example.scheme.as_mut().filter(|name| !known.contains(name)) {
            if !seen.contains(name) {
                seen.push(name.clone());
            }
            *name = format!("other {}", 1 + seen.iter().take_while(|other| *other != name).count());
        }
    }
}
