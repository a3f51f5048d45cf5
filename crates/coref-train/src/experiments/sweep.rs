//! Rows of a grid that differ in a few settings.

use std::collections::HashSet;
use std::str::FromStr;

use serde_json::Value;

use super::Variant;
use crate::error::Result;
use crate::{Config, Error};

/// The values to try for one key of a configuration, written `training.adversary.lambda=0.1,1`.
///
/// A grid has a row for each value in each variant that has the key. Several sweeps give every combination.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sweep {
    key: String,
    values: Vec<String>,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Both go into paths and tables.
        let is_plain = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let (key, values) = text.split_once('=').unwrap_or((text, ""));
        let (values, mut seen) = (values.split(',').map(str::trim), HashSet::new());
        let values: Vec<_> = values.filter(|&value| seen.insert(value)).map(String::from).collect();
        if !(is_plain(key) && values.iter().all(|value| is_plain(value))) {
            return Err(Error::new(format_args!(
                "`{text}` is no sweep; write a key, `=`, and numbers or words with commas between"
            )));
        }
        Ok(Self { key: key.to_owned(), values })
    }
}

/// A configuration, and its name in tables and folders.
pub(super) struct Row {
    pub name: String,
    pub variant: Variant,
    pub config: Config,
}

impl Sweep {
    /// The row with each value, if it has the key.
    fn vary(&self, row: &Row) -> Result<Option<Vec<Row>>> {
        let (pointer, key) = (format!("/{}", self.key.replace('.', "/")), &self.key);
        let (mut settings, mut rows) =
            (serde_json::to_value(&row.config).map_err(Error::new)?, Vec::new());
        for value in &self.values {
            let Some(place) = settings.pointer_mut(&pointer) else { return Ok(None) };
            *place = value.parse().unwrap_or_else(|_| Value::from(value.as_str()));
            let config: Config = serde_json::from_value(settings.clone())
                .map_err(|error| Error::new(format_args!("`{key}` cannot be {value}: {error}")))?;
            let short = key.rsplit('.').next().unwrap_or(key);
            rows.push(Row { name: format!("{}+{short}={value}", row.name), config, ..*row });
        }
        Ok(Some(rows))
    }

    pub(super) fn apply_all(sweeps: &[Self], rows: Vec<Row>) -> Result<Vec<Row>> {
        let mut keys = HashSet::new();
        if let Some(again) = sweeps.iter().find(|sweep| !keys.insert(&sweep.key)) {
            return Err(Error::new(format_args!("`{}` is swept twice", again.key)));
        }
        sweeps.iter().try_fold(rows, |rows, sweep| sweep.apply(rows))
    }

    /// The rows, with a row for each value in place of any that has the key.
    fn apply(&self, rows: Vec<Row>) -> Result<Vec<Row>> {
        if self.key == "training.seed" {
            return Err(Error::new("a grid has its own seeds, so `training.seed` cannot be swept"));
        }
        let varied = rows.iter().map(|row| self.vary(row)).collect::<Result<Vec<_>>>()?;
        if varied.iter().all(Option::is_none) {
            return Err(Error::new(format_args!("no variant has the setting `{}`", self.key)));
        }
        let each = rows.into_iter().zip(varied);
        Ok(each.flat_map(|(row, varied)| varied.unwrap_or_else(|| vec![row])).collect())
    }
}
