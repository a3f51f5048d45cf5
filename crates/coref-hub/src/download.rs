//! One file's bytes, from the server into a blob.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;

use crate::Error;
use crate::cache::{self, Cache};
use crate::client::{Client, Remote};
use crate::hash::{Sha256, is_sha256};
use crate::request::Wanted;

/// How many connections in a row may drop without getting further into the file.
const MAX_FRUITLESS_TRIES: usize = 2;

/// How far a download has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The file's path in its repository.
    pub file: &'a str,
    /// The bytes that have arrived. It falls back to 0 if the download has to start again.
    pub bytes: u64,
    /// The file's size, where the server gives it.
    pub total: Option<u64>,
}

pub(crate) struct Download<'a> {
    pub client: &'a Client,
    pub cache: &'a Cache,
    pub wanted: &'a Wanted,
    pub remote: &'a Remote,
    pub progress: &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
}

impl Download<'_> {
    /// Makes sure that the cache has a good blob of the file.
    pub fn run(mut self) -> Result<(), Error> {
        let (cache, remote, wanted) = (self.cache, self.remote, self.wanted);
        let etag = &remote.etag;
        let announced = Some(etag.as_str()).filter(|etag| is_sha256(etag));
        let expected = wanted.sha256.as_deref().or(announced);
        let check = |found: &str| match expected {
            Some(expected) if expected != found => Err(Error::Hash {
                url: remote.url.clone(),
                expected: expected.to_owned(),
                found: found.to_owned(),
            }),
            _ => Ok(()),
        };
        announced.map_or(Ok(()), check)?;

        let _lock = cache.lock(etag, || {
            let sizes = cache.incomplete(etag).filter_map(|path| size_of_file(&path));
            self.report(sizes.max().unwrap_or(0))
        })?;
        let blob = cache.blob(etag);
        let is_whole = size_of_file(&blob).is_some_and(|size| size == remote.size.unwrap_or(size));
        if is_whole && has_hash(&blob, expected)? {
            return Ok(());
        }
        let mut file = cache::temporary(&blob, |name| File::create_new(name))?;
        check(&self.receive(file.as_file_mut(), &blob)?)?;
        file.as_file().sync_all().map_err(Error::io(&blob))?;
        cache::rename(file, &blob)
    }

    /// Writes the whole file, over as many connections as that takes, and returns its hash.
    fn receive(&mut self, file: &mut File, path: &Path) -> Result<String, Error> {
        let Remote { url, size, .. } = self.remote;
        let mut buffer = vec![0; 1 << 16];
        let (mut hash, mut bytes) = (Sha256::new(), 0);
        let (mut furthest, mut fruitless) = (0, 0);
        loop {
            let (start, body) = self.client.open(self.remote, bytes)?;
            if start != bytes {
                file.set_len(0).and_then(|()| file.rewind()).map_err(Error::io(path))?;
                (hash, bytes) = (Sha256::new(), 0);
            }
            self.report(bytes)?;
            let mut body = body.into_reader();
            let failure = loop {
                let chunk = match body.read(&mut buffer) {
                    Ok(0) if size.is_none() => return Ok(hash.finish()),
                    Ok(0) | Err(_) if *size == Some(bytes) => return Ok(hash.finish()),
                    Ok(0) => break Error::network(url, format!("it ended after {bytes} bytes")),
                    Ok(count) => &buffer[..count],
                    Err(error) => break self.client.failure(url, error.into()),
                };
                bytes += chunk.len() as u64;
                if size.is_some_and(|size| bytes > size) {
                    return Err(Error::protocol(url, "the file is longer than the server said"));
                }
                file.write_all(chunk).map_err(Error::io(path))?;
                hash.update(chunk);
                self.report(bytes)?;
            };
            fruitless = if bytes > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(bytes);
            if fruitless == MAX_FRUITLESS_TRIES {
                return Err(failure);
            }
        }
    }

    fn report(&mut self, bytes: u64) -> Result<(), Error> {
        let progress = Progress { file: &self.wanted.name, bytes, total: self.remote.size };
        (self.progress)(progress).continue_value().ok_or(Error::Cancelled)
    }
}

fn size_of_file(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}

/// Whether the file has this hash, if one is named.
pub(crate) fn has_hash(path: &Path, sha256: Option<&str>) -> Result<bool, Error> {
    let Some(sha256) = sha256 else { return Ok(true) };
    Ok(Sha256::of_file(path).map_err(Error::io(path))? == sha256)
}
