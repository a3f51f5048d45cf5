//! The built-in model through the library, as an application uses it.

mod conversation;
mod devices;
mod given;
mod input;
mod links;
mod long;
mod real_data;
mod results;

use std::sync::LazyLock;

use coref::{Input, Mention, Resolution, Resolver};

static RESOLVER: LazyLock<Resolver> = LazyLock::new(|| Resolver::new().unwrap());

const STORY: &str = "Edda Voss (born 1961) runs the harbour ferry. She bought the boat from her uncle, Owen Pike, \
    who didn't think it would last. \"I told him he was wrong,\" Voss said. The town's council has since asked her \
    to add a second crossing, and it will pay for the fuel. Pike says that he's proud of her.";

fn resolve(input: impl Into<Input>) -> Resolution {
    RESOLVER.resolve(input).unwrap()
}

fn mentions(found: &Resolution) -> impl Iterator<Item = &Mention> {
    found.clusters().iter().flat_map(|cluster| cluster.mentions())
}

fn texts(found: &Resolution) -> Vec<Vec<&str>> {
    found
        .clusters()
        .iter()
        .map(|cluster| cluster.mentions().iter().map(Mention::text).collect())
        .collect()
}
