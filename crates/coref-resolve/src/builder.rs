use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use coref_model::{Download, Sources};
use rayon::ThreadPool;

use crate::decode::Options;
use crate::{Device, Error, ErrorKind, ModelSource, Resolver, load};

const MAX_THREADS: usize = 1024;

/// The choices behind a [`Resolver`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    model: ModelSource,
    sources: Sources,
    threads: usize,
    device: Device,
    options: Options,
}

impl Builder {
    /// The model. The default is the built-in one.
    pub fn model(self, model: ModelSource) -> Self {
        Self { model, ..self }
    }

    /// Reads the model's pretrained encoder from this folder, instead of fetching it. The folder
    /// holds `config.json`, `tokenizer.json` and `model.safetensors`, whose hashes are checked.
    pub fn encoder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.sources.encoder = Some(folder.into());
        self
    }

    /// Hears of the bytes that arrive while [`build`](Self::build) fetches a pretrained encoder.
    pub fn on_download(mut self, listener: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.sources.on_download = Some(Arc::new(listener));
        self
    }

    /// The size of the resolver's own thread pool, up to 1,024. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Where the model runs. The default is the processor. One that is absent fails [`build`](Self::build).
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Drops links whose probability is below this, which trades recall for precision. The default is 0.
    pub fn threshold(mut self, threshold: f32) -> Self {
        self.options.threshold = threshold;
        self
    }

    /// Also gives the entities that are mentioned only once. Off by default.
    pub fn singletons(mut self, singletons: bool) -> Self {
        self.options.singletons = singletons;
        self
    }

    /// Checks each small cluster afterwards, and drops the mention that fits it worst. Off by default.
    pub fn refinement(mut self, settings: impl Into<Option<coref_refine::Settings>>) -> Self {
        self.options.refinement = settings.into();
        self
    }

    /// Opens the model and starts the threads.
    pub fn build(self) -> Result<Resolver, Error> {
        self.options.validate()?;
        let pool = Arc::new(thread_pool(self.threads, self.device)?);
        Ok(Resolver {
            model: Arc::new(pool.install(|| load(&self.model, &self.sources))?),
            pool,
            device: self.device,
            options: self.options,
        })
    }
}

/// A pool of its own, so that rayon's global one is left to the application. 0 is one thread a core.
pub fn thread_pool(threads: usize, device: Device) -> Result<ThreadPool, Error> {
    let threads = match threads {
        0 => std::thread::available_parallelism().map_or(1, NonZero::get),
        1..=MAX_THREADS => threads,
        _ => {
            return Err(Error::new(
                ErrorKind::Settings,
                format!("{threads} threads are more than {MAX_THREADS}"),
            ));
        }
    };
    let builder =
        coref_ops::threads_on(device).map_err(|cause| Error::new(ErrorKind::Settings, cause))?;
    let builder = builder.num_threads(threads).thread_name(|index| format!("coref-{index}"));
    // A waiting thread runs other documents' work on top of its own stack.
    builder
        .stack_size(16 << 20)
        .build()
        .map_err(|error| Error::caused_by(ErrorKind::Settings, error))
}
