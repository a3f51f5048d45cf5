use coref_core::column::POS_TAGS;

use crate::*;

/// Each line is `marked => result`. A result may start with `…` for a start that is left unsaid,
/// and a line with no result must stay as it is.
#[track_caller]
fn check_with(options: RewriteOptions, cases: &str) {
    let mut failures = String::new();
    for case in cases.lines().map(str::trim) {
        let (marked, expected) = case.split_once(" => ").unwrap_or((case, ""));
        let given = Given::new(marked);
        let found = given.annotated().rewrite(options).into_text();
        let is_right = match expected.strip_prefix("…") {
            Some(end) => found.ends_with(end),
            None => found == if expected.is_empty() { &given.text } else { expected },
        };
        if !is_right {
            failures += &format!("\n{case}\n    gave {found}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[track_caller]
fn check(cases: &str) {
    check_with(RewriteOptions::default(), cases);
}

#[test]
fn what_users_of_other_tools_report() {
    check(
        "{1 Mira} sold {1 her} bike. => Mira sold Mira's bike.
        {1 Mira} came. Tom thanked {1 her}. => Mira came. Tom thanked Mira.
        When {1 she} woke, {1 Mira} rang {1 her} aunt. => When Mira woke, Mira rang Mira's aunt.
        I fed {1 the cat}. {1 It} slept. => I fed the cat. The cat slept.
        {1 The cat} slept. I fed {1 it}. => The cat slept. I fed the cat.
        {1 He} lost {1 his} hat.
        Acme {1 bought} Bolt. {1 The deal} closed.
        {1 Mira Holt (born 1950)} paints. {1 She} teaches. => Mira Holt (born 1950) paints. Mira Holt teaches.
        {1 Mira} is late. {1 She}'s on the bus. {1 She} hurt {1 herself}. => Mira is late. Mira's on the bus. Mira hurt herself.
        Rain fell.",
    );
    let markdown = Given::markdown("{1 Mira} wrote `it = 1` and {1 she} ran.");
    assert_eq!(markdown.rewritten(), "Mira wrote `it = 1` and Mira ran.");
}

#[test]
fn spacing_stays_and_a_wrapped_name_is_joined() {
    let given = Given::new("\u{FEFF}{1 Zoë\r\nHolt}  left.\r\n\r\n\t{1 She}   waved 🙂 \n");
    assert_eq!(given.rewritten(), "\u{FEFF}Zoë\r\nHolt  left.\r\n\r\n\tZoë Holt   waved 🙂 \n");
}

#[test]
fn possessives() {
    check(
        "{1 The cats} ate {1 their} food. => … the cats' food.
        {1 The children} ate {1 their} food. => … the children's food.
        {1 James} lost {1 his} hat. => … James's hat.
        {1 The boss} lost {1 his} hat. => … the boss's hat.
        {1 Tom and James} sold {1 their} boat. => … Tom and James's boat.
        {1 The United States} sent {1 its} navy. => … the United States' navy.
        {1 Mira} won. The cup is {1 hers}. => … is Mira's.
        {1 Mira's} bike broke. {1 She} walked. => … Mira walked.
        {1 Mira} didn’t sell {1 her} bike. => … Mira’s bike.
        {1 McDonald's} is open. {1 It} changed {1 its} menu. => … McDonald's changed McDonald's menu.
        {1 The man in the park} lost {1 his} hat. => … lost the man's hat.
        {1 The mayor of Leeds} lost {1 his} hat. => … lost the mayor of Leeds's hat.",
    );
}

#[test]
fn her_as_object_or_possessive() {
    for (rest, expected) in [
        ("Tom gave {1 her} a book.", "gave Mira a book."),
        ("Tom gave {1 her} flowers.", "gave Mira flowers."),
        ("Tom gave {2 {1 her} flowers} away.", "gave Mira's flowers away."),
        ("The noise drove {1 her} mad.", "drove her mad."),
        ("We elected {1 her} president.", "elected her president."),
        ("It left {1 her} speechless.", "left her speechless."),
        ("We kissed {1 her} goodbye.", "kissed her goodbye."),
        ("Tom told {1 her} mother.", "told Mira's mother."),
        ("Tom told {1 her} that it rained.", "told Mira that it rained."),
        ("Tom thanked {1 her} warmly.", "thanked Mira warmly."),
        ("Tom met {1 her} yesterday.", "met Mira yesterday."),
        ("Tom met {1 her} lovely family.", "met Mira's lovely family."),
        ("Tom let {1 her} go.", "let Mira go."),
        ("It made {1 her} happy.", "made Mira happy."),
        ("Tom saw {1 her} bike.", "saw Mira's bike."),
        ("Tom read {1 her} \"best\" poem.", "read Mira's \"best\" poem."),
        ("Tom met {1 her} in-laws.", "met Mira's in-laws."),
        ("It was against {1 her} will.", "against Mira's will."),
        ("{1 She} showed {1 her} pictures.", "Mira showed Mira's pictures."),
        ("Tom showed {1 her} pictures.", "showed her pictures."),
        ("Tom took {1 her} home.", "took her home."),
    ] {
        check(&format!("{{1 Mira}} came. {rest} => …{expected}"));
    }
}

#[test]
fn tags_settle_what_words_cannot() {
    let tagged = |marked, tags: &str| {
        let mut given = Given::new(marked);
        given.document.set_column(POS_TAGS, tags.split(' ').map(Into::into).collect()).unwrap();
        given.rewritten()
    };
    let home = "{1 Mira} says Tom took {1 her} home";
    assert_eq!(tagged(home, "NNP VBZ NNP VBD PRP RB"), "Mira says Tom took Mira home");
    assert_eq!(tagged(home, "NNP VBZ NNP VBD PRP$ NN"), "Mira says Tom took Mira's home");
    let fish = "Cats want {1 fish} and get {1 it}";
    assert_eq!(tagged(fish, "NNS VBP NN CC VBP PRP"), "Cats want fish and get fish");
}

#[test]
fn clitics() {
    check(
        "{1 The cats} ate. {1 They}'re full and {1 they}'ve left. => … The cats are full and the cats have left.
        {1 Mira} rang. {1 She}’ll come. => … Mira will come.
        {1 Mira} rang. {1 She}'d left. => … She'd left.
        {1 James} rang. {1 He}'s late. => … He's late.
        I like {1 Acme Inc.} and Tom runs {1 it}. => … runs Acme Inc.",
    );
}

#[test]
fn capitals() {
    check(
        "{1 Mira} left. Tom said, \"{1 She} is late.\" => … \"Mira is late.\"
        I sold {1 my iPhone}. {1 It} broke. => … My iPhone broke.
        {1 eBay} grew. {1 It} hired. => … eBay hired.
        {1 Cats} purr. I like {1 them}. => … I like cats.
        {1 Romans} built roads. I like {1 them}. => … I like Romans.
        {1 Rose} picked a rose. I like {1 her}. => … I like Rose.
        {1 New York} is not new. I like {1 it}. => … I like New York.
        {1 Old houses} creak. I like {1 them}. => … I like old houses.
        {1 Water} is wet, and we need water. Drink {1 it}. => … Drink water.
        We saw {1 The Hague} and liked {1 it}. => … liked The Hague.
        {1 Will} rang. I like {1 him}. => … I like Will.
        {1 Mira} won. {1 SHE} WON! => … MIRA WON!",
    );
}

#[test]
fn names_are_trimmed() {
    for (mention, pronoun, name) in [
        ("Mira Holt, a painter and poet,", "her", "Mira Holt"),
        ("my aunt, Mira Holt,", "her", "Mira Holt"),
        ("the Dutch painter Mira van Holt", "her", "Mira van Holt"),
        ("Mira (Mimi) Holt", "her", "Mira Holt"),
        ("Mira Holt of the Times", "her", "Mira Holt"),
        ("Joan of Arc", "her", "Joan of Arc"),
        ("Mira — a painter —", "her", "Mira"),
        ("the man who sold the bike", "him", "the man"),
        ("the man sitting on the wall", "him", "the man"),
        ("the book she wrote", "it", "the book"),
        ("a law passed in May", "it", "the law"),
        ("a plan to close the school", "it", "the plan"),
        ("a big, red ball", "it", "the big, red ball"),
        ("a small but useful tool", "it", "the small but useful tool"),
        ("a fierce, though brief quarrel", "it", "the fierce, though brief quarrel"),
        ("a woman, calm and kind,", "her", "the woman"),
        ("the Leeds – York line", "it", "the Leeds – York line"),
        ("Mira – Tom's aunt –", "her", "Mira"),
        ("a built-in oven", "it", "the built-in oven"),
        ("the office building", "it", "the office building"),
        ("the house on the left", "it", "the house on the left"),
        ("the old house on the left side of the road", "it", "the old house"),
        ("the Centre for Disease Control (CDC)", "it", "the Centre for Disease Control"),
        ("\"Gone with the Wind\"", "it", "\"Gone with the Wind\""),
        ("Tom, Ann and Bo", "them", "Tom, Ann and Bo"),
        ("Tom, 42, and Ann, 36,", "them", "Tom and Ann"),
        ("Tom, a baker, and his wife", "them", "Tom and his wife"),
        ("Tom, Ann, and Bo", "them", "Tom, Ann, and Bo"),
        ("the, uh, boat", "it", "the boat"),
        ("an owl", "it", "the owl"),
        ("another owl", "it", "the other owl"),
        ("some owls", "them", "the owls"),
        ("a lot of owls", "them", "the owls"),
        ("two owls", "them", "the two owls"),
    ] {
        check(&format!(
            "We saw {{1 {mention}}} today. We liked {{1 {pronoun}}}! => …liked {name}!"
        ));
    }
}

#[test]
fn pronouns_inside_a_name() {
    check(
        "{1 Mira} rang {2 {1 her} aunt}. {2 She} was out. => Mira rang Mira's aunt. Mira's aunt was out.
        {1 She} rang {2 {1 her} aunt}. {2 She} was out. => She rang her aunt. Her aunt was out.
        {2 {1 Mira} and {1 her} aunt} met. {2 They} ate. => … Mira and Mira's aunt ate.
        {1 Tom} fed {3 {2 {1 his} aunt's} dog}. {3 It} slept. => … Tom's aunt's dog slept.
        {1 {2 His} wife} met {2 {1 her} husband}.
        {1 The mayor of {1 his} town} spoke.",
    );
}

#[test]
fn first_and_second_person_keep_their_speaker() {
    check(
        "\"{1 I} am late,\" said {1 Mira}. \"Are {2 you}, {2 Tom}?\"
        {1 My sister} rang. {1 She} is ill. => … My sister is ill.
        \"{1 {2 My} sister} is ill,\" said {2 Tom}. {1 She} had flu. => … Tom's sister had flu.
        ‘{1 My sister} is ill,’ said Tom. {1 She} had flu.",
    );
    let mut chat = Given::new("{1 My sister} rang. Is {1 she} ill?");
    assert_eq!(chat.rewritten(), "My sister rang. Is my sister ill?");
    chat.document.set_speakers((0..8).map(|word| Some(if word < 4 { "A" } else { "B" }))).unwrap();
    assert_eq!(chat.rewritten(), chat.text);
}

#[test]
fn verbs_still_agree() {
    check(
        "{1 Sam} rang. {1 They} are late.
        {1 Sam} rang. {1 They}'re late.
        {1 James} rang. Are {1 they} late?
        {1 The team} met. {1 They} often play.
        {1 Sam} rang. {1 They} lost {1 their} keys, so help {1 them}. => … Sam lost Sam's keys, so help Sam.
        {1 The team} met. {1 They} will win. => … The team will win.
        {1 The police} came. {1 They} are here. => … The police are here.
        {1 The news} came. {1 It} is bad. => … The news is bad.",
    );
}

#[test]
fn what_names_nothing() {
    check(
        "Acme {1 bought} Bolt. {1 It} surprised us.
        Acme {1 buys} Bolt. {1 It} surprises us.
        Prices {1 rise}. {1 It} hurts.
        {1 Stir} the soup. {1 It} takes a minute.
        {1 Acme has bought Bolt}. {1 It} surprised us.
        {1 Every student} lost {1 his} hat.
        {1 Nobody} lost {1 their} hat.
        {1 One of the men} lost {1 his} hat.
        {1 This} is odd. {1 It} broke.
        {1 Tom or Bo} lost {1 his} hat.
        I like {1 water}. {1 It} is wet. => … Water is wet.",
    );
}

#[test]
fn where_only_a_pronoun_will_do() {
    check(
        "{1 Mira} is late, isn't {1 she}?
        {1 Mira} lives on {1 her} own.
        {1 The user} may leave if {1 he} or {1 she} likes.
        {1 The cats} came and I fed {1 them} all.
        {1 Tom and Bo} came and I fed both of {1 them}.
        {1 She} is {1 Mira}.
        {1 The queen} came and {1 Her} Majesty sat.",
    );
}

#[test]
fn nominals_by_option() {
    check("{1 Mira} came. {1 The painter} sat.");
    check_with(
        RewriteOptions::default().nominals(true),
        "{1 Mira} came. {1 The painter} sat. {1 She} ate. => Mira came. Mira sat. Mira ate.
        {1 Mira} came. I took {1 the painter's} hat. => … took Mira's hat.
        {1 Acme} came. I took {1 the owners}' advice. => … took Acme's advice.
        {1 Tom} rang {2 Ann}. {2 {1 His} aunt} was out. => … Ann was out.
        {1 A black cat} came. {1 The animal} sat. => A black cat came. The black cat sat.
        I read {1 Emma}. {1 That}'s long. => … Emma's long.
        {1 Cars} rust. We sold {1 the cars}.
        {1 This oath} binds. Keep {1 that oath}.
        {1 A cat} came. {1 The hungry animal} sat.
        Acme {1 bought} Bolt. {1 The deal} closed.
        {1 Mira} is {1 the painter}.
        {1 Mira}, {1 the painter}, sat.
        {1 Acme} grew. {1 The owners} are glad.
        {1 Mira Holt} came. {1 The painter who won} sat. {1 Holt} ate.",
    );
}

#[test]
fn the_threshold_holds_for_the_pronoun_and_its_name() {
    check_with(
        RewriteOptions::default().threshold(0.5),
        "{1 Mira} came. {1@0.49 She} sat. {1@0.5 She} ate. => Mira came. She sat. Mira ate.
        {1 A painter} came. {1@0.2 Tom} sat. {1 She} ate. => … The painter ate.
        {1 Mira} rang {2 {1@0.2 her} aunt}. {2 She} was out. => Mira rang her aunt. Her aunt was out.",
    );
}

#[test]
fn a_line_break_inside_any_word_stays_out_of_the_name() {
    for (words, expected) in
        [(["The", "sea-\nbird"], "the sea-bird"), (["Sea-\nbird", "eggs"], "sea-bird eggs")]
    {
        let words = [words[0], words[1], "fell"];
        let (text, document) = (words.join(" "), Document::new("d", [words]));
        let ranges = words.map(|word| text.find(word).map(|at| at..at + word.len()).unwrap());
        let clusters = [cluster(&[(0, 1)])];
        let entities = Annotated::new(&text, &document, &ranges, &clusters).unwrap().entities();
        assert_eq!(entities[0].name.as_deref().map(str::to_lowercase).as_deref(), Some(expected));
    }
}

#[test]
fn edits_and_offsets() {
    let given = Given::new("{1@0.75 Zoë} left. {1@0.9 She} took {1 her} hat.");
    let rewritten = given.annotated().rewrite(RewriteOptions::default());
    assert_eq!(rewritten.text(), "Zoë left. Zoë took Zoë's hat.");
    let edit = &rewritten.edits()[0];
    assert_eq!((edit.original.clone(), edit.rewritten.clone(), edit.score), (11..14, 11..15, 0.75));
    assert_eq!((edit.cluster, edit.mention.first(), edit.source.first()), (0, 3, 0));
    for (original, new) in [(0..11, 0..11), (11..14, 11..15), (15..19, 16..20), (24..28, 28..32)] {
        assert_eq!(rewritten.to_rewritten(original.clone()), Some(new.clone()));
        assert_eq!(rewritten.to_original(new), Some(original));
    }
    assert_eq!(rewritten.to_original(12..22), Some(11..23));
    assert_eq!((rewritten.to_original(0..33), rewritten.to_rewritten(0..29)), (None, None));
}

#[test]
fn a_callers_own_tokens() {
    let text = "New York grew ; it thrives ; it's big";
    let document =
        Document::new("", [["New York", "grew", ";", "it", "thrives", ";", "it's", "big"]]);
    let ranges = [0..8, 9..13, 14..15, 16..18, 19..26, 27..28, 29..33, 34..37];
    let rewritten = |spans| {
        let clusters = [cluster(spans)];
        let annotated = Annotated::new(text, &document, &ranges, &clusters).unwrap();
        annotated.rewrite(RewriteOptions::default()).into_text()
    };
    assert_eq!(rewritten(&[(0, 0), (3, 3)]), "New York grew ; New York thrives ; it's big");
    assert_eq!(rewritten(&[(3, 3), (6, 6)]), text);
}

#[test]
fn markup_is_neither_copied_nor_lost() {
    for (marked, end) in [
        ("{1 [Mira](m.md) **Holt**} left. *{1 She}* waved.", "left. *Mira Holt* waved."),
        ("{1 The `parse` function} is fast. Call {1 it}.", "Call the `parse` function."),
        ("{1 Mira} left. See [{1 her} page](her.md).", "See [Mira's page](her.md)."),
        ("{1 Mira} left. Tom edited {1 her} `config`.", "edited Mira's `config`."),
        ("{1 Mira} left. {1 The [old](x) painter} waved.", "The [old](x) painter waved."),
    ] {
        let rewritten =
            Given::markdown(marked).annotated().rewrite(RewriteOptions::default().nominals(true));
        assert!(rewritten.text().ends_with(end), "{}", rewritten.text());
    }
}
