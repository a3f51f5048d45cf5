use coref::{Conversation, ErrorKind, History, RewriteOptions, Turn};

use super::*;

fn conversation() -> Conversation {
    Conversation::new(&RESOLVER).rewriting(RewriteOptions::default().threshold(0.0))
}

fn size(history: &History) -> usize {
    serde_json::to_string(history).unwrap().len()
}

#[test]
fn a_turn_comes_back_standing_alone_with_offsets_of_its_own() {
    let mut chat = conversation();
    let first = chat.push(Turn::new("user", "Edda Voss runs the ferry.")).unwrap();
    assert_eq!((first.text.as_str(), first.edits.len()), ("Edda Voss runs the ferry.", 0));
    let stored = serde_json::to_string(chat.history()).unwrap();
    let question = Turn::new("user", "🙂 Where does she live?");
    let second = chat.push(question.clone()).unwrap();
    assert_eq!(second.text, "🙂 Where does Edda Voss live?");
    assert_eq!((second.edits[0].start, second.edits[0].end), (13, 16));
    assert_eq!(second.alignment.to_original(13..28), Some(13..22));
    let mut resumed = conversation().with_history(serde_json::from_str(&stored).unwrap());
    assert_eq!(resumed.push(question).unwrap(), second);
}

#[test]
fn a_name_outlasts_its_turn_and_the_history_stays_small() {
    let mut chat = conversation();
    chat.push(Turn::new("user", "Edda Voss runs the ferry.")).unwrap();
    // Wide gaps fill the history with few words to resolve.
    let turn = format!("She likes her work.{}", " ".repeat(700));
    for _ in 0..12 {
        let said = chat.push(Turn::new("user", &turn)).unwrap();
        assert!(said.text.starts_with("Edda Voss likes"), "{}", said.text);
    }
    assert!(!serde_json::to_string(chat.history()).unwrap().contains("ferry"));
    assert!(size(chat.history()) < 8000);
}

#[test]
fn a_long_turn_is_remembered_by_its_ends_and_a_bad_one_not_at_all() {
    let mut chat = conversation().markdown(true);
    let long =
        format!("Edda Voss wrote this.\n\n```\n{}```\n\nRain fell.", "it = 1\n".repeat(5000));
    assert_eq!(chat.push(Turn::new("assistant", &long)).unwrap().text, long);
    assert!(size(chat.history()) < 300);
    let before = chat.history().clone();
    let refused = chat.push(Turn::anonymous("> - ".repeat(1000))).unwrap_err();
    assert_eq!((refused.kind(), chat.history()), (ErrorKind::Input, &before));
    let question = chat.push(Turn::new("user", "Where does she live?")).unwrap();
    assert_eq!(question.text, "Where does Edda Voss live?");
}
