use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use coref_features::Vectors;

use crate::config::{ModelConfig, OutsideFile};
use crate::files::sha256_of_file;
use crate::{Error, Result, WordTable};

/// All that a model knows of words without training: its table, and the outside files, opened.
pub struct Lexicon {
    pub(crate) table: Option<Arc<WordTable>>,
    pub(crate) vectors: Vec<Arc<Vectors>>,
    pub(crate) category_vectors: Vec<Arc<Vectors>>,
}

impl Lexicon {
    /// Opens every file that the configuration names. A hash is checked, or else filled in.
    pub fn open(config: &mut ModelConfig, table: Option<Arc<WordTable>>) -> Result<Self> {
        config.outside_files().try_for_each(pin)?;
        let words = &config.words;
        if words.table && table.is_none() {
            return Err(Error::Invalid("`words.table` is set, but there is no word table".into()));
        }
        let mut opened: Vec<(&OutsideFile, Arc<Vectors>)> = Vec::new();
        for file in words.vectors.iter().chain(words.categories.iter().flat_map(|c| &c.vectors)) {
            let twin = opened.iter().find(|(other, _)| *other == file).map(|(_, twin)| twin.clone());
            opened.push((file, twin.map_or_else(|| read_vectors(file), Ok)?));
        }
        let mut vectors: Vec<_> = opened.into_iter().map(|(_, vectors)| vectors).collect();
        let category_vectors = vectors.split_off(words.vectors.len());
        Ok(Self { table: table.filter(|_| words.table), vectors, category_vectors })
    }

    /// The word table, which another model can share.
    pub fn table(&self) -> Option<Arc<WordTable>> {
        self.table.clone()
    }
}

fn pin(file: &mut OutsideFile) -> Result<()> {
    let found = sha256_of_file(&file.path)?;
    if *file.sha256.get_or_insert_with(|| found.clone()) != found {
        let cause = "this is not the file that the model was trained with: its SHA-256 differs";
        return Err(Error::file(&file.path, cause));
    }
    file.path = std::path::absolute(&file.path).map_err(|error| Error::file(&file.path, error))?;
    Ok(())
}

fn read_vectors(OutsideFile { path, .. }: &OutsideFile) -> Result<Arc<Vectors>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    Vectors::read(BufReader::new(file)).map(Arc::new).map_err(|error| Error::file(path, error))
}
