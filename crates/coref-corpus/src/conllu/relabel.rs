//! A document's own entities, under the ids and fields of the file that it joins.

use std::collections::{HashMap, HashSet};

use super::entity::Fields;
use super::heads::Nodes;
use super::ids::Ids;
use super::sentence::{Row, Sentence};
use super::{ENTITY, ENTITY_LINKS};
use crate::losses::Losses;
use crate::parentheses::{self, Bracket};

/// The rows that must change, by line number.
pub(super) fn rows(
    sentences: &[Sentence],
    (from, to): (&Fields, &Fields),
    ids: &mut Ids,
    losses: &mut Losses,
) -> HashMap<usize, String> {
    let rows: Vec<&Row> = sentences.iter().flat_map(Sentence::nodes).collect();
    let brackets: Vec<Vec<Bracket>> = rows
        .iter()
        .map(|row| row.attribute(ENTITY).and_then(parentheses::parse).unwrap_or_default())
        .collect();
    let id = |bracket| from.id_of(bracket).unwrap_or_default();
    let mut seen = HashSet::new();
    let own = brackets.iter().flatten().map(|&bracket| split_piece(id(bracket)).0);
    let own: Vec<&str> = own.filter(|&id| seen.insert(id)).collect();
    let renamed = match (from.ids_span_file(), to.ids_span_file()) {
        (_, false) => HashMap::new(),
        (false, true) => own.into_iter().map(|id| (id, ids.fresh())).collect(),
        (true, true) => ids.claim(own),
    };
    if renamed.is_empty() && from == to {
        return HashMap::new();
    }
    let rename = |id: &str| renamed.get(id).cloned().unwrap_or_else(|| id.to_owned());

    // A bracket's head needs its end, so the rows are taken backwards.
    let nodes = Nodes::of_sentences(sentences);
    let mut ends: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut changed = HashMap::new();
    for (at, (row, brackets)) in rows.iter().zip(&brackets).enumerate().rev() {
        let mut cell = Vec::new();
        for &bracket in brackets.iter().rev() {
            let (entity, piece) = split_piece(id(bracket));
            let ends = ends.entry(id(bracket)).or_default();
            ends.extend(bracket.closes.then_some(at));
            let mut label = rename(entity) + piece;
            if bracket.opens {
                let end = ends.pop().unwrap_or(at);
                // Every piece of a discontinuous mention must name the same head.
                let head = || if piece.is_empty() { nodes.head(at..=end) } else { 1 };
                label = format!("({}", to.translate(from, bracket.label, &label, head, losses));
            }
            cell.push(label + if bracket.closes { ")" } else { "" });
        }
        cell.reverse();
        if from != to {
            // CorefUD gives one-word mentions a fixed place, which OntoGUM does not keep to.
            let any_stays_open = cell.iter().any(|bracket| !bracket.ends_with(')'));
            cell.sort_by_key(|bracket| {
                (bracket.starts_with('(') && bracket.ends_with(')')) == any_stays_open
            });
        }
        let item = |item: &str| match item.split_once('=') {
            Some((ENTITY, _)) => format!("{ENTITY}={}", cell.concat()),
            Some((name, links)) if ENTITY_LINKS.contains(&name) => {
                format!("{name}={}", relink(links, rename))
            }
            _ => item.to_owned(),
        };
        let items: Vec<String> = row.attributes().map(item).collect();
        if !row.attributes().eq(&items) {
            changed.insert(row.number, row.with_attributes(&items));
        }
    }
    changed
}

/// `e1[1/2]` as the entity and the piece of a discontinuous mention.
fn split_piece(id: &str) -> (&str, &str) {
    id.split_at(id.find('[').unwrap_or(id.len()))
}

/// Links such as `e1<e3:part,e2<e3`, with their ids renamed.
fn relink(links: &str, rename: impl Fn(&str) -> String) -> String {
    let link = |link: &str| {
        let (ids, relation) = link.split_at(link.find(':').unwrap_or(link.len()));
        Vec::from_iter(ids.split('<').map(&rename)).join("<") + relation
    };
    Vec::from_iter(links.split(',').map(link)).join(",")
}
