//! A dialogue's turns: `{"speaker", "text"}`, or a chat API's `{"role", "content"}`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::object::{Object, parse, string_or_number};
use super::spelling::Spellings;
use super::{MESSAGES, TEXT, TURNS};
use crate::Turn;
use crate::repeats::check_speaker;

const SPEAKER: &str = "speaker";
const NAME: &str = "name";
const ROLE: &str = "role";
const CONTENT: &str = "content";

/// A message that only calls a tool may have no `content` at all.
const CALLS: [&str; 2] = ["tool_calls", "function_call"];

const SHAPES: &str = r#"a turn is {"speaker", "text"} or {"role", "content"}"#;

/// The line's `turns`, or else its `messages`.
pub(super) fn read(line: &Object, spellings: &mut Spellings) -> Result<Option<Vec<Turn>>, String> {
    let Some((key, list)) = line.first_of(&[TURNS, MESSAGES]) else { return Ok(None) };
    let given: Vec<&RawValue> = parse(key, list).map_err(|cause| format!("{cause} of turns"))?;
    let mut turns = Vec::with_capacity(given.len());
    for (index, given) in given.into_iter().enumerate() {
        let given: Object = parse(key, given).map_err(|cause| format!("{cause}; {SHAPES}"))?;
        spellings.check(&given, &[SPEAKER, NAME, ROLE, TEXT, CONTENT]);
        if let (Some(_), None, Some((key, _))) =
            (given.get(TEXT), given.get(SPEAKER), given.first_of(&[NAME, ROLE]))
        {
            spellings.tell(format!(
                "a turn has `text` but no `speaker`, so its `{key}` is taken for that"
            ));
        }
        turns.push(turn(&given).map_err(|cause| format!("in turn {index} of `{key}`: {cause}"))?);
    }
    Ok(Some(turns))
}

fn turn(given: &Object) -> Result<Turn, String> {
    let text = match (given.parse::<String>(TEXT)?, given.get(CONTENT)) {
        (Some(text), _) => text,
        (None, Some(content)) => content_text(content)?,
        (None, None) if given.has(CONTENT) || given.first_of(&CALLS).is_some() => String::new(),
        (None, None) => return Err(format!("it has no `text` or `content`; {SHAPES}")),
    };
    let speaker = match given.get(SPEAKER) {
        Some(speaker) => Some(string_or_number(SPEAKER, speaker)?),
        // In any other shape these are the user's own keys.
        None => [NAME, ROLE].into_iter().find_map(|key| {
            string_or_number(key, given.get(key)?).ok().filter(|name| !name.is_empty())
        }),
    };
    let Some(speaker) = speaker else { return Ok(Turn::anonymous(text)) };
    check_speaker(&speaker)?;
    Ok(Turn::new(speaker, text))
}

/// A string, or the text parts of a list with a line break between them.
fn content_text(content: &RawValue) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Part {
        r#type: Option<String>,
        text: Option<String>,
    }
    if !content.get().starts_with('[') {
        return parse(CONTENT, content).map_err(|cause| format!("{cause} or a list of parts"));
    }
    let mut texts = Vec::new();
    for part in parse::<Vec<&RawValue>>(CONTENT, content)? {
        let shape = r#"a part of text is {"type": "text", "text"}"#;
        if !part.get().starts_with('{') {
            texts.push(parse(CONTENT, part).map_err(|cause| format!("{cause}; {shape}"))?);
            continue;
        }
        let Part { r#type, text } = parse(CONTENT, part)?;
        // Images, tool calls and the like hold nothing that was said.
        if matches!(r#type.as_deref(), None | Some("text" | "input_text" | "output_text")) {
            texts.push(text.ok_or_else(|| format!("a part of `content` has no `text`; {shape}"))?);
        }
    }
    Ok(texts.join("\n"))
}
