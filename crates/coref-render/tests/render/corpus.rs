use std::path::Path;

use coref_core::column::POS_TAGS;
use coref_corpus::{ReadOptions, Split};

use crate::*;

/// The corpus's own tags tell whether the rules for untagged text chose well.
#[test]
#[ignore = "needs COREF_DATA"]
fn untagged_rewriting_agrees_with_the_tags_of_ontogum_dev() {
    let data = std::env::var_os("COREF_DATA").expect("COREF_DATA is not set");
    let folder = Path::new(&data).join("gum/coref/ontogum/conllu");
    let (mut edits, mut from_verbs, mut hers, mut wrong_hers) = (0, 0, 0, 0);
    for record in ReadOptions::new().split(Split::Dev).open(folder).unwrap() {
        let record = record.unwrap();
        let running = record.running_text().unwrap();
        let mut document = record.into_document().unwrap();
        let tags = document.remove_column(POS_TAGS).unwrap();
        let annotated =
            Annotated::new(running.text(), &document, running.word_ranges(), document.clusters());
        let rewritten = annotated.unwrap().rewrite(RewriteOptions::default());
        for edit in rewritten.edits() {
            edits += 1;
            from_verbs += usize::from(edit.source.range().all(|word| tags[word].starts_with("VB")));
            if running.text()[edit.original.clone()].eq_ignore_ascii_case("her") {
                let name = &rewritten.text()[edit.rewritten.clone()];
                let is_possessive = name.ends_with("'s") || name.ends_with("’s");
                hers += 1;
                wrong_hers += usize::from(is_possessive != (tags[edit.mention.first()] == "PRP$"));
            }
        }
    }
    println!(
        "{edits} edits, {from_verbs} from a verb; {hers} of \"her\", {wrong_hers} in the wrong case"
    );
    assert!(edits > 400 && from_verbs * 100 <= edits && wrong_hers * 20 <= hers);
}
