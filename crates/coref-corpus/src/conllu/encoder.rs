//! Chooses the one `# global.Entity` of a file, which is all that udapi and the validator allow.

use std::mem;

use super::entity::DEFAULT_DECLARATION;
use super::write::File;
use crate::losses::Losses;
use crate::{Error, Record};

/// The most output that waits for the choice.
const MAX_HELD_BYTES: usize = 64 << 20;

/// Keeps the documents' own declaration if they share it, and otherwise takes one that fits all.
#[derive(Debug, Clone, Default)]
pub(crate) struct Encoder {
    file: File,
    held: Option<Held>,
}

/// While a narrow declaration such as GUM's may yet serve, the output waits in both forms.
#[derive(Debug, Clone)]
struct Held {
    narrow_text: String,
    wide: File,
    wide_text: String,
}

impl Encoder {
    /// The lines that can go out now. `must_name` gives a name to a document that its own file
    /// left without one.
    pub fn encode(
        &mut self,
        record: &Record,
        must_name: bool,
        losses: &mut Losses,
    ) -> Result<String, Error> {
        // The other end of a pipe may be waiting for this document.
        let can_wait = record.location().is_some_and(|place| place.path().as_os_str() != "-");
        if can_wait && self.file.would_become_narrow(record) {
            let wide = self.file.clone().with_declaration(DEFAULT_DECLARATION);
            self.held = Some(Held { narrow_text: String::new(), wide, wide_text: String::new() });
        }
        let Some(held) = &mut self.held else { return self.file.encode(record, must_name, losses) };
        if !self.file.suits(record) {
            held.wide_text += &held.wide.encode(record, must_name, losses)?;
            self.file = mem::take(&mut held.wide);
            return Ok(self.held.take().map(|held| held.wide_text).unwrap_or_default());
        }
        held.narrow_text += &self.file.encode(record, must_name, losses)?;
        held.wide_text += &held.wide.encode(record, must_name, &mut Losses::default())?;
        let must_go = !can_wait || held.narrow_text.len() > MAX_HELD_BYTES;
        Ok(if must_go { self.finish() } else { String::new() })
    }

    /// The lines that were waiting.
    pub fn finish(&mut self) -> String {
        self.held.take().map(|held| held.narrow_text).unwrap_or_default()
    }
}
