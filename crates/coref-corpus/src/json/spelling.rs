//! Keys that are not read because of how they are spelt, such as `Speaker`.

use std::collections::HashSet;
use std::mem;

use super::object::Object;
use crate::error::quote;

/// Tells of each such key once in a file.
#[derive(Default)]
pub(super) struct Spellings {
    told: HashSet<String>,
    untold: Vec<String>,
}

impl Spellings {
    /// Notes the keys that stand in place of a known one, in other letter case or with spaces.
    pub fn check(&mut self, object: &Object, known: &[&str]) {
        for (key, _) in object.entries() {
            let meant = known.iter().find(|known| key.trim().eq_ignore_ascii_case(known));
            if let Some(meant) = meant
                && !object.has(meant)
            {
                self.tell(format!(
                    "the key {} is not read, here or on later lines; spell it `{meant}`",
                    quote(key)
                ));
            }
        }
    }

    pub fn tell(&mut self, cause: String) {
        if self.told.insert(cause.clone()) {
            self.untold.push(cause);
        }
    }

    /// The causes to warn of, since the last call.
    pub fn take(&mut self) -> Vec<String> {
        mem::take(&mut self.untold)
    }
}
