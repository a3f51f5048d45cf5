//! The elements of one name in an XML file.

use std::collections::HashMap;
use std::path::Path;

use coref_core::limits::MAX_RECORD_BYTES;
use quick_xml::XmlVersion;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::input::{Input, check_word_count};
use crate::{Error, Location};

pub(super) struct Element {
    pub location: Location,
    pub text: String,
    attributes: HashMap<String, String>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Result<&str, Error> {
        let missing = || self.location.error(format_args!("the element has no `{name}`"));
        self.attributes.get(name).map(String::as_str).ok_or_else(missing)
    }
}

pub(super) struct Xml {
    file: Location,
    text: String,
}

impl Xml {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read(Input::open(&Location::new(path))?)
    }

    pub fn read(input: Input) -> Result<Self, Error> {
        Ok(Self { file: input.file().clone(), text: input.text(MAX_RECORD_BYTES)? })
    }

    pub fn elements(&self, name: &str) -> Result<Vec<Element>, Error> {
        let text = self.text.trim_start_matches('\u{feff}');
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (mut line, mut counted) = (1, 0);
        let mut elements = Vec::new();
        let mut inside: Option<Element> = None;
        let (mut depth, mut has_root) = (0_usize, false);
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            line +=
                text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
            counted = position;
            let here = self.file.at(line);
            let invalid =
                |error: quick_xml::Error| here.error(format_args!("the XML is not valid: {error}"));
            match (reader.read_event().map_err(invalid)?, &mut inside) {
                (Event::Start(start), _) => {
                    (depth, has_root) = (depth + 1, true);
                    if start.local_name().as_ref() == name {
                        let attributes = attributes(&start).map_err(invalid)?;
                        inside = Some(Element { location: here, text: String::new(), attributes });
                    }
                }
                (Event::End(end), _) => {
                    depth = depth.saturating_sub(1);
                    elements.extend(inside.take_if(|_| end.local_name().as_ref() == name));
                    check_word_count(&here, elements.len())?;
                }
                (Event::Text(text), Some(element)) => element.text += &text.xml10_content(),
                (Event::CData(text), Some(element)) => element.text += &text.xml10_content(),
                (Event::GeneralRef(reference), Some(element)) => {
                    let reference = format!("&{};", &*reference);
                    element.text += &unescape(&reference).map_err(|error| invalid(error.into()))?;
                }
                (Event::Eof, _) if depth == 0 && has_root => return Ok(elements),
                (Event::Eof, _) => return Err(here.error("the file is cut off, or is not XML")),
                _ => {}
            }
        }
    }
}

fn attributes(start: &BytesStart) -> quick_xml::Result<HashMap<String, String>> {
    let pairs = start.attributes().map(|attribute| {
        let attribute = attribute?;
        Ok((
            attribute.key.0.to_owned(),
            attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned(),
        ))
    });
    pairs.collect()
}
