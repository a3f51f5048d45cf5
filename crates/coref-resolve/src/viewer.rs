use std::io::{self, Write};

use coref_core::Cluster;
use coref_render::HtmlWriter;

use crate::Resolution;

/// Writes one self-contained HTML page that shows the clusters of any number of documents.
#[derive(Debug)]
pub struct Viewer<W: Write>(HtmlWriter<W>);

impl<W: Write> Viewer<W> {
    /// Starts a page with this title. The output is buffered.
    pub fn new(output: W, title: &str) -> io::Result<Self> {
        HtmlWriter::new(output, title).map(Self).map_err(into_io)
    }

    /// Adds a document, headed by its id. With a `key` of the right clusters, it marks the errors.
    ///
    /// A key that does not fit the document is an error of the kind [`io::ErrorKind::InvalidInput`],
    /// after which the page can go on.
    pub fn add(&mut self, resolution: &Resolution, key: Option<&[Cluster]>) -> io::Result<()> {
        let written = resolution.with_annotated(|annotated| match key {
            Some(key) => self.0.write_with_key(&annotated, key),
            None => self.0.write(&annotated),
        });
        written.map_err(into_io)
    }

    /// Ends the page, flushes it and gives the output back.
    pub fn finish(self) -> io::Result<W> {
        self.0.finish().map_err(into_io)
    }
}

fn into_io(error: coref_render::Error) -> io::Error {
    match error {
        coref_render::Error::Io(error) => error,
        other => io::Error::new(io::ErrorKind::InvalidInput, other),
    }
}
