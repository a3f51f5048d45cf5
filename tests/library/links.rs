//! The kinds of link that users of other resolvers report as wrong, each in several sentences.
//!
//! In a case, `[words|n]` is a mention of entity `n`, and `[words]` one that is linked to nothing.
//! A found mention stands for a marked one if it covers that one's last word and nothing else marked.

use coref::corpus::{Format, Reader};
use coref::{ModelSource, Span};

use super::*;

/// Each kind, and its cases.
const KINDS: [(&str, [&str; 4]); 16] = [
    (
        "apposition",
        [
            "[Oskar Lund|1], a baker, arrived late. [He|1] apologised.",
            "[Nora Quill|1], the treasurer, resigned on Monday. [She|1] gave no reason.",
            "We met [Hal Brandt|1], our new neighbour. [He|1] keeps bees.",
            "[Ines Mora|1], a nurse from Porto, won the race. [She|1] was delighted.",
        ],
    ),
    (
        "an object is not its own subject",
        [
            "[The farmers] paid [them].",
            "[The guests] ignored [them].",
            "[The porter] followed [him].",
            "[The waitress] thanked [her].",
        ],
    ),
    (
        "a pet is not the speaker",
        [
            "[My] [aunt|1] owns a [horse|2]. [She|1] rides [him|2] daily.",
            "[My] [brother|1] has a [cat|2]. [He|1] adores [her|2].",
            "[Our] [niece|1] got a [puppy|2]. [She|1] walks [him|2] twice a day.",
            "[My] [uncle|1] keeps a [goat|2]. [He|1] milks [her|2] at dawn.",
        ],
    ),
    (
        "the hearer is not a third person",
        [
            "The [coach|1] praised [you|2]. [He|1] said he trusted [you|2].",
            "The [dentist|1] rang [you|2]. [She|1] wants to see [you|2] again.",
            "The [landlord|1] wrote to [you|2]. [He|1] owes [you|2] money.",
            "The [judge|1] believed [you|2], and [she|1] let [you|2] go.",
        ],
    ),
    (
        "it is singular",
        [
            "The [password|1] is accepted if these [rules] are met. [It|1] must not be empty.",
            "A [ticket|1] is valid on all [buses]. [It|1] cannot be refunded.",
            "The [file|1] is read when the [checks] pass. [It|1] may be compressed.",
            "I ordered a [kettle|1] and paid the [fees]. [It|1] leaked.",
        ],
    ),
    (
        "they is not one of two",
        [
            "[Una] rang [Piet] at six. [They] talked for hours.",
            "[Carl] visited [Rosa] in May. [They] went sailing.",
            "[Joan] married [Felix] in 1990. [They] have two sons.",
            "[Omar] bumped into [Lily] downtown. [They] had coffee.",
        ],
    ),
    (
        "they is a coordination",
        [
            "[Ruth and Simon|1] painted the shed. [They|1] finished by noon.",
            "[Kofi and Elena|1] missed the train, so [they|1] walked.",
            "[The cook and the gardener|1] quarrelled. [They|1] never made up.",
            "I invited [Paul and Wendy|1], but [they|1] were away.",
        ],
    ),
    (
        "names have genders",
        [
            "[Rajesh|1] and [Priya|2] share an office. [She|2] often helps [him|1].",
            "[Fatima|1] and [Ahmed|2] are cousins. [He|2] visits [her|1] every week.",
            "[Hiroshi|1] and [Yuki's mother|2] are friends. [She|2] teaches [him|1].",
            "[Svetlana|1] and [Dmitri|2] work together. [He|2] admires [her|1].",
        ],
    ),
    (
        "a rare name is a mention",
        [
            "[Wrenna|1] dived in. [She|1] shivered.",
            "[Tobiah|1] sneezed. [He|1] had a cold.",
            "[Ottilie|1] sang. [She|1] bowed.",
            "[Zeb|1] slipped, and [he|1] swore.",
        ],
    ),
    (
        "a pronoun may come first",
        [
            "[Carl Finch] is a pilot. Before [he|1] moved to Leeds, [Novak|1] was a chef.",
            "When [she|1] was young, [Ibarra|1] lived in Lima.",
            "After [he|1] retired, [Okafor|1] wrote novels.",
            "[Ann Roe] chairs the board. Until [she|1] joined the firm, [Petrova|1] taught law.",
        ],
    ),
    (
        "it may be empty",
        [
            "Nina wrote from [Bergen], and she says [it] is raining there.",
            "We reached the [hut], but [it] was snowing hard.",
            "Joe sold the [car], and [it] is hard to say why.",
            "The [shop] was shut because [it] was Sunday.",
        ],
    ),
    (
        "it is the part",
        [
            "The [oven] in my flat has a [door|1] that squeaks when I open [it|1].",
            "Her [coat] has a [zip|1] that sticks when she pulls [it|1].",
            "Our [boiler] has a [valve|1] that drips if you turn [it|1].",
            "The [radio] has a [knob|1] that crackles when I twist [it|1].",
        ],
    ),
    (
        "each organisation has its description",
        [
            "[Veltrix|1] sued the [EPA|2]. The [company|1] said the [agency|2] had erred.",
            "[Dorrin Ltd|1] wrote to [Leeds City Council|2]. The [council|2] ignored the [firm|1].",
            "[Barclays|1] lent money to [Ryanair|2]. The [airline|2] repaid the [bank|1].",
            "[Oxford University|1] hired [Deloitte|2]. The [firm|2] told the [university|1] to save.",
        ],
    ),
    (
        "a surname is its bearer",
        [
            "[Ivo Marsh|1] FRS (born 1948) is a botanist.\\[2\\] [Marsh|1] works in Bath.",
            "[Lena Ortiz|1] (1921–2003) was a sculptor.\\[1\\]\\[3\\] [Ortiz|1] taught in Quito.",
            "[Sam Adeyemi|1] MBE is a sprinter.\\[4\\] [Adeyemi|1] retired in 2019.",
            "[Greta Holm|1] (born 5 May 1970) is an actor. [Holm|1] grew up in Lund.",
        ],
    ),
    (
        "two of a kind are apart",
        [
            "how to close [old Account]. how to open [new Account]?",
            "where to see [paid Invoice]. where to send [unpaid Invoice]?",
            "I sold [a red bike] and bought [a blue bike].",
            "delete [first Backup]. keep [second Backup].",
        ],
    ),
    (
        "speakers are people",
        [
            "@Tess: [I|1] missed the bus.\n@Hugo: [Tess|1], [you|1] can ride with [me].",
            "@Raj: Has anyone seen [my|1] pen?\n@Kim: [You|1] dropped it, [Raj|1].",
            "@Olga: [I|1] am tired.\n@Ben: [I] am not.\n@Cy: Let [Olga|1] rest.",
            "@Dan: Where is [Eve|1]?\n@Eve: [I|1] am in the garden.",
        ],
    ),
];

/// Whether the resolver links exactly the marked mentions that belong together.
fn is_right(resolver: &Resolver, case: &str) -> bool {
    let text = format!("=== case\n{case}");
    let key = Reader::new(text.as_bytes(), "-", Format::Brackets).documents().unwrap().remove(0);
    let marked: Vec<(Span, usize)> = (key.clusters().iter().enumerate())
        .flat_map(|(entity, cluster)| cluster.spans().iter().map(move |&span| (span, entity)))
        .collect();
    let found = resolver.resolve(key).unwrap();
    let cluster_of = |span: Span| {
        let covers = |found: Span, marked: Span| found.range().contains(&marked.last());
        let stands_for = |found: Span| {
            // A phrase may hold a possessor before its head, but no marked word after it.
            covers(found, span)
                && found.first() <= span.first()
                && marked
                    .iter()
                    .all(|&(other, _)| other.last() <= span.last() || !covers(found, other))
        };
        found
            .clusters()
            .iter()
            .position(|cluster| cluster.mentions().iter().any(|m| stands_for(m.span())))
    };
    let placed: Vec<_> = marked.iter().map(|&(span, entity)| (entity, cluster_of(span))).collect();
    let agree = |a: &(usize, Option<usize>), b: &(usize, Option<usize>)| {
        (a.0 == b.0) == (a.1.is_some() && a.1 == b.1)
    };
    placed.iter().enumerate().all(|(at, a)| placed[..at].iter().all(|b| agree(a, b)))
}

/// `weak` has the kinds that the model is known to fail in, each with the cases that it gets right.
fn check(resolver: &Resolver, weak: &[(&str, usize)]) {
    let mut failures = Vec::new();
    for (kind, cases) in KINDS {
        let wrong: Vec<_> = cases.iter().filter(|case| !is_right(resolver, case)).collect();
        let least =
            weak.iter().find(|(name, _)| *name == kind).map_or(cases.len(), |&(_, right)| right);
        if cases.len() - wrong.len() < least {
            failures.push(format!("{kind}: {wrong:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn small_gets_each_kind() {
    check(
        &RESOLVER,
        &[
            ("a pronoun may come first", 2),
            ("it may be empty", 3),
            ("it is the part", 0),
            ("each organisation has its description", 2),
        ],
    );
}

#[test]
#[ignore = "downloads RoBERTa"]
fn base_gets_each_kind() {
    check(
        &Resolver::builder().model(ModelSource::Base).build().unwrap(),
        &[("a pronoun may come first", 2), ("it is the part", 0)],
    );
}
