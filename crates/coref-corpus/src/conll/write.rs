use coref_core::column::{NER_TAGS, POS_TAGS};

use super::frame::{self, Frame};
use super::table::{Row, Table};
use super::{Source, is_placeholder, named_entities};
use crate::error::quote;
use crate::losses::{Losses, breaks_line};
use crate::parentheses::{self, Mark};
use crate::{Cluster, Document, Error, Record, record};

/// The record's lines. `must_name` gives a name to a document that its own file left without one.
pub(crate) fn encode(
    record: &Record,
    must_name: bool,
    losses: &mut Losses,
) -> Result<String, Error> {
    let document = record.words()?;
    let clusters = record.predicted_clusters().unwrap_or(document.clusters());
    if clusters.iter().any(|cluster| cluster.entity_type().or(cluster.title()).is_some()) {
        losses.kinds.push(
            "CoNLL has no place for clusters' entity types and titles: left them out".to_owned(),
        );
    }
    let record::Source::Conll(source) = &record.source else {
        return Ok(from_document(document, clusters, losses));
    };
    let frame = (record.is_renamed || must_name && record.given_name().is_none())
        .then(|| Frame::new(record.id(), document.genre()));
    let cells = record.predicted_clusters().map(|clusters| cells(clusters, document, losses));
    from_source(source, frame, cells.as_deref())
}

/// Each word's coreference cell, empty where it has no bracket.
fn cells(clusters: &[Cluster], document: &Document, losses: &mut Losses) -> Vec<String> {
    let bracket = |mark: &Mark| {
        let (opening, closing) =
            (if mark.opens { "(" } else { "" }, if mark.closes { ")" } else { "" });
        format!("{opening}{}{closing}", mark.cluster)
    };
    let marks = parentheses::marks(clusters, document.words().len(), losses);
    marks.iter().map(|marks| marks.iter().map(bracket).collect::<Vec<_>>().join("|")).collect()
}

fn from_document(document: &Document, clusters: &[Cluster], losses: &mut Losses) -> String {
    for (name, _) in document.columns().filter(|(name, _)| ![POS_TAGS, NER_TAGS].contains(name)) {
        losses
            .kinds
            .push(format!("CoNLL has no place for the column {}: left it out", quote(name)));
    }
    let frame = Frame::new(document.id(), document.genre());
    let Frame { name, part, .. } = &frame;
    let cells = cells(clusters, document, losses);
    let pos_tags = document.column(POS_TAGS);
    let entities = document.column(NER_TAGS).map(|tags| named_entities::from_tags(tags, losses));
    let splits_cell = |c: char| c.is_whitespace() || breaks_line(c);

    let mut text = frame.begin_line();
    for sentence in document.sentences() {
        for (number, index) in sentence.clone().enumerate() {
            let word = losses.replace(
                &document.words()[index],
                splits_cell,
                "a CoNLL word cannot be empty or hold a space",
            );
            let pos = pos_tags.map_or("-", |tags| &tags[index]);
            let pos =
                losses.replace(pos, splits_cell, "a CoNLL tag cannot be empty or hold a space");
            if let Some(speaker) = document.speaker(index).filter(|speaker| is_placeholder(speaker))
            {
                losses.add("CoNLL reads `-` and `_` as an unknown speaker", || {
                    format!("lost the name {}", quote(speaker))
                });
            }
            let speaker = document.speaker(index).unwrap_or("-");
            let speaker = losses.replace(
                speaker,
                splits_cell,
                "a CoNLL speaker cannot be empty or hold a space",
            );
            let entity = entities.as_ref().map_or("-", |cells| &cells[index]);
            let cell = if cells[index].is_empty() { "-" } else { &cells[index] };
            text += &format!(
                "{name}\t{part}\t{number}\t{word}\t{pos}\t-\t-\t-\t-\t{speaker}\t{entity}\t{cell}\n"
            );
        }
        text.push('\n');
    }
    text + &frame.end_line()
}

/// The source's own lines, but for a new frame or new coreference cells.
fn from_source(
    source: &Source,
    frame: Option<Frame>,
    cells: Option<&[String]>,
) -> Result<String, Error> {
    let table = Table::new(&source.passage)?;
    let own_placeholder =
        table.rows().filter_map(|row| table.coreference(row)).find(|cell| is_placeholder(cell));
    let placeholder = own_placeholder.unwrap_or(if table.leaves_blank { "" } else { "-" });
    let mut changes = table.rows().zip(cells.unwrap_or_default()).peekable();

    let mut text = source.before.clone();
    for (number, line) in source.passage.lines() {
        match (changes.next_if(|(row, _)| row.number == number), &frame) {
            (Some((row, cell)), _) => {
                text += &before_coreference(&table, row);
                text.extend([if cell.is_empty() { placeholder } else { cell }, "\n"]);
            }
            (None, Some(frame)) if frame::begin(line).is_some() => text += &frame.begin_line(),
            (None, Some(frame)) if frame::end(line).is_some() => text += &frame.end_line(),
            (None, _) => text.extend([line, "\n"]),
        }
    }
    Ok(text + &source.after)
}

fn before_coreference<'a>(table: &Table<'a>, row: &Row<'a>) -> String {
    let line = row.line.trim_ascii_end();
    match table.coreference(row) {
        Some(cell) => line[..line.len() - cell.len()].to_owned(),
        None => format!("{line}{}", if row.line.contains('\t') { '\t' } else { ' ' }),
    }
}
