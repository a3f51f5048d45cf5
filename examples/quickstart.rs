//! Prints the clusters of a text.
//!
//!     cargo run --release --example quickstart -- "Mira sold her bike. She misses it."

fn main() -> Result<(), coref::Error> {
    let text = std::env::args().nth(1).unwrap_or("Mira sold her bike. She misses it.".to_owned());
    let found = coref::Resolver::new()?.resolve(text)?;
    for cluster in found.clusters() {
        println!("{}", cluster.representative().text());
        for mention in cluster.mentions() {
            println!("  {:?} {} ({:.2})", mention.byte_range(), mention.text(), mention.score());
        }
    }
    Ok(())
}
