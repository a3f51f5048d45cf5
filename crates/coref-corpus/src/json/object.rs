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

    /// Whether the key is there, if only as `null`.
    pub fn has(&self, key: &str) -> bool {
        self.entries().any(|(known, _)| known == key)
    }

    /// The first of these keys that has a value.
    pub fn first_of<'k>(&self, keys: &[&'k str]) -> Option<(&'k str, &RawValue)> {
        keys.iter().find_map(|&key| Some((key, self.get(key)?)))
    }

    /// Reads the JSON into this object. After an error it has the keys that came before the fault.
    pub fn read(&mut self, json: &str) -> serde_json::Result<()> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        deserializer.deserialize_map(self)?;
        deserializer.end()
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

pub(super) fn string_or_number(key: &str, value: &RawValue) -> Result<String, String> {
    if value.get().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        return Ok(value.get().to_owned());
    }
    parse(key, value).map_err(|cause| format!("{cause} or a number"))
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
        let mut object = Object::default();
        deserializer.deserialize_map(&mut object)?;
        Ok(object)
    }
}

impl<'de> Visitor<'de> for &mut Object {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format_args!("the key {} comes twice", quote(&key))));
            }
            self.entries.push((key, value));
        }
        Ok(())
    }
}
