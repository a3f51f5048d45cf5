use coref_core::Document;
use coref_corpus::Record;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Input};

/// How a record is read. A missing key deserialises to `false`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InputOptions {
    /// Raw text and turns are Markdown, as a `.md` file always is.
    pub markdown: bool,
    /// Raw text is a [transcript](Input::transcript).
    pub transcript: bool,
    /// A JSON line's `mentions` and `entities` are [the caller's](Input::with_mentions).
    pub given_mentions: bool,
}

impl InputOptions {
    /// The record's words where it has them, and otherwise its text or turns.
    pub fn input(&self, record: &Record) -> Result<Input, Error> {
        let input = self.content(record).with_id(record.id());
        if !self.given_mentions {
            return Ok(input);
        }
        Ok(input.with_mentions(list(record, "mentions")?).with_entities(list(record, "entities")?))
    }

    fn content(&self, record: &Record) -> Input {
        let text = record.text().unwrap_or_default();
        let is_markdown = self.markdown || record.is_markdown();
        let dialogue = record.turns().map(|turns| {
            let turns = turns.iter().cloned();
            if is_markdown { Input::markdown_turns(turns) } else { Input::turns(turns) }
        });
        match (record.document(), dialogue) {
            (Some(document), Some(dialogue)) if is_cut_from(document, &dialogue) => dialogue,
            (Some(document), _) => match record.running_text() {
                // The words of a token such as "won't" may all have that token's range.
                Some(running) if running.word_ranges().is_sorted_by(|a, b| a.end <= b.start) => {
                    Input::aligned(running.text(), document.clone(), running.word_ranges().to_vec())
                }
                _ => document.clone().into(),
            },
            (None, Some(dialogue)) => dialogue,
            (None, None) => match (self.transcript, is_markdown) {
                (true, true) => Input::markdown_transcript(text),
                (true, false) => Input::transcript(text),
                (false, true) => Input::markdown(text),
                (false, false) => Input::text(text),
            },
        }
    }
}

/// The list under one of a JSON line's keys, which may be absent.
fn list<T: DeserializeOwned>(record: &Record, key: &str) -> Result<Vec<T>, Error> {
    serde_json::from_str(record.json_value(key).unwrap_or("[]")).map_err(|error| {
        // Serde's line and column count inside the value, and it may quote a long string whole.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = &cause[..cause.floor_char_boundary(200)];
        Error::refused(error).saying(format_args!("in `{key}`: {cause}"))
    })
}

/// Whether the document adds nothing to the dialogue, as in the output of `--to jsonlines`.
fn is_cut_from(document: &Document, dialogue: &Input) -> bool {
    let is_same = |cut: Document| {
        let agrees = |word| document.speaker(word).is_none_or(|own| cut.speaker(word) == Some(own));
        cut.words() == document.words()
            && cut.sentences() == document.sentences()
            && (0..cut.words().len()).all(agrees)
    };
    document.columns().next().is_none() && dialogue.clone().into_document().is_ok_and(is_same)
}

/// Gives raw text and dialogues the words that resolving would. Other records stay as they are.
pub fn cut_raw_text(record: &mut Record) -> Result<(), Error> {
    if record.document().is_none() {
        let cut = InputOptions::default().content(record).into_document();
        let document = cut.map_err(|error| record.location().into_iter().fold(error, Error::at))?;
        record.set_document(document).map_err(Error::refused)?;
    }
    Ok(())
}
