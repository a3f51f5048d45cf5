//! Which proxy carries a request? The variables are read as Python's HTTP client reads them.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::client::{is_https, port};

#[derive(Clone, Default)]
pub(crate) struct Proxies {
    http: Option<String>,
    https: Option<String>,
    /// The entries of `NO_PROXY`, in lower case.
    direct: Vec<String>,
}

impl Proxies {
    pub fn for_all(url: String) -> Self {
        Self { http: Some(url.clone()), https: Some(url), direct: Vec::new() }
    }

    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        // The name in lower case wins, even when its value is empty.
        let set = |name: &str| {
            let value = variable(name).or_else(|| variable(&name.to_ascii_uppercase()));
            value.filter(|value| !value.is_empty())
        };
        let direct = set("no_proxy").unwrap_or_default().to_ascii_lowercase();
        Self {
            http: set("http_proxy").or_else(|| set("all_proxy")),
            https: set("https_proxy").or_else(|| set("all_proxy")),
            direct: direct.replace(',', " ").split_whitespace().map(str::to_owned).collect(),
        }
    }

    /// The proxy's address, or `None` to connect directly.
    pub fn route(&self, uri: &Uri) -> Option<&str> {
        let proxy = if is_https(uri) { &self.https } else { &self.http };
        proxy.as_deref().filter(|_| !self.direct.iter().any(|entry| covers(entry, uri)))
    }
}

/// Whether an entry of `NO_PROXY` names this address.
fn covers(entry: &str, uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let (scheme, entry) = entry.split_once("://").unwrap_or(("all", entry));
    // A bare IPv6 address has colons of its own.
    let (name, wanted_port) = match entry.trim_end_matches('/').rsplit_once(':') {
        Some((name, port)) if name.ends_with(']') || !name.contains(':') => (name, Some(port)),
        _ => (entry.trim_end_matches('/'), None),
    };
    let is_named = match host.parse() {
        _ if name == "*" => true,
        Ok(address) => is_in_network(address, name.trim_matches(['[', ']'])).unwrap_or(false),
        Err(_) if name.starts_with(['.', '*']) => host.ends_with(name.trim_start_matches('*')),
        Err(_) => host == name || host.ends_with(&format!(".{name}")),
    };
    is_named
        && (scheme == "all" || uri.scheme_str() == Some(scheme))
        && wanted_port.is_none_or(|wanted| wanted.parse() == Ok(port(uri)))
}

/// `network` is one address, or a range such as `10.0.0.0/8`. It is `None` if it is neither.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let Some((base, length)) = network.split_once('/') else {
        return Some(address == network.parse::<IpAddr>().ok()?);
    };
    let shared_bits = match (address, base.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return Some(false),
    };
    Some(shared_bits >= length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(variables: &[(&str, &str)], url: &str) -> Option<String> {
        let variable = |name: &str| Some(variables.iter().find(|pair| pair.0 == name)?.1.into());
        Proxies::from_variables(variable).route(&url.parse().unwrap()).map(str::to_owned)
    }

    #[test]
    fn each_scheme_has_its_own_proxy() {
        let (secure, all) = (("HTTPS_PROXY", "secure"), ("ALL_PROXY", "all"));
        assert_eq!(route(&[secure], "http://hub.test"), None);
        assert_eq!(route(&[("HTTP_PROXY", "plain")], "https://hub.test"), None);
        assert_eq!(route(&[secure, all], "http://hub.test").unwrap(), "all");
        assert_eq!(route(&[secure, all], "https://hub.test").unwrap(), "secure");
        assert_eq!(route(&[secure, ("https_proxy", "low")], "https://hub.test").unwrap(), "low");
        assert_eq!(route(&[secure, ("https_proxy", "")], "https://hub.test"), None);
    }

    #[test]
    fn no_proxy_names_hosts_in_many_ways() {
        for (list, direct, proxied) in [
            ("localhost, 127.0.0.1", "http://127.0.0.1:8", "http://127.0.0.11"),
            ("Hub.test", "https://cdn.HUB.test", "https://myhub.test"),
            (",hub.test,", "https://hub.test", "https://hub.test.example"),
            (".hub.test", "https://cdn.hub.test", "https://hub.test"),
            ("*.hub.test", "https://cdn.hub.test", "https://hub.test"),
            ("hub.test:443", "https://hub.test", "https://hub.test:8443"),
            ("http://hub.test", "http://hub.test", "https://hub.test"),
            ("::1", "http://[::1]:8", "http://[::2]"),
            ("[::1]:8", "http://[::1]:8", "http://[::1]:9"),
            ("192.0.2.0/25", "http://192.0.2.127", "http://192.0.2.128"),
        ] {
            let variables = [("ALL_PROXY", "proxy"), ("NO_PROXY", list)];
            assert_eq!(route(&variables, direct), None, "{list}");
            assert!(route(&variables, proxied).is_some(), "{list}");
        }
        assert_eq!(route(&[("ALL_PROXY", "proxy"), ("no_proxy", "a, *")], "http://hub.test"), None);
    }
}
