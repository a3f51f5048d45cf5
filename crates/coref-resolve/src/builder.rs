use std::num::NonZero;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::decode::Options;
use crate::{Error, ErrorKind, ModelSource, Resolver, load};

const MAX_THREADS: usize = 1024;

/// The choices behind a [`Resolver`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    model: ModelSource,
    threads: usize,
    options: Options,
}

impl Builder {
    /// The model. The default is the built-in one.
    pub fn model(self, model: ModelSource) -> Self {
        Self { model, ..self }
    }

    /// The size of the resolver's own thread pool, up to 1,024. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Drops links whose probability is below this, which trades recall for precision. The default is 0.
    pub fn threshold(mut self, threshold: f32) -> Self {
        self.options.threshold = threshold;
        self
    }

    /// Checks each small cluster afterwards, and drops the mention that fits it worst. Off by default.
    pub fn refinement(mut self, settings: impl Into<Option<coref_refine::Settings>>) -> Self {
        self.options.refinement = settings.into();
        self
    }

    /// Opens the model and starts the threads.
    pub fn build(self) -> Result<Resolver, Error> {
        let Options { threshold, refinement } = self.options;
        if !(0.0..=1.0).contains(&threshold) {
            let cause = format!("the threshold is {threshold}, but must be from 0 to 1");
            return Err(Error::new(ErrorKind::Settings, cause));
        }
        if refinement.is_some_and(|settings| !settings.margin.is_finite()) {
            return Err(Error::new(ErrorKind::Settings, "the refinement's margin is not a finite number"));
        }
        let pool = Arc::new(thread_pool(self.threads)?);
        Ok(Resolver { model: Arc::new(pool.install(|| load(&self.model))?), pool, options: self.options })
    }
}

/// A pool of its own, so that rayon's global one is left to the application. 0 is one thread a core.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, Error> {
    let threads = match threads {
        0 => std::thread::available_parallelism().map_or(1, NonZero::get),
        1..=MAX_THREADS => threads,
        _ => return Err(Error::new(ErrorKind::Settings, format!("{threads} threads are more than {MAX_THREADS}"))),
    };
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("coref-{index}"));
    // A waiting thread runs other documents' work on top of its own stack.
    builder.stack_size(16 << 20).build().map_err(|error| Error::new(ErrorKind::Settings, error))
}
