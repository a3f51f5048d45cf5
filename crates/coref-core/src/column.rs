//! Names of the word columns that `coref` itself reads or writes. Any other name is the user's.

/// Penn Treebank part-of-speech tags.
pub const POS_TAGS: &str = "pos_tags";

/// Named entities as `B-TYPE`, `I-TYPE` and `O`.
pub const NER_TAGS: &str = "ner_tags";

/// Wikipedia category words, separated by spaces; empty where a word has none.
pub const CATEGORIES: &str = "categories";
