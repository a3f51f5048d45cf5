use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::server::*;
use crate::*;

#[test]
fn the_token_goes_to_the_endpoint_alone() {
    let content = Server::start(repository);
    let elsewhere = format!("{}/blob", content.url);
    let setup = Setup::new(move |asked| match asked.path.strip_prefix("/acme/") {
        // A renamed repository redirects within the Hub.
        Some(rest) => Answer::redirect(format!("/renamed/{rest}")),
        None => repository(asked).with("location", &elsewhere),
    });
    assert_fetches_weights(&setup.hub.clone().with_token("hf_x"));
    let log = setup.server.take_log();
    assert!(log.iter().all(|asked| asked.header("authorization") == Some("Bearer hf_x")));
    let log = content.take_log();
    assert_eq!((log.len(), log[0].header("authorization")), (1, None));
}

#[test]
fn dropped_connections_are_resumed() {
    let setup = Setup::with_blob(|mut answer| {
        answer.cut = Some(70_000);
        answer
    });
    assert_fetches_weights(&setup.hub);
    let last = setup.server.take_log().pop().unwrap();
    assert_eq!(last.header("range"), Some("bytes=280000-"));
}

#[test]
fn a_server_without_ranges_starts_again() {
    let first = AtomicBool::new(true);
    let setup = Setup::with_blob(move |_| {
        let mut answer = Answer::status(200);
        (answer.body, answer.cut) = (weights(), first.swap(false, Ordering::SeqCst).then_some(999));
        answer
    });
    assert_fetches_weights(&setup.hub);
}

#[test]
fn a_busy_server_is_asked_again() {
    let first = AtomicBool::new(true);
    let setup = Setup::with_blob(move |answer| match first.swap(false, Ordering::SeqCst) {
        true => Answer::status(503),
        false => answer,
    });
    assert_fetches_weights(&setup.hub.clone().with_timeout(Duration::MAX));
}

#[test]
fn a_proxy_carries_every_request() {
    let (setup, proxy) = (Setup::new(repository), Server::start(repository));
    assert_fetches_weights(&setup.hub.clone().with_proxy(&proxy.url));
    assert!(setup.server.take_log().is_empty());
    assert!(setup.server.url.ends_with(&proxy.take_log()[0].path));
}

/// A hub with these variables, whose home is the test's own folder.
fn hub_with(setup: &Setup, variables: &[(&str, &str)]) -> Hub {
    let variable = |name: &str| Some(variables.iter().find(|pair| pair.0 == name)?.1.into());
    Hub::from_variables(variable, Some(setup.cache.path().into())).with_endpoint(&setup.server.url)
}

#[test]
fn the_variables_choose_between_a_proxy_and_none() {
    let proxy = Server::start(repository);
    let (plain, secure) = (("HTTP_PROXY", &*proxy.url), ("HTTPS_PROXY", &*proxy.url));
    for (variables, is_direct) in [
        (&[plain][..], false),
        (&[secure], true),
        (&[plain, ("NO_PROXY", "localhost, 127.0.0.1")], true),
    ] {
        let setup = Setup::new(repository);
        assert_fetches_weights(&hub_with(&setup, variables));
        assert_eq!(proxy.take_log().is_empty(), is_direct);
        assert_eq!(setup.server.take_log().is_empty(), !is_direct);
    }
}

#[test]
fn the_token_is_found_where_python_finds_it() {
    for (variable, expected) in [
        (("HF_TOKEN", ""), Some("Bearer hf_stored")),
        (("HF_TOKEN", "hf_set"), Some("Bearer hf_set")),
        (("HUGGING_FACE_HUB_TOKEN", "hf_old"), Some("Bearer hf_old")),
        (("HF_TOKEN_PATH", "~/other/token"), Some("Bearer hf_other")),
        (("HF_HOME", "~/other"), Some("Bearer hf_other")),
        (("HF_HOME", "~/empty"), None),
        (("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), None),
    ] {
        let setup = Setup::new(repository);
        put(&setup.cache.path().join(".cache/huggingface/token"), b"hf_stored");
        put(&setup.cache.path().join("other/token"), "\u{FEFF}hf_other\r\n".as_bytes());
        fetch(&hub_with(&setup, &[variable]), &request("config.json")).unwrap();
        assert_eq!(setup.server.take_log()[0].header("authorization"), expected, "{variable:?}");
    }
}

#[test]
fn https_needs_a_trusted_certificate_and_never_falls_back_to_http() {
    let certify = || rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (own, other) = (certify(), certify());
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "the client's provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![own.cert.der().clone()], key).unwrap());
    let plain = Server::start(repository);
    let plain_url = format!("{}/config.json", plain.url);
    let setup = Setup::with_server(Server::listen(
        "https",
        move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream),
        move |asked| match asked.path.ends_with("config.json") {
            true => Answer::redirect(&plain_url),
            false => repository(asked),
        },
    ));
    let trusting = |pem: &str| {
        let file = setup.cache.path().join("roots.pem");
        fs::write(&file, pem).unwrap();
        setup.hub.clone().with_certificates(file)
    };
    assert_fails(&trusting(""), &request("weights.bin"), "no trusted certificates");
    assert_fails(&trusting(&other.cert.pem()), &request("weights.bin"), "invalid peer certificate");
    assert_fetches_weights(&trusting(&own.cert.pem()));
    assert_fails(&trusting(&own.cert.pem()), &request("config.json"), "unsafe address");
    assert!(plain.take_log().is_empty());
}
