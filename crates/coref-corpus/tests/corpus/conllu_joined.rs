//! What udapi and the UD validator ask of a CoNLL-U file as a whole, and of its heads.

use std::collections::BTreeSet;

use coref_corpus::Format::Conllu;
use coref_corpus::{Document, Reader, Record};

use crate::support::*;

/// Each file's documents, as if read from this path.
fn files(path: &str, texts: &[&str]) -> Vec<Record> {
    let read = |text: &&str| {
        Vec::from_iter(Reader::new(conllu(text).as_bytes(), path, Conllu).map(Result::unwrap))
    };
    texts.iter().flat_map(read).collect()
}

fn declarations(text: &str) -> Vec<&str> {
    let all = text.lines().filter_map(|line| line.strip_prefix("# global.Entity = "));
    Vec::from_iter(BTreeSet::from_iter(all))
}

fn miscs(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| Some(line.rsplit_once('\t')?.1))
        .filter(|misc| *misc != "_")
        .collect()
}

#[test]
fn ids_are_unique_in_the_file() {
    let first = "# newdoc id = a\n# global.Entity = eid-etype-head-other\n1 x Entity=(e1-person-1)";
    let second = "# newdoc id = b\n# global.Entity = eid-etype-head-other\n1 x Entity=(e1[1/2]--1)\n\
                  2 y Bridge=e1<e2:part|Entity=(e2--1)\n3 z Entity=(e1[2/2]--1)|SplitAnte=e2<e1";
    let mut given = files("in", &[first, second, first]);
    given.insert(2, predicting(Document::new("c", [["x"]]).into(), &[&[(0, 0)]]));
    assert_eq!(
        miscs(&write(&given, Conllu).0),
        [
            "Entity=(e1-person-1)",
            "Entity=(e3[1/2]--1)",
            "Bridge=e3<e2:part|Entity=(e2--1)",
            "Entity=(e3[2/2]--1)|SplitAnte=e2<e3",
            "Entity=(e4--1)",
            "Entity=(e5-person-1)"
        ]
    );
}

const BARE: &str = "# newdoc id = a\n# global.Entity = GRP\n1 the Entity=(1\n2 cat Entity=1)";
const RICH: &str = "# newdoc id = b\n# global.Entity = GRP-etype-minspan-identity\n\
                    1 Rome Entity=(1-place-1,2-Rome)\n2 it Bridge=1<2|Entity=(2-object)";

#[test]
fn one_declaration_fits_all_in_any_order() {
    let made = predicting(Document::new("c", [["x"]]).into(), &[&[(0, 0)]]);
    let mut given = files("in", &[BARE, BARE, RICH, "# newdoc id = plain\n1 x _"]);
    given.push(made);
    assert_eq!(
        miscs(&write(&given, Conllu).0)[2..6],
        [
            "Entity=(e2--2",
            "Entity=e2)",
            "Entity=(e3-place-1-minspan:1%2C2,identity:Rome)",
            "Bridge=e3<e4|Entity=(e4-object-1)"
        ]
    );
    for _ in 0..given.len() {
        given.rotate_left(1);
        let (text, warnings) = write(&given, Conllu);
        assert_eq!((declarations(&text), warnings.len()), (vec!["eid-etype-head-other"], 0));
        let expected = given.iter().map(|record| record.clone().into_response().unwrap());
        assert_eq!(read_all(reader(&text, Conllu)).0, Vec::from_iter(expected));
    }
}

#[test]
fn brackets_under_a_new_declaration_take_the_validators_order() {
    let loose = "# global.Entity = GRP\n1 a Entity=(1)(2\n2 b Entity=2)(3)";
    let (text, _) = write(&files("in", &[loose, RICH]), Conllu);
    assert_eq!(miscs(&text)[..2], ["Entity=(e2--2(e1--1)", "Entity=(e3--1)e2)"]);
}

#[test]
fn a_declaration_that_all_share_is_kept() {
    let (text, _) = write(&files("in", &[RICH, RICH]), Conllu);
    assert_eq!(text, conllu(&format!("{RICH}\n")).repeat(2));
}

#[test]
fn standard_input_cannot_wait_so_its_first_declaration_holds() {
    let (text, warnings) = write(&files("-", &[BARE, RICH]), Conllu);
    assert_eq!(declarations(&text), ["GRP"]);
    assert_eq!(miscs(&text)[2..], ["Entity=(1)", "Bridge=1<2|Entity=(2)"]);
    assert!(warnings.len() == 1 && warnings[0].contains("has no place for"), "{warnings:?}");
}

/// The `head` written for a mention among rows of `ID FORM HEAD DEPS`.
fn head(rows: &str, mention: (usize, usize)) -> String {
    let row = |row: &str| {
        let [id, form, head, deps] = row.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t_\t{deps}\t_\n")
    };
    let given = record(&(rows.split(", ").map(row).collect::<String>() + "\n"), Conllu);
    let (text, _) = write(&[predicting(given, &[&[mention]])], Conllu);
    miscs(&text)[0].rsplit('-').next().unwrap().to_owned()
}

#[test]
fn the_head_is_the_parses_and_counts_empty_nodes() {
    for (rows, mention, expected) in [
        ("1 the _ _, 2 book _ _, 3 she _ _, 4 wrote _ _", (0, 3), "4"),
        ("1 the 2 _, 2 book 0 _, 3 she 4 _, 4 wrote 2 _", (0, 3), "2"),
        ("0.1 _ _ _, 1 the _ _, 1.1 _ _ _, 2 cat _ _", (0, 1), "3"),
        ("1 see 0 _, 2-3 thecat _ _, 2 the 3 _, 2.1 _ _ _, 3 cat 1 _", (1, 2), "3"),
        // Of several words that hang outside: the highest, else the first that DEPS leaves free.
        ("1 a 3 _, 2 b 0 _, 3 c 2 _", (0, 1), "2"),
        ("1 a 3 _, 2 b 3 _, 3 c 0 _", (0, 1), "1"),
        ("1 a 3 2:dep, 2 b 3 _, 3 c 0 _", (0, 1), "2"),
        ("1 loop 2 _, 2 back 1 _", (0, 1), "2"),
    ] {
        assert_eq!(head(rows, mention), expected, "{rows}");
    }
}
