//! Classes of words, in lower case with straight apostrophes.

use std::collections::HashSet;
use std::sync::OnceLock;

pub(crate) struct WordSet {
    words: &'static str,
    index: OnceLock<HashSet<&'static str>>,
}

impl WordSet {
    const fn new(words: &'static str) -> Self {
        Self { words, index: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.index.get_or_init(|| self.words.split_whitespace().collect()).contains(word)
    }
}

pub(crate) static DETERMINERS: WordSet = WordSet::new(
    "a an the this that these those some any no each every another either neither all both such
     my your his her its our their whose",
);

pub(crate) static PREPOSITIONS: WordSet = WordSet::new(
    "about above across after against along alongside amid among amongst around as at before behind
     below beneath beside besides between beyond by concerning despite during except for from in
     including inside into like near of off on onto outside over per regarding since than through
     throughout till to toward towards under until unto upon versus via with within without",
);

pub(crate) static CONJUNCTIONS: WordSet = WordSet::new(
    "and or but nor so yet because although though if unless whether while whilst whereas how what
     whatever whenever wherever",
);

pub(crate) static RELATIVES: WordSet =
    WordSet::new("who whom whose which that where when why whereby wherein");

/// Auxiliaries that agree with their subject.
pub(crate) static AGREEING: WordSet =
    WordSet::new("am is are was were has have do does 's 're 've 'm ai");

/// Auxiliaries that are the same for any subject. "Ca", "wo" and "sha" come before "n't".
pub(crate) static MODALS: WordSet = WordSet::new(
    "will would shall should can cannot could may might must ought had did 'll 'd ca wo sha",
);

pub(crate) static COPULAS: WordSet =
    WordSet::new("is are was were 's 're be been become became becomes remains called named as");

/// Adverbs and particles that don't end in "-ly".
pub(crate) static ADVERBS: WordSet = WordSet::new(
    "again ago ahead almost alone already also altogether always anymore anyway anywhere apart aside
     away down downstairs enough even ever everywhere far forever forth forward here however indeed
     instead just later maybe n't never nevertheless not now often once out perhaps quite rather
     seldom sometimes somewhat somewhere soon still then there therefore thus today together tomorrow
     tonight too twice up upstairs well yesterday afterwards",
);

/// Nouns and adjectives in "-ly".
pub(crate) static NOT_ADVERBS: WordSet = WordSet::new(
    "ally anomaly assembly belly butterfly daily early elderly family folly friendly holy jelly lily
     lonely lovely melancholy monopoly monthly only rally reply silly supply ugly weekly",
);

pub(crate) static IRREGULAR_PASTS: WordSet = WordSet::new(
    "ate became began bent blew bore born bought broke brought built came caught chose done drank
     drawn drew driven drove fell felt fled flew forgot fought found gave given gone got grew grown
     heard held hid hung kept knew known laid led left lent lost made meant met paid ran rang rode
     said sang sank sat saw seen sent shook shown slept sold sought spent spoke spoken stole stood
     struck swam taken taught thought threw told took understood went wept woke won wore worn written
     wrote hurt put cut hit let set shut quit",
);

/// Words that refer to nothing in particular, so that a pronoun bound by one has no name.
pub(crate) static QUANTIFIERS: WordSet = WordSet::new(
    "any each every either neither no none most such anybody anyone anything everybody everyone
     everything nobody nothing somebody someone something whoever whatever whichever what which who
     whom whose how where when why whether",
);

/// Heads that say nothing without the rest of their phrase or their context.
pub(crate) static EMPTY_HEADS: WordSet = WordSet::new(
    "one ones other others another some many few several much more all both half here there now then
     today yesterday tomorrow former latter same own em",
);

/// Words that may open a mention but are no part of its name.
pub(crate) static LEAD_INS: WordSet = WordSet::new("and but even also just only especially");

/// What makes "his" or "her" part of a title.
pub(crate) static STYLES: WordSet =
    WordSet::new("majesty majesties highness excellency holiness lordship ladyship");

/// What anybody may be called.
pub(crate) static ADDRESSES: WordSet = WordSet::new("sir madam ma'am dear miss mister");

pub(crate) static NUMBERS: WordSet = WordSet::new(
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
     seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety",
);

pub(crate) static IRREGULAR_PLURALS: WordSet = WordSet::new(
    "people men women children police cattle feet teeth mice geese oxen folk data media criteria
     phenomena bacteria fungi larvae algae alumni personnel",
);

pub(crate) static SINGULARS_IN_S: WordSet = WordSet::new(
    "news series species means lens gas bias canvas atlas chaos diabetes measles physics mathematics
     agnes andreas carlos charles douglas elias frances giles gladys hans james jonas jones jules lars
     lucas marcos matthias moses nicholas nicolas niels rhys thomas tobias williams",
);

static SINGULARS_IN_MEN: WordSet = WordSet::new(
    "abdomen acumen amen bitumen bremen carmen lumen omen ramen regimen semen specimen stamen yemen",
);

pub(crate) static ADJECTIVES: WordSet = WordSet::new(
    "ancient bad big black blue bright brown cheap cold dark different early fresh good great green
     heavy high hot huge large little local long low modern new old older other poor previous recent
     red rich short simple small strong tall thin tiny warm white wild young younger",
);

/// Lower-case words inside a person's name.
pub(crate) static PARTICLES: WordSet =
    WordSet::new("al bin da de del della den der di du el ibn la le ten ter van von y");

pub(crate) static COMPANY_SUFFIXES: WordSet =
    WordSet::new("inc inc. ltd ltd. llc co. corp. plc jr jr. sr sr.");

/// Words that point to a thing and say nothing of it.
pub(crate) static ARTICLES: WordSet = WordSet::new("a an the this that these those");

/// Titles that tell the bearers of one surname apart. This set and the next two have no full stops.
pub(crate) static COURTESIES: WordSet =
    WordSet::new("mr mrs miss master madame mademoiselle monsieur lady lord aunt uncle");

/// Titles that a person's name may have or lack.
pub(crate) static RANKS: WordSet = WordSet::new(
    "admiral archbishop bishop capt captain cardinal chancellor col colonel dame doctor dr emperor
     empress gen general gov governor judge king lieutenant lt major mayor minister ms pope president
     prime prince princess prof professor queen rev reverend secretary sen senator sergeant sir",
);

pub(crate) static LEGAL_FORMS: WordSet =
    WordSet::new("co company corp corporation gmbh inc incorporated limited llc ltd plc");

pub(crate) static PEOPLE: WordSet = WordSet::new(
    "aunt baby boss boyfriend brother brothers child children class colleague colleagues cousin dad
     daughter daughters doctor family father friend friends girlfriend grandfather grandmother guests
     husband kids lawyer mom mother mum neighbor neighbour parents partner sister sisters son sons
     staff students teacher team uncle wife",
);

/// Verbs whose first object is nearly always a person: "gave her flowers".
pub(crate) static GIVING: WordSet = WordSet::new(
    "give gives gave given giving hand hands handed lend lends lent offer offers offered owe owes
     owed wish wishes wished grant granted cost costs",
);

/// Verbs whose object may be followed by what it becomes: "drove her mad", "elected her president".
pub(crate) static RESULTING: WordSet = WordSet::new(
    "drive drives drove driven driving elect elects elected appoint appoints appointed name names
     named crown crowned declare declares declared consider considers considered deem deems deemed
     pronounce pronounced render renders rendered",
);

/// Verbs that take one object or two: "showed her pictures", "called her names".
pub(crate) static SHOWING: WordSet = WordSet::new(
    "ask asks asked bring brings brought buy buys bought call calls called calling deny denied pay
     paid promise promised send sends sent show shows showed shown teach teaches taught tell tells
     told telling consider considered name named",
);

/// Verbs whose object may be the subject of a verb or adjective: "saw her leave", "made her sad".
pub(crate) static CAUSING: WordSet = WordSet::new(
    "let lets letting make makes made making help helps helped helping see sees saw seen seeing hear
     hears heard hearing watch watches watched watching keep keeps kept find finds found leave leaves
     left bid bade think thought",
);

/// Verbs and adjectives that are seldom nouns.
pub(crate) static PREDICATES: WordSet = WordSet::new(
    "be become believe carry come cry die do eat enter feel find forget get give go grow have hear
     keep know laugh learn leave live lose make read realise realize remember run say see seem sing
     sit speak stand stay take tell think understand wait want win wonder write afraid alive angry
     anxious asleep awake aware busy dead glad happy ill nervous proud ready sad safe sick uneasy",
);

/// Words that are a noun after a possessive and an adverb after an object: "took her home".
pub(crate) static NOUNS_OR_ADVERBS: WordSet =
    WordSet::new("back home past right round best first last next more most much less very many");

pub(crate) fn is_auxiliary(word: &str) -> bool {
    AGREEING.has(word) || MODALS.has(word)
}

pub(crate) fn is_adverb(word: &str) -> bool {
    ADVERBS.has(word) || (word.len() > 4 && word.ends_with("ly") && !NOT_ADVERBS.has(word))
}

pub(crate) fn is_past(word: &str) -> bool {
    IRREGULAR_PASTS.has(word) || (word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed"))
}

pub(crate) fn is_gerund(word: &str) -> bool {
    let has_vowel = |stem: &str| stem.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    word.strip_suffix("ing").is_some_and(has_vowel) && !word.ends_with("thing")
}

pub(crate) fn is_plural(word: &str) -> bool {
    let is_regular = word.ends_with('s')
        && !["ss", "us", "is", "'s"].iter().any(|ending| word.ends_with(ending))
        && !SINGULARS_IN_S.has(word);
    is_regular
        || IRREGULAR_PLURALS.has(word)
        || (word.ends_with("men") && !SINGULARS_IN_MEN.has(word))
}

/// A word that is neither punctuation nor of a closed class.
pub(crate) fn is_content(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && coref_core::english::pronoun_class(word).is_none()
        && !is_auxiliary(word)
        && ![&DETERMINERS, &PREPOSITIONS, &CONJUNCTIONS, &RELATIVES].iter().any(|set| set.has(word))
}
