//! What does a Wikipedia dump say about titles, categories, redirects and surfaces?

mod category;
mod interwiki;
mod pages;
mod singular;
mod titles;
mod wikitext;

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use crate::Error;
use crate::builder::Facts;
use pages::{Page, Pages};
use titles::{Namespaces, Target};

const OWN_TITLE_WEIGHT: f64 = 100.0;
const LINK_WEIGHT: f64 = 1.0;

/// A surface and title that weigh less than this, so just one link, are dropped.
pub(crate) const LEAST_WEIGHT: f64 = 1.5;

pub(crate) fn read(text: impl Read, name: &Path, facts: &mut Facts) -> Result<(), Error> {
    let mut pages = Pages::new(text, name);
    let mut has_articles = false;
    while let Some(page) = pages.next()? {
        // Old dumps have no `<ns>`, only a prefix on the title.
        if page.is_article.unwrap_or_else(|| !pages.namespaces().prefixes(&page.title)) {
            has_articles = true;
            add_page(&page, pages.namespaces(), facts)?;
        }
    }
    if has_articles { Ok(()) } else { Err(Error::new(name, "the dump holds no articles")) }
}

fn add_page(page: &Page, namespaces: &Namespaces, facts: &mut Facts) -> Result<(), Error> {
    facts.surface(&page.title, &page.title, OWN_TITLE_WEIGHT)?;
    if let Some(target) = page.redirect.as_deref().or_else(|| wikitext::redirect(&page.text)) {
        return match namespaces.resolve(target) {
            Some(Target::Article(target)) => facts.redirect(&page.title, &target),
            _ => Ok(()),
        };
    }
    let mut words = Vec::new();
    for link in wikitext::links(&wikitext::without_literals(&page.text)) {
        match namespaces.resolve(link.target) {
            Some(Target::Category(name)) => words.extend(category::word(&name)),
            Some(Target::Article(title)) => {
                if let Some(surface) = link.surface() {
                    facts.surface(&surface, &title, LINK_WEIGHT)?;
                }
            }
            None => {}
        }
    }
    let mut seen = HashSet::new();
    words.retain(|word| seen.insert(word.clone()));
    facts.categories(&page.title, &words)
}

/// Whether a list of words, parted by white space, has this one.
fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
