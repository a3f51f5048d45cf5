use crate::Error;
use crate::hash::is_sha256;

pub(crate) const MAIN: &str = "main";

/// Files of one model repository, as they are at one commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub(crate) repository: String,
    pub(crate) revision: String,
    pub(crate) files: Vec<Wanted>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wanted {
    pub name: String,
    pub sha256: Option<String>,
}

impl Request {
    /// No files yet, from the `main` branch of a repository such as `FacebookAI/roberta-base`.
    pub fn new(repository: impl Into<String>) -> Self {
        Self { repository: repository.into(), revision: MAIN.to_owned(), files: Vec::new() }
    }

    /// Names a branch, a tag, or a commit by all its 40 digits.
    pub fn revision(mut self, revision: impl Into<String>) -> Self {
        self.revision = revision.into();
        self
    }

    /// Adds a file, by its path in the repository. A download is checked against the server's
    /// SHA-256, which it gives for large files; a cached copy is taken as it is.
    pub fn file(mut self, name: impl Into<String>) -> Self {
        self.files.push(Wanted { name: name.into(), sha256: None });
        self
    }

    /// Adds a file that must have this SHA-256, in hex. Any cached copy with that hash will do,
    /// whichever commit it came from.
    pub fn checked_file(mut self, name: impl Into<String>, sha256: &str) -> Self {
        self.files.push(Wanted { name: name.into(), sha256: Some(sha256.to_ascii_lowercase()) });
        self
    }

    /// Every name becomes part of a path, and must not lead out of the cache.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let Self { repository, revision, files } = self;
        let require = |valid: bool, text: &str, what: &str| match valid {
            true => Ok(()),
            false => Err(Error::Invalid(format!("{text:?} is not {what}"))),
        };
        let named = repository.split('/').count() <= 2
            && repository.split('/').all(is_plain_name)
            && !repository.contains("--");
        require(named, repository, "a model's name, such as FacebookAI/roberta-base")?;
        require(is_inner_path(revision), revision, "a branch, a tag or a commit")?;
        for Wanted { name, sha256 } in files {
            require(is_inner_path(name), name, "a path inside a repository")?;
            if let Some(sha256) = sha256 {
                require(is_sha256(sha256), sha256, "a SHA-256 of 64 hex digits")?;
            }
        }
        match files.is_empty() {
            true => Err(Error::Invalid(format!("no file of {repository} was asked for"))),
            false => Ok(()),
        }
    }
}

/// Whether this is safe as a file's name on every system.
pub(crate) fn is_plain_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && !name.starts_with('.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn is_inner_path(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | ".."))
        && !path.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
}
