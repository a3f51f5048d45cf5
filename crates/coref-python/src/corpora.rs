//! Reading and scoring. A document crosses as a line of jsonlines.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use coref::Document;
use coref::corpus::{Format, ReadOptions, Reader, Record, Warning, Writer};
use coref::metrics::{Comparison, Singletons};
use coref::records::read_line;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{raised, to_json, warn};
use crate::interrupt::interruptible;

pub fn jsonlines(record: &Record) -> PyResult<(Vec<u8>, Vec<Warning>)> {
    let mut line = Vec::new();
    let mut writer = Writer::new(&mut line, Format::JsonLines).map_err(raised)?;
    let warnings = writer.write(record).map_err(raised)?;
    writer.finish().map_err(raised)?;
    Ok((line, warnings))
}

/// Yields the documents of a file or folder.
#[pyclass(frozen, module = "coref._native")]
pub struct CorpusReader(Mutex<Reader<'static>>);

#[pymethods]
impl CorpusReader {
    #[new]
    #[pyo3(signature = (path, format, split))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        split: Option<&str>,
    ) -> PyResult<Self> {
        let format = format.map(str::parse).transpose().map_err(raised)?;
        let split = split.map(str::parse).transpose().map_err(raised)?;
        let reader = py.detach(|| ReadOptions::new().format(format).split(split).open(path));
        Ok(Self(Mutex::new(reader.map_err(raised)?)))
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        let (item, warnings) = py.detach(|| {
            let mut reader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            (reader.next(), reader.take_warnings())
        });
        warn(py, warnings)?;
        let Some(mut record) = item.transpose().map_err(raised)? else { return Ok(None) };
        warn(py, record.read_labels().map_err(raised)?)?;
        let (line, warnings) = jsonlines(&record)?;
        warn(py, warnings)?;
        Ok(Some(line))
    }
}

/// The scores of the response, as `coref score --json` has them.
#[pyfunction]
pub fn score(
    py: Python<'_>,
    key: Vec<PyBackedBytes>,
    response: Vec<PyBackedBytes>,
    singletons: bool,
) -> PyResult<String> {
    let singletons = if singletons { Singletons::Kept } else { Singletons::Dropped };
    let outcome = interruptible(py, move |_| {
        let mut warnings = Vec::new();
        let key = documents(&key, Record::into_document, &mut warnings)?;
        let response = documents(&response, Record::into_response, &mut warnings)?;
        let comparison = Comparison::new(&key, &response, singletons).map_err(raised)?;
        warnings.extend(comparison.warnings().iter().map(ToString::to_string));
        PyResult::Ok((comparison.total().scores(), warnings))
    });
    let (scores, warnings) = outcome??;
    warn(py, warnings)?;
    to_json(&scores)
}

/// A document with no name is called by its number, so that two lists pair up in order.
fn documents(
    lines: &[PyBackedBytes],
    take: fn(Record) -> Result<Document, coref::corpus::Error>,
    warnings: &mut Vec<String>,
) -> PyResult<Vec<Document>> {
    let document = |(number, line): (usize, &PyBackedBytes)| {
        let (mut record, own_warnings) = read_line(line).map_err(raised)?;
        warnings.extend(own_warnings);
        if record.given_name().is_none_or(str::is_empty) {
            record.set_id(number.to_string());
        }
        take(record).map_err(raised)
    };
    lines.iter().enumerate().map(document).collect()
}
