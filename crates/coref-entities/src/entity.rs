use coref_core::Span;
use coref_core::english::PronounClass;
use coref_features::{PRONOUN_CLASSES, Profile};
use ndarray::Array1;

use crate::{Name, Relation};

/// The most names, and the most wordings, that an entity remembers.
const REMEMBERED: usize = 12;

/// A span, with what the network says of it alone.
#[derive(Debug, Clone)]
pub struct Mention {
    /// Its place and its words.
    pub profile: Profile,
    /// Its proper name.
    pub name: Option<Name>,
    /// The log odds that it is a mention.
    pub score: f32,
    /// The probability of each of the model's entity types; empty if it has none.
    pub types: Array1<f32>,
    /// The same for [`PRONOUN_CLASSES`].
    pub pronouns: Array1<f32>,
}

/// What an entity's mentions so far say of it, in a bounded size.
#[derive(Debug, Clone)]
pub struct Entity {
    pub(crate) size: usize,
    /// Its distinct names, each with its count.
    pub(crate) names: Vec<(Name, usize)>,
    /// The latest wordings that are not pronouns.
    pub(crate) gists: Vec<u64>,
    /// How often it is each of [`PRONOUN_CLASSES`].
    pub(crate) third_person: [usize; 4],
    /// How often it is "I", "we" or "you".
    pub(crate) speaking: usize,
    /// The sum of the genders that its words give.
    pub(crate) gender: isize,
    /// The sums of its mentions' predictions.
    pub(crate) types: Array1<f32>,
    pub(crate) pronouns: Array1<f32>,
    pub(crate) best_score: f32,
    pub(crate) last: Span,
    pub(crate) last_sentence: usize,
}

impl Mention {
    /// The probability that it is a "he" or a "she"; a half if the model does not say.
    pub fn person(&self) -> f32 {
        person(&self.pronouns, 1)
    }

    /// Its place among [`PRONOUN_CLASSES`], if it is such a pronoun.
    pub(crate) fn third_person(&self) -> Option<usize> {
        PRONOUN_CLASSES.iter().position(|&class| self.profile.pronoun == Some(class))
    }

    pub(crate) fn is_speaking(&self) -> bool {
        use PronounClass::{FirstPlural, FirstSingular, Second};
        matches!(self.profile.pronoun, Some(FirstSingular | FirstPlural | Second))
    }
}

/// The same from the sum of some mentions' predictions.
pub(crate) fn person(pronouns: &Array1<f32>, mentions: usize) -> f32 {
    if pronouns.is_empty() { 0.5 } else { (pronouns[0] + pronouns[1]) / mentions as f32 }
}

impl Entity {
    /// The entity of one mention.
    pub fn new(mention: &Mention) -> Self {
        let mut entity = Self {
            size: 0,
            names: Vec::new(),
            gists: Vec::new(),
            third_person: [0; 4],
            speaking: 0,
            gender: 0,
            types: Array1::zeros(mention.types.len()),
            pronouns: Array1::zeros(mention.pronouns.len()),
            best_score: mention.score,
            last: mention.profile.span,
            last_sentence: 0,
        };
        entity.add(mention);
        entity
    }

    /// Takes in its next mention.
    pub fn add(&mut self, mention: &Mention) {
        let profile = &mention.profile;
        self.size += 1;
        if let Some(name) = &mention.name {
            match self.names.iter_mut().find(|(known, _)| known == name) {
                Some((_, count)) => *count += 1,
                None => {
                    self.names.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
                    self.names.truncate(REMEMBERED - 1);
                    self.names.push((name.clone(), 1));
                }
            }
        }
        if profile.pronoun.is_none() {
            self.gists.retain(|&gist| gist != profile.gist());
            self.gists.truncate(REMEMBERED - 1);
            self.gists.insert(0, profile.gist());
        }
        if let Some(class) = mention.third_person() {
            self.third_person[class] += 1;
        }
        self.speaking += usize::from(mention.is_speaking());
        self.gender += isize::from(profile.gender.sign);
        self.types += &mention.types;
        self.pronouns += &mention.pronouns;
        self.best_score = self.best_score.max(mention.score);
        (self.last, self.last_sentence) = (profile.span, profile.sentence);
    }

    /// The number of its mentions.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many of them bear exactly this name.
    pub fn bearers(&self, name: &Name) -> usize {
        let same = self.names.iter().filter(|(known, _)| known.relation(name) == Relation::Same);
        same.map(|(_, count)| count).sum()
    }

    /// The number of its likeliest type, if the model has types.
    pub fn entity_type(&self) -> Option<usize> {
        self.types.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map(|(at, _)| at)
    }
}
