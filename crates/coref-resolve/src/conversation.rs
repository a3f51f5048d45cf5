//! A dialogue that is resolved as it goes on.

use std::collections::VecDeque;

use coref_core::Turn;
use serde::{Deserialize, Serialize};

use crate::{Error, Input, KnownEntity, Resolved, Resolver, RewriteOptions};

/// The most that is read again with each new turn: about 700 words.
const HISTORY_BYTES: usize = 4096;
/// The latest turns are read as they were said, up to this much.
const VERBATIM_BYTES: usize = HISTORY_BYTES / 2;
/// Of a longer turn, this much of each end is kept.
const END_BYTES: usize = 768;
/// What a turn counts for beside its text, so that empty ones are forgotten too.
const TURN_BYTES: usize = 16;

/// Takes a dialogue one turn at a time, and gives each turn back rewritten to stand alone.
///
/// A turn's cost does not grow with the history, as only about the last 700 words are read again.
/// The older half of them is read as it was rewritten, so a name lasts while pronouns refer to it.
///
/// ```no_run
/// # use coref_core::Turn;
/// # use coref_resolve::{Conversation, Resolver};
/// let mut chat = Conversation::new(&Resolver::new()?);
/// chat.push(Turn::new("user", "Tell me about the Eiffel Tower."))?;
/// println!("{}", chat.push(Turn::new("user", "How tall is it?"))?.text);
/// # Ok::<(), coref_resolve::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Conversation {
    resolver: Resolver,
    options: RewriteOptions,
    is_markdown: bool,
    entities: Vec<KnownEntity>,
    history: History,
}

/// What a [`Conversation`] remembers. Serialise it to go on in another process.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    turns: VecDeque<Remembered>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Remembered {
    speaker: Option<String>,
    text: String,
    /// What takes the text's place once the turn is old.
    rewritten: Option<String>,
}

impl Conversation {
    /// A conversation with no turns yet, which shares this resolver's model and threads.
    pub fn new(resolver: &Resolver) -> Self {
        Self {
            resolver: resolver.clone(),
            options: RewriteOptions::default(),
            is_markdown: false,
            entities: Vec::new(),
            history: History::default(),
        }
    }

    /// Sets what is replaced.
    pub fn rewriting(self, options: RewriteOptions) -> Self {
        Self { options, ..self }
    }

    /// Reads the turns as Markdown.
    pub fn markdown(self, is_markdown: bool) -> Self {
        Self { is_markdown, ..self }
    }

    /// Adds [entities that the caller knows](Input::with_entities).
    pub fn with_entities(mut self, entities: impl IntoIterator<Item = KnownEntity>) -> Self {
        self.entities.extend(entities);
        self
    }

    /// Goes on from another conversation's [`history`](Self::history).
    pub fn with_history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// What it remembers of the turns so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Adds a turn, and gives it with its pronouns replaced. Offsets count inside the turn.
    /// After an error, the conversation is as it was.
    pub fn push(&mut self, turn: Turn) -> Result<Resolved, Error> {
        let turns = self.history.turns.iter().map(Remembered::turn).chain([turn.clone()]);
        let input =
            if self.is_markdown { Input::markdown_turns(turns) } else { Input::turns(turns) };
        let found = self.resolver.resolve(input.with_entities(self.entities.iter().cloned()))?;
        let resolved = found.last_turn_resolved(self.options);
        self.history.add(Remembered {
            speaker: turn.speaker().map(String::from),
            text: self.shortened(turn.text())?,
            rewritten: Some(self.shortened(&resolved.text)?),
        });
        Ok(resolved)
    }

    /// A long turn's first sentences, which give its subject, and its last, which the next answers.
    fn shortened(&self, text: &str) -> Result<String, Error> {
        if text.len() <= 2 * END_BYTES {
            return Ok(text.to_owned());
        }
        // Cut Markdown could open a code block that never ends, so only its prose is kept.
        let prose = self.is_markdown.then(|| coref_text::markdown_prose(text));
        let prose = prose.transpose().map_err(Error::refused)?;
        let text = prose.as_deref().unwrap_or(text);
        let cut = coref_text::tokenize(text).map_err(Error::refused)?;
        let words = cut.word_ranges();
        let sentences = cut.document().sentences().iter().map(|sentence| {
            let sentence = &text[words[sentence.start].start..words[sentence.end - 1].end];
            sentence.split_whitespace().collect::<Vec<_>>().join(" ")
        });
        let mut sentences: VecDeque<String> = sentences.collect();
        let mut kept = take_end(|| sentences.pop_front());
        kept.extend(take_end(|| sentences.pop_back()).into_iter().rev());
        Ok(kept.join("\n\n"))
    }
}

/// Takes sentences while they fit in [`END_BYTES`], and the start of the first if it does not.
fn take_end(mut next: impl FnMut() -> Option<String>) -> Vec<String> {
    let (mut kept, mut room) = (Vec::new(), END_BYTES);
    while let Some(mut sentence) = next() {
        if kept.is_empty() {
            sentence.truncate(sentence.floor_char_boundary(room - "\n\n".len()));
        }
        let Some(left) = room.checked_sub(sentence.len() + "\n\n".len()) else { break };
        room = left;
        kept.push(sentence);
    }
    kept
}

impl Remembered {
    fn turn(&self) -> Turn {
        match &self.speaker {
            Some(speaker) => Turn::new(speaker, &self.text),
            None => Turn::anonymous(&self.text),
        }
    }
}

impl History {
    fn add(&mut self, turn: Remembered) {
        self.turns.push_back(turn);
        let (mut bytes, mut kept) = (0, 0);
        for turn in self.turns.iter_mut().rev() {
            if bytes + turn.text.len() > VERBATIM_BYTES
                && let Some(rewritten) = turn.rewritten.take()
            {
                turn.text = rewritten;
            }
            bytes += turn.text.len() + TURN_BYTES;
            kept += usize::from(bytes <= HISTORY_BYTES);
        }
        self.turns.drain(..self.turns.len() - kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_is_bounded_and_its_older_turns_are_the_rewritten_ones() {
        for (said, rewritten) in [("", ""), ("It is tall.", "The tower is tall.")] {
            let mut history = History::default();
            for _ in 0..1000 {
                let (text, rewritten) = (said.into(), Some(rewritten.into()));
                history.add(Remembered { speaker: None, text, rewritten });
            }
            let texts: Vec<&str> = history.turns.iter().map(|turn| &*turn.text).collect();
            assert!((100..=HISTORY_BYTES / TURN_BYTES).contains(&texts.len()));
            assert_eq!((texts[0], texts[texts.len() - 1]), (rewritten, said));
        }
    }
}
