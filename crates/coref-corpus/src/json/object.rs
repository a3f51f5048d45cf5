//! A JSON object that keeps its keys' order and its values' spelling.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::error::quote;

#[derive(Debug, Clone, Default)]
pub(super) struct Object {
    entries: Vec<(String, Box<RawValue>)>,
}

impl Object {
    pub fn entries(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.entries.iter().map(|(key, value)| (key.as_str(), &**value))
    }

    /// A key's value. `null` counts as absent, which is how tables write a missing field.
    pub fn get(&self, key: &str) -> Option<&RawValue> {
        self.entries()
            .find(|&(known, value)| known == key && value.get() != "null")
            .map(|(_, value)| value)
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Result<Option<T>, String> {
        self.get(key).map(|value| parse(key, value)).transpose()
    }

    /// Replaces a key's value where it stands, or adds the key at the end.
    pub fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> serde_json::Result<()> {
        let value = to_raw_value(value)?;
        match self.entries.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = value,
            None => self.entries.push((key.to_owned(), value)),
        }
        Ok(())
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.retain(|(known, _)| known != key);
    }

    pub fn move_to_front(&mut self, key: &str) {
        self.entries.sort_by_key(|(known, _)| known != key);
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(key: &str, value: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(value.get())
        .map_err(|error| format!("in {}: {}", quote(key), cause(&error)))
}

/// The error without serde's place, whose line is always 1, and without most of a long value.
pub(super) fn cause(error: &serde_json::Error) -> String {
    const ENDS: usize = 80;
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if cause.len() <= 2 * ENDS {
        return cause.to_owned();
    }
    let (head, tail) =
        (cause.floor_char_boundary(ENDS), cause.ceil_char_boundary(cause.len() - ENDS));
    format!("{}…{}", &cause[..head], &cause[tail..])
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries())
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format_args!("the key {} comes twice", quote(&key))));
            }
            self.entries.push((key, value));
        }
        Ok(self)
    }
}
