//! Categories from a corpus's own Wikipedia titles, which show what a perfect linker would give.

use std::collections::HashMap;

use coref_core::column::{CATEGORIES, POS_TAGS};
use coref_core::{Cluster, Document};
use coref_features::title_column;
use coref_wiki::Index;

use crate::Example;
use crate::error::{Error, Result};

/// The mentions of the documents of a corpus that has titles, by id.
#[derive(Clone, Default)]
pub(super) struct GoldTitles(HashMap<String, Vec<Cluster>>);

impl GoldTitles {
    pub fn new<'a>(examples: impl Iterator<Item = &'a Example>) -> Self {
        let mentions = |example: &Example| {
            let all = example.mentions.iter().chain(example.document.clusters());
            (example.document.id().to_owned(), all.cloned().collect())
        };
        Self(examples.map(mentions).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().flatten().all(|cluster| cluster.title().is_none())
    }

    /// Gives a document of the corpus its column of categories.
    pub fn annotate(&self, document: &mut Document, index: &Index) -> Result<()> {
        let Some((mentions, tags)) = self.0.get(document.id()).zip(document.column(POS_TAGS))
        else {
            return Ok(());
        };
        let categories = |title: Option<&str>| {
            let link =
                title.map(|title| index.link(title)).transpose().map_err(Error::new)?.flatten();
            // A title that the index lacks may still be another page's surface.
            let own = link.filter(|link| Some(link.title()) == title);
            Ok(own.map(|link| link.categories().join(" ")).unwrap_or_default())
        };
        let column = title_column(tags, mentions).into_iter().map(categories);
        Ok(document.set_column(CATEGORIES, column.collect::<Result<_>>()?)?)
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Span;

    use super::*;

    #[test]
    fn a_name_gets_the_categories_of_its_title_and_of_no_other_page() {
        let path =
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../data-fixtures/wikipedia/version-1.index");
        let mut document = Document::new("d", [["Doe", "met", "Roe", "and", "Jane", "Doe"]]);
        let tags = ["NNP", "VBD", "NNP", "CC", "NNP", "NNP"].map(String::from);
        document.set_column(POS_TAGS, tags.to_vec()).unwrap();
        let person = |first, last| {
            Cluster::new([Span::new(first, last).unwrap()]).with_entity_type("person")
        };
        let mentions =
            vec![person(0, 0).with_title("Jane Doe"), person(2, 2).with_title("Doe"), person(4, 5)];
        let titles =
            GoldTitles::new([&Example { mentions, ..document.clone().into() }].into_iter());
        titles.annotate(&mut document, &Index::open(path).unwrap()).unwrap();
        assert_eq!(document.column(CATEGORIES).unwrap(), ["novelist person", "", "", "", "", ""]);
    }
}
