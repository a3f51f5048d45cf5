//! The `Entity` attribute: brackets whose fields `# global.Entity` names.

use coref_core::english::head_index;

use super::sentence::{Kind, Sentence};
use super::{ENTITY, escape, unescape};
use crate::error::{Tally, quote};
use crate::parentheses::{self, Entities, Mark};
use crate::{Cluster, Document, Error, Location, Warning};

/// CorefUD's fields.
pub(super) const DEFAULT_DECLARATION: &str = "eid-etype-head-other";

/// Characters that structure the attribute, so that a value must escape them.
const RESERVED: &str = "-(),[]";

#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// An id that is unique in the file.
    Eid,
    /// An id that is unique in the document.
    Group,
    Type,
    Head,
    /// The Wikipedia title.
    Identity,
    /// `name:value` pairs, where CorefUD keeps `identity`.
    Other,
    Unknown,
}

/// The fields of an opening bracket.
pub(super) struct Fields {
    fields: Vec<Field>,
    id: usize,
}

impl Fields {
    pub fn new(declaration: &str) -> Result<Self, String> {
        let field = |name| match name {
            "eid" => Field::Eid,
            "GRP" => Field::Group,
            "etype" | "entity" => Field::Type,
            "head" => Field::Head,
            "identity" => Field::Identity,
            "other" => Field::Other,
            _ => Field::Unknown,
        };
        let fields: Vec<Field> = declaration.split('-').map(field).collect();
        match fields.iter().position(|field| matches!(field, Field::Eid | Field::Group)) {
            Some(id) => Ok(Self { fields, id }),
            None => Err(format!(
                "`# global.Entity` is {}, with neither `eid` nor `GRP`",
                quote(declaration)
            )),
        }
    }

    fn value<'a>(&self, label: &'a str, wanted: Field) -> Option<&'a str> {
        let mut values = self.fields.iter().zip(label.splitn(self.fields.len(), '-'));
        values
            .find(|&(&field, value)| field == wanted && !matches!(value, "" | "_"))
            .map(|(_, value)| value)
    }

    fn title(&self, label: &str) -> Option<String> {
        let in_other = || {
            self.value(label, Field::Other)?
                .split(',')
                .find_map(|pair| pair.strip_prefix("identity:"))
        };
        let title = self.value(label, Field::Identity).or_else(in_other)?;
        Some(unescape(&title.replace('_', " ")).into_owned())
    }

    /// The clusters that the sentences' brackets mark.
    pub fn read(
        &self,
        sentences: &[Sentence],
        file: &Location,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Cluster>, Error> {
        let mut entities = Entities::default();
        let (mut discontinuous, mut wordless) = (Tally::default(), Tally::default());
        let mut words = 0;
        for row in sentences.iter().flat_map(|sentence| &sentence.rows) {
            // A bracket on an empty node opens at the next word, and closes at the one before.
            let first = words;
            words += usize::from(row.kind == Kind::Word);
            let Some(cell) = row.attribute(ENTITY) else { continue };
            let error = |cause: String| file.at(row.number).error(cause);
            let malformed = || {
                error(format!("`Entity` is {}, not brackets such as `(e1-person(e2)`", quote(cell)))
            };
            if let Kind::Multiword(_) = row.kind {
                return Err(error(
                    "`Entity` is on a multiword token; it belongs on the token's words".to_owned(),
                ));
            }
            for bracket in parentheses::parse(cell).ok_or_else(malformed)? {
                // A closing bracket has the id alone, except in early GUM, where it repeats every field.
                let is_bare = !bracket.opens && !bracket.label.contains('-');
                let id = bracket.label.split('-').nth(if is_bare { 0 } else { self.id });
                let id = id.filter(|id| !id.is_empty()).ok_or_else(malformed)?;
                let entity = entities.get(id);
                if bracket.opens {
                    entity.open(first, row.number);
                    let entity_type =
                        || Some(unescape(self.value(bracket.label, Field::Type)?).into_owned());
                    entity.entity_type = entity.entity_type.take().or_else(entity_type);
                    entity.title = entity.title.take().or_else(|| self.title(bracket.label));
                }
                if bracket.closes {
                    let first = entity.close().map_err(error)?;
                    match id.split_once('[') {
                        Some((_, piece)) if piece.starts_with("1/") => {
                            discontinuous.add(row.number)
                        }
                        Some(_) => {}
                        None if entity.add(first, words) => {}
                        None => wordless.add(row.number),
                    }
                }
            }
        }
        warnings.extend(discontinuous.warning(file, "left out a discontinuous mention"));
        warnings.extend(wordless.warning(file, "left out a mention of empty nodes alone"));
        entities.finish().map_err(|(line, cause)| file.at(line).error(cause))
    }

    /// Whether ids must differ from those of the file's other documents.
    pub fn ids_span_file(&self) -> bool {
        self.fields[self.id] == Field::Eid
    }

    /// The bracket for a mark of this cluster, whose id is made from `number`.
    pub fn write(
        &self,
        mark: Mark,
        cluster: &Cluster,
        number: usize,
        document: &Document,
    ) -> String {
        let id = if self.ids_span_file() { format!("e{number}") } else { number.to_string() };
        if !mark.opens {
            return id + ")";
        }
        let title = cluster
            .title()
            .map(|title| escape(title, RESERVED).replace('_', "%5F").replace("%20", "_"));
        let value = |field: &Field| match field {
            Field::Eid | Field::Group => Some(id.clone()),
            Field::Type => cluster.entity_type().map(|entity_type| escape(entity_type, RESERVED)),
            Field::Head => {
                // No real head lies further in, and the cap keeps nested spans from costing their square.
                let words = &document.words()[mark.span.range()];
                Some((head_index(&words[..words.len().min(64)]) + 1).to_string())
            }
            Field::Identity => title.clone(),
            Field::Other if !self.fields.contains(&Field::Identity) => {
                title.as_ref().map(|title| format!("identity:{title}"))
            }
            Field::Other | Field::Unknown => None,
        };
        let values: Vec<String> =
            self.fields.iter().map(|field| value(field).unwrap_or_default()).collect();
        format!("({}{}", values.join("-").trim_end_matches('-'), if mark.closes { ")" } else { "" })
    }
}
