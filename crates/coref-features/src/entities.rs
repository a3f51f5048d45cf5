//! Columns about named entities: their tags, and their Wikipedia categories.

use std::ops::Range;

use coref_core::Cluster;
use coref_core::english::normalize;

/// The type in a tag such as `B-PERSON`, or in a bare `PERSON`. `O` has none.
pub fn entity_type(tag: &str) -> Option<&str> {
    let name = tag.strip_prefix("B-").or_else(|| tag.strip_prefix("I-")).unwrap_or(tag);
    (!matches!(name, "O" | "" | "-" | "_" | "*")).then_some(name)
}

/// BIO tags for a corpus that has typed mentions but no named entities: each longest run of
/// proper nouns takes the type of the smallest mention around it.
///
/// Whole mentions as tags would give the coreference answer away.
pub fn entity_column(pos_tags: &[String], mentions: &[Cluster]) -> Vec<String> {
    let mut column = vec!["O".to_owned(); pos_tags.len()];
    for (words, cluster) in names(pos_tags, mentions) {
        let name = cluster.entity_type().unwrap_or_default();
        column[words.clone()].fill(format!("I-{name}"));
        column[words.start] = format!("B-{name}");
    }
    column
}

/// For each word of those runs, the Wikipedia title of the same mention.
pub fn title_column<'a>(pos_tags: &[String], mentions: &'a [Cluster]) -> Vec<Option<&'a str>> {
    let mut column = vec![None; pos_tags.len()];
    for (words, cluster) in names(pos_tags, mentions) {
        column[words].fill(cluster.title());
    }
    column
}

/// Each longest run of proper nouns, with the cluster of the smallest typed mention around it.
fn names<'a>(pos_tags: &[String], mentions: &'a [Cluster]) -> Vec<(Range<usize>, &'a Cluster)> {
    let mut around = vec![Vec::new(); pos_tags.len()];
    for cluster in mentions.iter().filter(|cluster| cluster.entity_type().is_some()) {
        for span in cluster.spans() {
            let words = around.iter_mut().take(span.last() + 1).skip(span.first());
            words.for_each(|at| at.push((span, cluster)));
        }
    }
    let is_proper = |tag: &String| tag == "NNP" || tag == "NNPS";
    let (mut names, mut end) = (Vec::new(), 0);
    for run in pos_tags.chunk_by(|a, b| is_proper(a) && is_proper(b)) {
        let words = end..end + run.len();
        end = words.end;
        let enclosing = around[words.start].iter().filter(|(span, _)| span.last() + 1 >= end);
        let smallest =
            enclosing.min_by_key(|(span, _)| span.width()).filter(|_| is_proper(&run[0]));
        names.extend(smallest.map(|&(_, cluster)| (words, cluster)));
    }
    names
}

/// For each word, the category words of the named entity that it lies in, joined by spaces.
///
/// `link` gives a name's category words.
pub fn category_column<E>(
    words: &[String],
    entity_tags: &[String],
    mut link: impl FnMut(&str) -> Result<Vec<String>, E>,
) -> Result<Vec<String>, E> {
    let continues =
        |a: &String, b: &String| !b.starts_with("B-") && entity_type(a) == entity_type(b);
    let mut column = Vec::with_capacity(words.len());
    for run in entity_tags.chunk_by(continues) {
        let (start, end) = (column.len(), column.len() + run.len());
        let mut categories = String::new();
        if entity_type(&run[0]).is_some() {
            let name: Vec<_> = words[start..end].iter().map(|word| normalize(word)).collect();
            let name = name.join(" ").replace(" - ", "-").replace(" 's", "'s").replace(" ,", ",");
            categories = link(&name)?.join(" ");
        }
        column.resize(end, categories);
    }
    Ok(column)
}

#[cfg(test)]
mod tests {
    use coref_core::Span;

    use super::*;

    fn strings(text: &str) -> Vec<String> {
        text.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_run_of_proper_nouns_takes_the_smallest_mention_around_it() {
        // the Leeds mayor Mira Holt of Acme
        let tags = strings("DT NNP NN NNP NNP IN NNP");
        let mention = |first, last, name| {
            Cluster::new([Span::new(first, last).unwrap()]).with_entity_type(name)
        };
        let mentions = [mention(0, 4, "person"), mention(1, 1, "place"), mention(3, 3, "abstract")];
        assert_eq!(entity_column(&tags, &mentions), strings("O B-place O B-person I-person O O"));
        let mentions = [mentions[0].clone().with_title("Mira Holt"), mentions[1].clone()];
        let title = Some("Mira Holt");
        assert_eq!(title_column(&tags, &mentions), [None, None, None, title, title, None, None]);
    }

    #[test]
    fn each_word_of_a_name_gets_its_categories() {
        let link = |name: &str| {
            Ok::<_, ()>(if name == "Mira Holt" { strings("poet painter") } else { vec![] })
        };
        let column =
            category_column(&strings("Mira Holt Tom ran"), &strings("B-P I-P B-P O"), link);
        assert_eq!(column.unwrap(), ["poet painter", "poet painter", "", ""]);
    }
}
