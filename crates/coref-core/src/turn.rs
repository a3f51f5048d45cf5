/// What one speaker says in a dialogue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    speaker: Option<String>,
    text: String,
}

impl Turn {
    /// A turn by this speaker. Any string is a name.
    pub fn new(speaker: impl Into<String>, text: impl Into<String>) -> Self {
        Self { speaker: Some(speaker.into()), text: text.into() }
    }

    /// A turn whose speaker is not known.
    pub fn anonymous(text: impl Into<String>) -> Self {
        Self { speaker: None, text: text.into() }
    }

    /// Who speaks, if that is known.
    pub fn speaker(&self) -> Option<&str> {
        self.speaker.as_deref()
    }

    /// What is said.
    pub fn text(&self) -> &str {
        &self.text
    }
}
