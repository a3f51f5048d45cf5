//! The viewer: one page that needs no other file.

mod escape;
mod marks;
mod text;

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use coref_core::Cluster;

use crate::{Annotated, Error};
use escape::Escaped;
use marks::{Fault, Mark};

/// The style has this many classes, `c0` and on.
const COLOURS: usize = 12;

/// A label in the list of entities is cut after this many characters.
const MAX_LABEL_CHARS: usize = 80;

/// One script, whose parts share a scope.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/page.js"),
    include_str!("script/status.js"),
    include_str!("script/filter.js"),
    include_str!("script/navigation.js"),
);

/// Writes a page of any number of documents, holding only one at a time.
///
/// ```
/// use coref_core::{Cluster, Span};
/// use coref_render::{Annotated, HtmlWriter};
///
/// let text = "Mira left. She waved.";
/// let words = coref_text::tokenize(text)?;
/// let clusters = [Cluster::new([Span::new(0, 0)?, Span::new(3, 3)?])];
///
/// let mut page = HtmlWriter::new(Vec::new(), "A note")?;
/// page.write(&Annotated::new(text, words.document(), words.word_ranges(), &clusters)?)?;
/// assert!(String::from_utf8(page.finish()?)?.contains(">She</span>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct HtmlWriter<W: Write> {
    out: BufWriter<W>,
    documents: usize,
}

impl<W: Write> HtmlWriter<W> {
    /// Starts a page with this title. The output is buffered.
    pub fn new(output: W, title: &str) -> Result<Self, Error> {
        let mut out = BufWriter::new(output);
        write!(
            out,
            include_str!("start.html"),
            title = Escaped(title),
            style = include_str!("viewer.css"),
            script = SCRIPT,
        )?;
        Ok(Self { out, documents: 0 })
    }

    /// Adds a document, headed by its id.
    ///
    /// One with more than 64 mentions over one word is refused. After any error but
    /// [`Error::Io`], nothing was written and the page can go on.
    pub fn write(&mut self, annotated: &Annotated) -> Result<(), Error> {
        Ok(self.section(annotated, &marks::marks(annotated, None)?, false)?)
    }

    /// Adds a document, and marks where its clusters differ from the key's.
    pub fn write_with_key(&mut self, annotated: &Annotated, key: &[Cluster]) -> Result<(), Error> {
        Ok(self.section(annotated, &marks::marks(annotated, Some(key))?, true)?)
    }

    /// Ends the page, flushes it and gives the output back.
    pub fn finish(mut self) -> Result<W, Error> {
        writeln!(self.out, "</main>\n</body>\n</html>")?;
        self.out.flush()?;
        Ok(self.out.into_inner().map_err(io::IntoInnerError::into_error)?)
    }

    fn section(&mut self, annotated: &Annotated, marks: &[Mark], has_key: bool) -> io::Result<()> {
        self.documents += 1;
        let (out, number) = (&mut self.out, self.documents);
        let name = match annotated.document.id() {
            "" => &format!("Document {number}"),
            id => id,
        };
        let mut sizes = vec![0; annotated.clusters.len()];
        marks.iter().filter_map(|mark| mark.cluster).for_each(|cluster| sizes[cluster] += 1);
        writeln!(
            out,
            "<section id=\"document-{number}\"><header><h2>{}</h2>\
             <p>{}, {}, {} <a href=\"#list-{number}\">Skip to the list</a></p></header>",
            Escaped(name),
            counted(annotated.word_ranges.len(), "word", "words"),
            counted(sizes.iter().sum(), "mention", "mentions"),
            counted(sizes.len(), "entity", "entities"),
        )?;
        text::write(out, annotated, marks)?;
        writeln!(out, "\n<aside id=\"list-{number}\" tabindex=\"-1\">")?;
        if has_key {
            write_faults(out, marks)?;
        }
        write_entities(out, annotated, &sizes)?;
        writeln!(out, "</aside></section>")
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn write_faults(out: &mut impl Write, marks: &[Mark]) -> io::Result<()> {
    writeln!(out, "<h3>Errors</h3><div class=\"errors\">")?;
    for fault in Fault::ALL {
        let count = marks.iter().filter(|mark| mark.fault == Some(fault)).count();
        let disabled = if count == 0 { " disabled" } else { "" };
        let (code, label) = (fault.code(), fault.label());
        writeln!(
            out,
            "<button data-error=\"{code}\"{disabled}><b></b><bdi>{label}</bdi><small>{count}</small></button>"
        )?;
    }
    writeln!(out, "</div>")
}

/// The largest first, in groups that a browser lays out only when they are in view.
fn write_entities(out: &mut impl Write, annotated: &Annotated, sizes: &[usize]) -> io::Result<()> {
    let mut entities: Vec<_> = annotated.entities().into_iter().enumerate().collect();
    entities.sort_by_key(|&(cluster, _)| Reverse(sizes[cluster]));
    writeln!(out, "<h3>Entities</h3>")?;
    if entities.is_empty() {
        return writeln!(out, "<p>None.</p>");
    }
    writeln!(
        out,
        "<input type=\"search\" placeholder=\"Filter by any mention\" aria-label=\"Filter entities\">"
    )?;
    writeln!(out, "<p class=\"matches\" role=\"status\"></p>")?;
    for group in entities.chunks(50) {
        writeln!(out, "<div class=\"entities\">")?;
        for (cluster, entity) in group {
            let mention = &annotated.text[annotated.bytes(entity.representative)];
            let label = entity.name.as_deref().unwrap_or(mention);
            let end = label.char_indices().nth(MAX_LABEL_CHARS).map_or(label.len(), |(at, _)| at);
            writeln!(
                out,
                "<button class=\"c{}\" data-entity=\"{number}\"><b>{number}</b><bdi>{}{}</bdi><small>{}</small></button>",
                cluster % COLOURS,
                Escaped(&label[..end]),
                if end < label.len() { "…" } else { "" },
                sizes[*cluster],
                number = cluster + 1,
            )?;
        }
        writeln!(out, "</div>")?;
    }
    Ok(())
}
