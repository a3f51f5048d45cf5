//! Building, importing and linking, through the public API.

mod damage;
mod dumps;
mod real_data;
mod tables;

use std::path::{Path, PathBuf};

use coref_wiki::{Builder, Error, Index};
use tempfile::TempDir;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data-fixtures/wikipedia").join(name)
}

fn dump() -> String {
    std::fs::read_to_string(fixture("dump.xml")).unwrap()
}

/// A folder to build an index in.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("wiki.index")
    }

    fn builder(&self) -> Builder<'static> {
        Builder::new(self.path())
    }

    fn build(&self, dump: impl AsRef<[u8]>) -> Result<Index, Error> {
        self.builder().dump_stream(dump.as_ref(), "dump.xml")?;
        Index::open(self.path())
    }

    fn bytes(&self) -> Vec<u8> {
        std::fs::read(self.path()).unwrap()
    }

    fn is_empty(&self) -> bool {
        self.0.path().read_dir().unwrap().next().is_none()
    }
}

/// `Title: word word`, or `-` for no link.
fn linked(index: &Index, name: &str) -> String {
    match index.link(name).unwrap() {
        Some(link) => format!("{}: {}", link.title(), link.categories().join(" ")),
        None => "-".to_owned(),
    }
}

/// A dump of these titles and texts, in the old schema with no `<ns>` or `<redirect>`.
fn dump_of(pages: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let pages = pages.into_iter().map(|(title, text)| {
        let (title, text) = (title.as_ref(), text.as_ref());
        format!("<page><title>{title}</title><revision><text>{text}</text></revision></page>\n")
    });
    format!("<mediawiki>\n{}</mediawiki>\n", pages.collect::<String>())
}

/// Enough pages for several blocks.
fn numbered_dump(pages: usize) -> String {
    dump_of((0..pages).map(|page| (format!("Page {page}"), "[[Category:Poets]]")))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    read_all(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()))
}

fn bzip(bytes: &[u8]) -> Vec<u8> {
    read_all(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()))
}

fn read_all(mut stream: impl std::io::Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    bytes
}
