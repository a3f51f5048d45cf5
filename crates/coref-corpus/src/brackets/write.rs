//! A record as text with brackets.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::{HEADER, MAX_DEPTH, SPECIAL, is_blank};
use crate::error::quote;
use crate::labelled_text::{Cut, Mention, joined, turn_starts};
use crate::losses::{Losses, breaks_line};
use crate::{Cluster, Document, Error, Record, RunningText, Span, Turn};

/// The record's lines, and a blank one after them.
pub(crate) fn encode(record: &Record, losses: &mut Losses) -> Result<String, Error> {
    let empty = Document::default();
    let document = record.document().unwrap_or(&empty);
    let clusters = record.predicted_clusters().unwrap_or(document.clusters());
    let (turns, running) = layout(record, document);
    let mut cut = match &turns {
        Some(turns) => Cut::turns(turns),
        None => Cut::text(running.text()),
    }
    .map_err(|cause| record.error(cause))?;
    tell_losses(record, &cut.document, clusters, losses);

    let lines = lines(running.text(), turns.as_deref());
    let mut mentions = fitting_mentions(clusters, &running, &lines, losses);
    let misfits = cut.label(&mentions).map_err(|cause| record.error(cause))?;
    for &index in &misfits.empty {
        losses.add("brackets cannot hold a mention with no word", || "left it out".to_owned());
        mentions[index].entity = None;
    }
    mentions.retain(|mention| mention.entity.is_some());

    let mut text = format!("{HEADER} {}\n", name(record.id(), &[]));
    let mut marks = marks(&mentions).into_iter().peekable();
    for Line { bytes, opens } in lines {
        let line_start = text.len();
        if let Some(turn) = opens {
            let speaker = turn.speaker().map(|speaker| name(speaker, &[':', '[', ']', '|']));
            text.extend(["@", &speaker.unwrap_or_default(), ": "]);
        }
        let mut at = bytes.start;
        loop {
            let mark = marks.next_if(|(byte, _)| *byte <= bytes.end);
            let end = mark.as_ref().map_or(bytes.end, |(byte, _)| at.max(*byte));
            let is_line_start = text.len() == line_start;
            escape(&running.text()[at..end], is_line_start, &mut text);
            let Some((_, mark)) = mark else { break };
            text += &mark;
            at = end;
        }
        text.push('\n');
    }
    text.truncate(text.trim_end_matches('\n').len());
    Ok(text + "\n\n")
}

/// The turns, if it is a dialogue, and the words' places in the text that will be written.
fn layout(record: &Record, document: &Document) -> (Option<Vec<Turn>>, RunningText) {
    let turns = record.turns().map(<[Turn]>::to_vec);
    if record.document().is_none() {
        let text =
            turns.as_deref().map_or_else(|| record.text().unwrap_or_default().to_owned(), joined);
        return (turns, RunningText::new(text, Vec::new()));
    }
    if let Some(running) = places_in_prose(record).or_else(|| record.words_in_given_text())
        && (turns.is_some() || !document.has_speakers())
    {
        return (turns, running);
    }
    let running = record.running_text().unwrap_or_else(|| spaced(document));
    if document.has_speakers() {
        let (turns, running) = by_speaker(document, &running);
        return (Some(turns), running);
    }
    (None, running)
}

/// The words' places, if they were cut from the prose of Markdown. A search for them might
/// find a word in the code or link before it.
fn places_in_prose(record: &Record) -> Option<RunningText> {
    if record.running.is_some() {
        return None;
    }
    let prose = |text| coref_text::markdown_prose(text).ok();
    let (text, cut) = match record.turns() {
        Some(turns) => {
            let in_prose = turns.iter().map(|turn| prose(turn.text()).map(Turn::anonymous));
            (joined(turns), Cut::turns(&in_prose.collect::<Option<Vec<_>>>()?))
        }
        None => (record.text()?.to_owned(), Cut::text(&prose(record.text()?)?)),
    };
    let cut = cut
        .ok()
        .filter(|cut| Some(cut.document.words()) == record.document().map(Document::words))?;
    Some(RunningText::new(text, cut.running.word_ranges().to_vec()))
}

/// Words between spaces, with a line for each sentence.
fn spaced(document: &Document) -> RunningText {
    let mut running = RunningText::default();
    for sentence in document.sentences() {
        for index in sentence.clone() {
            let space = if index > sentence.start {
                " "
            } else if index > 0 {
                "\n"
            } else {
                ""
            };
            let word = &document.words()[index];
            running.push(space, word, &[word]);
        }
    }
    running
}

/// A turn for each run of words by one speaker.
fn by_speaker(document: &Document, running: &RunningText) -> (Vec<Turn>, RunningText) {
    let (mut turns, mut runs, mut first) = (Vec::new(), Vec::new(), 0);
    let words = running.word_ranges();
    for end in 1..=words.len() {
        // The words of a multiword token may share its range, and so stay in one turn.
        let goes_on = words.get(end).is_some_and(|next| {
            document.speaker(end) == document.speaker(first) || next.start < words[end - 1].end
        });
        if !goes_on {
            let text = &running.text()[words[first].start..words[end - 1].end];
            let speaker = document.speaker(first);
            turns.push(speaker.map_or_else(|| Turn::anonymous(text), |name| Turn::new(name, text)));
            runs.push(&words[first..end]);
            first = end;
        }
    }
    let moved = runs.iter().zip(turn_starts(&turns)).flat_map(|(run, start)| {
        run.iter()
            .map(move |word| start + word.start - run[0].start..start + word.end - run[0].start)
    });
    let running = RunningText::new(joined(&turns), moved.collect());
    (turns, running)
}

fn tell_losses(record: &Record, cut: &Document, clusters: &[Cluster], losses: &mut Losses) {
    let Some(document) = record.document() else { return };
    let mut no_place_for = |what: &str| {
        losses.kinds.push(format!("brackets has no place for {what}"));
    };
    if document.genre().is_some() {
        no_place_for("the genre: left it out");
    }
    for (name, _) in document.columns() {
        no_place_for(&format!("the column {}: left it out", quote(name)));
    }
    if clusters.iter().any(|cluster| cluster.entity_type().or(cluster.title()).is_some()) {
        no_place_for("clusters' entity types and titles: left them out");
    }
    let is_from_text = record.text().is_some() || record.turns().is_some();
    if !is_from_text && (cut.words(), cut.sentences()) != (document.words(), document.sentences()) {
        no_place_for("words and sentences: its text will be cut into others when it is read");
    }
}

struct Line<'a> {
    /// Its bytes in the running text, without its end.
    bytes: Range<usize>,
    opens: Option<&'a Turn>,
}

fn lines<'a>(text: &str, turns: Option<&'a [Turn]>) -> Vec<Line<'a>> {
    let pieces: Vec<(usize, &str, Option<&Turn>)> = match turns {
        Some(turns) => {
            turn_starts(turns).zip(turns).map(|(at, turn)| (at, turn.text(), Some(turn))).collect()
        }
        None => vec![(0, text, None)],
    };
    let mut lines = Vec::new();
    for (mut at, mut rest, mut opens) in pieces {
        loop {
            let end = rest.find(['\n', '\r']).unwrap_or(rest.len());
            // The reader drops a BOM that opens a line.
            let line = if opens.is_some() {
                &rest[..end]
            } else {
                rest[..end].trim_start_matches('\u{feff}')
            };
            lines.push(Line { bytes: at + end - line.len()..at + end, opens: opens.take() });
            if end == rest.len() {
                break;
            }
            let next = end + if rest[end..].starts_with("\r\n") { 2 } else { 1 };
            (at, rest) = (at + next, &rest[next..]);
        }
    }
    lines
}

/// The mentions that brackets can hold, outermost first, each with its cluster's index.
fn fitting_mentions(
    clusters: &[Cluster],
    running: &RunningText,
    lines: &[Line],
    losses: &mut Losses,
) -> Vec<Mention> {
    let is_barrier =
        |line: &&Line| line.opens.is_some() || is_blank(&running.text()[line.bytes.clone()]);
    let barriers: Vec<usize> =
        lines.iter().filter(is_barrier).map(|line| line.bytes.start).collect();
    let words = running.word_ranges();
    let mut all: Vec<(Range<usize>, Span, usize)> = Vec::new();
    for (index, cluster) in clusters.iter().enumerate() {
        let place = |&span: &Span| {
            let bytes = words[span.first()].start..words[span.last()].end;
            (without_space(running.text(), bytes), span, index)
        };
        all.extend(cluster.spans().iter().map(place));
    }
    all.sort_by_key(|(bytes, _, index)| {
        (bytes.start, Reverse(bytes.end), clusters[*index].spans().len() == 1)
    });

    let (mut mentions, mut around) = (Vec::new(), Vec::<Range<usize>>::new());
    for (bytes, span, cluster) in all {
        while around.pop_if(|outer| outer.end <= bytes.start).is_some() {}
        let barrier = barriers.get(barriers.partition_point(|&at| at <= bytes.start));
        let rule = match around.last() {
            _ if barrier.is_some_and(|&at| at < bytes.end) => {
                "brackets cannot hold a mention across paragraphs or turns"
            }
            Some(outer) if *outer == bytes => "brackets cannot hold the same words twice",
            Some(outer) if outer.end < bytes.end => "brackets cannot hold crossing mentions",
            _ if around.len() == MAX_DEPTH => "brackets is past its limit of nesting",
            _ => {
                around.push(bytes.clone());
                mentions.push(Mention { bytes, entity: Some(cluster as u64) });
                continue;
            }
        };
        losses.add(rule, || format!("left out {span}"));
    }
    mentions
}

/// Another format's words may start or end with a line break.
fn without_space(text: &str, bytes: Range<usize>) -> Range<usize> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    let rest = text[bytes.clone()].trim_start_matches(is_space);
    let start = bytes.end - rest.len();
    start..start + rest.trim_end_matches(is_space).len()
}

/// Each bracket after its byte, in the order of writing. Chains count from 1 as they first come.
fn marks(mentions: &[Mention]) -> Vec<(usize, String)> {
    let mut sizes: HashMap<Option<u64>, usize> = HashMap::new();
    mentions.iter().for_each(|mention| *sizes.entry(mention.entity).or_default() += 1);
    let (mut numbers, mut marks, mut open) = (HashMap::new(), Vec::new(), Vec::new());
    for Mention { bytes, entity } in mentions {
        marks.extend(std::iter::from_fn(|| open.pop_if(|(end, _)| *end <= bytes.start)));
        marks.push((bytes.start, "[".to_owned()));
        let next = numbers.len() + 1;
        let closing = match sizes[entity] {
            1 => "]".to_owned(),
            _ => format!("|{}]", numbers.entry(entity).or_insert(next)),
        };
        open.push((bytes.end, closing));
    }
    marks.extend(open.into_iter().rev());
    marks
}

fn escape(plain: &str, is_line_start: bool, text: &mut String) {
    if is_line_start && (plain.starts_with('@') || plain.starts_with(HEADER)) {
        text.push('\\');
    }
    for c in plain.chars() {
        text.extend(SPECIAL.contains(&c).then_some('\\'));
        text.push(c);
    }
}

/// An id or a speaker as it stands, or as a JSON string where it would not read back so.
fn name(name: &str, reserved: &[char]) -> String {
    let is_plain = !name.is_empty()
        && name.trim() == name
        && !name.starts_with('"')
        && !name.contains(|c| breaks_line(c) || reserved.contains(&c));
    if is_plain { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}
