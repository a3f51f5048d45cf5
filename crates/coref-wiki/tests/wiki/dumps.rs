use coref_wiki::{Index, Stage};

use crate::{Site, bzip, dump, dump_of, fixture, gzip, linked, numbered_dump};

fn check_fixture(index: &Index) {
    for (name, expected) in [
        ("Jane Doe", "Jane Doe: novelist person"),
        // Three links beat two; those on a category's page do not count.
        ("Doe", "Jane Doe: novelist person"),
        ("J. Doe", "Jane Doe: novelist person"),
        ("Miss Doe", "Jane Doe: novelist person"),
        ("St. Anne ’s - on - Sea", "St. Anne's-on-Sea: city"),
        ("John_Doe", "John Doe: painter"),
        ("Does", "Does: "),
        ("Lost Hall", "Lost Hall: "),
        // One link is too few.
        ("St. Anne's", "-"),
        ("Ping", "-"),
        ("the text", "-"),
        ("Category:Painters", "-"),
        ("jane doe", "-"),
        ("", "-"),
    ] {
        assert_eq!(linked(index, name), expected, "{name}");
    }
}

#[test]
fn a_dump_links_names() {
    check_fixture(&Site::new().build(dump()).unwrap());
}

#[test]
fn an_index_of_version_1_opens() {
    check_fixture(&Index::open(fixture("version-1.index")).unwrap());
}

#[test]
fn however_a_dump_is_saved_the_index_is_the_same() {
    let (site, dump) = (Site::new(), dump());
    site.build(&dump).unwrap();
    let expected = site.bytes();
    let multistream: Vec<u8> = dump.as_bytes().chunks(500).flat_map(bzip).collect();
    let windows = format!("\u{FEFF}<?xml version=\"1.0\"?>\n{dump}\n").replace('\n', "\r\n");
    let parts = dump.replacen("</page>", "</page></mediawiki>\n<mediawiki>", 1);
    for saved in
        [bzip(dump.as_bytes()), multistream, gzip(dump.as_bytes()), windows.into(), parts.into()]
    {
        site.build(saved).unwrap();
        assert_eq!(site.bytes(), expected);
    }
}

#[test]
fn an_old_dump_shows_namespaces_and_redirects_in_its_text() {
    let pages =
        [("A", "#redirect [[b]]"), ("B", "[[Category:Poets]]"), ("Talk:B", "[[Category:Poets]]")];
    let index = Site::new().build(dump_of(pages)).unwrap();
    assert_eq!([linked(&index, "A"), linked(&index, "Talk:B")], ["B: poet", "-"]);
}

#[test]
fn links_are_read_as_mediawiki_reads_them() {
    let links =
        "[[World%20War|the war]] [[Cold%20War]] [[Peace|50%25]] [[:De:Krieg|Krieg]] ".repeat(2);
    let pages = [("World War", "[[Category:Wars]]"), ("List", &links)];
    let index = Site::new().build(dump_of(pages)).unwrap();
    let found = ["the war", "Cold War", "50%25", "Krieg"].map(|name| linked(&index, name));
    assert_eq!(found, ["World War: war", "Cold War: ", "Peace: ", "-"]);
}

#[test]
fn a_typeset_name_links_as_the_plain_one_unless_it_has_its_own_page() {
    let pages = [("Sofia", "[[Category:Cities]]"), ("ﬁ", "[[Category:Ligatures]]"), ("fi", "")];
    let index = Site::new().build(dump_of(pages)).unwrap();
    let found = ["Soﬁa", "So\u{AD}fia", "ﬁ"].map(|name| linked(&index, name));
    assert_eq!(found, ["Sofia: city", "Sofia: city", "ﬁ: ligature"]);
}

#[test]
fn a_title_weighs_a_hundred_links() {
    for (links, expected) in [(99, "Doe: "), (101, "Jane Doe: ")] {
        let pages = [("Doe", String::new()), ("List", "[[Jane Doe|Doe]] ".repeat(links))];
        assert_eq!(linked(&Site::new().build(dump_of(pages)).unwrap(), "Doe"), expected);
    }
}

#[test]
fn titles_that_differ_only_in_spacing_stay_apart() {
    let pages = [
        ("A-B", "[[Category:Films]]"),
        ("A - B", "[[Category:Songs]]"),
        ("A -B", "#REDIRECT [[A-B]]"),
    ];
    let index = Site::new().build(dump_of(pages)).unwrap();
    assert_eq!([linked(&index, "A-B"), linked(&index, "A - B")], ["A-B: film", "A - B: song"]);
}

#[test]
fn threads_find_every_title_in_every_block() {
    let index = Site::new().build(numbered_dump(500)).unwrap();
    std::thread::scope(|scope| {
        for half in [0..250, 250..500] {
            scope.spawn(|| {
                for page in half {
                    assert_eq!(
                        linked(&index, &format!("Page {page}")),
                        format!("Page {page}: poet")
                    );
                    assert_eq!(linked(&index, &format!("Page {page}x")), "-");
                }
            });
        }
    });
}

#[test]
fn a_build_reports_its_progress_and_its_counts() {
    let (site, mut reports) = (Site::new(), Vec::new());
    let builder =
        coref_wiki::Builder::new(site.path()).on_progress(|progress| reports.push(progress));
    let summary = builder.dump(fixture("dump.xml")).unwrap();
    assert_eq!((summary.titles, summary.redirects, summary.surfaces), (3, 4, 10));
    let mut ended: Vec<_> =
        reports.iter().filter(|it| Some(it.done) == it.total).map(|it| it.stage).collect();
    ended.dedup();
    assert_eq!(ended, [Stage::Reading, Stage::Writing]);
}
