use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::cache::Cache;
use crate::client::{Client, file_url};
use crate::download::{Download, has_hash};
use crate::hash::is_commit;
use crate::request::Wanted;
use crate::{Error, Hub, Progress, Request};

impl Hub {
    /// Returns a folder in the cache that holds every file of the request under its own name.
    ///
    /// `progress` is called as bytes arrive, also when it is another process that downloads them,
    /// and never for a cached file. Returning [`ControlFlow::Break`] cancels the download.
    pub fn fetch(
        &self,
        request: &Request,
        mut progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<PathBuf, Error> {
        request.validate()?;
        let root = self.cache.as_deref().ok_or_else(|| {
            Error::Invalid("there is no home folder for the model cache: set HF_HOME".into())
        })?;
        let cache = Cache::new(root, &request.repository);
        let snapshot = cache.commit(&request.revision).map(|commit| cache.snapshot(&commit));
        let missing = missing_files(request, snapshot.as_deref())?;
        if let Some(snapshot) = snapshot.filter(|_| missing.is_empty()) {
            return Ok(snapshot);
        }
        if self.offline {
            return Err(Error::Offline { advice: self.advice(request, &cache, &missing) });
        }
        self.download(request, &cache, &missing[0].name, &mut progress).map_err(|mut error| {
            if let Error::Network { advice, .. } = &mut error {
                *advice = self.advice(request, &cache, &missing);
            }
            error
        })
    }

    fn download(
        &self,
        request: &Request,
        cache: &Cache,
        missing: &str,
        progress: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<PathBuf, Error> {
        let Request { repository, revision, .. } = request;
        let client = Client::new(self)?;
        let describe = |revision, file| client.describe(file_url(self, repository, revision, file));
        let commit = match is_commit(revision) {
            true => revision.clone(),
            false => describe(revision, missing)?.commit,
        };
        let snapshot = cache.snapshot(&commit);

        // Ask about every file first, so that a wrong name fails before a long download.
        let mut files = Vec::new();
        for wanted in missing_files(request, Some(&snapshot))? {
            // Some mirrors know only branches, so name the commit only if the branch has moved.
            let mut remote = describe(revision, &wanted.name)?;
            if remote.commit != commit {
                remote = describe(&commit, &wanted.name)?;
            }
            if remote.commit != commit {
                let cause = format!("it is from commit {}", remote.commit);
                return Err(Error::protocol(&remote.url, cause));
            }
            files.push((wanted, remote));
        }
        for (wanted, remote) in &files {
            Download { client: &client, cache, wanted, remote, progress }.run()?;
            cache.link(&remote.etag, &commit, &wanted.name)?;
        }
        // Last, so that a failure leaves the branch at a snapshot that still works.
        cache.set_commit(revision, &commit)?;
        Ok(snapshot)
    }

    /// What to fetch by other means, and where to put it.
    fn advice(&self, request: &Request, cache: &Cache, missing: &[&Wanted]) -> String {
        let Request { repository, revision, files } = request;
        let names: Vec<&str> = missing.iter().map(|wanted| wanted.name.as_str()).collect();
        let lack = format!("the cache has no good copy of {} of {repository}", names.join(", "));
        match cache.commit(revision) {
            Some(commit) => {
                let steps = names.iter().map(|name| {
                    let path = cache.snapshot(&commit).join(name);
                    let url = file_url(self, repository, &commit, name);
                    format!("\n  save {url}\n    as {}", path.display())
                });
                format!("{lack}. With a machine that is online:{}", steps.collect::<String>())
            }
            None => {
                let names: Vec<&str> = files.iter().map(|wanted| wanted.name.as_str()).collect();
                format!(
                    "{lack}. On a machine that is online, run\n  \
                     hf download {repository} {} --revision {revision} --cache-dir models\n\
                     and copy all that is in `models`, with {}, into {}",
                    names.join(" "),
                    cache.folder,
                    cache.root.display()
                )
            }
        }
    }
}

/// The files that the snapshot lacks, or has with another hash.
fn missing_files<'a>(
    request: &'a Request,
    snapshot: Option<&Path>,
) -> Result<Vec<&'a Wanted>, Error> {
    let mut missing = Vec::new();
    for wanted in &request.files {
        match snapshot.map(|snapshot| snapshot.join(&wanted.name)) {
            Some(path) if path.is_file() && has_hash(&path, wanted.sha256.as_deref())? => {}
            _ => missing.push(wanted),
        }
    }
    Ok(missing)
}
