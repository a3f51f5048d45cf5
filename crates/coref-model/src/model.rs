use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use coref_core::column::{CATEGORIES, NER_TAGS};
use coref_core::{Document, Span};
use coref_features::{Passage, category_column};
use ndarray::Array2;

use crate::config::ModelConfig;
use crate::encoder::Reading;
use crate::layers::{Ffnn, Input, array, values};
use crate::ranker::{RANKER, Ranker};
use crate::tagger::TAGGER;
use crate::{Error, Lexicon, Noise, Pairs, Parameters, Result, Spans, Tagger, Tensors};

/// A trained model, ready to score.
pub struct Model {
    config: ModelConfig,
    lexicon: Arc<Lexicon>,
    weights: Tensors,
    ranker: Ranker,
    tagger: Option<Tagger>,
}

impl Model {
    /// Builds a model from weights that will not change. Those of training's own heads are left out.
    pub fn new(config: ModelConfig, lexicon: Arc<Lexicon>, mut weights: Tensors) -> Result<Self> {
        weights.retain(|name, _| name.starts_with(RANKER) || name.starts_with(TAGGER));
        let parameters = Parameters::frozen(weights.clone()).with_precision(config.precision());
        let ranker = Ranker::new(&parameters, &config, &lexicon)?;
        let tagger = (!config.tagged_columns.is_empty())
            .then(|| Tagger::new(&parameters, &config, &lexicon));
        let tagger = tagger.transpose()?;
        if let Some(name) = parameters.unused().first() {
            return Err(Error::Invalid(format!(
                "the configuration has no use for the weights `{name}`"
            )));
        }
        Ok(Self { config, lexicon, weights, ranker, tagger })
    }

    /// The configuration.
    pub fn config(&self) -> &ModelConfig {
        &self.config
    }

    /// The word table and outside files.
    pub fn lexicon(&self) -> &Arc<Lexicon> {
        &self.lexicon
    }

    /// The trained weights.
    pub fn weights(&self) -> &Tensors {
        &self.weights
    }

    /// The document with the tags and categories that the model needs and it lacks.
    pub fn annotate<'a>(&self, document: &'a Document) -> Result<Cow<'a, Document>> {
        let mut document = Cow::Borrowed(document);
        let lacks = |document: &Document, name: &str| document.column(name).is_none();
        let incomplete =
            self.config.tagged_columns.iter().any(|column| lacks(&document, &column.name));
        if let Some(tagger) = self.tagger.as_ref().filter(|_| incomplete) {
            for (name, tags) in tagger.tag(&document)? {
                if lacks(&document, name) {
                    document
                        .to_mut()
                        .set_column(name, tags)
                        .map_err(|error| Error::Invalid(error.to_string()))?;
                }
            }
        }
        let linker = self.lexicon.index.as_ref().zip(self.config.words.categories.as_ref());
        if let Some((index, config)) = linker.filter(|_| lacks(&document, CATEGORIES)) {
            let link = |name: &str| {
                let categories = |link: coref_wiki::Link<'_>| {
                    link.categories().iter().map(|&word| word.to_owned()).collect()
                };
                let is_trusted =
                    |link: &coref_wiki::Link<'_>| config.links.include(name, link.title());
                index
                    .link(name)
                    .map(|link| link.filter(is_trusted).map(categories).unwrap_or_default())
            };
            let categories =
                category_column(document.words(), whole_column(&document, NER_TAGS)?, link)?;
            document
                .to_mut()
                .set_column(CATEGORIES, categories)
                .map_err(|error| Error::Invalid(error.to_string()))?;
        }
        Ok(document)
    }

    /// The likely mentions among some words of an [annotated](Self::annotate) document, and
    /// those of the `required` spans that lie there.
    pub fn spans(
        &self,
        document: &Document,
        words: Range<usize>,
        required: Vec<Span>,
    ) -> Result<Option<Spans>> {
        let reading = Reading { required, ..Passage::new(document, words).into() };
        Ok(self.ranker.find(&[reading], &mut Noise::off())?.spans)
    }

    /// The same for several whole documents at once, with each one's part of the spans.
    pub fn spans_together(
        &self,
        documents: &[&Document],
    ) -> Result<(Option<Spans>, Vec<Range<usize>>)> {
        let whole =
            |&document: &_| Passage::new(document, 0..Document::words(document).len()).into();
        let readings: Vec<Reading<'_>> = documents.iter().map(whole).collect();
        let found = self.ranker.find(&readings, &mut Noise::off())?;
        Ok((found.spans, found.texts))
    }

    /// Each span's probabilities of the model's entity types: `[spans, types]`.
    pub fn entity_types(&self, spans: &Spans) -> Result<Array2<f32>> {
        probabilities(self.ranker.heads.entity_types.as_ref(), spans)
    }

    /// The same for [`PRONOUN_CLASSES`](coref_features::PRONOUN_CLASSES), if it predicts them.
    pub fn pronouns(&self, spans: &Spans) -> Result<Array2<f32>> {
        probabilities(self.ranker.heads.pronouns.as_ref(), spans)
    }

    /// The antecedents worth scoring for each span from `first` on. No pair leaves its text.
    pub fn choose_pairs(
        &self,
        spans: &Spans,
        texts: &[Range<usize>],
        first: usize,
    ) -> Result<Pairs> {
        self.ranker.scorer.choose(spans, texts, first)
    }

    /// The whole score of each pair, the two mention scores included. `genre` gives each span's.
    pub fn score_pairs<'a>(
        &self,
        spans: &Spans,
        pairs: &Pairs,
        genre: impl Fn(usize) -> Option<&'a str>,
    ) -> Result<Vec<f32>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let (scorer, noise) = (&self.ranker.scorer, &mut Noise::off());
        let inputs = scorer.inputs(spans, pairs, genre, noise)?;
        values(&scorer.score(spans, pairs, &inputs, noise)?)
    }
}

fn probabilities(head: Option<&Ffnn>, spans: &Spans) -> Result<Array2<f32>> {
    let Some(head) = head else { return Ok(Array2::zeros((spans.profiles.len(), 0))) };
    let logits = head.run(vec![Input::of(&spans.vectors)], &mut Noise::off())?; // [spans, classes]
    array(&candle_nn::ops::softmax_last_dim(&logits)?)
}

/// The passage's part of a column that the model cannot do without.
pub(crate) fn column<'a>(passage: &Passage<'a>, name: &str) -> Result<&'a [String]> {
    Ok(&whole_column(passage.document(), name)?[passage.range()])
}

fn whole_column<'a>(document: &'a Document, name: &str) -> Result<&'a [String]> {
    let missing =
        || format!("document `{}` has no column `{name}`, which the model reads", document.id());
    document.column(name).ok_or_else(|| Error::Invalid(missing()))
}
