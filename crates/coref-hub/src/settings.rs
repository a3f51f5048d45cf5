use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, fs, io};

use crate::Error;
use crate::proxy::Proxies;

/// Where files come from and where they are kept. Making one touches neither disk nor network.
#[derive(Clone)]
pub struct Hub {
    /// `None` where the user has no home folder.
    pub(crate) cache: Option<PathBuf>,
    pub(crate) endpoint: String,
    pub(crate) offline: bool,
    pub(crate) token: Token,
    pub(crate) timeout: Duration,
    pub(crate) first_pause: Duration,
    pub(crate) proxies: Proxies,
    pub(crate) certificates: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) enum Token {
    None,
    Given(String),
    /// The file that `hf auth login` writes, which need not exist.
    Stored(PathBuf),
}

impl Token {
    pub fn read(&self) -> Result<Option<String>, Error> {
        let text = match self {
            Self::None => return Ok(None),
            Self::Given(token) => token.clone(),
            Self::Stored(path) => match fs::read_to_string(path) {
                // In a shared `HF_HOME` the file is its owner's alone, and public models need none.
                Err(error) if is_out_of_reach(&error) => return Ok(None),
                text => text.map_err(Error::io(path))?,
            },
        };
        let token = text.trim_start_matches('\u{FEFF}').trim();
        Ok((!token.is_empty()).then(|| token.to_owned()))
    }
}

fn is_out_of_reach(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}

/// Where the token comes from, and never the token.
impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stored(path) => path.display().fmt(f),
            _ => f.write_str("HF_TOKEN"),
        }
    }
}

impl Hub {
    /// This cache, and huggingface.co with no token and no proxy.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self::from_variables(|_| None, None).with_cache(cache)
    }

    /// The settings that `huggingface_hub` would use. An empty variable counts as unset.
    ///
    /// | Setting | From the first of |
    /// |---|---|
    /// | cache | `HF_HUB_CACHE`, `HUGGINGFACE_HUB_CACHE`, `$HF_HOME/hub`, `$XDG_CACHE_HOME/huggingface/hub`, `~/.cache/huggingface/hub` |
    /// | endpoint | `HF_ENDPOINT`, `https://huggingface.co` |
    /// | offline | `HF_HUB_OFFLINE`, `TRANSFORMERS_OFFLINE`: `1`, `on`, `yes` or `true` |
    /// | token | `HF_TOKEN`, `HUGGING_FACE_HUB_TOKEN`, the file `HF_TOKEN_PATH` or `$HF_HOME/token`; none if `HF_HUB_DISABLE_IMPLICIT_TOKEN` is on |
    /// | timeout | `HF_HUB_DOWNLOAD_TIMEOUT` in seconds, 30 |
    /// | proxy | `HTTPS_PROXY` or `HTTP_PROXY` as the address has it, `ALL_PROXY`; none for the hosts in `NO_PROXY` |
    /// | certificates | `SSL_CERT_FILE` and `SSL_CERT_DIR`, the system's |
    pub fn from_env() -> Self {
        Self::from_variables(|name| env::var_os(name), env::home_dir())
    }

    /// As [`from_env`](Self::from_env), with these variables and this home folder.
    pub fn from_variables(
        variable: impl Fn(&str) -> Option<OsString>,
        home: Option<PathBuf>,
    ) -> Self {
        let trimmed = |name: &str| Some(variable(name)?.to_string_lossy().trim().to_owned());
        let text = |name| trimmed(name).filter(|value| !value.is_empty());
        let path = |name| {
            let value = variable(name).filter(|value| !value.is_empty())?;
            Some(expand_tilde(expand_variables(value, trimmed).into(), home.as_deref()))
        };
        let is_on = |value: Option<String>| {
            value.is_some_and(|on| matches!(&*on.to_ascii_lowercase(), "1" | "on" | "yes" | "true"))
        };
        let user_cache = path("XDG_CACHE_HOME").or_else(|| Some(home.as_ref()?.join(".cache")));
        let hf_home = path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let token_file = path("HF_TOKEN_PATH").or_else(|| Some(hf_home.as_ref()?.join("token")));
        let token = (text("HF_TOKEN").or_else(|| text("HUGGING_FACE_HUB_TOKEN")).map(Token::Given))
            .or(token_file.map(Token::Stored))
            .filter(|_| !is_on(text("HF_HUB_DISABLE_IMPLICIT_TOKEN")));
        Self {
            cache: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .or_else(|| Some(hf_home?.join("hub"))),
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            offline: is_on(text("HF_HUB_OFFLINE").or_else(|| text("TRANSFORMERS_OFFLINE"))),
            token: token.unwrap_or(Token::None),
            timeout: Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(30)),
            first_pause: Duration::from_secs(1),
            proxies: Proxies::from_variables(trimmed),
            certificates: None,
        }
    }

    /// Sets the cache: the folder that holds the `models--…` folders.
    pub fn with_cache(self, cache: impl Into<PathBuf>) -> Self {
        Self { cache: Some(cache.into()), ..self }
    }

    /// Sets the server, such as a mirror's address.
    pub fn with_endpoint(self, endpoint: impl Into<String>) -> Self {
        Self { endpoint: endpoint.into(), ..self }
    }

    /// Offline, only the cache is used.
    pub fn with_offline(self, offline: bool) -> Self {
        Self { offline, ..self }
    }

    /// Sets the access token. It goes to the endpoint alone, never to where that redirects.
    pub fn with_token(self, token: impl Into<String>) -> Self {
        Self { token: Token::Given(token.into()), ..self }
    }

    /// Sets how long the server may stay silent. A download that keeps moving has no time limit.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the pause after a failed try, which is a second. Further pauses in a row are longer.
    pub fn with_first_pause(self, first_pause: Duration) -> Self {
        Self { first_pause, ..self }
    }

    /// Sends every request through this HTTP or SOCKS proxy, such as `http://proxy:3128`.
    pub fn with_proxy(self, url: impl Into<String>) -> Self {
        Self { proxies: Proxies::for_all(url.into()), ..self }
    }

    /// Trusts the certificates in this PEM file in place of the system's.
    pub fn with_certificates(self, file: impl Into<PathBuf>) -> Self {
        Self { certificates: Some(file.into()), ..self }
    }
}

/// Leaves out the token and the proxy, which may hold a password.
impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub")
            .field("cache", &self.cache)
            .field("endpoint", &self.endpoint)
            .field("offline", &self.offline)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// A variable set in a Dockerfile or a `.env` file has met no shell. Unknown names stay as written.
fn expand_variables(value: OsString, variable: impl Fn(&str) -> Option<String>) -> OsString {
    match value.to_str() {
        Some(text) => shellexpand::env_with_context_no_errors(text, variable).into_owned().into(),
        None => value,
    }
}

fn expand_tilde(path: PathBuf, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hub(variables: &[(&str, &str)]) -> Hub {
        let variable = |name: &str| Some(variables.iter().find(|pair| pair.0 == name)?.1.into());
        Hub::from_variables(variable, Some("/home/mira".into()))
    }

    #[test]
    fn the_most_specific_cache_variable_wins() {
        let variables = [
            ("HF_HUB_CACHE", "/a"),
            ("HUGGINGFACE_HUB_CACHE", "/b"),
            ("HF_HOME", "~/c"),
            ("XDG_CACHE_HOME", "/d"),
            ("HF_HOME", ""),
        ];
        let caches = [
            "/a",
            "/b",
            "/home/mira/c/hub",
            "/d/huggingface/hub",
            "/home/mira/.cache/huggingface/hub",
        ];
        for (first, cache) in caches.into_iter().enumerate() {
            assert_eq!(hub(&variables[first..]).cache, Some(cache.into()));
        }
    }

    #[test]
    fn offline_has_several_spellings() {
        for (value, offline) in
            [("1", true), ("Yes", true), ("ON", true), ("0", false), ("", false)]
        {
            assert_eq!(hub(&[("HF_HUB_OFFLINE", value)]).offline, offline, "{value}");
        }
        assert!(hub(&[("TRANSFORMERS_OFFLINE", "true")]).offline);
    }

    #[test]
    fn endpoint_timeout_and_token_are_read() {
        let token = ("HF_TOKEN", "hf_secret\r\n");
        let set = hub(&[("HF_ENDPOINT", "http://m"), ("HF_HUB_DOWNLOAD_TIMEOUT", "7"), token]);
        assert_eq!((&*set.endpoint, set.timeout.as_secs()), ("http://m", 7));
        assert_eq!(set.token.read().unwrap().as_deref(), Some("hf_secret"));
        assert!(!format!("{set:?}").contains("secret"));
        assert_eq!(
            hub(&[token, ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]).token.read().unwrap(),
            None
        );
    }

    #[test]
    fn variables_in_paths_are_expanded() {
        for (value, cache) in
            [("$HOME/hf", "/h/hf/hub"), ("${HOME}f", "/hf/hub"), ("/$NO/a", "/$NO/a/hub")]
        {
            assert_eq!(hub(&[("HF_HOME", value), ("HOME", "/h")]).cache, Some(cache.into()));
        }
    }
}
