//! Cuts a file into its documents' JSON: a line each, or the elements of one array.

use coref_core::limits::MAX_LINE_BYTES;

use crate::input::{Input, too_large};
use crate::{Error, Location};

/// One document's JSON, on one line.
pub(super) struct Item {
    pub json: String,
    pub location: Location,
    /// Its place in the array, from 1, if the file is one.
    pub element: Option<usize>,
}

pub(super) struct Splitter<'a> {
    input: Input<'a>,
    state: State,
}

enum State {
    Start,
    Lines,
    Array(Array),
    /// After the error for objects that are spread over lines.
    Indented,
}

struct Array {
    line: String,
    /// The bytes of `line` that have been read.
    at: usize,
    elements: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, state: State::Start }
    }

    pub fn next(&mut self) -> Result<Option<Item>, Error> {
        loop {
            if let State::Array(array) = &mut self.state {
                let item = array.next(&mut self.input);
                if let Ok(Some(_)) = item {
                    return item;
                }
                self.state = State::Lines;
                item.map_err(|error| self.input.fail(error))?;
            }
            let Some(line) = self.input.line()? else { return Ok(None) };
            match (&self.state, line.trim()) {
                (_, "") | (State::Indented, "{" | "}") => {}
                (State::Indented, _) if line.starts_with([' ', '\t']) => {}
                (State::Start, "{") => {
                    self.state = State::Indented;
                    let cause = "the object is spread over several lines, but each document needs \
                                 one line, as `jq -c .` writes it";
                    return Err(self.input.here().error(cause));
                }
                (State::Start, text) if opens_array(text) => {
                    let at = line.len() - line.trim_start().len() + 1;
                    self.state = State::Array(Array { line, at, elements: 0 });
                }
                _ => {
                    self.state = State::Lines;
                    return Ok(Some(Item {
                        json: line,
                        location: self.input.here(),
                        element: None,
                    }));
                }
            }
        }
    }
}

fn opens_array(line: &str) -> bool {
    let first = line.strip_prefix('[').map(|rest| rest.trim_start().chars().next());
    matches!(first, Some(None | Some('{' | ']')))
}

impl Array {
    /// The next element, or `None` once the array has closed.
    fn next(&mut self, input: &mut Input) -> Result<Option<Item>, Error> {
        loop {
            let rest = self.line[self.at..].trim_start_matches([' ', '\t', ',']);
            self.at = self.line.len() - rest.len();
            match rest.trim_end() {
                "" => self.next_line(input)?,
                "]" => return Ok(None),
                rest if rest.starts_with('{') => return self.object(input).map(Some),
                _ => {
                    return Err(input.here().error(format_args!(
                        "after {} of its documents, the JSON array has neither an object nor a last `]`",
                        self.elements
                    )));
                }
            }
        }
    }

    /// Finds where the object ends. Whether it is valid is for the parser to say.
    fn object(&mut self, input: &mut Input) -> Result<Item, Error> {
        let (location, mut json, mut depth) = (input.here(), String::new(), 0_usize);
        loop {
            let rest = self.line[self.at..].trim_start();
            let (mut is_string, mut is_escaped) = (false, false);
            let end = rest.bytes().position(|byte| {
                match byte {
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = is_string,
                    b'"' => is_string = !is_string,
                    b'{' if !is_string => depth += 1,
                    b'}' if !is_string => depth -= 1,
                    _ => {}
                }
                depth == 0
            });
            if let Some(end) = end {
                json.push_str(&rest[..=end]);
                self.at = self.line.len() - rest.len() + end + 1;
                self.elements += 1;
                return Ok(Item { json, location, element: Some(self.elements) });
            }
            if is_string {
                return Err(input
                    .here()
                    .error("a string of the JSON array does not end on its line"));
            }
            json.extend([rest, " "]);
            if json.len() > MAX_LINE_BYTES {
                return Err(too_large(&location, "document", MAX_LINE_BYTES));
            }
            self.next_line(input)?;
        }
    }

    fn next_line(&mut self, input: &mut Input) -> Result<(), Error> {
        let line = input.line()?;
        self.line =
            line.ok_or_else(|| input.here().error("the file ends inside its JSON array"))?;
        self.at = 0;
        Ok(())
    }
}
