//! MediaWiki's XML export format, a page at a time.

use std::fmt::Display;
use std::io::{BufReader, Read, Take};
use std::path::Path;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::titles::Namespaces;
use crate::{Error, input};

/// Wikipedia limits a page's text to 2 MiB, and escaping can make that six times longer.
const MAX_REVISION_BYTES: u64 = 64 << 20;

/// Real dumps go five deep.
const MAX_DEPTH: usize = 32;

const NOT_A_DUMP: &str = "it is not a Wikipedia dump, which is XML that starts with <mediawiki>";

#[derive(Default)]
pub(super) struct Page {
    pub title: String,
    pub is_article: Option<bool>,
    pub redirect: Option<String>,
    /// That of its last revision.
    pub text: String,
}

pub(super) struct Pages<'a, R> {
    xml: Reader<BufReader<Take<R>>>,
    name: &'a Path,
    namespaces: Namespaces,
    buffer: Vec<u8>,
    line: usize,
    depth: usize,
    has_root: bool,
}

impl<'a, R: Read> Pages<'a, R> {
    pub fn new(text: R, name: &'a Path) -> Self {
        let mut xml =
            Reader::from_reader(BufReader::with_capacity(64 << 10, text.take(MAX_REVISION_BYTES)));
        xml.config_mut().expand_empty_elements = true;
        let namespaces = Namespaces::new();
        Self { xml, name, namespaces, buffer: Vec::new(), line: 1, depth: 0, has_root: false }
    }

    pub fn namespaces(&self) -> &Namespaces {
        &self.namespaces
    }

    /// `None` only once the whole file is read and found complete.
    pub fn next(&mut self) -> Result<Option<Page>, Error> {
        self.read_page().map_err(|cause| {
            let error = if self.xml.get_ref().get_ref().limit() == 0 {
                let limit = MAX_REVISION_BYTES >> 20;
                Error::new(
                    self.name,
                    format_args!("a page is longer than the limit of {limit} MiB"),
                )
            } else {
                Error::new(self.name, cause)
            };
            error.at_line(self.line)
        })
    }

    fn read_page(&mut self) -> Result<Option<Page>, String> {
        let mut page = Page::default();
        let mut content = String::new();
        loop {
            self.line += self.buffer.iter().filter(|&&byte| byte == b'\n').count();
            self.buffer.clear();
            let event =
                self.xml.read_event_into(&mut self.buffer).map_err(|error| match error {
                    quick_xml::Error::Io(error) => input::describe(&error),
                    _ if !self.has_root => NOT_A_DUMP.to_owned(),
                    error => invalid(error),
                })?;
            match event {
                Event::Start(start) => {
                    content.clear();
                    self.depth += 1;
                    match (self.depth, start.local_name().as_ref()) {
                        (1, "mediawiki") => self.has_root = true,
                        (1, _) => return Err(NOT_A_DUMP.to_owned()),
                        (2, "page") | (3, "revision") => {
                            self.xml.get_mut().get_mut().set_limit(MAX_REVISION_BYTES)
                        }
                        (3, "redirect") => page.redirect = title_attribute(&start)?,
                        (MAX_DEPTH.., _) => return Err(format!("elements nest {MAX_DEPTH} deep")),
                        _ => {}
                    }
                }
                Event::End(end) => {
                    match (self.depth, end.local_name().as_ref()) {
                        (4, "namespace") => self.namespaces.add(&content),
                        (3, "title") => page.title = content.trim().to_owned(),
                        (3, "ns") => {
                            page.is_article = Some(
                                content
                                    .trim()
                                    .parse::<i32>()
                                    .map_err(|_| "<ns> is not a number")?
                                    == 0,
                            )
                        }
                        (4, "text") => page.text = std::mem::take(&mut content),
                        (2, "page") if page.title.is_empty() => {
                            return Err("a page has no title".to_owned());
                        }
                        (2, "page") => {
                            self.depth = 1;
                            return Ok(Some(page));
                        }
                        _ => {}
                    }
                    self.depth = self.depth.saturating_sub(1);
                }
                Event::Text(text) if self.depth == 0 && !text.trim().is_empty() => {
                    return Err(if self.has_root {
                        "there is text after </mediawiki>"
                    } else {
                        NOT_A_DUMP
                    }
                    .to_owned());
                }
                Event::Text(text) => content += &text,
                Event::CData(text) => content += &text,
                Event::GeneralRef(reference) => push_reference(&mut content, &reference)?,
                Event::Eof if !self.has_root => return Err(NOT_A_DUMP.to_owned()),
                Event::Eof if self.depth > 0 || self.xml.get_ref().get_ref().limit() == 0 => {
                    return Err("the file is cut short: it ends before </mediawiki>".to_owned());
                }
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }
}

fn title_attribute(start: &BytesStart) -> Result<Option<String>, String> {
    let Some(title) = start.try_get_attribute("title").map_err(invalid)? else { return Ok(None) };
    Ok(Some(title.normalized_value(XmlVersion::Implicit1_0).map_err(invalid)?.into_owned()))
}

fn push_reference(content: &mut String, reference: &BytesRef) -> Result<(), String> {
    match reference.resolve_char_ref().map_err(invalid)? {
        Some(c) => content.push(c),
        None => {
            *content += resolve_xml_entity(reference).ok_or_else(|| invalid("unknown entity"))?
        }
    }
    Ok(())
}

fn invalid(error: impl Display) -> String {
    format!("the XML is damaged or cut short: {error}")
}
