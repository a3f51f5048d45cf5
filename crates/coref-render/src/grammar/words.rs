use std::borrow::Cow;
use std::ops::Range;

use coref_core::column::POS_TAGS;
use coref_core::english::normalize;

use super::capitals::Capitals;
use super::quotations::quotations;
use crate::Annotated;
use crate::annotated::Mention;

/// A text's words, with what the rules ask about each.
pub(crate) struct Words<'a> {
    pub annotated: Annotated<'a>,
    /// As [`Annotated::mentions`] orders them.
    pub mentions: Vec<Mention>,
    /// The apostrophe that the text mostly uses.
    pub apostrophe: char,
    folded: Vec<Cow<'a, str>>,
    tags: Option<&'a [String]>,
    pub(super) capitals: Capitals,
    quotations: Vec<u32>,
}

impl<'a> Words<'a> {
    pub fn new(annotated: Annotated<'a>) -> Self {
        let fold = |word: &'a String| match normalize(word) {
            word if word.contains(char::is_uppercase) => Cow::Owned(word.to_lowercase()),
            word => word,
        };
        let count = |marks: [char; 2]| annotated.text.matches(marks).count();
        let mut words = Self {
            annotated,
            mentions: annotated.mentions(),
            apostrophe: if count(['’', '”']) > count(['\'', '"']) { '’' } else { '\'' },
            folded: annotated.document.words().iter().map(fold).collect(),
            tags: annotated.document.column(POS_TAGS),
            capitals: Capitals::default(),
            quotations: Vec::new(),
        };
        words.capitals = Capitals::new(&words);
        words.quotations = quotations(&words);
        words
    }

    pub fn count(&self) -> usize {
        self.folded.len()
    }

    /// The word as the text has it.
    pub fn written(&self, word: usize) -> &'a str {
        &self.annotated.text[self.annotated.word_ranges[word].clone()]
    }

    /// The word in lower case, with straight quotes.
    pub fn folded(&self, word: usize) -> &str {
        &self.folded[word]
    }

    /// The folded word this far from `word`, or nothing outside its sentence.
    pub fn near(&self, word: usize, distance: isize) -> &str {
        let other = word.checked_add_signed(distance);
        other.filter(|other| self.sentence(word).contains(other)).map_or("", |at| self.folded(at))
    }

    pub fn sentence(&self, word: usize) -> Range<usize> {
        let document = self.annotated.document;
        document.sentence_of(word).map_or(0..0, |index| document.sentences()[index].clone())
    }

    /// The word's tag, or nothing.
    pub fn tag(&self, word: usize) -> &str {
        self.tags.and_then(|tags| tags.get(word)).map_or("", String::as_str)
    }

    /// The text between the word and the one before it: space, and any markup that was skipped.
    pub fn gap_before(&self, word: usize) -> &'a str {
        let (text, ranges) = (self.annotated.text, self.annotated.word_ranges);
        let start = word.checked_sub(1).map_or(0, |previous| ranges[previous].end);
        &text[start..ranges.get(word).map_or(text.len(), |range| range.start)]
    }

    pub fn touches_previous(&self, word: usize) -> bool {
        (1..self.count()).contains(&word) && self.gap_before(word).is_empty()
    }

    /// Whether "I" and "you" are the same people at both words.
    pub fn same_voice(&self, a: usize, b: usize) -> bool {
        let voice = |word| (self.annotated.document.speaker(word), self.quotations[word]);
        voice(a) == voice(b)
    }

    pub fn is_quoted(&self, word: usize) -> bool {
        self.quotations[word] != 0
    }

    /// The mentions that start at this word, the longest first.
    pub fn mentions_from(&self, word: usize) -> impl Iterator<Item = &Mention> {
        let start = self.mentions.partition_point(|mention| mention.span.first() < word);
        // Real text has a handful. The cap keeps made-up input linear.
        self.mentions[start..].iter().take(16).take_while(move |m| m.span.first() == word)
    }

    /// Whether a mention of the cluster, of a few words, ends at this word.
    pub fn ends_mention_of(&self, word: usize, cluster: usize) -> bool {
        let mut near = (word.saturating_sub(8)..=word).flat_map(|first| self.mentions_from(first));
        near.any(|mention| (mention.span.last(), mention.cluster) == (word, cluster))
    }
}
