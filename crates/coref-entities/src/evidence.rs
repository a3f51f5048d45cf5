//! The numbers that describe a mention and an entity that it could join.

use coref_core::english::PronounClass;

use crate::entity::person;
use crate::{Entity, Mention, Name, Relation};

/// How many there are.
pub const EVIDENCE: usize = 45;

/// What the pair scores say of an entity, and of its rivals. Scores are log odds against the dummy.
#[derive(Debug, Clone, Copy)]
pub struct Support {
    /// That of all the entity's antecedents together.
    pub score: f32,
    /// That of the best of them; `None` if the entity was found by name alone.
    pub best: Option<f32>,
    /// The highest `score` of any other entity, or of the dummy.
    pub rival: f32,
    /// The most mentions of any other entity that bear exactly the mention's name.
    pub rival_bearers: usize,
}

/// How a mention fits an entity.
pub struct Evidence {
    /// Numbers of about unit size, each with the weight that it has before any is learned.
    numbers: [(f32, f32); EVIDENCE],
    /// How surely these are two people's names, from 0 to 1.5.
    pub(crate) clash: f32,
}

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

fn log(count: usize) -> f32 {
    (count as f32).ln_1p() / 2.0
}

fn clipped(score: f32) -> f32 {
    score.clamp(-10.0, 10.0) / 5.0
}

/// How far a probability of agreement falls short of certainty.
fn surprise(probability: f32) -> f32 {
    -(probability + 0.02).ln() / 4.0
}

impl Evidence {
    /// Compares a mention with an entity.
    pub fn new(mention: &Mention, entity: &Entity, support: Support) -> Self {
        let (profile, size) = (&mention.profile, entity.size as f32);
        let (class, counts) = (mention.third_person(), entity.third_person);
        let pronouns: usize = counts.iter().sum();
        let share = |classes: &[usize]| {
            classes.iter().map(|&at| counts[at]).sum::<usize>() as f32 / (pronouns as f32 + 0.5)
        };
        // The classes are "he", "she", "it" and "they".
        let [other_gender, other_animacy, other_number] = match class {
            Some(class @ 0..=1) => [share(&[1 - class]), share(&[2]), share(&[3])],
            Some(2) => [0.0, share(&[0, 1]), share(&[3])],
            Some(_) => [0.0, 0.0, share(&[0, 1, 2])],
            None => [0.0; 3],
        };
        let person = (mention.person() + person(&entity.pronouns, entity.size)) / 2.0;
        let expected: f32 =
            mention.pronouns.iter().zip(0..).map(|(chance, at)| chance * share(&[at])).sum();
        let gender = f32::from(profile.gender.sign) * (entity.gender as f32).clamp(-2.0, 2.0) / 2.0;

        let named: usize = entity.names.iter().map(|(_, count)| count).sum();
        let [same, part, titles, rival, unrelated] = [
            Relation::Same,
            Relation::Part,
            Relation::Titles,
            Relation::Rival,
            Relation::Unrelated,
        ]
        .map(|relation| {
            let holds =
                |name| mention.name.as_ref().is_some_and(|own| own.relation(name) == relation);
            let count: usize =
                entity.names.iter().filter(|(name, _)| holds(name)).map(|(_, count)| count).sum();
            count as f32 / named.max(1) as f32
        });
        let is_new_name = flag(same == 0.0);
        let is_stranger = flag(unrelated > 0.0 && same + part == 0.0);
        let bearers = mention.name.as_ref().map_or(0, |name| entity.bearers(name));
        let outborne = (log(support.rival_bearers) - log(bearers)).max(0.0);
        let is_bare = mention.name.as_ref().is_some_and(|name| name.words().len() == 1);
        let is_nominal = profile.pronoun.is_none() && mention.name.is_none();
        // "Ada Voss" fits both "Ada" and her mother "Mrs. Voss", and must not bridge them.
        let bridged = mention.name.as_ref().filter(|_| is_stranger == 0.0).map_or(0.0, |own| {
            let is_apart = |name: &Name| {
                own.relation(name) == Relation::Unrelated && own.is_elder() != name.is_elder()
            };
            let apart = entity.names.iter().filter(|(name, _)| is_apart(name));
            apart.map(|(_, count)| count).sum::<usize>() as f32 / named.max(1) as f32
        });
        let numbers = [
            // The mention alone, which sets it against the dummy.
            (flag(matches!(class, Some(0..=1))), 0.0),
            (flag(class == Some(2)), 0.0),
            (flag(class == Some(3)), 0.0),
            (flag(profile.pronoun == Some(PronounClass::Demonstrative)), 0.0),
            (flag(mention.is_speaking()), 0.0),
            (flag(mention.name.is_some()), 0.0),
            (flag(is_nominal), 0.0),
            (clipped(mention.score), 0.0),
            (log(profile.span.width() - 1), 0.0),
            (log(profile.ordinal) / 3.0, 0.0),
            // The pair scores.
            (clipped(support.score), 0.0),
            (support.best.map_or(0.0, |best| best - support.score), 0.0),
            (flag(support.best.is_none()), 0.0),
            (clipped(support.score - support.rival), 0.0),
            // The entity alone.
            (log(entity.size - 1), 0.0),
            (log(profile.sentence.saturating_sub(entity.last_sentence)), 0.0),
            (flag(profile.span.first() <= entity.last.last()), 0.0),
            (clipped(entity.best_score), 0.0),
            (flag(pronouns + entity.speaking == entity.size), 0.0),
            (person, 0.0),
            // Gender, number, person and type.
            (class.map_or(0.0, |class| share(&[class])), 0.0),
            (other_gender, -6.0),
            (other_animacy, -2.0),
            (other_number, -1.0),
            (flag(pronouns > 0 && class.is_none()) * surprise(expected), 0.0),
            (surprise(mention.pronouns.dot(&entity.pronouns) / size), 0.0),
            (surprise(mention.types.dot(&entity.types) / size), 0.0),
            (gender.max(0.0), 0.0),
            (gender.min(0.0), 2.0),
            (flag(class.is_some()) * entity.speaking as f32 / size, 0.0),
            (flag(mention.is_speaking()) * entity.speaking as f32 / size, 0.0),
            // Names and wordings.
            (flag(profile.pronoun.is_none() && entity.gists.contains(&profile.gist())), 0.0),
            (flag(same > 0.0), 1.0),
            (same, 0.0),
            (part, 0.0),
            (part * flag(is_bare) * log(entity.size), 0.0),
            (titles.sqrt(), -5.0),
            (rival.sqrt() * is_new_name, 0.0),
            (rival.sqrt() * person, -4.0),
            (is_stranger, 0.0),
            (is_stranger * person, -3.0),
            (unrelated * person, -1.0),
            (outborne, -1.0),
            (flag(mention.name.is_some() && named == 0) * log(entity.size), 0.0),
            (bridged * person, -10.0),
        ];
        Self { numbers, clash: (is_stranger + rival.sqrt() / 2.0) * person }
    }

    /// The numbers.
    pub fn values(&self) -> [f32; EVIDENCE] {
        self.numbers.map(|(value, _)| value)
    }

    /// What they add to a score before anything is learned. It keeps apart what dev sets seldom show.
    pub fn prior(&self) -> f32 {
        self.numbers.iter().map(|(value, weight)| value * weight).sum()
    }
}
