//! English plurals made singular.

use super::lists;

/// Plural as they stand.
const UNCHANGED: &str = "series miniseries species subspecies personnel faculty staff clergy
    aircraft spacecraft fish sheep deer cattle headquarters barracks corps";

/// Not plural, though they end as plurals do.
const NOT_PLURAL: &str =
    "physics astrophysics geophysics metaphysics mathematics politics economics
    ethics aesthetics linguistics genetics statistics athletics gymnastics electronics optics
    robotics acoustics dynamics thermodynamics semantics phonetics logistics olympics paralympics
    news gas bias atlas canvas lens chaos cosmos diabetes christmas texas kansas arkansas dallas
    honduras massachusetts athens wales angeles orleans netherlands philippines barbados laos
    alps andes antilles balkans pyrenees charles james moses measles
    yemen omen specimen abdomen ramen";

/// Plurals that only add an s, though another rule would fit them.
const PLAIN: &str = "movies zombies cookies pies ties calories prairies brownies hippies rookies
    aunties selfies shoes canoes oboes toes foes axes avalanches niches caches headaches quiches
    menus gurus haikus bureaus plateaus hindus zulus israelis pakistanis iraqis saudis somalis
    bangladeshis nazis rabbis sufis taxis skis wikis tsunamis safaris alibis muftis yogis";

/// Endings and what replaces them. The first that fits is used.
const ENDINGS: [(&str, &str); 41] = [
    ("people", "person"),
    ("children", "child"),
    ("men", "man"),
    ("alumni", "alumnus"),
    ("alumnae", "alumna"),
    ("fungi", "fungus"),
    ("genera", "genus"),
    ("taxa", "taxon"),
    ("phenomena", "phenomenon"),
    ("criteria", "criterion"),
    ("bacteria", "bacterium"),
    ("geese", "goose"),
    ("matrices", "matrix"),
    ("indices", "index"),
    ("eaux", "eau"),
    ("wives", "wife"),
    ("knives", "knife"),
    ("lves", "lf"),
    ("thieves", "thief"),
    ("dwarves", "dwarf"),
    ("yses", "ysis"),
    ("theses", "thesis"),
    ("crises", "crisis"),
    ("oases", "oasis"),
    ("viruses", "virus"),
    ("campuses", "campus"),
    ("censuses", "census"),
    ("circuses", "circus"),
    ("gases", "gas"),
    ("lenses", "lens"),
    ("atlases", "atlas"),
    ("biases", "bias"),
    ("quizzes", "quiz"),
    ("tzes", "tz"),
    ("sses", "ss"),
    ("shes", "sh"),
    ("ches", "ch"),
    ("xes", "x"),
    ("oes", "o"),
    ("ies", "y"),
    ("s", ""),
];

/// The singular of a word in lower case, or `None` if it is not a plural.
pub(super) fn singular(word: &str) -> Option<String> {
    let last_part = word.rsplit('-').next()?;
    if lists(UNCHANGED, last_part) {
        return Some(word.to_owned());
    }
    let (ending, replacement) = match last_part {
        "buses" => ("es", ""),
        "lives" => ("ves", "fe"),
        "leaves" => ("ves", "f"),
        "mice" => ("ice", "ouse"),
        _ if word.ends_with("valves") || lists(PLAIN, last_part) => ("s", ""),
        _ if ["ss", "us", "is", "'s", "’s"].iter().any(|ending| word.ends_with(ending)) => {
            return None;
        }
        _ => *ENDINGS.iter().find(|(ending, _)| word.ends_with(ending))?,
    };
    let singular = word.strip_suffix(ending)?.to_owned() + replacement;
    // "1990s" is a decade.
    (singular.ends_with(char::is_alphabetic) && !lists(NOT_PLURAL, last_part)).then_some(singular)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals() {
        let pairs = "poets:poet cities:city movies:movie actresses:actress churches:church \
            houses:house heroes:hero women:woman sportspeople:sportsperson alumni:alumnus \
            series:series wolves:wolf bivalves:bivalve olives:olive buses:bus critics:critic \
            rabbis:rabbi singer-songwriters:singer-songwriter";
        for (plural, one) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(singular(plural).as_deref(), Some(one));
        }
    }

    #[test]
    fn other_words() {
        for word in ["physics", "chess", "campus", "paris", "texas", "yemen", "1990s", "s", ""] {
            assert_eq!(singular(word), None, "{word}");
        }
    }
}
