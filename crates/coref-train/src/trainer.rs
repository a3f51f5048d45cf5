use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coref_core::Document;
use coref_model::config::Checkpoint;
use coref_model::{
    Download, Learner, Lexicon, Model, Parameters, Sources, Tagger, Tensors, WordTable, files,
};
use coref_resolve::{Device, ModelSource, load, thread_pool};

use crate::checkpoint::{RESTART, Run, State};
use crate::error::Result;
use crate::fit::{Listener, fit};
use crate::ranker_task::RankerTask;
use crate::tagger_task::{TaggerTask, tagger_config};
use crate::{Config, Dataset, Error, Event, Report, embeddings, labels, tuning};

const CHECKPOINT: &str = "checkpoint.safetensors";
const CACHE: &str = "encoder-cache";
const TAGGER_CHECKPOINT: &str = "tagger-checkpoint.safetensors";

/// One training run.
#[derive(Debug, Clone)]
#[must_use]
pub struct Trainer {
    config: Config,
    data: Dataset,
    init: Option<ModelSource>,
    embeddings: Option<Checkpoint>,
    sources: Sources,
    threads: usize,
    device: Device,
    restart: bool,
    pub(crate) tagger_checkpoint: Option<PathBuf>,
}

impl Trainer {
    /// A run from random weights, with the built-in word table, on every core.
    pub fn new(config: Config, data: Dataset) -> Self {
        Self {
            config,
            data,
            init: None,
            embeddings: None,
            sources: Sources::default(),
            threads: 0,
            device: Device::Cpu,
            restart: false,
            tagger_checkpoint: None,
        }
    }

    /// Fine-tunes this model. Its architecture takes the place of the configuration's.
    pub fn init(self, model: ModelSource) -> Self {
        Self { init: Some(model), ..self }
    }

    /// Makes the word table from an uncased BERT checkpoint's `model.safetensors` and `vocab.txt`.
    pub fn embeddings(self, checkpoint: Checkpoint) -> Self {
        Self { embeddings: Some(checkpoint), ..self }
    }

    /// Reads the pretrained encoder from this folder, instead of where the configuration says.
    pub fn encoder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.sources.encoder = Some(folder.into());
        self
    }

    /// Keeps the output of a transformer's frozen layers in this folder, for other runs to share.
    /// Without it they are kept in the model's folder until the run ends.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.sources.cache = Some(folder.into());
        self
    }

    /// Hears of the bytes that arrive while a checkpoint is fetched.
    pub fn on_download(mut self, listener: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.sources.on_download = Some(Arc::new(listener));
        self
    }

    /// The number of threads; 0 is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Where the networks run. On a GPU, a seed does not give exactly the same weights twice.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Starts afresh, even in a folder that holds a checkpoint, a model or other files.
    pub fn restart(self, restart: bool) -> Self {
        Self { restart, ..self }
    }

    /// Trains, keeping the best model so far and a checkpoint in the folder `out`.
    ///
    /// If `out` has a checkpoint of the same run, training goes on from there. If the listener
    /// breaks, a checkpoint is written and the error [is stopped](Error::is_stopped).
    pub fn run(
        mut self,
        out: impl AsRef<Path>,
        mut listener: impl FnMut(Event<'_>) -> ControlFlow<()> + Send,
    ) -> std::result::Result<Report, Error> {
        let out = out.as_ref();
        let own_cache = self
            .sources
            .cache
            .is_none()
            .then(|| self.sources.cache.insert(out.join(CACHE)).clone());
        let report =
            thread_pool(self.threads, self.device)?.install(|| self.train(out, &mut listener))?;
        if let Some(cache) = own_cache.filter(|cache| cache.exists()) {
            std::fs::remove_dir_all(&cache)
                .map_err(|error| coref_model::Error::file(cache, error))?;
        }
        Ok(report)
    }

    /// Makes every check of the data, the settings and the files that they name, without training.
    pub(crate) fn check(mut self) -> Result<()> {
        self.check_data()?;
        thread_pool(self.threads, self.device)?.install(|| self.open_model()).map(drop)
    }

    fn train(mut self, out: &Path, listener: Listener<'_>) -> Result<Report> {
        self.check_data()?;
        let (lexicon, initial) = self.open_model()?;
        self.claim(out)?;
        let (tagger, tagger_accuracy) = match &initial {
            None if !self.config.model.tagged_columns.is_empty() => {
                self.train_tagger(&lexicon, out, listener)?
            }
            _ => Default::default(),
        };
        let (config, mut data) = (&self.config, self.data);
        let run = Run { config: config.clone(), inputs: fingerprint(&data, initial.as_ref())? };

        let (mut tagger, mut start) = (tagger, Tensors::new());
        for (name, tensor) in initial.iter().flatten() {
            if name.starts_with("tagger") { &mut tagger } else { &mut start }
                .insert(name.clone(), tensor.clone());
        }
        if initial.is_none() {
            let documents: Vec<_> = data.train.iter().map(|example| &example.document).collect();
            start = lexicon.starting_weights(&config.model, &documents)?;
        }
        let parameters = Parameters::trainable(start, config.training.seed);
        let learner =
            Learner::new(&parameters, &config.model, &lexicon, labels::objective(config, &data))?;
        let mut state = State::new(run, parameters.into_variables());

        let untrained = state.snapshot()?.into_iter().chain(tagger.clone()).collect();
        annotate(&Model::new(config.model.clone(), lexicon.clone(), untrained)?, &mut data)?;
        let (genres, starts_trained) = (labels::genres(&data), initial.is_some());
        let task = RankerTask {
            config,
            lexicon: &lexicon,
            data: &data,
            learner,
            genres,
            tagger,
            out,
            starts_trained,
        };
        fit(&task, &mut state, &out.join(CHECKPOINT), listener)?;

        let (best, mut tuned) = (task.model(&state.best)?, config.model.clone());
        let dev;
        (tuned.decoding, dev) = match config.training.tune {
            true => tuning::tune(&best, &data.dev)?,
            false => (tuned.decoding.clone(), tuning::score(&best, &data.dev)?),
        };
        Model::new(tuned, lexicon.clone(), best.weights().clone())?.save(out)?;
        Ok(Report {
            history: state.progress.history,
            best_step: state.progress.best_step,
            dev,
            tagger_accuracy,
        })
    }

    fn check_data(&mut self) -> Result<()> {
        let data = &mut self.data;
        data.train.retain(|example| !example.document.words().is_empty());
        data.extra.retain(|example| !example.document.words().is_empty());
        data.unlabelled.retain(|document| !document.words().is_empty());
        let has_link = |document: &Document| {
            document.clusters().iter().any(|cluster| cluster.spans().len() > 1)
        };
        if !data.train.iter().any(|example| has_link(&example.document)) {
            return Err(Error::new("no training document has a cluster of two or more mentions"));
        }
        if !data.dev.iter().any(has_link) {
            return Err(Error::new("no dev document has a cluster of two or more mentions"));
        }
        if !data.unlabelled.is_empty() && self.config.training.adversary.is_none() {
            return Err(Error::new(
                "unlabelled text is only read by `training.adversary`, which is not set",
            ));
        }
        self.config.validate()
    }

    /// Settles the architecture, opens its files, and gives the starting weights if there are any.
    fn open_model(&mut self) -> Result<(Arc<Lexicon>, Option<Tensors>)> {
        if let Some(source) = &self.init {
            if self.embeddings.is_some() {
                return Err(Error::new(
                    "a model that is fine-tuned keeps its word table, so it takes no embeddings",
                ));
            }
            let model = load(source, &self.sources)?;
            self.config.model = model.config().clone();
            let known = &self.config.model.words.other_schemes;
            let mut schemes =
                self.data.train.iter().chain(&self.data.extra).filter_map(|e| e.scheme.as_ref());
            if let Some(scheme) = schemes.find(|scheme| !known.contains(scheme)) {
                return Err(Error::new(format_args!(
                    "the model to fine-tune does not know the scheme `{scheme}`"
                )));
            }
            return Ok((model.lexicon().clone(), Some(model.weights().clone())));
        }
        labels::complete(&mut self.config, &self.data)?;
        let table: Option<Arc<WordTable>> = match &self.embeddings {
            Some(checkpoint) => Some(Arc::new(embeddings::word_table(checkpoint, &self.sources)?)),
            None if self.config.model.words.table => {
                load(&ModelSource::default(), &Sources::default())?.lexicon().table()
            }
            None => None,
        };
        Ok((Arc::new(Lexicon::open(&mut self.config.model, table, &self.sources)?), None))
    }

    /// Checks that the folder is ours to write in.
    fn claim(&self, out: &Path) -> Result<()> {
        let checkpoints = [CHECKPOINT, TAGGER_CHECKPOINT].map(|name| out.join(name));
        let mut existing = checkpoints.iter().filter(|path| path.exists());
        if self.restart {
            return existing.try_for_each(|path| {
                std::fs::remove_file(path).map_err(|e| coref_model::Error::file(path, e).into())
            });
        }
        let is_free =
            !out.exists() || out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if is_free || existing.next().is_some() || out.join(CACHE).exists() {
            return Ok(());
        }
        Err(Error::new(format_args!(
            "{}: it exists, and holds no checkpoint to resume; {RESTART}",
            out.display()
        )))
    }

    fn train_tagger(
        &self,
        lexicon: &Arc<Lexicon>,
        out: &Path,
        listener: Listener<'_>,
    ) -> Result<(Tensors, BTreeMap<String, f64>)> {
        let config = tagger_config(&self.config);
        let parameters = Parameters::trainable(Tensors::new(), config.training.seed);
        let tagger = Tagger::new(&parameters, &config.model, lexicon)?;
        let task = TaggerTask { config: &config, lexicon, data: &self.data, tagger };
        let labelled = Dataset::new(self.data.train.clone(), self.data.dev.clone());
        let run = Run { config: config.clone(), inputs: fingerprint(&labelled, None)? };
        let mut state = State::new(run, parameters.into_variables());
        let checkpoint =
            self.tagger_checkpoint.clone().unwrap_or_else(|| out.join(TAGGER_CHECKPOINT));
        fit(&task, &mut state, &checkpoint, listener)?;
        let accuracy = task.accuracy(&state.best)?;
        Ok((state.best, accuracy))
    }
}

/// Gives every document the tags and categories that it lacks, once rather than at each step.
fn annotate(model: &Model, data: &mut Dataset) -> Result<()> {
    let labelled =
        data.train.iter_mut().chain(&mut data.extra).map(|example| &mut example.document);
    for document in labelled.chain(&mut data.dev).chain(&mut data.unlabelled) {
        if let std::borrow::Cow::Owned(annotated) = model.annotate(document)? {
            *document = annotated;
        }
    }
    Ok(())
}

/// A hash of the documents' words and clusters, and of the starting weights.
pub(crate) fn fingerprint(data: &Dataset, initial: Option<&Tensors>) -> Result<String> {
    let hash = |document: &Document| {
        let spans: Vec<_> = document.clusters().iter().map(|cluster| cluster.spans()).collect();
        Ok(files::sha256(&serde_json::to_vec(&(document.words(), spans)).map_err(Error::new)?))
    };
    let labelled = [&data.train, &data.extra]
        .map(|examples| examples.iter().map(|e| hash(&e.document)).collect());
    let others =
        [&data.dev, &data.unlabelled].map(|documents| documents.iter().map(hash).collect());
    let hashes = labelled.into_iter().chain(others).collect::<Result<Vec<Vec<String>>>>()?;
    let weights = initial
        .map(|weights| files::encode_tensors(weights, candle_core::DType::F32, None))
        .transpose()?;
    Ok(files::sha256(
        &serde_json::to_vec(&(hashes, weights.map(|bytes| files::sha256(&bytes))))
            .map_err(Error::new)?,
    ))
}
