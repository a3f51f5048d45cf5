//! A row of any of the three linking tables, as one line: `key`, kind, title, then values, with tabs
//! between. Sorting the lines brings together all that is known of a key.
//!
//! A title that equals the key, as most do, is left empty.

use coref_core::english::plain_marks;

/// Which table a row is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The values are the title's category words.
    Categories,
    /// The value is the title that this one redirects to.
    Redirect,
    /// The key is a surface that may mean the title.
    Surface,
}

impl Kind {
    fn code(self) -> &'static str {
        match self {
            Self::Categories => "C",
            Self::Redirect => "R",
            Self::Surface => "S",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fact<'a> {
    pub key: &'a str,
    pub kind: Kind,
    pub title: &'a str,
    values: &'a str,
}

impl<'a> Fact<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.splitn(4, '\t');
        let (key, code, title) = (fields.next()?, fields.next()?, fields.next()?);
        let kinds = [Kind::Categories, Kind::Redirect, Kind::Surface];
        let kind = kinds.into_iter().find(|kind| kind.code() == code)?;
        let title = if title.is_empty() { key } else { title };
        Some(Self { key, kind, title, values: fields.next().unwrap_or_default() })
    }

    pub fn values(self) -> impl Iterator<Item = &'a str> {
        self.values.split_terminator('\t')
    }
}

/// Writes a fact into `line`. It is `None` if the fact says nothing, for want of a name or a value.
pub(crate) fn encode<'a>(
    line: &'a mut String,
    kind: Kind,
    name: &str,
    title: &str,
    values: &[impl AsRef<str>],
) -> Option<&'a str> {
    line.clear();
    push_key(line, name);
    let key = 0..line.len();
    line.extend(["\t", kind.code(), "\t"]);
    let title_start = line.len();
    push_words(line, title);
    if key.is_empty() || line.len() == title_start {
        return None;
    }
    if line[title_start..] == line[key] {
        line.truncate(title_start);
    }
    let bare = line.len();
    for value in values.iter().map(AsRef::as_ref).filter(|value| !value.chars().all(is_gap)) {
        line.push('\t');
        push_words(line, value);
    }
    (kind == Kind::Surface || line.len() > bare).then_some(line)
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

/// Appends the text with single spaces, and so with no tab or line break.
fn push_words(line: &mut String, text: &str) {
    for (index, word) in text.split(is_gap).filter(|word| !word.is_empty()).enumerate() {
        line.extend([if index > 0 { " " } else { "" }, word]);
    }
}

/// What a name is filed under. It is the same for the name as written and as cut into words:
/// quotes are straight, and only a space between letters or digits counts.
pub(crate) fn key(name: &str) -> String {
    let mut key = String::with_capacity(name.len());
    push_key(&mut key, name);
    key
}

fn push_key(key: &mut String, name: &str) {
    for word in name.split(|c| is_gap(c) || c == '_').filter(|word| !word.is_empty()) {
        // `plain_marks` makes a dash of "--" only as a whole word, which would tell the two forms apart.
        let word =
            if word.bytes().all(|byte| byte == b'-') { word.into() } else { plain_marks(word) };
        if key.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric) {
            key.push(' ');
        }
        key.push_str(&word);
    }
}
