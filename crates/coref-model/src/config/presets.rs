use coref_core::column::POS_TAGS;

use super::*;

const PENN_TAGS: &str = "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB \
    RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB";

impl Column {
    /// `pos_tags` with the 36 Penn tags, which leave out punctuation.
    pub fn penn_tags() -> Self {
        Self { labels: PENN_TAGS.split(' ').map(String::from).collect(), ..Self::new(POS_TAGS) }
    }
}

/// That of Lee et al. 2017.
impl Default for CharacterConfig {
    fn default() -> Self {
        Self { size: 8, widths: vec![3, 4, 5], filters: 50 }
    }
}

impl ModelConfig {
    /// That of products with weights that training does not change.
    pub(crate) fn precision(&self) -> coref_ops::Precision {
        if self.int8 { coref_ops::Precision::Int8 } else { coref_ops::Precision::Fast }
    }

    /// The model of Lee et al. 2017. Add its vector files to `words.vectors`.
    pub fn lee2017() -> Self {
        Self {
            words: WordConfig {
                table: false,
                transformer: None,
                vectors: Vec::new(),
                characters: Some(CharacterConfig::default()),
                surface: Vec::new(),
                surface_size: 20,
                other_schemes: Vec::new(),
                columns: Vec::new(),
                categories: None,
                projection: None,
                dropout: 0.5,
                word_dropout: 0.0,
            },
            context: ContextConfig {
                layers: 1,
                hidden: 200,
                coupled_gates: true,
                residual: false,
                recurrent_dropout: 0.2,
                run_words: 0,
            },
            spans: SpanConfig {
                max_width: 10,
                keep_ratio: 0.4,
                keep_extra: 0,
                least_score: None,
                head_hidden: Vec::new(),
                head_has_context: false,
                mention_hidden: vec![150, 150],
                mention_reads_head: true,
                projection: None,
            },
            pairs: PairConfig {
                antecedents: 250,
                coarse_to_fine: false,
                hidden: vec![150, 150],
                categories: vec![PairCategory::SameSpeaker, PairCategory::SpanDistance],
                comparisons: Vec::new(),
                compare_heads: false,
                genres: Some(Vec::new()),
                entity_types: None,
            },
            heads: HeadConfig::default(),
            decoding: DecodingConfig {
                dummy_score: 0.0,
                opening_discount: 0.0,
                calibration: [1.0, 0.0],
                gender_agreement: false,
                speaker_agreement: false,
                rewrite_threshold: 0.5,
                rewrite_calibration: None,
                rewrite_support: 0.0,
                rewrite_evidence: None,
                entities: None,
                window: 16_384,
                memory: 1024,
            },
            activation: Activation::Relu,
            dropout: 0.2,
            feature_size: 20,
            int8: false,
            tagged_columns: Vec::new(),
        }
    }

    /// RoBERTa under the built-in model's ranker.
    pub fn base() -> Self {
        let mut model = Self::small();
        model.words.table = false;
        model.words.transformer =
            Some(TransformerConfig::new(Checkpoint::Hub("FacebookAI/roberta-base".into())));
        model.context.layers = 1;
        model.pairs.categories.retain(|&category| category != PairCategory::Genders);
        model
    }

    /// The built-in model.
    pub fn small() -> Self {
        use {Comparison::*, PairCategory::*, SurfaceFeature::*};
        let plain = Self::lee2017();
        Self {
            words: WordConfig {
                table: true,
                characters: None,
                surface: vec![Shape, Suffix3, Suffix2, Frequency, Casing, Quotation],
                surface_size: 64,
                projection: Some(256),
                dropout: 0.3,
                word_dropout: 0.05,
                ..plain.words
            },
            context: ContextConfig {
                layers: 2,
                hidden: 128,
                coupled_gates: false,
                residual: true,
                recurrent_dropout: 0.0,
                run_words: 0,
            },
            spans: SpanConfig {
                max_width: 30,
                keep_ratio: 0.3,
                keep_extra: 8,
                least_score: None,
                head_hidden: vec![64],
                head_has_context: true,
                mention_hidden: vec![96],
                mention_reads_head: false,
                projection: Some(192),
            },
            pairs: PairConfig {
                antecedents: 40,
                coarse_to_fine: true,
                hidden: vec![128, 64],
                categories: vec![
                    SpanDistance,
                    SentenceDistance,
                    WordGap,
                    PronounsAndSpeaker,
                    PersonsAndQuotation,
                    Genders,
                ],
                comparisons: vec![
                    SameText,
                    SameContent,
                    LaterCovered,
                    EarlierCovered,
                    SameLastWord,
                    Nested,
                    SameStart,
                    SameHead,
                    SameHeadStem,
                    LaterHeadShared,
                    EarlierHeadShared,
                    Acronym,
                    SharedName,
                    NameConflict,
                    NumberConflict,
                ],
                compare_heads: true,
                genres: None,
                entity_types: None,
            },
            decoding: DecodingConfig {
                window: 2048,
                gender_agreement: true,
                speaker_agreement: true,
                ..plain.decoding
            },
            activation: Activation::Gelu,
            ..plain
        }
    }
}
