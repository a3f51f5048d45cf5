//! A file's documents, from one `=== id` to the next.

use std::mem;

use super::body::Body;
use super::{HEADER, is_blank};
use crate::error::{Tally, quote};
use crate::input::Input;
use crate::labelled_text::Cut;
use crate::{Error, Location, Record, Warning};

pub(crate) struct Parser<'a> {
    input: Input<'a>,
    /// The line that ended the last document, by starting the next.
    header: Option<(Location, String)>,
    /// Whether the lines up to the next header belong to a document that had an error.
    is_skipping: bool,
    widened: Tally,
    repeated: Tally,
}

impl<'a> Parser<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let (widened, repeated) = Default::default();
        Self { input, header: None, is_skipping: false, widened, repeated }
    }

    pub fn read(&mut self, warnings: &mut Vec<Warning>) -> Result<Option<Record>, Error> {
        let item = self.next_record();
        self.is_skipping = item.is_err();
        if let Ok(None) = item {
            let tallies = [
                (&mut self.widened, "a mention cuts a word, so it is widened to whole words"),
                (&mut self.repeated, "the same words are marked twice, so one mark is left out"),
            ];
            for (tally, cause) in tallies {
                warnings.extend(mem::take(tally).warning(self.input.file(), cause));
            }
        }
        item
    }

    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        while let Some(line) = self.body_line()? {
            if !self.is_skipping && !is_blank(&line) {
                let cause =
                    "the text belongs to no document; put a line such as `=== my-id` above it";
                return Err(self.input.here().error(cause));
            }
        }
        let Some((location, header)) = self.header.take() else { return Ok(None) };
        let id = id(&header).map_err(|cause| location.error(cause))?;
        let mut body = Body::new(location.clone());
        while let Some(line) = self.body_line()? {
            body.push(&line, self.input.here().line().unwrap_or_default())?;
        }
        let marked = body.finish()?;

        let error = |cause| location.error(cause);
        let mut cut = match &marked.turns {
            Some(turns) => Cut::turns(turns),
            None => Cut::text(&marked.text),
        }
        .map_err(error)?;
        let misfits = cut.label(&marked.mentions).map_err(error)?;
        if let Some(&index) = misfits.empty.first() {
            let cause = "the mention holds no word; write `\\[` and `\\]` for plain brackets";
            return Err(marked.places[index].error(&location, cause));
        }
        misfits.widened.iter().for_each(|&index| self.widened.add(marked.places[index].line));
        misfits.repeated.iter().for_each(|&index| self.repeated.add(marked.places[index].line));
        cut.document.set_id(&id);
        Ok(Some(Record {
            given_name: Some(id.clone()),
            id,
            location: Some(location),
            text: marked.turns.is_none().then_some(marked.text),
            turns: marked.turns,
            document: Some(cut.document),
            running: Some(cut.running),
            ..Record::default()
        }))
    }

    /// The next line, unless it starts a document.
    fn body_line(&mut self) -> Result<Option<String>, Error> {
        if self.header.is_some() {
            return Ok(None);
        }
        match self.input.line()? {
            Some(line) if line.starts_with(HEADER) => {
                self.header = Some((self.input.here(), line));
                Ok(None)
            }
            line => Ok(line),
        }
    }
}

/// The id in a header: the rest of the line, or a JSON string.
fn id(header: &str) -> Result<String, String> {
    let rest = &header[HEADER.len()..];
    if !rest.starts_with(char::is_whitespace) || is_blank(rest) {
        return Err(format!(
            "{} is not `=== id`, which starts a document; write `\\===` for plain text",
            quote(header)
        ));
    }
    Ok(serde_json::from_str(rest.trim()).unwrap_or_else(|_| rest.trim().to_owned()))
}
