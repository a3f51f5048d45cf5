//! The Hub's protocol: `ENDPOINT/REPOSITORY/resolve/REVISION/FILE`, its headers and its redirects.

use std::cell::Cell;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::{HeaderValue, Method, Request, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::hash::is_commit;
use crate::proxy::Proxies;
use crate::request::is_plain_name;
use crate::retry::{Failure, Retries, asked_wait};
use crate::{Error, Hub};

const MAX_REDIRECTS: usize = 10;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PATH: &AsciiSet = &SEGMENT.remove(b'/');

pub(crate) fn file_url(hub: &Hub, repository: &str, revision: &str, file: &str) -> String {
    let endpoint = hub.endpoint.trim_end_matches('/');
    let (revision, file) =
        (utf8_percent_encode(revision, SEGMENT), utf8_percent_encode(file, PATH));
    format!("{endpoint}/{repository}/resolve/{revision}/{file}")
}

/// What the server says of a file.
pub(crate) struct Remote {
    pub url: String,
    pub commit: String,
    /// The blob's name: SHA-256 for a large file, and git's object id for others.
    pub etag: String,
    pub size: Option<u64>,
}

pub(crate) struct Client {
    agent: Agent,
    endpoint: Uri,
    authorization: Option<HeaderValue>,
    proxies: Proxies,
    timeout: Duration,
    first_pause: Duration,
    has_answered: Cell<bool>,
}

impl Client {
    pub fn new(hub: &Hub) -> Result<Self, Error> {
        let endpoint = parse_url(&hub.endpoint).ok_or_else(|| {
            let endpoint = &hub.endpoint;
            Error::Invalid(format!("HF_ENDPOINT {endpoint:?} is not an http or https address"))
        })?;
        let authorization = (hub.token.read()?)
            .map(|token| HeaderValue::try_from(format!("Bearer {token}")))
            .transpose()
            .map_err(|_| {
                Error::Invalid(format!("{} holds a character that no token has", hub.token))
            })?;
        // Sockets refuse a timeout of zero, and clocks overflow on a huge one.
        let timeout = hub.timeout.clamp(Duration::from_millis(1), Duration::from_secs(86_400));
        let config = Agent::config_builder()
            .user_agent(concat!("coref/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .tls_config(tls(hub, &endpoint)?)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout));
        Ok(Self {
            agent: config.build().new_agent(),
            endpoint,
            authorization,
            proxies: hub.proxies.clone(),
            timeout,
            first_pause: hub.first_pause,
            has_answered: Cell::new(false),
        })
    }

    pub fn retries(&self) -> Retries {
        Retries::new(self.first_pause)
    }

    /// Asks about a file. A redirect to a content server is not followed: it carries the answer.
    pub fn describe(&self, url: &str) -> Result<Remote, Failure> {
        let response = self.follow(Method::HEAD, url, 0, |response| {
            let described = |name| header(response, name).is_some();
            Ok(described("x-linked-etag") && described("x-repo-commit"))
        })?;
        let header = |name| header(&response, name);
        let commit =
            header("x-repo-commit").filter(|commit| is_commit(commit)).ok_or_else(|| {
                Error::protocol(url, "it names no commit; is HF_ENDPOINT a Hugging Face Hub?")
            })?;
        let etag = (header("x-linked-etag").or(header("etag")))
            .map(|etag| etag.trim_start_matches("W/").trim_matches('"'))
            .filter(|etag| is_plain_name(etag))
            .ok_or_else(|| Error::protocol(url, "it has no usable ETag"))?;
        let own_length = header("content-length").filter(|_| response.status().is_success());
        let size = header("x-linked-size").or(own_length).and_then(|size| size.parse().ok());
        Ok(Remote { commit: commit.to_owned(), etag: etag.to_owned(), size, url: url.to_owned() })
    }

    /// The file's bytes from `offset` on, or from the start if the server has no ranges, and
    /// where they begin.
    pub fn open(&self, remote: &Remote, offset: u64) -> Result<(u64, Body), Failure> {
        let url = &remote.url;
        let response = self.follow(Method::GET, url, offset, |response| {
            match header(response, "x-repo-commit") {
                Some(commit) if commit != remote.commit => {
                    Err(Error::protocol(url, "the repository changed meanwhile; try again"))
                }
                _ => Ok(false),
            }
        })?;
        let from_offset = header(&response, "content-range")
            .is_some_and(|range| range.starts_with(&format!("bytes {offset}-")));
        match response.status().as_u16() {
            200 => Ok((0, response.into_body())),
            206 if from_offset => Ok((offset, response.into_body())),
            status => {
                Err(Error::protocol(url, format!("HTTP {status} for bytes from {offset}")).into())
            }
        }
    }

    /// Follows redirects to a success, or to a redirect that `is_enough` accepts.
    fn follow(
        &self,
        method: Method,
        url: &str,
        offset: u64,
        is_enough: impl Fn(&Response<Body>) -> Result<bool, Error>,
    ) -> Result<Response<Body>, Failure> {
        let mut at = parse_url(url).ok_or_else(|| Error::protocol(url, "not an address"))?;
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(&method, url, &at, offset)?;
            let status = response.status();
            if !status.is_success() && !status.is_redirection() {
                return Err(refusal(url, &response));
            }
            if is_enough(&response)? || status.is_success() {
                return Ok(response);
            }
            at = header(&response, "location")
                .and_then(|location| join(&at, location))
                .filter(|next| is_https(next) || !is_https(&at))
                .ok_or_else(|| Error::protocol(url, "it redirects to a bad or unsafe address"))?;
        }
        Err(Error::protocol(url, format!("it redirects more than {MAX_REDIRECTS} times")).into())
    }

    /// Sends one request to `at`, on the way to `url`.
    fn send(
        &self,
        method: &Method,
        url: &str,
        at: &Uri,
        offset: u64,
    ) -> Result<Response<Body>, Failure> {
        let mut request =
            Request::builder().method(method).uri(at).header("accept-encoding", "identity");
        if offset > 0 {
            request = request.header("range", format!("bytes={offset}-"));
        }
        if let Some(authorization) = &self.authorization
            && origin(at) == origin(&self.endpoint)
        {
            request = request.header("authorization", authorization);
        }
        let request = request.body(()).map_err(|error| Error::network(url, error))?;
        // The address is left out of the message, as it may hold a password.
        let proxy = (self.proxies.route(at).map(ureq::Proxy::new).transpose()).map_err(|_| {
            let variable = if is_https(at) { "HTTPS_PROXY" } else { "HTTP_PROXY" };
            Error::Invalid(format!(
                "the proxy's address is not valid: check {variable} and ALL_PROXY"
            ))
        })?;
        let request = self.agent.configure_request(request).proxy(proxy).build();
        let response = self.agent.run(request).map_err(|error| self.failure(url, error))?;
        self.has_answered.set(true);
        Ok(response)
    }

    /// A server that has never answered is taken to be out of reach, so that a user with no network
    /// hears so at once.
    pub fn failure(&self, url: &str, error: ureq::Error) -> Failure {
        use ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};
        let may_pass = self.has_answered.get()
            || matches!(&error, ureq::Error::Io(error)
                if matches!(error.kind(), ConnectionAborted | ConnectionReset | UnexpectedEof));
        let cause = match error {
            ureq::Error::Timeout(_) => format!("the server was silent for {:?}", self.timeout),
            ureq::Error::Io(error) => error.to_string(),
            error => error.to_string(),
        };
        if may_pass { Failure::passing(url, cause) } else { Error::network(url, cause).into() }
    }
}

fn tls(hub: &Hub, endpoint: &Uri) -> Result<TlsConfig, Error> {
    let found = match &hub.certificates {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file), None),
        None => rustls_native_certs::load_native_certs(),
    };
    if found.certs.is_empty() && is_https(endpoint) {
        let cause = found.errors.first().map(|error| format!(" ({error})")).unwrap_or_default();
        return Err(Error::Invalid(format!(
            "no trusted certificates were found{cause}: install the system's or set SSL_CERT_FILE"
        )));
    }
    let roots = found.certs.iter().map(|der| Certificate::from_der(der).to_owned());
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which public files don't need"
    )]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots.collect())))
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build())
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn refusal(url: &str, response: &Response<Body>) -> Failure {
    let not_found = |check| Error::NotFound { url: url.to_owned(), check };
    let cause = format!("HTTP {}", response.status());
    Failure::Final(match (response.status().as_u16(), header(response, "x-error-code")) {
        (408 | 429 | 500 | 502..=504, _) => {
            let wait = asked_wait(response.headers(), SystemTime::now());
            return Failure::Passing { url: url.to_owned(), cause, wait };
        }
        (status @ (401 | 403), _) => Error::Refused { url: url.to_owned(), status },
        (404, Some("EntryNotFound")) => not_found("file's name"),
        (404, Some("RevisionNotFound")) => not_found("revision"),
        (404, Some("RepoNotFound")) => not_found("model's name"),
        (404, _) => not_found("model's name, the revision and the file's name"),
        _ => Error::network(url, cause),
    })
}

fn parse_url(url: &str) -> Option<Uri> {
    let uri: Uri = url.parse().ok()?;
    (matches!(uri.scheme_str()?, "http" | "https") && !uri.host()?.is_empty()).then_some(uri)
}

pub(crate) fn is_https(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

pub(crate) fn port(uri: &Uri) -> u16 {
    uri.port_u16().unwrap_or(if is_https(uri) { 443 } else { 80 })
}

fn origin(uri: &Uri) -> (bool, Option<String>, u16) {
    (is_https(uri), uri.host().map(str::to_ascii_lowercase), port(uri))
}

/// Where a `Location` header leads from `base`.
fn join(base: &Uri, location: &str) -> Option<Uri> {
    let (scheme, authority, path) = (base.scheme_str()?, base.authority()?, base.path());
    let has_scheme = location.split(['/', '?', '#']).next()?.contains(':');
    parse_url(&match location.as_bytes() {
        _ if has_scheme => location.to_owned(),
        [b'/', b'/', ..] => format!("{scheme}:{location}"),
        [b'/', ..] => format!("{scheme}://{authority}{location}"),
        [b'?', ..] => format!("{scheme}://{authority}{path}{location}"),
        _ => format!("{scheme}://{authority}{}/{location}", path.rsplit_once('/')?.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_location_is_joined() {
        let base = parse_url("https://hub.test:8/a/b?q").unwrap();
        for (location, joined) in [
            ("http://cdn.test/x?s=1", Some("http://cdn.test/x?s=1")),
            ("//cdn.test/x", Some("https://cdn.test/x")),
            ("/x?u=http://y", Some("https://hub.test:8/x?u=http://y")),
            ("?r", Some("https://hub.test:8/a/b?r")),
            ("c/d", Some("https://hub.test:8/a/c/d")),
            ("ftp://cdn.test/x", None),
        ] {
            assert_eq!(join(&base, location).map(|uri| uri.to_string()).as_deref(), joined);
        }
    }
}
