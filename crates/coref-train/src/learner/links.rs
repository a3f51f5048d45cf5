//! What the antecedent loss is told: which pairs are right, and which of them each span learns from.

use std::collections::HashMap;
use std::ops::Range;

use coref_core::Span;
use coref_core::english::PronounClass;
use coref_features::Profile;
use coref_model::Pairs;
use coref_ops::{Answer, Ranges};

use super::Text;
use crate::Marks;
use crate::targets::Target;

/// The length of the stretches that the nearby loss reads as whole texts.
pub(super) const NEARBY_SENTENCES: usize = 4;

/// What is known of one kept span.
struct Place<'a> {
    target: Option<&'a Target>,
    /// Whether its links are labelled, if only as having none.
    is_known: bool,
    /// The mention before it in its entity.
    previous: Option<Span>,
    /// The first span and the first word of its text.
    first_span: usize,
    first_word: usize,
}

pub(super) struct Links<'a> {
    profiles: &'a [Profile],
    pairs: &'a Pairs,
    /// One for each profile.
    places: Vec<Place<'a>>,
}

impl<'a> Links<'a> {
    /// `parts` are each text's profiles.
    pub fn new(
        profiles: &'a [Profile],
        pairs: &'a Pairs,
        texts: &[Text<'a>],
        parts: &[Range<usize>],
    ) -> Self {
        let mut places = Vec::with_capacity(profiles.len());
        for ((lesson, words), part) in texts.iter().zip(parts) {
            let entities =
                lesson.targets.iter().flat_map(|targets| targets.entities().into_values());
            let mut previous = HashMap::new();
            for spans in entities {
                previous.extend(spans.windows(2).map(|pair| (pair[1], pair[0])));
            }
            let marks = lesson.targets.as_ref().map(|targets| targets.marks);
            places.extend(profiles[part.clone()].iter().map(|profile| {
                let target = lesson.target(profile.span);
                Place {
                    target,
                    is_known: target.is_some()
                        || marks.is_some_and(|marks| marks != Marks::Partial),
                    previous: previous.get(&profile.span).copied(),
                    first_span: part.start,
                    first_word: words.start,
                }
            }));
        }
        Self { profiles, pairs, places }
    }

    pub fn answers(&self) -> Vec<Answer> {
        let answer = |(later, earlier): (usize, usize)| {
            let (later, earlier) = (&self.places[later], &self.places[earlier]);
            if !(later.is_known && earlier.is_known) {
                return Answer::Unknown;
            }
            let entity = earlier.target.and_then(|target| target.entity);
            let mut links = later.target.iter().flat_map(|target| &target.links);
            links
                .find(|link| Some(link.0) == entity)
                .map_or(Answer::Wrong, |&(entity, share)| Answer::Right { entity, share })
        };
        self.pairs.iter().map(answer).collect()
    }

    /// Each span's pairs.
    pub fn groups(&self) -> Ranges {
        let own = |(span, group): (usize, &Range<usize>)| {
            self.unless_cut_off(span, self.places[span].first_word, group.clone())
        };
        self.pairs.groups().iter().enumerate().map(own).collect()
    }

    /// Each span's pairs within its own stretch, the first of which is `offset` sentences short.
    pub fn nearby_groups(&self, offset: usize) -> Ranges {
        let stretch = |profile: &Profile| (profile.sentence + offset) / NEARBY_SENTENCES;
        let nearby = |(span, group): (usize, &Range<usize>)| {
            let (own, from) = (stretch(&self.profiles[span]), self.places[span].first_span);
            let first =
                from + self.profiles[from..span].partition_point(|other| stretch(other) < own);
            let antecedents = &self.pairs.antecedents()[group.clone()];
            let outside = antecedents.partition_point(|&at| (at as usize) < first);
            self.unless_cut_off(
                span,
                self.profiles[first].span.first(),
                group.start + outside..group.end,
            )
        };
        self.pairs.groups().iter().enumerate().map(nearby).collect()
    }

    /// No pairs for a pronoun whose antecedent lies before the word `start`. A real text does not
    /// begin that way, and learning the dummy there would leave the pronouns of short texts unlinked.
    fn unless_cut_off(&self, span: usize, start: usize, group: Range<usize>) -> Range<usize> {
        let needs_antecedent =
            self.profiles[span].pronoun.is_some_and(PronounClass::is_third_person);
        match self.places[span].previous {
            Some(previous) if needs_antecedent && previous.first() < start => group.end..group.end,
            _ => group,
        }
    }
}
