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

#[test]
fn names_that_clash_become_paths() {
    let ids = |files: &[&str], text: &str| {
        let root = tempfile::tempdir().unwrap();
        files.iter().for_each(|name| create(root.path(), name, text));
        let records = ReadOptions::new().open(root.path()).unwrap();
        Vec::from_iter(records.map(|record| record.unwrap().id().to_owned())).join(" ")
    };
    assert_eq!(
        ids(&["a/b/x.txt", "a/y.txt", "c/x.txt", "x.txt"], "Hi"),
        "a/b/x.txt y.txt c/x.txt x.txt"
    );
    let lines = "{\"text\":\"\"}\n{\"id\":1,\"text\":\"\"}";
    assert_eq!(ids(&["a/x.jsonl", "b/x.jsonl"], lines), "a/x.jsonl:1 1 b/x.jsonl:1 1");
    assert_eq!(ids(&["a/x.conllu", "b/x.conllu"], &conllu("1 a _")), "a/x b/x");
}

#[test]
fn files_in_unknown_formats_are_counted() {
    let root = tempfile::tempdir().unwrap();
    for name in
        ["train/a.txt", "dev/a.txt", "dev/b.html", "dev/c.HTML", "dev/d.docx", "dev/e", ".f.html"]
    {
        create(root.path(), name, "Hi");
    }
    let (words, warnings) = read(root.path(), ReadOptions::new());
    assert_eq!((&*words, warnings.len()), ("Hi Hi", 1));
    let counts =
        "skipped 4 files in no format that is read: 2 `.html`, 1 with no extension, 1 `.docx`";
    assert!(warnings[0].ends_with(counts), "{warnings:?}");
    assert_eq!(read(root.path(), split(Split::Train)).1, [""; 0]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_listed_is_an_error_that_spares_the_rest() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let root = tempfile::tempdir().unwrap();
    let at = |name| root.path().join(name);
    create(root.path(), "locked/a.txt", "Hi");
    create(root.path(), "z.txt", "Hi");
    symlink("nowhere", at("dangling.txt")).unwrap();
    symlink("nowhere", at(".#z.txt")).unwrap();
    symlink(".", at("loop")).unwrap();
    fs::set_permissions(at("locked"), Permissions::from_mode(0o000)).unwrap();
    // The superuser reads it all the same.
    let locked = usize::from(fs::read_dir(at("locked")).is_err());
    let items = Vec::from_iter(ReadOptions::new().open(root.path()).unwrap());
    fs::set_permissions(at("locked"), Permissions::from_mode(0o700)).unwrap();

    let errors =
        Vec::from_iter(items.iter().filter_map(|item| Some(item.as_ref().err()?.to_string())));
    assert_eq!((errors.len(), items.iter().flatten().count()), (2 + locked, 2 - locked));
    assert!(errors[0].contains("dangling.txt: the link cannot be followed"));
    assert!(errors[1 + locked].ends_with("loop: the link leads back to a folder above it"));
}

#[test]
fn a_files_name_cannot_drive_the_terminal() {
    let error = ReadOptions::new().open("a\x1b[2J\nb.txt").unwrap_err();
    assert!(error.to_string().starts_with(r"a\u{1b}[2J\nb.txt: "), "{error}");
}
