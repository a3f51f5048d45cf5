use std::ops::Range;

use coref::corpus::Record;
use coref::{Snapshot, Viewer};
use coref_text::CharOffsets;
use pyo3::prelude::*;

use crate::corpora::jsonlines;
use crate::errors::{from_json, raised, to_json};

/// One document's result.
#[pyclass(frozen, eq, module = "coref._native")]
#[derive(PartialEq)]
pub struct Resolution(pub coref::Resolution);

#[pymethods]
impl Resolution {
    #[new]
    fn new(py: Python<'_>, snapshot: &str) -> PyResult<Self> {
        py.detach(|| Ok(Self(from_json::<Snapshot>(snapshot)?.try_into().map_err(raised)?)))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(String,)> {
        py.detach(|| Ok((to_json(&Snapshot::from(&self.0))?,)))
    }

    fn id(&self) -> &str {
        self.0.document().id()
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| to_json(&self.0))
    }

    /// Its words and clusters, as a corpus would hold them.
    fn to_jsonlines(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| Ok(jsonlines(&Record::from(self.0.document().clone()))?.0))
    }

    fn to_html(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| {
            let mut viewer = Viewer::new(Vec::new(), "Coreference")?;
            viewer
                .add(&self.0, None)
                .map_err(|error| pyo3::exceptions::PyValueError::new_err(error.to_string()))?;
            String::from_utf8(viewer.finish()?).map_err(raised)
        })
    }

    fn resolved(&self, py: Python<'_>, rewriting: &str) -> PyResult<(String, Alignment)> {
        py.detach(|| {
            let resolved = self.0.resolved(from_json(rewriting)?);
            Ok((to_json(&resolved)?, Alignment(resolved.alignment)))
        })
    }
}

/// Maps characters between a text and its rewriting.
#[pyclass(frozen, module = "coref._native")]
pub struct Alignment(pub coref::Alignment);

#[pymethods]
impl Alignment {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        from_json(json).map(Self)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((to_json(&self.0)?,))
    }

    fn to_original(&self, start: i64, end: i64) -> Option<(usize, usize)> {
        self.0.to_original(range(start, end)?).map(pair)
    }

    fn to_rewritten(&self, start: i64, end: i64) -> Option<(usize, usize)> {
        self.0.to_rewritten(range(start, end)?).map(pair)
    }
}

fn range(start: i64, end: i64) -> Option<Range<usize>> {
    Some(start.try_into().ok()?..end.try_into().ok()?)
}

fn pair(range: Range<usize>) -> (usize, usize) {
    (range.start, range.end)
}

/// The character at which each sentence starts, for tokens that come without sentences.
#[pyfunction]
pub fn sentence_starts(py: Python<'_>, text: &str) -> PyResult<Vec<usize>> {
    py.detach(|| {
        let (cut, offsets) = (coref_text::tokenize(text).map_err(raised)?, CharOffsets::new(text));
        let starts =
            cut.document().sentences().iter().map(|words| cut.word_ranges()[words.start].start);
        Ok(starts.filter_map(|byte| offsets.offset(byte)).collect())
    })
}
