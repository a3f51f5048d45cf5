//! The closed lists of words that the rules consult.

use std::collections::HashSet;
use std::sync::OnceLock;

/// Lower-case ASCII words, separated by white space.
pub(crate) struct List {
    words: &'static str,
    set: OnceLock<HashSet<&'static [u8]>>,
}

impl List {
    const LONGEST_WORD: usize = 16;

    const fn new(words: &'static str) -> Self {
        Self { words, set: OnceLock::new() }
    }

    /// Whether the word is listed, in any letter case.
    pub(crate) fn has(&self, word: &str) -> bool {
        let mut buffer = [0; Self::LONGEST_WORD];
        let Some(lower) = buffer.get_mut(..word.len()) else { return false };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        let all = || self.words.split_whitespace().map(str::as_bytes).collect();
        self.set.get_or_init(all).contains(&*lower)
    }
}

/// Abbreviations that, with a capital, stand before a name and so end no sentence.
pub(crate) static TITLES: List = List::new(
    "mr mrs ms mx messrs mme mlle dr drs prof rev revd fr hon pres gov sen sens rep reps amb atty
     gen col maj capt cmdr lt lieut sgt cpl pvt adm brig supt insp det msgr mt ste",
);

/// Abbreviations that lead into what follows and so end no sentence.
pub(crate) static CONNECTIVES: List = List::new("e.g i.e eg ie cf viz vs v approx incl esp");

/// Abbreviations that are not also words, so that they always keep their full stop.
pub(crate) static ABBREVIATIONS: List = List::new(
    "etc al st jr sr esq inc ltd co corp bros dept univ assn govt ave blvd rd hwy ft misc ibid pp
     eds vols yr yrs feb apr aug sep sept oct nov dec tue tues thu thur thurs fri
     ariz calif colo conn fla kan ky md mich minn mont neb nev okla tenn tex vt wis wyo",
);

/// Abbreviations that are also words or names, unless a number or a comma follows.
pub(crate) static BEFORE_NUMBERS: List = List::new(
    "no nos art fig figs eq eqs vol ch chap sec sect para pt op ref ed est ca div fl tel ext apt
     jan mar jun jul mon wed sat sun min max rs ill mass pa va ga la ala ark ind miss wash ore",
);

/// Words that, with a capital, open a sentence far more often than they continue a name.
pub(crate) static SENTENCE_OPENERS: List = List::new(
    "i you he she it we they my your his her its our their the a an this that these those there
     here but and or so yet however then now also thus still meanwhile instead later today yes
     if when while although though because since as after before once in on at for from with by to
     during despite what why how who where which some many most all both each every any anything
     everyone nobody nothing no not such one other another is are was were does did please let",
);

/// Words that cannot be the last of a heading or sentence.
pub(crate) static DANGLING: List = List::new(
    "the a an of and or but nor to with from by for at as into than that which whose my your his its
     our their in on",
);

/// Verbs that say who spoke a quotation.
pub(crate) static SPEECH_VERBS: List = List::new(
    "said say says asked ask asks replied replies answered cried shouted yelled screamed called whispered
     exclaimed demanded added muttered murmured snapped inquired enquired wondered repeated",
);

/// First parts that keep their hyphen: "non-profit".
pub(crate) static BOUND_PREFIXES: List = List::new(
    "e ante anti bi co counter cross cyber de ex extra hyper inter intra macro mega meta micro mid
     mini multi non post pre pro proto pseudo re semi socio sub super trans tri ultra un uni vice
     uh mm hm mhm",
);

/// Last parts that keep their hyphen: "Kafka-esque", "touch-ups".
pub(crate) static BOUND_SUFFIXES: List =
    List::new("esque ette fest fold ish itis less most wise ups ins outs offs ons hoo");

/// Units that part from the number before them: "430km".
pub(crate) static UNITS: List = List::new(
    "am pm a.m p.m km cm mm nm mi ft yd kg mg lb lbs oz ml mph kph kb mb gb tb hz khz mhz ghz kw mw
     hr hrs min mins sec ms bn",
);

/// Words that open with an apostrophe: "'em", or a clitic after a mark, as in "Inc.'s".
pub(crate) static ELISIONS: List = List::new("s re ve ll d m em cause cuz til tis twas bout");

/// Clitics that follow an apostrophe, apart from "n't".
pub(crate) static CLITICS: List = List::new("s re ve ll d m em");

/// Words with a slash in them.
pub(crate) static SLASHED: List = List::new("s/he w/o b/c n/a c/o");

/// Ends of host names that are recognised without `http://` or `www.`.
pub(crate) static DOMAINS: List = List::new("com org net edu gov io uk");

/// Ends of the names of files and programs, which a heading may capitalise: "Node.Js".
pub(crate) static EXTENSIONS: List =
    List::new("js ts py rs md txt pdf docx html xml json toml yaml csv exe zip jpg png");

/// What follows the initial in a degree: "M.Phil".
pub(crate) static DEGREES: List = List::new("phil litt eng tech arch mus pharm comm sci");

/// Where a word that is two words parts: "gon|na".
pub(crate) fn fused_at(word: &str) -> Option<usize> {
    const FUSED: [(&str, usize); 6] =
        [("cannot", 3), ("gonna", 3), ("wanna", 3), ("gotta", 3), ("lotta", 3), ("outta", 3)];
    FUSED.iter().find(|(fused, _)| fused.eq_ignore_ascii_case(word)).map(|&(_, at)| at)
}
