//! The running text behind the words.

use super::sentence::{Kind, Row, Sentence, sentences};
use super::{SPACE_AFTER, Source};
use crate::RunningText;

/// What stands in the text for one word or several.
struct Token<'a> {
    row: &'a Row<'a>,
    words: Vec<&'a str>,
}

impl Token<'_> {
    fn space_after(&self) -> &'static str {
        if self.row.attribute(SPACE_AFTER) == Some("No") { "" } else { " " }
    }
}

fn tokens<'a>(sentence: &'a Sentence<'a>) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    for row in &sentence.rows {
        match (row.kind, tokens.last_mut()) {
            (Kind::Empty, _) => {}
            (Kind::Multiword(_), _) => tokens.push(Token { row, words: Vec::new() }),
            (Kind::Word, Some(token)) if matches!(token.row.kind, Kind::Multiword(count) if token.words.len() < count) =>
            {
                token.words.push(row.form());
            }
            (Kind::Word, _) => tokens.push(Token { row, words: vec![row.form()] }),
        }
    }
    tokens
}

/// The white space before each token in `text`, and what is left after the last.
fn align<'a>(tokens: &[Token], mut text: &'a str) -> Option<(Vec<&'a str>, &'a str)> {
    let spaces = tokens.iter().map(|token| {
        let (space, rest) = text.split_at(text.len() - text.trim_start().len());
        text = rest.strip_prefix(token.row.form())?;
        Some(space)
    });
    Some((spaces.collect::<Option<_>>()?, text))
}

/// Whether the rows stop before the end of the sentence's `# text`.
pub(super) fn stops_short(sentence: &Sentence) -> bool {
    let aligned = sentence.comment("text").and_then(|text| align(&tokens(sentence), text));
    aligned.is_some_and(|(_, rest)| !rest.trim().is_empty())
}

impl Source {
    pub fn running_text(&self) -> Option<RunningText> {
        let mut running = RunningText::default();
        let mut space = "";
        for sentence in &sentences(&self.passage).ok()? {
            let tokens = tokens(sentence);
            let aligned = sentence.comment("text").and_then(|text| align(&tokens, text));
            for (index, token) in tokens.iter().enumerate() {
                let opens_paragraph = if index == 0 {
                    sentence.opens_paragraph()
                } else {
                    token.row.attribute("NewPar") == Some("Yes")
                };
                if opens_paragraph && !running.text().is_empty() {
                    space = "\n\n";
                } else if let Some((spaces, _)) = aligned.as_ref().filter(|_| index > 0) {
                    space = spaces[index];
                }
                running.push(space, token.row.form(), &token.words);
                space = token.space_after();
            }
        }
        Some(running)
    }
}
