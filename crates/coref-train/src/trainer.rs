use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coref_model::config::Checkpoint;
use coref_model::{Download, Lexicon, Model, Parameters, Sources, Tagger, Tensors, WordTable};
use coref_resolve::{Device, ModelSource, load, thread_pool};

use crate::augment::Augmenter;
use crate::batches::Batches;
use crate::checkpoint::{Run, State, Stored};
use crate::dataset::has_link;
use crate::error::Result;
use crate::fit::{Listener, fit};
use crate::learner::Learner;
use crate::out_folder::{CACHE, CHECKPOINT, Claim, TAGGER_CHECKPOINT};
use crate::ranker_task::RankerTask;
use crate::tagger_task::{TaggerTask, tagger_config};
use crate::teacher::Teacher;
use crate::{
    Config, Dataset, Domains, Error, Event, Marks, Report, embeddings, fingerprint, labels, resume,
    tuning,
};

/// One training run.
#[derive(Debug, Clone)]
#[must_use]
pub struct Trainer {
    config: Config,
    data: Dataset,
    init: Option<ModelSource>,
    teacher: Option<ModelSource>,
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
            teacher: None,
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

    /// Has this model give soft labels to the documents that mark [nothing](Marks::Nothing).
    pub fn teacher(self, model: ModelSource) -> Self {
        Self { teacher: Some(model), ..self }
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

    /// Keeps the output of a transformer's frozen layers, and a teacher's labels, in this folder, for other runs to share.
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
        thread_pool(self.threads, self.device)?.install(|| self.open_model(None)).map(drop)
    }

    fn train(mut self, out: &Path, listener: Listener<'_>) -> Result<Report> {
        self.check_data()?;
        let stored = if self.restart { None } else { Stored::read(&out.join(CHECKPOINT))? };
        if let Some(stored) = stored.as_ref().filter(|stored| stored.is_first_run()) {
            resume::as_version_1(&mut self.data, &stored.progress.run.config);
        }
        let (lexicon, initial) = self.open_model(stored.as_ref())?;
        let cache = self.sources.cache.clone().unwrap_or_else(|| out.join(CACHE));
        let teacher = self
            .teacher
            .as_ref()
            .map(|model| Teacher::open(model, &self.sources, cache))
            .transpose()?;
        let _claim = Claim::new(out, self.restart)?;
        let (tagger, tagger_accuracy) = match &initial {
            None if !self.config.model.tagged_columns.is_empty() => {
                self.train_tagger(&lexicon, out, listener)?
            }
            _ => Default::default(),
        };
        let (config, mut data) = (&self.config, self.data);
        let start_hash =
            match self.init.as_ref().and_then(|model| resume::shipped(model, stored.as_ref())) {
                Some(name) => Some(name.to_owned()),
                None => initial.as_ref().map(fingerprint::weights).transpose()?,
            };
        let models = [start_hash.as_deref(), teacher.as_ref().map(|teacher| teacher.hash.as_str())];
        let run = Run { config: config.clone(), inputs: fingerprint::everything(&data, &models)? };
        let old_inputs = fingerprint::words_and_clusters(&data, start_hash.as_deref())?;

        let (mut tagger, mut start) = (tagger, Tensors::new());
        for (name, tensor) in initial.iter().flatten() {
            if name.starts_with("tagger") { &mut tagger } else { &mut start }
                .insert(name.clone(), tensor.clone());
        }
        if initial.is_none() || config.training.add_layers > 0 {
            let documents: Vec<_> = data.main_examples().map(|example| &example.document).collect();
            start = lexicon
                .starting_weights(&config.model, &documents)?
                .into_iter()
                .chain(start)
                .collect();
        }
        let parameters = Parameters::trainable(start, config.training.seed);
        let learner =
            Learner::new(&parameters, &config.model, &lexicon, labels::objective(config, &data))?;
        let variables = &parameters.into_variables();
        let mut state = State::new(run, variables);
        stored.map(|stored| state.restore(stored, &old_inputs)).transpose()?;

        let untrained = state.snapshot()?.into_iter().chain(tagger.clone()).collect();
        annotate(&Model::new(config.model.clone(), lexicon.clone(), untrained)?, &mut data)?;
        let starts_trained = initial.is_some() && config.training.add_layers == 0;
        let task = RankerTask {
            config,
            lexicon: &lexicon,
            data: &data,
            batches: Batches::new(config, &data),
            augmenter: Augmenter::new(config.training.augment, &data),
            teacher,
            learner,
            variables,
            domains: labels::DomainNumbers::new(config, &data),
            tagger,
            out,
            starts_trained,
        };
        fit(&task, &mut state, &out.join(CHECKPOINT), listener)?;

        let (best, mut tuned) = (task.model(&state.best)?, config.model.clone());
        let dev;
        (tuned.decoding, dev) = match config.training.tune {
            true => tuning::tune(&best, &data, config.training.weigh_entities)?,
            false => (tuned.decoding.clone(), tuning::score(&best, &data)?),
        };
        Model::new(tuned, lexicon.clone(), best.weights().clone())?.save(out)?;
        Ok(Report {
            history: state.progress.history,
            best_step: state.progress.best_step,
            dev_sets: dev.by_set(),
            dev: dev.together(),
            tagger_accuracy,
        })
    }

    fn check_data(&mut self) -> Result<()> {
        let data = &mut self.data;
        data.lists_mut()
            .for_each(|list| list.retain(|example| !example.document.words().is_empty()));
        data.unlabelled.retain(|document| !document.words().is_empty());
        if !data
            .main_examples()
            .any(|example| has_link(&example.document) || example.marks == Marks::Nothing)
        {
            return Err(Error::new("no training document has a cluster of two or more mentions"));
        }
        let unlinked =
            data.all_dev().find(|(_, set)| !set.iter().any(has_link)).map(|(name, _)| name);
        if let Some(name) = unlinked.or(data.all_dev().next().is_none().then_some("dev")) {
            return Err(Error::new(format_args!(
                "no {name} document has a cluster of two or more mentions"
            )));
        }
        if let Some(corpus) =
            data.corpora.iter().find(|corpus| !(corpus.weight > 0.0 && corpus.weight <= 1000.0))
        {
            return Err(Error::new(format_args!(
                "the weight of `{}` must be above 0 and at most 1000",
                corpus.name
            )));
        }
        if data.examples().any(|example| example.marks == Marks::Nothing) != self.teacher.is_some()
        {
            return Err(Error::new("a teacher needs text to label, and such text needs a teacher"));
        }
        let teaches_mentions = |marks| matches!(marks, Marks::Mentions | Marks::Nothing);
        if self.init.is_none() && !data.examples().any(|example| teaches_mentions(example.marks)) {
            if data.examples().all(|example| example.marks == Marks::Partial) {
                return Err(Error::new(
                    "partial labels cannot teach a new model what a mention is; fine-tune one instead",
                ));
            }
            // Nothing else would say which spans are not mentions.
            let chains =
                data.lists_mut().flatten().filter(|example| example.marks == Marks::Chains);
            chains.for_each(|example| example.marks = Marks::Mentions);
        }
        if !data.unlabelled.is_empty() && self.config.training.adversary.is_none() {
            return Err(Error::new(
                "unlabelled text is only read by `training.adversary`, which is not set",
            ));
        }
        let domains = self.config.training.adversary.as_ref().map(|adversary| adversary.domains);
        if data.unlabelled.is_empty() && domains == Some(Domains::Target) {
            return Err(Error::new(
                "`training.adversary.domains` is `target`, which needs unlabelled text",
            ));
        }
        self.config.validate()
    }

    /// Settles the architecture, opens its files, and gives the starting weights if there are any.
    fn open_model(&mut self, stored: Option<&Stored>) -> Result<(Arc<Lexicon>, Option<Tensors>)> {
        if let Some(source) = &self.init {
            if self.embeddings.is_some() {
                return Err(Error::new(
                    "a model that is fine-tuned keeps its word table, so it takes no embeddings",
                ));
            }
            let model = load(source, &self.sources)?;
            if let Some(stored) = stored.filter(|_| resume::shipped(source, None).is_some()) {
                self.config.model = stored.progress.run.config.model.clone();
                return Ok((self.reopen(&model)?, Some(Tensors::new())));
            }
            self.config.model = model.config().clone();
            let mut weights = model.weights().clone();
            for scheme in self.data.examples().filter_map(|example| example.scheme.as_ref()) {
                coref_model::network::add_scheme(&mut self.config.model, &mut weights, scheme)?;
            }
            let added = self.config.training.add_layers;
            if added > 0 {
                let transformer = self.config.model.words.transformer.as_mut();
                let transformer = transformer.ok_or_else(|| {
                    Error::new("`training.add_layers` needs a model with a transformer")
                })?;
                transformer.layers += added;
                transformer.tuned_layers += added;
                transformer.taps.push(transformer.layers);
            }
            return Ok((self.reopen(&model)?, Some(weights)));
        }
        if self.config.training.add_layers > 0 {
            return Err(Error::new("`training.add_layers` needs a model to fine-tune"));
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

    /// The model's own lexicon, unless the configuration now names other files, layers or rounding.
    fn reopen(&mut self, model: &Model) -> Result<Arc<Lexicon>> {
        let (ours, theirs) = (&self.config.model, model.config());
        if (&ours.words.transformer, ours.int8) == (&theirs.words.transformer, theirs.int8) {
            return Ok(model.lexicon().clone());
        }
        Ok(Arc::new(Lexicon::open(&mut self.config.model, model.lexicon().table(), &self.sources)?))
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
        let variables = &parameters.into_variables();
        let task = TaggerTask { config: &config, lexicon, data: &self.data, tagger, variables };
        let labelled = Dataset { extra: Vec::new(), unlabelled: Vec::new(), ..self.data.clone() };
        let run = Run { config: config.clone(), inputs: fingerprint::everything(&labelled, &[])? };
        let mut state = State::new(run, variables);
        let checkpoint =
            self.tagger_checkpoint.clone().unwrap_or_else(|| out.join(TAGGER_CHECKPOINT));
        if let Some(stored) = Stored::read(&checkpoint)? {
            state.restore(stored, &fingerprint::words_and_clusters(&labelled, None)?)?;
        }
        fit(&task, &mut state, &checkpoint, listener)?;
        let accuracy = task.accuracy(&state.best)?;
        Ok((state.best, accuracy))
    }
}

/// Gives every document the tags and categories that it lacks, once rather than at each step.
fn annotate(model: &Model, data: &mut Dataset) -> Result<()> {
    let Dataset { train, extra, corpora, dev, dev_sets, unlabelled, .. } = data;
    let weighted = corpora.iter_mut().flat_map(|corpus| &mut corpus.examples);
    let labelled =
        train.iter_mut().chain(extra).chain(weighted).map(|example| &mut example.document);
    for document in labelled.chain(dev).chain(dev_sets.values_mut().flatten()).chain(unlabelled) {
        if let std::borrow::Cow::Owned(annotated) = model.annotate(document)? {
            *document = annotated;
        }
    }
    Ok(())
}
