//! Which files does the cache lack, and at which address is each?

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::cache::Cache;
use crate::client::{Client, Remote, file_url};
use crate::download::Download;
use crate::hash::is_commit;
use crate::progress::Listener;
use crate::request::{MAIN, Wanted};
use crate::verified::is_good;
use crate::{Error, Hub, Progress, Request};

/// Where the files of a request lie in the cache.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fetched {
    /// A path for each file, in the request's order.
    pub paths: Vec<PathBuf>,
    /// The commit that has them all. It is `None` only if files were found by their hashes in
    /// different places.
    pub commit: Option<String>,
}

impl Hub {
    /// Finds every file of the request in the cache, and downloads those that are not there.
    ///
    /// `progress` is called as bytes arrive, also when it is another process that downloads them,
    /// and never for a cached file. Returning [`ControlFlow::Break`] cancels the download.
    pub fn fetch(
        &self,
        request: &Request,
        progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Fetched, Error> {
        self.fetch_vetted(request, progress, |_, _| ControlFlow::Continue(()))
    }

    /// As [`fetch`](Self::fetch), but before a file is downloaded, `vet` has seen the name and path
    /// of each file before it in the request. So a small file can cancel a long download.
    pub fn fetch_vetted(
        &self,
        request: &Request,
        mut progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
        mut vet: impl FnMut(&str, &Path) -> ControlFlow<()>,
    ) -> Result<Fetched, Error> {
        request.validate()?;
        let root = self.cache.as_deref().ok_or_else(|| {
            Error::Invalid("there is no home folder for the model cache: set HF_HOME".into())
        })?;
        let cache = Cache::new(root, &request.repository);
        let cached = cached_files(request, &cache, cache.commit(&request.revision).as_deref())?;
        let missing = missing_files(request, &cached);
        let paths = match missing.first() {
            None => cached.into_iter().flatten().collect(),
            Some(_) if self.offline => {
                return Err(Error::Offline { advice: self.advice(request, &cache, &missing) });
            }
            Some(first) => {
                let client = Client::new(self)?;
                let listener = &mut progress;
                let online = Online { hub: self, client, request, cache: &cache, listener };
                online.download(first, &mut vet).map_err(|mut error| {
                    if let Error::Network { advice, .. } = &mut error {
                        *advice = self.advice(request, &cache, &missing);
                    }
                    error
                })?
            }
        };
        let has_all = |commit: &String| paths.iter().all(|p| p.starts_with(cache.snapshot(commit)));
        Ok(Fetched { commit: cache.commits().into_iter().find(has_all), paths })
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

/// A good copy of each file: the commit's own, or else any that has the file's hash.
fn cached_files(
    request: &Request,
    cache: &Cache,
    commit: Option<&str>,
) -> Result<Vec<Option<PathBuf>>, Error> {
    let others = cache.commits();
    let find = |Wanted { name, sha256 }: &Wanted| {
        let mut places = Vec::from_iter(commit.map(|commit| cache.snapshot(commit).join(name)));
        if let Some(sha256) = sha256 {
            places.extend(others.iter().map(|other| cache.snapshot(other).join(name)));
            places.push(cache.blob(sha256));
        }
        for path in places {
            if is_good(cache, &path, sha256.as_deref())? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    };
    request.files.iter().map(find).collect()
}

fn missing_files<'a>(request: &'a Request, cached: &[Option<PathBuf>]) -> Vec<&'a Wanted> {
    let files = request.files.iter().zip(cached);
    files.filter(|(_, path)| path.is_none()).map(|(wanted, _)| wanted).collect()
}

/// A fetch that needs the server.
struct Online<'a, 'b> {
    hub: &'a Hub,
    client: Client,
    request: &'a Request,
    cache: &'a Cache,
    listener: &'a mut Listener<'b>,
}

enum Source {
    Cache(PathBuf),
    Server(Remote),
}

impl<'a> Online<'a, '_> {
    fn download(
        mut self,
        first_missing: &Wanted,
        vet: &mut dyn FnMut(&str, &Path) -> ControlFlow<()>,
    ) -> Result<Vec<PathBuf>, Error> {
        let (request, cache) = (self.request, self.cache);
        let commit = match is_commit(&request.revision) {
            true => request.revision.clone(),
            false => self.describe(&request.revision, first_missing)?.commit,
        };
        let mut is_branch_at_commit = !is_commit(&request.revision);

        // Ask about every file first, so that a wrong name fails before a long download.
        let mut sources = Vec::new();
        for (wanted, path) in request.files.iter().zip(cached_files(request, cache, Some(&commit))?)
        {
            sources.push(match path {
                Some(path) => Source::Cache(path),
                None => {
                    // Some mirrors know only branches, so name the commit only if the branch has moved.
                    let on_branch = self.describe(self.branch(), wanted);
                    let is_there = on_branch.as_ref().is_ok_and(|remote| remote.commit == commit);
                    is_branch_at_commit |= is_there;
                    Source::Server(match is_there {
                        true => on_branch?,
                        false => self.describe_at(&commit, wanted, on_branch)?,
                    })
                }
            });
        }
        let (mut paths, mut vetted) = (Vec::<PathBuf>::new(), 0);
        for (wanted, source) in request.files.iter().zip(sources) {
            paths.push(match source {
                Source::Cache(path) => path,
                Source::Server(remote) => {
                    for (earlier, path) in request.files.iter().zip(&paths).skip(vetted) {
                        vet(&earlier.name, path).continue_value().ok_or(Error::Cancelled)?;
                    }
                    vetted = paths.len();
                    let (client, listener) = (&self.client, &mut *self.listener);
                    Download { client, cache, wanted, remote: &remote, listener }.run()?;
                    cache.link(&remote.etag, &remote.commit, &wanted.name)?;
                    cache.snapshot(&remote.commit).join(&wanted.name)
                }
            });
        }
        // Last, so that a failure leaves the branch at a snapshot that still works.
        if is_branch_at_commit {
            cache.set_commit(self.branch(), &commit)?;
        }
        Ok(paths)
    }

    /// The branch or tag that is asked for, or where a commit is likeliest to be found.
    fn branch(&self) -> &'a str {
        if is_commit(&self.request.revision) { MAIN } else { &self.request.revision }
    }

    /// The file at a commit that the branch has left. Where the server no longer has that commit,
    /// the branch's file will do if it must have a hash, which its download checks.
    fn describe_at(
        &mut self,
        commit: &str,
        wanted: &Wanted,
        on_branch: Result<Remote, Error>,
    ) -> Result<Remote, Error> {
        if matches!(on_branch, Err(Error::Network { .. } | Error::Cancelled)) {
            return on_branch;
        }
        let error = match self.describe(commit, wanted) {
            Ok(remote) if remote.commit == commit => return Ok(remote),
            Ok(remote) => {
                Error::protocol(&remote.url, format!("it is from commit {}", remote.commit))
            }
            Err(error @ (Error::NotFound { .. } | Error::Refused { .. })) => error,
            Err(error) => return Err(error),
        };
        on_branch.ok().filter(|_| wanted.sha256.is_some()).ok_or(error)
    }

    fn describe(&mut self, revision: &str, wanted: &Wanted) -> Result<Remote, Error> {
        let url = file_url(self.hub, &self.request.repository, revision, &wanted.name);
        let progress = Progress { file: &wanted.name, bytes: 0, total: None, pause: None };
        let mut retries = self.client.retries();
        loop {
            match self.client.describe(&url) {
                Ok(remote) => return Ok(remote),
                Err(failure) => retries.pause(failure, progress, self.listener)?,
            }
        }
    }
}
