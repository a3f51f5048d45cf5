//! Short documents go through the network together, as one alone leaves its products too thin.
//!
//! No op mixes the rows of two documents, so each gets the result that it would get alone.

use coref_core::Document;
use coref_model::Model;

use super::{Chain, Given, Linker, Options, Scored, has_letters, scoring};
use crate::Error;

/// A longer document gains little from company.
const MOST_WORDS: usize = 256;

/// Whether a document can be [decoded with others](decode_together).
pub(crate) fn can_share(
    model: &Model,
    document: &Document,
    given: &Given,
    options: Options,
) -> bool {
    document.words().len() <= MOST_WORDS.min(model.config().decoding.window)
        && has_letters(document.words())
        && given.mentions.is_empty()
        && given.entities.is_empty()
        && options.refinement.is_none()
}

/// Each document's chains.
pub(crate) fn decode_together(
    model: &Model,
    documents: &[&Document],
    options: Options,
) -> Result<Vec<Vec<Chain>>, Error> {
    let annotated = documents.iter().map(|document| model.annotate(document));
    let annotated = annotated.collect::<Result<Vec<_>, _>>()?;
    let documents: Vec<&Document> = annotated.iter().map(|document| &**document).collect();
    let (Some(spans), texts) = model.spans_together(&documents)? else {
        return Ok(vec![Vec::new(); documents.len()]);
    };
    let document = |span: usize| documents[texts.partition_point(|text| text.end <= span)];
    let mut scored = (scoring::mentions(model, &spans, document)?.into_iter())
        .zip(scoring::antecedents(model, &spans, &texts, 0, document)?)
        .map(|(mention, antecedents)| Scored {
            mention,
            antecedents,
            is_given: false,
            known: None,
        });
    let config = model.config();
    let chains = texts.iter().map(|text| {
        let mut linker = Linker::new(&config.decoding, options.threshold, &[]);
        for span in scored.by_ref().take(text.len()) {
            linker.link(&span, &linker.offers(&span));
        }
        linker.chains(config.heads.entity_types.as_deref().unwrap_or_default(), options.singletons)
    });
    Ok(chains.collect())
}
