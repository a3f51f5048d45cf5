//! The `Entity` attribute: brackets whose fields `# global.Entity` names.

use super::heads::Nodes;
use super::sentence::{Kind, Sentence};
use super::{ENTITY, escape, unescape};
use crate::error::{Tally, quote};
use crate::losses::Losses;
use crate::parentheses::{self, Bracket, Entities, Mark};
use crate::{Cluster, Error, Location, Warning};

/// CorefUD's fields.
pub(super) const DEFAULT_DECLARATION: &str = "eid-etype-head-other";

/// Characters that structure the attribute, so that a value must escape them.
const RESERVED: &str = "-(),[]";

const NO_PLACE: &str =
    "the file's `# global.Entity` has no place for some of the entities' fields: left them out";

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
#[derive(PartialEq)]
pub(super) struct Fields {
    names: Vec<String>,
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
            Some(id) => {
                Ok(Self { names: declaration.split('-').map(str::to_owned).collect(), fields, id })
            }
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

    pub fn id_of<'a>(&self, bracket: Bracket<'a>) -> Option<&'a str> {
        // A closing bracket has the id alone, except in early GUM, where it repeats every field.
        let is_bare = !bracket.opens && !bracket.label.contains('-');
        bracket.label.split('-').nth(if is_bare { 0 } else { self.id }).filter(|id| !id.is_empty())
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
                let id = self.id_of(bracket).ok_or_else(malformed)?;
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

    /// Whether there is a place for all that another declaration may have.
    pub fn hold_any(&self) -> bool {
        [Field::Type, Field::Head, Field::Other].iter().all(|field| self.fields.contains(field))
    }

    /// Tells of what these clusters have that the fields have no place for.
    pub fn tell_losses(&self, clusters: &[Cluster], losses: &mut Losses) {
        let has = |field| self.fields.contains(&field);
        if !has(Field::Type) && clusters.iter().any(|cluster| cluster.entity_type().is_some()) {
            losses.add_kind(NO_PLACE);
        }
        if !has(Field::Identity)
            && !has(Field::Other)
            && clusters.iter().any(|cluster| cluster.title().is_some())
        {
            losses.add_kind(NO_PLACE);
        }
    }

    /// The label of an opening bracket that had the fields `from`, with this id.
    pub fn translate(
        &self,
        from: &Self,
        label: &str,
        id: &str,
        head: impl Fn() -> usize,
        losses: &mut Losses,
    ) -> String {
        let mut values: Vec<&str> = label.splitn(from.fields.len(), '-').collect();
        if self == from {
            values[self.id] = id;
            return values.join("-");
        }
        // The values that only a name can place, whether they had a field or stood in `other`.
        let mut named: Vec<(&str, &str)> = Vec::new();
        for ((field, name), value) in from.fields.iter().zip(&from.names).zip(values) {
            match field {
                _ if matches!(value, "" | "_") => {}
                Field::Identity | Field::Unknown => named.push((name, value)),
                Field::Other => named.extend(
                    value.split(',').map(|pair| pair.split_once(':').unwrap_or((pair, ""))),
                ),
                _ => {}
            }
        }
        let (placed, rest): (Vec<_>, Vec<_>) = named.into_iter().partition(|&(name, _)| {
            let mut own = self.fields.iter().zip(&self.names);
            own.any(|(field, own)| own == name && matches!(field, Field::Identity | Field::Unknown))
        });
        let entity_type = from.value(label, Field::Type);
        if (entity_type.is_some() && !self.fields.contains(&Field::Type))
            || (!rest.is_empty() && !self.fields.contains(&Field::Other))
        {
            losses.add_kind(NO_PLACE);
        }
        let pair = |&(name, value): &(&str, &str)| match value {
            "" => name.to_owned(),
            _ => format!("{}:{}", escape(name, ":(),"), value.replace(',', "%2C")),
        };
        let value = |(field, name): (&Field, &String)| match field {
            Field::Eid | Field::Group => id.to_owned(),
            Field::Type => entity_type.unwrap_or_default().to_owned(),
            Field::Head => {
                from.value(label, Field::Head).map_or_else(|| head().to_string(), str::to_owned)
            }
            Field::Other => Vec::from_iter(rest.iter().map(pair)).join(","),
            Field::Identity | Field::Unknown => placed
                .iter()
                .find(|(known, _)| known == name)
                .map_or("", |(_, value)| value)
                .to_owned(),
        };
        let values =
            self.fields.iter().zip(&self.names).map(|field| value(field).replace('-', "%2D"));
        Vec::from_iter(values).join("-").trim_end_matches('-').to_owned()
    }

    /// The bracket for a mark of this cluster.
    pub fn write(&self, mark: Mark, cluster: &Cluster, id: &str, nodes: &Nodes) -> String {
        if !mark.opens {
            return format!("{id})");
        }
        let title = cluster
            .title()
            .map(|title| escape(title, RESERVED).replace('_', "%5F").replace("%20", "_"));
        let value = |field: &Field| match field {
            Field::Eid | Field::Group => Some(id.to_owned()),
            Field::Type => cluster.entity_type().map(|entity_type| escape(entity_type, RESERVED)),
            Field::Head => {
                Some(nodes.head_of_words(mark.span.first(), mark.span.last()).to_string())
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
