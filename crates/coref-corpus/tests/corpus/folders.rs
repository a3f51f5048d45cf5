use std::path::Path;

use coref_corpus::{Format, ReadOptions, Split};

use crate::support::*;

/// A document whose one word tells which file it came from.
fn conll(word: &str) -> String {
    format!("#begin document ({word}); part 000\n0 {word} -\n#end document\n")
}

/// Each record's first word or its text, and the warnings.
fn read(path: &Path, options: ReadOptions) -> (String, Vec<String>) {
    let mut reader = options.open(path).unwrap();
    let words = (&mut reader).map(Result::unwrap).map(|record| match record.document() {
        Some(document) => document.words()[0].clone(),
        None => record.text().unwrap().to_owned(),
    });
    (
        Vec::from_iter(words).join(" "),
        reader.take_warnings().iter().map(ToString::to_string).collect(),
    )
}

fn split(split: Split) -> ReadOptions {
    ReadOptions::new().split(split)
}

#[test]
fn the_shared_tasks_tree() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    for (version, part, language, file, word) in [
        ("v4", "train", "english", "nw/00/a.v4_gold_conll", "train1"),
        ("v4", "train", "english", "nw/00/a.v4_auto_conll", "auto"),
        ("v4", "train", "english", "nw/00/a.v4_gold_skel", "skeleton"),
        ("v4", "train", "english", "wb/00/a.v4_gold_conll", "train2"),
        ("v4", "train", "chinese", "nw/00/z.v4_gold_conll", "chinese"),
        ("v4", "train", "arabic", "nw/00/y.v4_gold_conll", "arabic"),
        ("v4", "development", "english", "nw/00/b.v4_gold_conll", "dev"),
        ("v4", "test", "english", "nw/00/c.v4_gold_conll", "key"),
        ("v9", "test", "english", "nw/00/c.v9_auto_conll", "blind"),
        ("v12", "test", "english", "nw/00/c.gold_conll", "later"),
    ] {
        create(
            root,
            &format!("{version}/data/{part}/data/{language}/annotations/{file}"),
            conll(word),
        );
    }
    assert_eq!(read(root, ReadOptions::new()), ("dev key train1 train2".into(), vec![]));
    assert_eq!(read(root, split(Split::Train)).0, "train1 train2");
    assert_eq!(read(root, split(Split::Dev)).0, "dev");
    assert_eq!(read(root, split(Split::Test)).0, "key");
    assert_eq!(read(root, ReadOptions::new().auto_conll(true)).0, "dev key auto train2");
    assert_eq!(read(&root.join("v9"), ReadOptions::new()).0, "blind");
    assert_eq!(read(&root.join("v4/data/train/data/chinese"), ReadOptions::new()).0, "chinese");
}

#[test]
fn a_gum_checkout() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    let splits = "# Splits\n\nSome train prose.\n\n## dev\n\n  * GUM_a\n  * GUM_reddit_r\n  * GUM_absent\n\n\
                  ## test\n\n  * GUM_b\n\n## test2\n\n  * GENTLE_c\n";
    create(root, "splits.md", splits);
    for (name, word) in [("GUM_a", "a"), ("GUM_b", "b"), ("GENTLE_c", "c"), ("GUM_reddit_r", "___")]
    {
        create(
            root,
            &format!("coref/ontogum/conllu/{name}.conllu"),
            conllu(&format!("1 {word} _")),
        );
    }
    create(root, "dep/GUM_b.conllu", conllu("1 dep _"));
    create(root, "coref/ontogum/conll/GUM_b.conll", conll("conll"));

    let (words, warnings) = read(root, split(Split::Dev));
    assert_eq!((&*words, warnings.len()), ("a", 1));
    assert!(warnings[0].contains("GUM_reddit_r.conllu:1: skipped: its words are masked"));
    assert_eq!(read(root, ReadOptions::new()).0, "c a b");
    assert_eq!(read(root, split(Split::Test)).0, "b");
    assert_eq!(read(root, split(Split::Test).format(Format::Conll)).0, "conll");
    assert_eq!(read(&root.join("dep"), split(Split::Test)).0, "dep");
    assert_eq!(read(&root.join("coref/ontogum/conllu"), split(Split::Test)).0, "b");
    assert!(
        split(Split::Train).open(root).unwrap_err().to_string().ends_with("has no train split")
    );
}

#[test]
fn a_mixed_folder_gives_each_document_once() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    create(root, "LICENSE.txt", "licence");
    create(root, "._b.conll", [0xff]);
    create(root, "x-dev.CONLLU", conllu("1 rich _"));
    create(root, "other/x-dev.conll", conll("copy"));
    create(root, "b.conll", conll("b"));
    create(root, "b.conll.gz", gzip(conll("zipped")));
    create(root, "dev.english.jsonl.GZ", gzip(r#"{"sentences":[["json"]]}"#));

    let (words, warnings) = read(root, ReadOptions::new());
    assert_eq!(words, "b json rich");
    assert!(
        warnings[0].contains("LICENSE.txt: skipped") && warnings[1].contains("b.conll.gz: skipped")
    );
    assert_eq!(read(root, split(Split::Dev)).0, "json rich");
    assert_eq!(read(root, ReadOptions::new().format(Format::Conll)).0, "b copy");
    assert_eq!(read(root, ReadOptions::new().format(Format::Text)).0, "licence");
}

#[test]
fn files_with_no_extension_need_a_format() {
    let root = tempfile::tempdir().unwrap();
    let (root, key) = (root.path(), &root.path().join("key"));
    create(root, "key", conll("a"));
    let error = |options: ReadOptions, path: &Path| options.open(path).unwrap_err().to_string();
    assert!(error(ReadOptions::new(), key).ends_with("its format must be named"));
    assert!(error(ReadOptions::new(), root).ends_with("files to read"));
    assert!(error(split(Split::Dev), key).ends_with("only a folder has a dev split"));
    assert_eq!(read(key, ReadOptions::new().default_format(Format::Conll)).0, "a");
    assert_eq!(read(root, ReadOptions::new().format(Format::Conll)).0, "a");
    create(root, "a.v4_gold_skel", "");
    assert!(error(ReadOptions::new(), root).contains("skeleton2conll.sh"));
}

#[test]
fn an_empty_file_is_told_and_a_bad_one_spares_the_rest() {
    let root = tempfile::tempdir().unwrap();
    create(root.path(), "a.conll", "#begin document a\n");
    create(root.path(), "b.conllu", "\n");
    create(root.path(), "c.conll", conll("c"));
    let mut reader = ReadOptions::new().open(root.path()).unwrap();
    assert_eq!(Vec::from_iter((&mut reader).map(|item| item.is_ok())), [false, true]);
    let [warning] = &reader.take_warnings()[..] else { panic!("one warning") };
    assert!(warning.to_string().ends_with("b.conllu: the file holds no documents"));
}
