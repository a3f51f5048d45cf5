use crate::Span;

/// The spans that refer to one entity, in text order.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cluster {
    spans: Vec<Span>,
    entity_type: Option<String>,
    title: Option<String>,
}

impl Cluster {
    /// A cluster of these spans, sorted. A repeated span stays repeated, so that a scorer can warn of it.
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort_unstable();
        Self { spans, ..Self::default() }
    }

    /// Sets the entity's type, such as `person`.
    pub fn with_entity_type(mut self, entity_type: impl Into<String>) -> Self {
        self.entity_type = Some(entity_type.into());
        self
    }

    /// Sets the entity's Wikipedia title.
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// The mentions, in text order.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The entity's type, where the corpus gives one.
    pub fn entity_type(&self) -> Option<&str> {
        self.entity_type.as_deref()
    }

    /// The entity's Wikipedia title, where the corpus gives one.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }
}
