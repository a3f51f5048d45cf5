//! Which one word says what a category's members are?

use super::lists;
use super::singular::singular;

/// Prepositions, relative pronouns and "and": the head noun comes before the first.
const AFTER_HEAD: &str = "in of from by and at for with on to about who that which whose whom where
    as into during under against after before between within without through over near among across
    along around outside per since until upon featuring involving containing including using";

/// Heads of categories that date a page or track work on it, and do not say what its subject is.
const HOUSEKEEPING_HEADS: &str = "birth death burial establishment disestablishment introduction
    debut ending article page stub redirect template category";

const HOUSEKEEPING_OPENINGS: [&str; 14] = [
    "Living people",
    "Possibly living people",
    "Wikipedia ",
    "WikiProject ",
    "Use ",
    "CS1",
    "Webarchive ",
    "Commons category ",
    "Coordinates on ",
    "Requests for ",
    "Year of ",
    "Date of ",
    "Place of birth ",
    "Place of death ",
];

/// The plural noun before the first preposition, relative pronoun, comma or "and", else the last
/// word; singular and in lower case. Housekeeping categories have none.
pub(super) fn word(category: &str) -> Option<String> {
    if HOUSEKEEPING_OPENINGS.iter().any(|opening| category.starts_with(opening)) {
        return None;
    }
    let unqualified = category.rsplit_once(" (").filter(|_| category.ends_with(')'));
    let words: Vec<&str> =
        unqualified.map_or(category, |(name, _)| name).split_whitespace().collect();
    let boundary =
        (1..words.len()).find(|&at| words[at - 1].ends_with(',') || lists(AFTER_HEAD, words[at]));
    let word = boundary.and_then(|at| plural_head(&words[..at])).or_else(|| {
        let last = words.last()?;
        // After a preposition, a capital marks a name: "History of Athens".
        let is_name = boundary.is_some() && last.starts_with(char::is_uppercase);
        Some(singular(&bare(last)).filter(|_| !is_name).unwrap_or_else(|| bare(last)))
    })?;
    (word.contains(char::is_alphabetic) && !lists(HOUSEKEEPING_HEADS, &word)).then_some(word)
}

/// The last plural, passing over "based" in "Companies based", but not into a name before it,
/// as in "United States law".
fn plural_head(words: &[&str]) -> Option<String> {
    let is_in_name =
        |at: usize| at > 0 && at + 1 < words.len() && words[at].starts_with(char::is_uppercase);
    (0..words.len())
        .rev()
        .take_while(|&at| !is_in_name(at))
        .find_map(|at| singular(&bare(words[at])))
}

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_category_gives_its_head() {
        for (category, head) in [
            ("French novelists", "novelist"),
            ("Cities in Ohio", "city"),
            ("People from Paris", "person"),
            ("Companies formerly based in Leeds", "company"),
            ("States and territories established in 1901", "state"),
            ("Players who died young", "player"),
            ("Mayoral candidates, 1960", "candidate"),
            ("Rock and roll musicians", "musician"),
            ("Ruritanian Army personnel of the Long War", "personnel"),
            ("Sports venues", "venue"),
            ("Drummers (jazz)", "drummer"),
            ("Geology", "geology"),
            ("History of Athens", "athens"),
            ("United States law of contract", "contract"),
        ] {
            assert_eq!(word(category).as_deref(), Some(head), "{category}");
        }
    }

    #[test]
    fn housekeeping_gives_nothing() {
        for category in [
            "1812 births",
            "44 BC deaths",
            "1901 establishments in Ohio",
            "Living people",
            "All articles with dead links",
            "Ship disambiguation pages",
            "Ohio geography stubs",
            "Year of birth missing (living people)",
            "Use dmy dates from May 2020",
            "1999",
        ] {
            assert_eq!(word(category), None, "{category}");
        }
    }
}
