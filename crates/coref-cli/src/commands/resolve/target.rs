use coref::records::Target;
use coref_corpus::Format;

/// The values of `--to`.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum To {
    /// A line for each cluster, for a person to read
    Text,
    /// A line of JSON for each document, with character offsets
    Json,
    /// The text with pronouns replaced by names
    Resolved,
    /// A tab-separated table of the entities, largest first
    Entities,
    /// One self-contained page; for labelled input it marks the errors
    Html,
    /// The input's keys, with e2e-coref's `predicted_clusters`
    #[value(alias = "jsonl")]
    Jsonlines,
    /// CoNLL-2012
    Conll,
    /// CoNLL-U with CorefUD's entities
    Conllu,
    /// The text with its mentions in brackets, to correct and train on
    Brackets,
}

impl To {
    pub fn target(self) -> Target {
        match self {
            Self::Text => Target::Text,
            Self::Json => Target::Json,
            Self::Resolved => Target::Resolved,
            Self::Entities => Target::Entities,
            Self::Html => Target::Html,
            Self::Jsonlines => Target::Corpus(Format::JsonLines),
            Self::Conll => Target::Corpus(Format::Conll),
            Self::Conllu => Target::Corpus(Format::Conllu),
            Self::Brackets => Target::Corpus(Format::Brackets),
        }
    }

    /// The extension of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text | Self::Resolved => "txt",
            Self::Json => "json",
            Self::Entities => "tsv",
            Self::Html => "html",
            Self::Jsonlines => "jsonl",
            Self::Conll => "conll",
            Self::Conllu => "conllu",
            Self::Brackets => "brackets",
        }
    }
}
