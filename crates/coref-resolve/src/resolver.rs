use std::fmt;
use std::sync::Arc;

use coref_model::Model;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::decode::{Given, Options, decode};
use crate::{Builder, Error, Input, Resolution};

/// Finds the mentions in a text that refer to the same thing.
///
/// It is `Send + Sync`, and clones share the model and the threads. It keeps nothing between calls.
#[derive(Clone)]
pub struct Resolver {
    pub(crate) model: Arc<Model>,
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) options: Options,
}

impl Resolver {
    /// The built-in model, on every core. It needs no network and no files.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Picks the model, the threads, a threshold and refinement.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A resolver with another [refinement](Builder::refinement) that shares this one's model and threads.
    pub fn with_refinement(
        &self,
        settings: impl Into<Option<coref_refine::Settings>>,
    ) -> Result<Self, Error> {
        let options = Options { refinement: settings.into(), ..self.options };
        options.validate()?;
        Ok(Self { options, ..self.clone() })
    }

    /// Resolves one document: a string, a [`Document`](coref_core::Document), or any other [`Input`].
    pub fn resolve(&self, input: impl Into<Input>) -> Result<Resolution, Error> {
        let input = input.into();
        self.pool.install(|| self.resolve_named(input, None))
    }

    /// Resolves documents in parallel, and gives their results in order.
    ///
    /// A bad document does not stop the others. Its error names it by its id, else by its index from 0.
    pub fn resolve_batch(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Vec<Result<Resolution, Error>> {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        let inputs = inputs.into_par_iter().with_max_len(1).enumerate();
        self.pool.install(|| {
            inputs.map(|(index, input)| self.resolve_named(input, Some(index))).collect()
        })
    }

    fn resolve_named(&self, input: Input, index: Option<usize>) -> Result<Resolution, Error> {
        let name = input.id().map(|id| format!("`{id}`")).or(index.map(|index| index.to_string()));
        self.resolve_input(input).map_err(|error| match name {
            Some(name) => error.in_document(name),
            None => error,
        })
    }

    fn resolve_input(&self, input: Input) -> Result<Resolution, Error> {
        let cancellation = input.cancellation.clone();
        cancellation.check()?;
        let prepared = input.prepare()?;
        let chains = decode(
            &self.model,
            &prepared.document,
            &Given::default(),
            self.options,
            &cancellation,
        )?;
        let decoding = &self.model.config().decoding;
        Resolution::new(prepared, &chains, decoding.rewrite_threshold, [1.0, 0.0])
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.pool.current_num_threads();
        f.debug_struct("Resolver")
            .field("threads", &threads)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
