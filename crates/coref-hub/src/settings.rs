use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

/// Where files come from and where they are kept. Making one touches neither disk nor network.
#[derive(Clone)]
pub struct Hub {
    /// `None` where the user has no home folder.
    pub(crate) cache: Option<PathBuf>,
    pub(crate) endpoint: String,
    pub(crate) offline: bool,
    pub(crate) token: Option<String>,
    pub(crate) timeout: Duration,
    pub(crate) proxy: Proxy,
    pub(crate) certificates: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) enum Proxy {
    None,
    FromEnvironment,
    Url(String),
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
    /// | token | `HF_TOKEN`, unless `HF_HUB_DISABLE_IMPLICIT_TOKEN` is on |
    /// | timeout | `HF_HUB_DOWNLOAD_TIMEOUT` in seconds, 30 |
    /// | proxy | `ALL_PROXY`, `HTTPS_PROXY`, `HTTP_PROXY`, but for the hosts in `NO_PROXY` |
    /// | certificates | `SSL_CERT_FILE` and `SSL_CERT_DIR`, the system's |
    pub fn from_env() -> Self {
        let hub = Self::from_variables(|name| env::var_os(name), env::home_dir());
        Self { proxy: Proxy::FromEnvironment, ..hub }
    }

    fn from_variables(variable: impl Fn(&str) -> Option<OsString>, home: Option<PathBuf>) -> Self {
        let set = |name| variable(name).filter(|value| !value.is_empty());
        let text = |name| set(name).map(|value| value.to_string_lossy().trim().to_owned());
        let path = |name| set(name).map(|value| expand_tilde(value.into(), home.as_deref()));
        let is_on = |value: Option<String>| {
            value.is_some_and(|on| matches!(&*on.to_ascii_lowercase(), "1" | "on" | "yes" | "true"))
        };
        let user_cache = path("XDG_CACHE_HOME").or_else(|| Some(home.as_ref()?.join(".cache")));
        let hf_home = path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Self {
            cache: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .or_else(|| Some(hf_home?.join("hub"))),
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            offline: is_on(text("HF_HUB_OFFLINE").or_else(|| text("TRANSFORMERS_OFFLINE"))),
            token: text("HF_TOKEN").filter(|_| !is_on(text("HF_HUB_DISABLE_IMPLICIT_TOKEN"))),
            timeout: Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(30)),
            proxy: Proxy::None,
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
        Self { token: Some(token.into()), ..self }
    }

    /// Sets how long the server may stay silent. A download that keeps moving has no time limit.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends every request through this HTTP or SOCKS proxy, such as `http://proxy:3128`.
    pub fn with_proxy(self, url: impl Into<String>) -> Self {
        Self { proxy: Proxy::Url(url.into()), ..self }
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

/// A variable set in a Dockerfile or a `.env` file has met no shell.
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
        assert_eq!(set.token.as_deref(), Some("hf_secret"));
        assert!(!format!("{set:?}").contains("secret"));
        assert_eq!(hub(&[token, ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]).token, None);
    }
}
