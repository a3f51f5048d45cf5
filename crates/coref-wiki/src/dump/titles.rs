//! Which page does a link's target mean?

use std::collections::HashSet;

use html_escape::decode_html_entities;

/// MediaWiki's limit on a title. We put it on a link's text too.
pub(super) const MAX_TITLE_BYTES: usize = 255;

/// Namespaces and their aliases, which a dump's own list adds to.
const NAMESPACES: &str = "media,special,talk,user,user talk,wikipedia,wikipedia talk,wp,wt,project,\
    file,file talk,image,mediawiki,template,template talk,help,category,category talk,portal,draft,module";

/// Sister projects. Other wikis are told by a prefix in lower case, as in `fr:Paris`.
const SISTERS: &str = "wikt wiktionary commons wikisource wikiquote wikibooks wikinews wikispecies
    wikiversity wikivoyage wikidata meta";

#[derive(Debug, PartialEq)]
pub(super) enum Target {
    Article(String),
    /// A category that the linking page is in, without its prefix.
    Category(String),
}

pub(super) struct Namespaces(HashSet<String>);

impl Namespaces {
    pub fn new() -> Self {
        Self(NAMESPACES.split(',').map(str::to_owned).collect())
    }

    pub fn add(&mut self, name: &str) {
        if !name.trim().is_empty() {
            self.0.insert(name.trim().to_lowercase());
        }
    }

    /// Whether the title starts with a namespace.
    pub fn prefixes(&self, title: &str) -> bool {
        title
            .split_once(':')
            .is_some_and(|(prefix, _)| self.0.contains(&prefix.trim().to_lowercase()))
    }

    /// `None` for a page outside the articles, a section of this page, or no valid title.
    pub fn resolve(&self, target: &str) -> Option<Target> {
        if target.len() > 4 * MAX_TITLE_BYTES {
            return None;
        }
        let decoded = decode_html_entities(target);
        let page =
            decoded.split('#').next()?.replace('_', " ").replace(['\u{200E}', '\u{200F}'], "");
        if page.contains(['{', '}', '<', '>', '[', ']', '\n']) {
            return None;
        }
        if let Some((prefix, name)) = page.split_once(':')
            && prefix.trim().eq_ignore_ascii_case("category")
        {
            return capitalise(name).map(Target::Category);
        }
        let title = page.trim().trim_start_matches(':');
        if self.prefixes(title) || is_on_another_wiki(title) {
            return None;
        }
        capitalise(title).map(Target::Article)
    }
}

fn is_on_another_wiki(title: &str) -> bool {
    title.split_once(':').is_some_and(|(prefix, _)| {
        prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            || super::lists(SISTERS, &prefix.to_lowercase())
    })
}

/// A title's first letter is always a capital, if it has one of its own: "ß" has not.
fn capitalise(title: &str) -> Option<String> {
    let mut rest = title.trim().chars();
    let first = rest.next()?;
    let mut capitals = first.to_uppercase();
    let first = if capitals.len() == 1 { capitals.next()? } else { first };
    let title = format!("{first}{}", rest.as_str());
    (title.len() <= MAX_TITLE_BYTES).then_some(title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_spelt_as_titles() {
        let resolve = |target| Namespaces::new().resolve(target);
        for (target, title) in [
            (" élan_vital#History", "Élan vital"),
            (":Paris", "Paris"),
            ("Alien: Isolation", "Alien: Isolation"),
            ("AT&amp;T", "AT&T"),
            ("ß", "ß"),
        ] {
            assert_eq!(resolve(target), Some(Target::Article(title.into())));
        }
        assert_eq!(resolve("category : poets"), Some(Target::Category("Poets".into())));
        for other in ["#Life", ":Category:Poets", "Image:A.png", "fr:Paris", "Wikt:go", "{{a}}", ""]
        {
            assert_eq!(resolve(other), None, "{other}");
        }
    }
}
