use std::fs;

use coref_wiki::{Error, Index};

use crate::{Site, fixture, gzip, linked};

const FILES: [&str; 3] = ["categories.json", "redirects.json", "target_given_surface.json"];

/// Imports the fixture's tables, each saved anew under a name and with bytes of the caller's choice.
fn import(site: &Site, save: impl Fn(&str, String) -> (String, Vec<u8>)) -> Result<Index, Error> {
    let folder = tempfile::tempdir().unwrap();
    for name in FILES {
        let (name, bytes) = save(name, fs::read_to_string(fixture("tables").join(name)).unwrap());
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    site.builder().tables(folder.path())?;
    Index::open(site.path())
}

#[test]
fn linking_takes_its_three_steps_in_order() {
    let index = import(&Site::new(), |name, text| (name.into(), text.into())).unwrap();
    for (name, expected) in [
        // A title with categories is done, whatever its surface or redirect says.
        ("John Doe", "John Doe: painter"),
        ("Doe", "John Doe: painter"),
        // The heavier title wins though it has no categories, and is then redirected.
        ("Jane Q. Doe", "Jane Doe: novelist poet"),
        // No surface means no link.
        ("J. Doe", "-"),
    ] {
        assert_eq!(linked(&index, name), expected, "{name}");
    }
}

#[test]
fn however_tables_are_saved_the_index_is_the_same() {
    let site = Site::new();
    site.builder().tables(fixture("tables")).unwrap();
    let expected = site.bytes();
    import(&site, |name, text| (format!("{name}.gz"), gzip(text.as_bytes()))).unwrap();
    assert_eq!(site.bytes(), expected);
    let windows = |text: String| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into();
    import(&site, |name, text| (name.to_uppercase(), windows(text))).unwrap();
    assert_eq!(site.bytes(), expected);
}

#[test]
fn tabs_and_line_breaks_in_a_row_are_spaces() {
    let odd = |text: String| {
        text.replace("John Doe", "John\\tDoe\\n").replace("painter", "oil\\npainter")
    };
    let index = import(&Site::new(), |name, text| (name.into(), odd(text).into())).unwrap();
    assert_eq!(index.link("Doe").unwrap().unwrap().categories(), ["oil painter"]);
}

#[test]
fn a_bad_table_is_named_with_its_line() {
    for (from, to, expected) in [
        ("redirectsTo", "to", "redirects.json:3: missing field `redirectsTo`"),
        ("102.0", "\"many\"", "target_given_surface.json:4: invalid type"),
        ("\"surfaceToTitle\"", "\"rows\"", "missing field `surfaceToTitle`"),
        ("[]\n}", "[", "categories.json:9: the file is cut short"),
    ] {
        let site = Site::new();
        let error =
            import(&site, |name, text| (name.into(), text.replace(from, to).into())).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(site.is_empty());
    }
    let error =
        import(&Site::new(), |name, text| (name.replace("red", ""), text.into())).unwrap_err();
    assert!(error.to_string().ends_with("has no redirects.json or redirects.json.gz"), "{error}");
}
