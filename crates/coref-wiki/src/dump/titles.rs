//! Which page does a link's target mean?

use std::borrow::Cow;
use std::collections::HashSet;

use html_escape::decode_html_entities;
use percent_encoding::percent_decode_str;

use super::interwiki;

/// MediaWiki's limit on a title. We put it on a link's text too.
pub(super) const MAX_TITLE_BYTES: usize = 255;

/// Namespaces and their aliases, which a dump's own list adds to.
const NAMESPACES: &str = "media,special,talk,user,user talk,wikipedia,wikipedia talk,wp,wt,project,\
    file,file talk,image,mediawiki,template,template talk,help,category,category talk,portal,draft,module";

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
        let page = page_name(target)?;
        if let Some((prefix, name)) = page.split_once(':')
            && prefix.trim().eq_ignore_ascii_case("category")
        {
            return capitalise(name).map(Target::Category);
        }
        let mut title = page.strip_prefix(':').unwrap_or(&page).trim_start();
        while let Some((prefix, rest)) = title.split_once(':') {
            let prefix = prefix.trim_end();
            if interwiki::is_own(prefix) {
                title = rest.trim_start();
            } else if prefix.is_empty() || self.prefixes(title) || interwiki::is_foreign(prefix) {
                return None;
            } else {
                break;
            }
        }
        capitalise(title).map(Target::Article)
    }
}

/// A target may be written as in an address: `World%20War`. Bytes that are not UTF-8 become U+FFFD.
pub(super) fn percent_decoded(target: &str) -> Cow<'_, str> {
    percent_decode_str(target).decode_utf8_lossy()
}

/// The target decoded, without its section and with single spaces, in the order of MediaWiki's
/// parser and its `splitTitleString`. It is `None` if that leaves what no title may hold.
fn page_name(target: &str) -> Option<String> {
    let unescaped = percent_decoded(target);
    let decoded = decode_html_entities(&unescaped);
    let mut page = String::with_capacity(decoded.len());
    for c in decoded.chars().take_while(|&c| c != '#') {
        match c {
            '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' => {}
            '{' | '}' | '<' | '>' | '[' | ']' | '|' | '\u{FFFD}' => return None,
            _ if c.is_ascii_control() => return None,
            _ if !(c.is_whitespace() || c == '_' || c == '\u{180E}') => page.push(c),
            _ if page.is_empty() || page.ends_with(' ') => {}
            _ => page.push(' '),
        }
    }
    let is_relative = page.trim_end().split('/').any(|part| matches!(part, "." | ".."));
    let is_still_encoded = percent_decoded(&page) != page || decode_html_entities(&page) != page;
    (!is_relative && !is_still_encoded && !page.contains("~~~")).then_some(page)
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
            ("World%20War%23Causes", "World War"),
            ("%C3%A9lan _&nbsp;vital\u{202C}", "Élan vital"),
            ("100% C++", "100% C++"),
            (":En:w: paris", "Paris"),
            ("Re:Zero", "Re:Zero"),
        ] {
            assert_eq!(resolve(target), Some(Target::Article(title.into())));
        }
        assert_eq!(resolve("category : poets"), Some(Target::Category("Poets".into())));
        assert_eq!(resolve("Category%3APoets"), Some(Target::Category("Poets".into())));
        let elsewhere =
            ["#Life", ":Category:Poets", "en:Category:Poets", "Image:A.png", "User__talk:A"];
        let other_wikis =
            ["fr:Paris", ":De:Krieg", "ZH-YUE : A", "w:De:Krieg", "Wikt:go", "S:Odes"];
        let invalid = ["{{a}}", "", "::A", "A%7CB", "A%2520B", "A%FF", "A%0AB", "../A", "A~~~"];
        for other in [&elsewhere[..], &other_wikis, &invalid].concat() {
            assert_eq!(resolve(other), None, "{other}");
        }
    }
}
