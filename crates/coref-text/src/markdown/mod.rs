//! Which bytes of a Markdown text are prose?

mod nesting;

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::Error;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_WIKILINKS);

/// HTML elements whose content is code, even in the middle of a paragraph.
const CODE_ELEMENTS: [&str; 8] = ["code", "kbd", "pre", "samp", "script", "style", "tt", "var"];

/// The prose of a Markdown text, ready to be cut into words, with every byte at its old offset.
///
/// Code, maths, link targets, images, front matter, HTML and all other markup become spaces. Line
/// breaks fill the space between blocks, so that no sentence runs from one list item or table cell
/// into the next. Quotations and lists that nest too deep are an error.
///
/// ```
/// let prose = coref_text::markdown_prose("**Mira** wrote `it = 1` [here](it.md).")?;
/// assert_eq!(prose, "  Mira   wrote           here        .");
/// # Ok::<(), coref_text::Error>(())
/// ```
pub fn markdown_prose(text: &str) -> Result<String, Error> {
    let text = &*with_line_feeds(text);
    nesting::check(text)?;
    let mut prose = String::with_capacity(text.len());
    for Gap { bytes, parts_blocks } in gaps(text) {
        prose.push_str(&text[prose.len()..bytes.start]);
        prose.extend(std::iter::repeat_n(if parts_blocks { '\n' } else { ' ' }, bytes.len()));
    }
    prose.push_str(&text[prose.len()..]);
    Ok(prose)
}

/// CommonMark ends a line at a lone CR too, but the parser does so only in places.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let mut fed = Cow::Borrowed(text);
    for (at, _) in text.match_indices('\r').filter(|&(at, _)| !text[at..].starts_with("\r\n")) {
        fed.to_mut().replace_range(at..=at, "\n");
    }
    fed
}

/// What lies between two stretches of prose.
struct Gap {
    bytes: Range<usize>,
    parts_blocks: bool,
}

#[derive(Default)]
struct Gaps {
    found: Vec<Gap>,
    /// Where the last prose ended.
    end: usize,
    parts_blocks: bool,
}

impl Gaps {
    fn add_prose(&mut self, prose: Range<usize>) {
        if prose.start >= self.end {
            let (bytes, parts_blocks) = (self.end..prose.start, self.parts_blocks);
            self.found.extend((!bytes.is_empty()).then_some(Gap { bytes, parts_blocks }));
            (self.end, self.parts_blocks) = (prose.end, false);
        }
    }
}

fn gaps(text: &str) -> Vec<Gap> {
    let body = body_start(text);
    let mut gaps = Gaps::default();
    // For each open element, whether it or one around it hides its text.
    let mut hiding = Vec::new();
    let mut in_html_code = 0usize;
    // The parser cuts text at `_` and the like, but an address is found only in the whole.
    let mut pending = 0..0;
    for (event, bytes) in Parser::new_ext(&text[body..], EXTENSIONS).into_offset_iter() {
        let bytes = body + bytes.start..body + bytes.end;
        let is_hidden = hiding.last() == Some(&true);
        // Text that differs from its source is an entity such as `&nbsp;`. Of `&amp;`, `&` stays.
        let prose = match &event {
            Event::Text(_) if is_hidden || in_html_code > 0 => None,
            Event::Text(shown) => (text.get(bytes.clone()))
                .filter(|source| source.starts_with(&**shown))
                .map(|_| bytes.start..bytes.start + shown.len()),
            _ => None,
        };
        match prose {
            Some(prose) if prose.start == pending.end => pending.end = prose.end,
            prose => {
                let ended = std::mem::replace(&mut pending, prose.unwrap_or_default());
                without_addresses(text, ended).for_each(|prose| gaps.add_prose(prose));
            }
        }
        match event {
            Event::Start(tag) => {
                gaps.parts_blocks |= is_block(tag.to_end());
                hiding.push(is_hidden || hides_text(&tag));
            }
            Event::End(tag) => {
                hiding.pop();
                if is_block(tag) {
                    (gaps.parts_blocks, in_html_code) = (true, 0);
                }
            }
            Event::InlineHtml(html) => {
                let name =
                    html.trim_start_matches(['<', '/']).split(|c: char| !c.is_alphanumeric());
                if name.take(1).any(|name| CODE_ELEMENTS.contains(&&*name.to_ascii_lowercase())) {
                    let step = if html.starts_with("</") { -1 } else { 1 };
                    in_html_code = in_html_code.saturating_add_signed(step);
                }
            }
            _ => {}
        }
    }
    gaps.add_prose(text.len()..text.len());
    if let Some(first) = gaps.found.first_mut().filter(|first| first.bytes.start == 0) {
        first.parts_blocks = text[first.bytes.clone()].contains('\n');
    }
    gaps.found
}

/// Where the text starts after a BOM and front matter. The parser would take any two rules for
/// front matter, so it is asked only about the start.
fn body_start(text: &str) -> usize {
    let body = text.trim_start_matches('\u{FEFF}');
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let first = (body.starts_with("---") || body.starts_with("+++"))
        .then(|| Parser::new_ext(body, options).into_offset_iter().next());
    let front_matter = match first.flatten() {
        Some((Event::Start(Tag::MetadataBlock(_)), bytes)) => bytes.end,
        _ => 0,
    };
    text.len() - body.len() + front_matter
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::*;
    !matches!(tag, Emphasis | Strong | Strikethrough | Superscript | Subscript | Link | Image)
}

fn hides_text(tag: &Tag) -> bool {
    match tag {
        Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Image { .. } => true,
        // In `[label]` and `<address>`, the text is the target too.
        Tag::Link { link_type, .. } => !matches!(
            link_type,
            LinkType::Inline | LinkType::Reference | LinkType::WikiLink { has_pothole: true }
        ),
        _ => false,
    }
}

/// The parts of some prose that lie outside bare web addresses, which renderers turn into links.
fn without_addresses(text: &str, prose: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = prose.start;
    let pieces = text[prose].split_inclusive(char::is_whitespace).flat_map(move |piece| {
        let end = start + piece.len();
        let address = ["https://", "http://"].iter().filter_map(|scheme| piece.find(scheme)).min();
        let address_end =
            piece.trim_end().trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"']);
        let address = address.map_or(end..end, |at| start + at..start + address_end.len());
        [std::mem::replace(&mut start, end)..address.start, address.end..end]
    });
    pieces.filter(|piece| !piece.is_empty())
}
