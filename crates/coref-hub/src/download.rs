//! One file's bytes, from the server into a blob.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;
use crate::cache::{self, Cache};
use crate::client::{Client, Remote};
use crate::hash::{Sha256, is_sha256};
use crate::progress::{Listener, Progress};
use crate::request::Wanted;
use crate::retry::Failure;
use crate::verified::is_good;

pub(crate) struct Download<'a, 'b> {
    pub client: &'a Client,
    pub cache: &'a Cache,
    pub wanted: &'a Wanted,
    pub remote: &'a Remote,
    pub listener: &'a mut Listener<'b>,
}

/// As much of the file as has arrived.
struct Part {
    file: NamedTempFile<File>,
    hash: Sha256,
    bytes: u64,
}

impl Part {
    fn new(blob: &Path) -> Result<Self, Error> {
        let file = cache::temporary(blob, |name| File::create_new(name))?;
        Ok(Self { file, hash: Sha256::new(), bytes: 0 })
    }

    /// Takes over what an earlier process left.
    fn adopt(blob: &Path, leftover: &Path) -> Option<Self> {
        let mut file = File::options().read(true).write(true).open(leftover).ok()?;
        let mut hash = Sha256::new();
        let bytes = io::copy(&mut file, &mut hash).ok()?;
        let name = cache::temporary(blob, |name| fs::rename(leftover, name)).ok()?;
        Some(Self { file: NamedTempFile::from_parts(file, name.into_temp_path()), hash, bytes })
    }

    fn clear(&mut self) -> io::Result<()> {
        (self.hash, self.bytes) = (Sha256::new(), 0);
        self.file.as_file().set_len(0).and_then(|()| self.file.rewind())
    }
}

impl<'a> Download<'a, '_> {
    /// Makes sure that the cache has a good blob of the file.
    pub fn run(mut self) -> Result<(), Error> {
        let (cache, remote) = (self.cache, self.remote);
        let etag = &remote.etag;
        self.announced().map_or(Ok(()), |announced| self.check(announced))?;
        let lock = cache.lock(etag, || {
            let sizes = cache.incomplete(etag).filter_map(|path| size_of_file(&path));
            self.report(sizes.max().unwrap_or(0))
        })?;
        let blob = cache.blob(etag);
        let is_whole = size_of_file(&blob).is_some_and(|size| size == remote.size.unwrap_or(size));
        if is_whole && is_good(cache, &blob, self.expected())? {
            return Ok(());
        }
        match lock.as_ref().and_then(|_| self.take_leftover(&blob)) {
            Some(part) => match self.complete(part, &blob) {
                // What was left may have been damaged, which is no fault of the server's.
                Err(Error::Hash { .. }) => self.complete(Part::new(&blob)?, &blob),
                outcome => outcome,
            },
            None => self.complete(Part::new(&blob)?, &blob),
        }?;
        // Records the hash, so that the next start need not read the file.
        is_good(cache, &blob, self.expected()).map(drop)
    }

    fn announced(&self) -> Option<&'a str> {
        Some(self.remote.etag.as_str()).filter(|etag| is_sha256(etag))
    }

    fn expected(&self) -> Option<&'a str> {
        self.wanted.sha256.as_deref().or(self.announced())
    }

    fn check(&self, found: &str) -> Result<(), Error> {
        match self.expected() {
            Some(expected) if expected != found => Err(Error::Hash {
                url: self.remote.url.clone(),
                expected: expected.to_owned(),
                found: found.to_owned(),
            }),
            _ => Ok(()),
        }
    }

    /// Only a size and a hash can tell whether another process's bytes were right.
    fn can_resume_later(&self) -> bool {
        self.expected().is_some() && self.remote.size.is_some()
    }

    /// The longest unfinished download. The rest are removed, since the lock says they are dead.
    fn take_leftover(&self, blob: &Path) -> Option<Part> {
        let leftovers: Vec<_> = self.cache.incomplete(&self.remote.etag).collect();
        let usable = (leftovers.iter())
            .filter(|path| self.can_resume_later() && size_of_file(path) <= self.remote.size);
        let part = usable.max_by_key(|path| size_of_file(path)).and_then(|p| Part::adopt(blob, p));
        // Failing to remove one only wastes space.
        leftovers.iter().for_each(|leftover| drop(fs::remove_file(leftover)));
        part
    }

    fn complete(&mut self, mut part: Part, blob: &Path) -> Result<(), Error> {
        if let Err(error) = self.receive(&mut part, blob) {
            if matches!(error, Error::Network { .. }) && part.bytes > 0 && self.can_resume_later() {
                part.file.disable_cleanup(true);
            }
            return Err(error);
        }
        self.check(&part.hash.finish())?;
        part.file.as_file().sync_all().map_err(Error::io(blob))?;
        cache::rename(part.file, blob)
    }

    /// Writes the rest of the file, over as many connections as that takes.
    fn receive(&mut self, part: &mut Part, blob: &Path) -> Result<(), Error> {
        let (mut retries, mut furthest) = (self.client.retries(), part.bytes);
        while Some(part.bytes) != self.remote.size {
            let Err(failure) = self.receive_once(part, blob) else { break };
            if part.bytes > furthest {
                furthest = part.bytes;
                retries.reset();
            }
            retries.pause(failure, self.progress(part.bytes), self.listener)?;
        }
        Ok(())
    }

    fn receive_once(&mut self, part: &mut Part, blob: &Path) -> Result<(), Failure> {
        let Remote { url, size, .. } = self.remote;
        let (start, body) = self.client.open(self.remote, part.bytes)?;
        if start != part.bytes {
            part.clear().map_err(Error::io(blob))?;
        }
        self.report(part.bytes)?;
        let (mut body, mut buffer) = (body.into_reader(), vec![0; 1 << 16]);
        loop {
            let chunk = match body.read(&mut buffer) {
                Ok(0) if size.is_none() => return Ok(()),
                Ok(0) | Err(_) if *size == Some(part.bytes) => return Ok(()),
                Ok(0) => {
                    return Err(Failure::passing(
                        url,
                        format!("it ended after {} bytes", part.bytes),
                    ));
                }
                Ok(count) => &buffer[..count],
                Err(error) => return Err(self.client.failure(url, error.into())),
            };
            part.bytes += chunk.len() as u64;
            if size.is_some_and(|size| part.bytes > size) {
                return Err(Error::protocol(url, "the file is longer than the server said").into());
            }
            part.file.write_all(chunk).map_err(Error::io(blob))?;
            part.hash.update(chunk);
            self.report(part.bytes)?;
        }
    }

    fn progress(&self, bytes: u64) -> Progress<'a> {
        Progress { file: &self.wanted.name, bytes, total: self.remote.size, pause: None }
    }

    fn report(&mut self, bytes: u64) -> Result<(), Error> {
        let progress = self.progress(bytes);
        (self.listener)(progress).continue_value().ok_or(Error::Cancelled)
    }
}

fn size_of_file(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}
