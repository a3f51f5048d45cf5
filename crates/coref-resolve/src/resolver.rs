use std::fmt;
use std::sync::Arc;

use coref_model::Model;
use rayon::ThreadPool;

use crate::decode::Options;
use crate::jobs::{Job, resolve_all};
use crate::{Builder, Device, Error, Input, Resolution, thread_pool};

/// Finds the mentions in a text that refer to the same thing.
///
/// It is `Send + Sync`, and clones share the model and the threads. It keeps nothing between calls.
#[derive(Clone)]
pub struct Resolver {
    pub(crate) model: Arc<Model>,
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) device: Device,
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
        self.with_options(Options { refinement: settings.into(), ..self.options })
    }

    /// A resolver with another [threshold](Builder::threshold) that shares this one's model and threads.
    pub fn with_threshold(&self, threshold: f32) -> Result<Self, Error> {
        self.with_options(Options { threshold, ..self.options })
    }

    /// A resolver with or without [singletons](Builder::singletons) that shares this one's model and threads.
    #[must_use]
    pub fn with_singletons(&self, singletons: bool) -> Self {
        Self { options: Options { singletons, ..self.options }, ..self.clone() }
    }

    /// A resolver with [threads](Builder::threads) of its own that shares this one's model. A forked
    /// process needs one, as threads do not survive a fork.
    pub fn with_threads(&self, threads: usize) -> Result<Self, Error> {
        Ok(Self { pool: Arc::new(thread_pool(threads, self.device)?), ..self.clone() })
    }

    fn with_options(&self, options: Options) -> Result<Self, Error> {
        options.validate()?;
        Ok(Self { options, ..self.clone() })
    }

    /// Resolves one document: a string, a [`Document`](coref_core::Document), or any other [`Input`].
    pub fn resolve(&self, input: impl Into<Input>) -> Result<Resolution, Error> {
        let input = input.into();
        self.pool.install(|| Job::new(input, None)?.resolve(self))
    }

    /// Resolves documents in parallel, and gives their results in order.
    ///
    /// Short ones share the network's passes, which is faster and changes no result.
    /// A bad document does not stop the others. Its error names it by its id, else by its index from 0.
    pub fn resolve_batch(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Vec<Result<Resolution, Error>> {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        self.pool.install(|| resolve_all(self, inputs))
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
