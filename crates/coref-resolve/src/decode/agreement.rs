//! What a cluster's mentions say of its entity, which later ones must not contradict.

use coref_core::english::PronounClass;
use coref_features::{Gender, Profile};
use coref_model::config::DecodingConfig;

/// The traits of one span, or of a whole cluster.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// How many more masculine mentions it has than feminine ones.
    pub gender: isize,
    /// The gender of its first given name, which counts only while `gender` is 0.
    pub likely_gender: isize,
    /// How many more of its pronouns are "he" or "she" than "it".
    pub animacy: isize,
    /// The speaker who calls it "I".
    pub speaker: Option<u64>,
    /// The last speaker who calls it "you".
    pub addressed_by: Option<u64>,
}

impl Traits {
    pub fn of(profile: &Profile, settings: &DecodingConfig) -> Self {
        let (mut traits, voice) =
            (Self::default(), profile.voice().filter(|_| settings.speaker_agreement));
        if settings.gender_agreement {
            let Gender { sign, is_certain } = profile.gender;
            *if is_certain { &mut traits.gender } else { &mut traits.likely_gender } = sign.into();
            traits.animacy = match profile.pronoun {
                Some(PronounClass::Masculine | PronounClass::Feminine) => 1,
                Some(PronounClass::Neuter) => -1,
                _ => 0,
            };
        }
        match profile.pronoun {
            Some(PronounClass::FirstSingular) => traits.speaker = voice,
            Some(PronounClass::Second) => traits.addressed_by = voice,
            _ => {}
        }
        traits
    }

    /// Whether the span `other` may join this cluster.
    pub fn agrees_with(self, other: Self) -> bool {
        let same = |a: Option<u64>, b: Option<u64>| a.zip(b).map(|(a, b)| a == b);
        let gender = if self.gender == 0 { self.likely_gender } else { self.gender };
        gender * other.gender >= 0
            && self.animacy * other.animacy >= 0
            && same(self.speaker, other.speaker) != Some(false)
            && same(self.speaker, other.addressed_by) != Some(true)
            && same(self.addressed_by, other.speaker) != Some(true)
    }

    pub fn add(&mut self, later: Self) {
        self.gender += later.gender;
        self.animacy += later.animacy;
        if self.likely_gender == 0 {
            self.likely_gender = later.likely_gender;
        }
        self.speaker = later.speaker.or(self.speaker);
        self.addressed_by = later.addressed_by.or(self.addressed_by);
    }
}

#[cfg(test)]
mod tests {
    use coref_core::Document;
    use coref_features::Passage;
    use coref_model::config::ModelConfig;

    use super::*;

    #[test]
    fn pronouns_agree_by_gender_and_by_who_says_them() {
        let traits = |(speaker, sentence): (&str, &str)| {
            let mut document = Document::new("d", [sentence.split(' ')]);
            let words = document.words().len();
            document.set_speakers(vec![Some(speaker); words]).unwrap();
            Traits::of(
                &Profile::new(&Passage::new(&document, 0..words), words - 1..words, 0),
                &ModelConfig::small().decoding,
            )
        };
        for (a, b, agree) in [
            (("A", "he"), ("A", "her"), false),
            (("A", "he"), ("B", "his"), true),
            (("A", "she"), ("A", "its"), false),
            (("A", "it"), ("A", "its"), true),
            (("A", "I"), ("B", "me"), false),
            (("A", "I"), ("A", "my"), true),
            (("A", "I"), ("B", "you"), true),
            (("A", "I"), ("A", "you"), false),
            (("A", "I"), ("B", "\" I"), true),
        ] {
            assert_eq!(
                [traits(a).agrees_with(traits(b)), traits(b).agrees_with(traits(a))],
                [agree; 2],
                "{a:?} {b:?}"
            );
        }
    }
}
