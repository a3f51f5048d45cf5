//! The links in a page's markup. Templates are not expanded, but links written in them count.

use std::borrow::Cow;

use html_escape::decode_html_entities;

use super::titles::{MAX_TITLE_BYTES, percent_decoded};

/// How each kind of text that is not markup opens and closes.
const LITERALS: [(&str, &str); 7] = [
    ("<!--", "-->"),
    ("<nowiki", "</nowiki>"),
    ("<pre", "</pre>"),
    ("<math", "</math>"),
    ("<source", "</source>"),
    ("<syntaxhighlight", "</syntaxhighlight>"),
    ("<includeonly", "</includeonly>"),
];

/// `[[target|label]]trail`
pub(super) struct Link<'a> {
    pub target: &'a str,
    label: Cow<'a, str>,
    trail: &'a str,
}

impl Link<'_> {
    /// The words that a reader sees, if they are plain text of a name's length.
    pub fn surface(&self) -> Option<String> {
        let is_short = self.label.len() + self.trail.len() <= MAX_TITLE_BYTES;
        (is_short && !self.label.contains(['{', '<'])).then(|| {
            let mut label = decode_html_entities(&self.label);
            if label.contains("''") {
                label = label.replace("'''", "").replace("''", "").into();
            }
            label.into_owned() + self.trail
        })
    }
}

/// The target, if the page is a redirect.
pub(super) fn redirect(text: &str) -> Option<&str> {
    let (keyword, rest) = text.trim_start().split_at_checked("#redirect".len())?;
    let rest = rest.trim_start().trim_start_matches(':').trim_start();
    let is_redirect = keyword.eq_ignore_ascii_case("#redirect") && rest.starts_with("[[");
    Some(is_redirect.then(|| links(rest).next())??.target)
}

/// The text without comments, code and formulas.
pub(super) fn without_literals(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // Searching again for a closing tag that is not there would take quadratic time.
    let mut may_close = [true; LITERALS.len()];
    while let Some(at) = text.find('<') {
        let (before, rest) = text.split_at(at);
        kept += before;
        let kind = LITERALS.iter().position(|(open, _)| opens(rest, open));
        let end = kind.filter(|&kind| may_close[kind]).and_then(|kind| {
            let close = LITERALS[kind].1;
            let end = rest.find(close).map(|at| at + close.len());
            may_close[kind] = end.is_some();
            // An unclosed comment runs to the end. An unclosed tag is only text.
            end.or((close == "-->").then_some(rest.len()))
        });
        if end.is_none() {
            kept.push('<');
        }
        text = &rest[end.unwrap_or(1)..];
    }
    kept + text
}

/// Whether the text starts with a comment, or with this tag and it is not `<empty/>`.
fn opens(text: &str, open: &str) -> bool {
    text.strip_prefix(open).is_some_and(|rest| {
        let has_attributes = rest.starts_with(' ') && !rest.starts_with(" /");
        open == "<!--" || rest.starts_with('>') || has_attributes
    })
}

/// The innermost links, so those in an image's caption and not the image.
pub(super) fn links(text: &str) -> impl Iterator<Item = Link<'_>> {
    text.split("[[").skip(1).filter_map(|opened| {
        let (inside, after) = opened.trim_start_matches('[').split_once("]]")?;
        let (target, label) = match inside.split_once('|') {
            Some((target, label)) => (target, label.into()),
            None => (inside, percent_decoded(inside.trim_start().trim_start_matches(':'))),
        };
        let trail = &after[..after.bytes().take_while(u8::is_ascii_lowercase).count()];
        Some(Link { target, label, trail })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        let text = without_literals(text);
        links(&text)
            .filter_map(|link| Some(format!("{}>{}", link.surface()?, link.target)))
            .collect()
    }

    #[test]
    fn surfaces_are_what_a_reader_sees() {
        assert_eq!(found("[[a]], [[bus]]es, [[C|''D''&amp;E]]"), ["a>a", "buses>bus", "D&E>C"]);
        assert_eq!(found("[[File:x|by [[A]] too]] {{box|b=[[B]]}} [[[C]]]"), ["A>A", "B>B", "C>C"]);
        assert_eq!(found("[[A|{{lang|b}}]] [[unclosed [[B<!-- c -->]]"), ["B>B"]);
    }

    #[test]
    fn literal_text_holds_no_links() {
        assert_eq!(found("<nowiki>[[A]]</nowiki><math x=1>[[B]]</math>[[C]]<!-- [[D]]"), ["C>C"]);
        assert_eq!(found("<nowiki />[[A]]<nowiki>b</nowiki><pre>[[B]]<press>"), ["A>A", "B>B"]);
    }

    #[test]
    fn redirects() {
        assert_eq!(redirect(" #Redirect: [[A#b]] [[C]]"), Some("A#b"));
        for other in ["#REDIRECT is a word. [[A]]", "See [[A]]", "ééééé", ""] {
            assert_eq!(redirect(other), None);
        }
    }
}
