//! Cuts a text into chunks for a search index, after replacing its pronouns with names, so that each
//! chunk makes sense alone and still points to its place in the original.
//!
//!     cargo run --release --example rewrite_for_search -- [FILE]

use anyhow::Context;
use coref::{Resolver, RewriteOptions};

const SAMPLE: &str = "Edda Voss took over the harbour ferry in 1998.\n\n\
    She replaced its engine a year later, and her timetable has not changed since.\n\n\
    She plans to retire in the spring.";

fn main() -> anyhow::Result<()> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(&path).context(path)?,
        None => SAMPLE.to_owned(),
    };
    let rewritten = Resolver::new()?.resolve(&text)?.rewrite(RewriteOptions::default());
    let mut start = 0;
    for line in rewritten.text().split_inclusive('\n') {
        let original = rewritten
            .to_original(start..start + line.len())
            .context("a line is inside its text")?;
        if !line.trim().is_empty() {
            println!("bytes {original:?}: {}", line.trim());
        }
        start += line.len();
    }
    Ok(())
}
