use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use coref_core::Document;
use coref_features::{Passage, Vectors, windows};
use coref_wiki::Index;

use crate::config::{ModelConfig, OutsideFile};
use crate::encoder::Contextual;
use crate::files::sha256_of_file;
use crate::ranker::RANKER;
use crate::{Error, Result, Sources, Tensors, Transformer, WordTable};

/// The documents that a transformer's statistics are taken from.
const SAMPLE: usize = 16;

/// All that a model knows of words without training: its table, and the outside files, opened.
pub struct Lexicon {
    pub(crate) table: Option<Arc<WordTable>>,
    pub(crate) transformer: Option<Arc<Transformer>>,
    pub(crate) index: Option<Index>,
    pub(crate) vectors: Vec<Arc<Vectors>>,
    pub(crate) category_vectors: Vec<Arc<Vectors>>,
}

impl Lexicon {
    /// Opens every file that the configuration names. A hash is checked, or else filled in.
    pub fn open(
        config: &mut ModelConfig,
        table: Option<Arc<WordTable>>,
        sources: &Sources,
    ) -> Result<Self> {
        config.validate()?;
        if let (Some(folder), None) = (&sources.encoder, &config.words.transformer) {
            return Err(Error::file(folder, "the model reads no pretrained encoder"));
        }
        let precision = config.precision();
        let transformer = config
            .words
            .transformer
            .as_mut()
            .map(|config| Transformer::open(config, sources, precision));
        let transformer = transformer.transpose()?.map(Arc::new);
        config.outside_files().try_for_each(pin)?;
        let words = &config.words;
        if words.table && table.is_none() {
            return Err(Error::Invalid("`words.table` is set, but there is no word table".into()));
        }
        let mut opened: Vec<(&OutsideFile, Arc<Vectors>)> = Vec::new();
        for file in words.vectors.iter().chain(words.categories.iter().flat_map(|c| &c.vectors)) {
            let twin =
                opened.iter().find(|(other, _)| *other == file).map(|(_, twin)| twin.clone());
            opened.push((file, twin.map_or_else(|| read_vectors(file), Ok)?));
        }
        let mut vectors: Vec<_> = opened.into_iter().map(|(_, vectors)| vectors).collect();
        let category_vectors = vectors.split_off(words.vectors.len());
        let index = words.categories.as_ref().map(|categories| Index::open(&categories.index.path));
        Ok(Self {
            table: table.filter(|_| words.table),
            transformer,
            index: index.transpose()?,
            vectors,
            category_vectors,
        })
    }

    /// The weights of a new ranker that start from its training documents, rather than at random.
    pub fn starting_weights(
        &self,
        config: &ModelConfig,
        documents: &[&Document],
    ) -> Result<Tensors> {
        let Some((settings, transformer)) =
            config.words.transformer.as_ref().zip(self.transformer.as_ref())
        else {
            return Ok(Tensors::new());
        };
        let sample = documents.iter().step_by(documents.len().div_ceil(SAMPLE).max(1));
        let passages = sample.filter_map(|document| {
            Some(Passage::new(document, windows(document, config.decoding.window).pop()?))
        });
        Contextual::standard_mix(
            &format!("{RANKER}.words.transformer"),
            settings,
            transformer,
            &passages.collect::<Vec<_>>(),
        )
    }

    /// The word table, which another model can share.
    pub fn table(&self) -> Option<Arc<WordTable>> {
        self.table.clone()
    }
}

fn pin(file: &mut OutsideFile) -> Result<()> {
    let found = sha256_of_file(&file.path)?;
    if *file.sha256.get_or_insert_with(|| found.clone()) != found {
        return Err(Error::wrong_hash(&file.path));
    }
    file.path = std::path::absolute(&file.path).map_err(|error| Error::file(&file.path, error))?;
    Ok(())
}

fn read_vectors(OutsideFile { path, .. }: &OutsideFile) -> Result<Arc<Vectors>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    Vectors::read(BufReader::new(file)).map(Arc::new).map_err(|error| Error::file(path, error))
}
