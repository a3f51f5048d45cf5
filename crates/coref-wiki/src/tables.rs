//! The three JSON tables of the Berkeley Entity system, read a row at a time.

use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use crate::builder::Facts;
use crate::fact::Kind;
use crate::{Error, input};

const FILES: [(Kind, &str); 3] = [
    (Kind::Categories, "categories.json"),
    (Kind::Redirect, "redirects.json"),
    (Kind::Surface, "target_given_surface.json"),
];

#[derive(Deserialize)]
#[serde(expecting = "an object with `title` and `info`")]
struct CategoryRow {
    title: String,
    info: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `title` and `redirectsTo`")]
struct RedirectRow {
    title: String,
    redirects_to: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `surface`, `title` and `weight`")]
struct SurfaceRow {
    surface: String,
    title: String,
    weight: f64,
}

/// The file of each table. A plain one comes before its gzipped copy.
pub(crate) fn find(folder: &Path) -> Result<Vec<(Kind, PathBuf)>, Error> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let paths = list().map_err(|error| Error::new(folder, error))?;
    let named = |name: &str| {
        paths
            .iter()
            .filter(|path| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            .max()
    };
    let file = |(kind, name)| match named(name).or_else(|| named(&format!("{name}.gz"))) {
        Some(path) => Ok((kind, path.clone())),
        None => Err(Error::new(folder, format_args!("the folder has no {name} or {name}.gz"))),
    };
    FILES.into_iter().map(file).collect()
}

pub(crate) fn read(
    text: impl Read,
    path: &Path,
    kind: Kind,
    facts: &mut Facts,
) -> Result<(), Error> {
    match kind {
        Kind::Categories => read_rows(text, path, "categories", |row: CategoryRow| {
            facts.categories(&row.title, &row.info)
        }),
        Kind::Redirect => read_rows(text, path, "redirects", |row: RedirectRow| {
            facts.redirect(&row.title, &row.redirects_to)
        }),
        Kind::Surface => read_rows(text, path, "surfaceToTitle", |row: SurfaceRow| {
            facts.surface(&row.surface, &row.title, row.weight)
        }),
    }
}

/// Visits each row of the array under `key`.
fn read_rows<Row: DeserializeOwned>(
    text: impl Read,
    path: &Path,
    key: &'static str,
    mut visit: impl FnMut(Row) -> Result<(), Error>,
) -> Result<(), Error> {
    // Serde has no way to carry our own error out.
    let mut failure = None;
    let mut visit = |row| visit(row).map_err(|error| failure = Some(error));
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(text));
    let table = Table { key, rows: Rows(&mut visit) };
    let outcome = de::Deserializer::deserialize_map(&mut json, table).and_then(|()| json.end());
    outcome.map_err(|error| failure.unwrap_or_else(|| explain(path, error)))
}

fn explain(path: &Path, error: serde_json::Error) -> Error {
    if error.is_io() {
        return Error::new(path, input::describe(&error.into()));
    }
    let (line, column, message) = (error.line(), error.column(), error.to_string());
    let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let cause = if error.is_eof() { "the file is cut short" } else { cause };
    Error::new(path, format_args!("{cause} (column {column})")).at_line(line)
}

struct Table<'a, Row> {
    key: &'static str,
    rows: Rows<'a, Row>,
}

impl<'de, Row: DeserializeOwned> Visitor<'de> for Table<'_, Row> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "an object with `{}`", self.key)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut found = false;
        while let Some(key) = map.next_key::<String>()? {
            if key == self.key {
                found = true;
                map.next_value_seed(Rows(&mut *self.rows.0))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        if found { Ok(()) } else { Err(de::Error::missing_field(self.key)) }
    }
}

struct Rows<'a, Row>(&'a mut dyn FnMut(Row) -> Result<(), ()>);

impl<'de, Row: DeserializeOwned> DeserializeSeed<'de> for Rows<'_, Row> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, Row: DeserializeOwned> Visitor<'de> for Rows<'_, Row> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while let Some(row) = rows.next_element()? {
            (self.0)(row).map_err(|()| de::Error::custom("the row was not stored"))?;
        }
        Ok(())
    }
}
