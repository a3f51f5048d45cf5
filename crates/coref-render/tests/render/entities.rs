use crate::*;

#[test]
fn the_mention_that_says_most_represents_its_cluster() {
    for (marked, representative, name) in [
        ("{1 She} met us. {1 A painter} sat. {1 Mira} ate.", "Mira", Some("Mira")),
        ("{1 Holt} came. {1 Mira Holt} sat. {1 Mira} ate.", "Mira Holt", Some("Mira Holt")),
        ("{1 Mira's} bike broke. {1 Mira} walked.", "Mira", Some("Mira")),
        ("{1 Tom} came. {1 Mira} sat. {1 Mira} ate.", "Mira", Some("Mira")),
        (
            "{1 The UN} met. {1 The UN} voted. {1 The United Nations} won.",
            "The United Nations",
            Some("the United Nations"),
        ),
        (
            "{1 The President} came. {1 The President} sat. {1 Holt} ate and {1 she} left.",
            "Holt",
            Some("Holt"),
        ),
        ("{1 A cat that purred} came. {1 The animal} sat.", "A cat that purred", Some("the cat")),
        ("{1 The Match}\n\nWe lost {1 the match}.", "the match", Some("the match")),
        ("Acme {1 bought} Bolt. {1 The deal} closed.", "The deal", Some("the deal")),
        ("{1 He} lost {1 his} hat.", "He", None),
        ("When {1 he} runs, {1 every boy} pants.", "every boy", None),
    ] {
        let given = Given::new(marked);
        let entity = given.annotated().entities().remove(0);
        assert_eq!(given.document.span_text(entity.representative).unwrap(), representative);
        assert_eq!(entity.name.as_deref(), name);
    }
}
