use coref_core::Document;
use coref_entities::{Mention, Name, Scorer};
use coref_features::{Passage, Profile};
use coref_model::config::ModelConfig;

use super::*;

/// One span for each text, which may start with `Speaker:`. Each has these scores for the spans before it.
fn spans(texts: &[(&str, &[f32])]) -> Vec<Scored> {
    let said = |text: &'_ str| {
        text.split_once(':')
            .map_or((None, text.to_owned()), |(a, b)| (Some(a.to_owned()), b.to_owned()))
    };
    let said: Vec<_> = texts.iter().map(|(text, _)| said(text)).collect();
    let mut document = Document::new("d", said.iter().map(|(_, text)| text.split(' ')));
    document
        .set_speakers(
            said.iter().flat_map(|(who, text)| text.split(' ').map(move |_| who.as_ref())),
        )
        .unwrap();
    let passage = Passage::new(&document, 0..document.words().len());
    let scored = |(at, words): (usize, &std::ops::Range<usize>)| Scored {
        mention: Mention {
            profile: Profile::new(&passage, words.clone(), at),
            name: Name::of(&document.words()[words.clone()]),
            score: 2.0,
            types: Default::default(),
            pronouns: ndarray::array![0.5, 0.5, 0.0, 0.0],
        },
        antecedents: texts[at].1.iter().copied().enumerate().collect(),
        is_given: false,
        known: None,
    };
    document.sentences().iter().enumerate().map(scored).collect()
}

fn link<'a>(mut linker: Linker<'a>, spans: &[Scored]) -> Linker<'a> {
    spans.iter().for_each(|span| linker.link(span, &linker.offers(span)));
    linker
}

fn roots(settings: &DecodingConfig, texts: &[(&str, &[f32])]) -> Vec<usize> {
    let linker = link(Linker::new(settings, 0.0, &[]), &spans(texts));
    (0..texts.len()).map(|at| linker.root(at)).collect()
}

fn by_pairs() -> DecodingConfig {
    ModelConfig::lee2017().decoding
}

fn by_entities() -> DecodingConfig {
    let mut settings = by_pairs();
    settings.entities = Some(Scorer::default());
    settings
}

/// Spans 0 and 2 are one cluster and 1 is alone. Span 4 gives those three these weights.
fn chains_ending(weights: [f32; 3], threshold: f32) -> Vec<Chain> {
    let scores = [&[][..], &[-1.0], &[9.0, -9.0], &[-2.0; 3], &weights.map(f32::ln)];
    let spans = spans(&scores.map(|scores| ("rain", scores)));
    link(Linker::new(&by_pairs(), threshold, &[]), &spans).chains(&[], false)
}

fn links(chains: &[Chain]) -> Vec<Vec<(usize, Option<usize>)>> {
    let links = |chain: &Chain| {
        chain.links.iter().map(|link| (link.span.first(), link.antecedent)).collect()
    };
    chains.iter().map(links).collect()
}

#[test]
fn a_span_takes_its_best_antecedent_with_the_probability_of_its_cluster() {
    let chains = chains_ending([3.0, 4.0, 2.0], 0.0);
    assert_eq!(links(&chains), [[(0, None), (2, Some(0))], [(1, None), (4, Some(0))]]);
    assert!((chains[1].links[1].score - 4.0 / 10.0).abs() < 1e-5);
    let chains = chains_ending([4.0, 3.0, 2.0], 0.0);
    assert_eq!(links(&chains), [[(0, None), (2, Some(0)), (4, Some(0))]]);
    assert!((chains[0].links[2].score - 6.0 / 10.0).abs() < 1e-5);
}

#[test]
fn the_threshold_drops_unlikely_links() {
    assert_eq!(links(&chains_ending([4.0, 3.0, 2.0], 0.7)), [[(0, None), (2, Some(0))]]);
}

#[test]
fn a_pronoun_passes_over_a_cluster_of_the_other_gender() {
    let mut agreeing = by_pairs();
    agreeing.gender_agreement = true;
    let texts =
        [("Voss", &[][..]), ("Vane", &[-5.0]), ("he", &[3.0, 1.0]), ("she", &[3.0, 1.0, 0.0])];
    assert_eq!(roots(&by_pairs(), &texts), [0, 1, 0, 0]);
    assert_eq!(roots(&agreeing, &texts), [0, 1, 0, 1]);
    assert_eq!(roots(&by_entities(), &texts), [0, 1, 0, 1]);
}

#[test]
fn only_an_early_pronoun_gets_the_discount() {
    let mut settings = by_pairs();
    settings.opening_discount = 2.0;
    let scores = |at| if [1, 2, 4, 99, 100].contains(&at) { &[-1.0][..] } else { &[] };
    let texts: Vec<_> =
        (0..104).map(|at| (["it", "I", "rain", "she"][at % 4], scores(at))).collect();
    let linked = roots(&settings, &texts).into_iter().enumerate().filter(|&(_, root)| root == 0);
    assert_eq!(linked.map(|(at, _)| at).collect::<Vec<_>>(), [0, 4, 99]);
}

#[test]
fn a_surname_or_a_pronoun_does_not_bridge_two_people() {
    for (first, bridge, second) in [
        ("Ada Voss", "Voss", "Edda Voss"),
        ("Mrs. Vane", "she", "Miss Vane"),
        ("Ada", "her", "Edda"),
    ] {
        let texts = [(first, &[][..]), (bridge, &[4.0]), (second, &[-4.0, 2.5])];
        assert_eq!(roots(&by_pairs(), &texts), [0, 0, 0]);
        assert_eq!(roots(&by_entities(), &texts), [0, 0, 2], "{second}");
    }
}

#[test]
fn a_full_name_does_not_bridge_a_child_and_a_parent() {
    let last_root = |usual: &str, last: &str| {
        let texts = [
            ("Ada Voss", &[][..]),
            (usual, &[9.0]),
            (usual, &[9.0; 2]),
            (last, &[6.0, -9.0, -9.0]),
        ];
        roots(&by_entities(), &texts)[3]
    };
    assert_eq!([last_root("Ada", "Mrs. Voss"), last_root("Mrs. Voss", "Ada")], [3, 3]);
    assert_eq!([last_root("Ada", "Miss Voss"), last_root("Ada", "Voss")], [0, 0]);
    assert_eq!(last_root("Voss", "Mrs. Voss"), 0);
}

#[test]
fn strong_evidence_joins_two_names_and_two_pronouns() {
    assert_eq!(roots(&by_entities(), &[("Edda", &[]), ("Teddy", &[8.0])]), [0, 0]);
    assert_eq!(
        roots(&by_entities(), &[("the mare", &[]), ("it", &[4.0]), ("she", &[4.0, 0.0])]),
        [0, 0, 0]
    );
}

#[test]
fn a_speakers_i_joins_their_name_in_either_order() {
    assert_eq!(
        roots(&by_entities(), &[("Ada Voss:I", &[]), ("Bo:I", &[]), ("Bo:Ada", &[])]),
        [0, 1, 0]
    );
    assert_eq!(
        roots(&by_entities(), &[("Bo:Ada", &[]), ("Bo:I", &[]), ("Ada:my", &[])]),
        [0, 1, 0]
    );
}

#[test]
fn a_speakers_i_joins_no_relative_and_no_place() {
    assert_eq!(roots(&by_entities(), &[("Ada Voss:Tom Voss", &[]), ("Ada Voss:I", &[])]), [0, 1]);
    let (mut spans, settings) =
        (spans(&[("Ada York:I", &[]), ("Ada York:York", &[])]), by_entities());
    spans[1].mention.pronouns = ndarray::array![0.1, 0.1, 0.8, 0.0];
    assert_eq!(link(Linker::new(&settings, 0.0, &[]), &spans).root(1), 1);
}

#[test]
fn given_entities_stay_together_and_apart_and_keep_their_gender() {
    let mut spans =
        spans(&[("Voss", &[]), ("Vane", &[9.0]), ("Teddy", &[-9.0, 9.0]), ("she", &[9.0, 1.0])]);
    spans.iter_mut().zip([0, 1, 0]).for_each(|(span, known)| span.known = Some(known));
    let given = [Some(PronounClass::Masculine), None]
        .map(|gender| GivenEntity { mentions: Vec::new(), gender });
    for settings in [by_pairs(), by_entities()] {
        let linker = link(Linker::new(&settings, 0.0, &given), &spans);
        assert_eq!([0, 1, 2, 3].map(|at| linker.root(at)), [0, 1, 0, 1]);
    }
}

#[test]
fn a_singleton_is_a_likely_mention_or_a_given_one() {
    let mut spans = spans(&[("rain", &[]), ("fell", &[]), ("hard", &[])]);
    (spans[1].mention.score, spans[2].mention.score, spans[2].is_given) = (-1.0, -1.0, true);
    let settings = by_pairs();
    let linker = link(Linker::new(&settings, 0.0, &[]), &spans);
    assert_eq!(links(&linker.chains(&[], false)), [[(2, None)]]);
    assert_eq!(links(&linker.chains(&[], true)), [[(0, None)], [(2, None)]]);
}

#[test]
fn wariness_keeps_a_pronoun_from_bridging_two_people_and_spares_one_persons_names() {
    let mut wary = by_entities();
    wary.entities.as_mut().unwrap().wariness = 4.0;
    let bridged = |name| [("Ivo Holt", &[][..]), ("he", &[9.0]), (name, &[-9.0, 5.5])];
    for name in ["Pike", "Tom Holt"] {
        assert_eq!(roots(&by_entities(), &bridged(name)), [0, 0, 0], "{name}");
        assert_eq!(roots(&wary, &bridged(name)), [0, 0, 2], "{name}");
    }
    assert_eq!(roots(&wary, &bridged("Holt")), [0, 0, 0]);
}
