//! The index file, and linking with it.

mod file;

use std::borrow::Cow;
use std::path::Path;

use coref_core::english::plain_letters;

use crate::Error;
use crate::fact::{self, Fact, Kind};

pub(crate) use file::Writer;

/// Wikipedia itself follows one redirect. A chain longer than this is taken for a loop.
const MOST_REDIRECTS: usize = 32;

/// An index file, mapped into memory. It is `Send + Sync`.
///
/// Opening reads only the header, and a lookup checks each block that it reads against its
/// checksum. The file may be replaced or deleted while it is open, but not changed in place.
#[derive(Debug)]
pub struct Index {
    file: file::Reader,
}

/// The title that a name links to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link<'a> {
    title: &'a str,
    categories: Vec<&'a str>,
}

impl<'a> Link<'a> {
    /// The title, after redirects.
    pub fn title(&self) -> &'a str {
        self.title
    }

    /// Its category words, such as `novelist`. There are none if the index has no categories for
    /// the title, as for a disambiguation page or a page that the dump lacks.
    pub fn categories(&self) -> &[&'a str] {
        &self.categories
    }
}

impl Index {
    /// Opens an index that a [`Builder`](crate::Builder) made.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { file: file::Reader::open(path.as_ref())? })
    }

    /// Links a name. A title with categories links to itself. Any other name links to its surface's
    /// heaviest title, and on through redirects until a title has categories.
    ///
    /// Letter case counts. Quote style and spaces around punctuation do not, so a name may be its
    /// words joined by spaces. One with no link is tried again without its ligatures and soft hyphens.
    /// An unknown name or a redirect loop gives `None`; only a damaged index gives an error.
    pub fn link(&self, name: &str) -> Result<Option<Link<'_>>, Error> {
        match (self.link_as_spelt(name)?, plain_letters(name)) {
            (None, Cow::Owned(plain)) => self.link_as_spelt(&plain),
            (link, _) => Ok(link),
        }
    }

    fn link_as_spelt(&self, name: &str) -> Result<Option<Link<'_>>, Error> {
        let facts = self.file.facts(&fact::key(name))?;
        // Titles that differ only in spacing share a key. The name's own spelling comes first.
        let pages = || facts.iter().filter(|fact| fact.kind != Kind::Surface);
        let page = pages().find(|page| page.title == name).or_else(|| pages().next());
        let start = page.filter(|page| page.kind == Kind::Categories);
        match start {
            Some(page) => Ok(Some(link_to(page.title, &facts))),
            None => match facts.iter().find(|fact| fact.kind == Kind::Surface) {
                Some(surface) => self.follow(surface.title),
                None => Ok(None),
            },
        }
    }

    fn follow<'a>(&'a self, mut title: &'a str) -> Result<Option<Link<'a>>, Error> {
        for _ in 0..=MOST_REDIRECTS {
            let facts = self.file.facts(&fact::key(title))?;
            let link = link_to(title, &facts);
            match values(&facts, Kind::Redirect, title).next() {
                Some(target) if link.categories.is_empty() => title = target,
                _ => return Ok(Some(link)),
            }
        }
        Ok(None)
    }
}

fn link_to<'a>(title: &'a str, facts: &[Fact<'a>]) -> Link<'a> {
    Link { title, categories: values(facts, Kind::Categories, title).collect() }
}

fn values<'a>(facts: &[Fact<'a>], kind: Kind, title: &str) -> impl Iterator<Item = &'a str> {
    let wanted = move |fact: &&Fact| fact.kind == kind && fact.title == title;
    facts.iter().filter(wanted).flat_map(|fact| fact.values())
}
