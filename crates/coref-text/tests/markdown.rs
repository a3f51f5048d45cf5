//! Which parts of a text are read as prose.

use coref_text::{Error, blank, markdown_prose};

/// The sentences of the prose, parted by `|`.
fn sentences(prose: &str) -> String {
    let tokenized = coref_text::tokenize(prose).unwrap();
    let document = tokenized.document();
    let sentences = document.sentences().iter().map(|s| document.words()[s.clone()].join(" "));
    sentences.collect::<Vec<_>>().join(" | ")
}

#[test]
fn only_prose_is_left() {
    for (markdown, expected) in [
        ("# Mira {#it}\nShe *left* **early**.", "Mira | She left early ."),
        ("Title\n=====\nShe ~~left~~.", "Title | She left ."),
        ("Run `it`.\n\n```rust\nlet it;\n```\n\n    it\n\nDone.", "Run . | Done ."),
        (
            "See [her page](it.md \"it\") or [this][it].\n\n[it]: http://it",
            "See her page or this .",
        ),
        ("See [it], <http://it.org> and ![it](it.png).\n\n[it]: x", "See , and ."),
        ("See https://a.org/it_is_it, then go.", "See , then go ."),
        ("See [[it]] and [[it|Mira]].", "See and Mira ."),
        ("---\nit: she\n---\nMira left.", "Mira left ."),
        ("\u{FEFF}+++\r\nit = 1\r\n+++\r\nMira\r\nleft.", "Mira left ."),
        ("One.\n\n---\nMira left.\n---\n", "One . | Mira left ."),
        ("<div>\nit\n</div>\n\nA <b>b</b> <CODE>it</CODE> c<!-- it -->.", "A b c ."),
        ("> [!NOTE]\n> Mira\n> Holt left.", "Mira Holt left ."),
        ("- [x] Mira\n- Tom\n\n1. Bo", "Mira | Tom | Bo"),
        ("Mira[^it] left $it$ here.\n\n[^it]: She did.", "Mira left here . | She did ."),
        ("It costs $5 and she paid $6.", "It costs $ 5 and she paid $ 6 ."),
        ("Tom &amp; Bo&nbsp;left \\* early", "Tom & Bo left * early"),
        ("**Mira**'s bike broke.", "Mira 's bike broke ."),
        ("```\nit\n```\nRun `it`.\n\n~~~\nit\n~~~\nSee `she\nit` now.", "Run . | See now ."),
        ("", ""),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let saved = markdown.replace("\r\n", "\n").replace('\n', line_end);
            let prose = markdown_prose(&saved).unwrap();
            assert_eq!((&*sentences(&prose), prose.len()), (expected, saved.len()), "{saved:?}");
        }
    }
}

#[test]
fn no_sentence_runs_across_cells_or_items() {
    let markdown = "| Who | did |\n|---|---|\n| Mira | left |\n\n- one of the\n- other";
    assert_eq!(
        sentences(&markdown_prose(markdown).unwrap()),
        "Who | did | Mira | left | one of the | other"
    );
}

#[test]
fn a_callers_ranges_are_blanked() {
    assert_eq!(blank("Zoë left us", &[7..9, 0..4, 5..8, 6..7]).unwrap(), "          us");
    assert!(blank("Zoë", &[0..1, 0..3]).is_err());
}

#[test]
fn blocks_may_nest_deep_but_not_without_end() {
    let refused_line = |text: String| match markdown_prose(&text) {
        Err(Error::MarkdownTooDeep { line, .. }) => Some(line),
        other => other.map(|_| None).unwrap(),
    };
    for marker in [
        ">",
        "> ",
        "- ",
        "+\t",
        "* ",
        "1. ",
        "12) ",
        "> - ",
        "[^a]: > ",
        "[^a]:\x0c> ",
        "[^\\]:]:\x0b> ",
        "[^\\\\]: > ",
    ] {
        for (start, line) in [("", 1), ("\u{FEFF}", 1), ("Hi\r\n\r\n", 3), ("Hi\r", 2)] {
            let nested = |depth| format!("{start}{}Mira left.", marker.repeat(depth));
            assert_eq!(refused_line(nested(50)), None, "{marker}");
            assert_eq!(refused_line(nested(100_000)), Some(line), "{marker}");
        }
    }
    let stairs = |step: &str| (0..200).map(|at| step.repeat(at) + "-\n").collect();
    assert_eq!([stairs("  "), stairs("\t")].map(refused_line), [Some(129), Some(65)]);
    assert_eq!(refused_line(">".repeat(300) + "- - -"), Some(1));
    assert_eq!(refused_line("> ".to_owned() + &"- ".repeat(300)), None);
    for flat in ["- ", "* ", "-", " ", "1.", "[^a]"] {
        assert_eq!(refused_line(flat.repeat(1000)), None, "{flat}");
    }
}
