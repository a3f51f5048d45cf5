//! Entity ids that are unique in a file.

use std::collections::{HashMap, HashSet};

#[derive(Debug, Clone, Default)]
pub(super) struct Ids {
    /// `e1` up to this one are taken.
    made: usize,
    /// The ids that documents came with.
    kept: HashSet<String>,
}

impl Ids {
    pub fn fresh(&mut self) -> String {
        loop {
            self.made += 1;
            let id = format!("e{}", self.made);
            if !self.kept.remove(&id) {
                return id;
            }
        }
    }

    /// Takes a document's distinct ids, and gives a new one for each that was taken already.
    pub fn claim<'a>(&mut self, ids: Vec<&'a str>) -> HashMap<&'a str, String> {
        let is_taken = |id: &&str| {
            let number = id.strip_prefix('e').and_then(|number| number.parse::<usize>().ok());
            let is_made =
                number.is_some_and(|n| (1..=self.made).contains(&n) && format!("e{n}") == *id);
            is_made || !self.kept.insert((*id).to_owned())
        };
        let taken: Vec<&str> = ids.into_iter().filter(is_taken).collect();
        taken.into_iter().map(|id| (id, self.fresh())).collect()
    }
}
