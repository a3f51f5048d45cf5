use coref_features::PRONOUN_CLASSES;

use crate::config::ModelConfig;
use crate::layers::Ffnn;
use crate::parameters::Scope;
use crate::{Error, Result};

const HIDDEN: [usize; 1] = [64];

/// Classifiers of a span's vector g, where the model has them.
pub struct Heads {
    /// Its entity's type.
    pub entity_types: Option<Ffnn>,
    /// The pronoun that its entity takes.
    pub pronouns: Option<Ffnn>,
}

impl Heads {
    pub(super) fn new(scope: Scope<'_>, config: &ModelConfig, span_size: usize) -> Result<Self> {
        let head = |name: &str, classes| {
            Ffnn::new(scope.scope(name), config, &[span_size], &HIDDEN, classes)
        };
        let types = config.heads.entity_types.as_ref().map(Vec::len);
        if types == Some(0) {
            return Err(Error::Invalid("`heads.entity_types` has no labels".into()));
        }
        let pronouns = config.heads.pronouns.then_some(PRONOUN_CLASSES.len());
        Ok(Self {
            entity_types: types.map(|classes| head("entity_types", classes)).transpose()?,
            pronouns: pronouns.map(|classes| head("pronouns", classes)).transpose()?,
        })
    }
}
